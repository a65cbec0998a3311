"""Standard error: notes, warnings and errors, always as plain text."""

import sys

from perron.model.text import printable


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)

"""Standard output and error that outlive their readers, so that a run still writes its files."""

import io
import os
import sys
from itertools import takewhile
from typing import Any


class _Stream(io.FileIO):
    """After one of the `forgiven` errors, what is written goes nowhere."""

    def __init__(self, number: int, forgiven: type[OSError]) -> None:
        super().__init__(number, "w", closefd=False)
        self._forgiven, self.has_reader = forgiven, True

    def write(self, data: Any) -> int:
        try:
            return super().write(data) if self.has_reader else len(data)
        except OSError as error:
            self.has_reader = False
            if not isinstance(error, self._forgiven):
                raise OSError(f"Could not write the result: {error.strerror}") from error
            return len(data)


def open_streams() -> None:
    # A closed one's number would go to the next file that is opened, and messages into that file.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    output, errors = _Stream(1, BrokenPipeError), _Stream(2, OSError)
    encoding = sys.stderr.encoding if sys.stderr else "utf-8"
    sys.stdout = io.TextIOWrapper(
        io.BufferedWriter(output), "utf-8", newline="", line_buffering=output.isatty()
    )
    sys.stderr = io.TextIOWrapper(
        io.BufferedWriter(errors), encoding, "backslashreplace", line_buffering=True
    )


def while_read(rows: Any) -> Any:
    """A RecordBatchReader that ends early once nobody reads standard output."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    batches = takewhile(lambda _: not isinstance(raw, _Stream) or raw.has_reader, rows)
    return rows.from_batches(rows.schema, batches)

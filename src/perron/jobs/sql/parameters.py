"""A parameter's value: from the command line, and into SQL."""

import re
from datetime import date, datetime
from numbers import Integral, Real
from typing import Any

from perron.engines.dialect import SPARK, Dialect, double
from perron.model.errors import InputError
from perron.model.text import quoted

_BARE_NUMBER = r"-?(?:0|[1-9]\d*)(?P<fraction>\.\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)?"


def literal(value: Any, dialect: Dialect) -> str:
    """A value as SQL. Neither engine's own binding works inside a view's definition."""
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, Integral):
        return f"({int(value)})"
    if isinstance(value, Real):
        return double(float(value))
    if isinstance(value, datetime):
        plain, zoned = (
            ("TIMESTAMP_NTZ", "TIMESTAMP") if dialect is SPARK else ("TIMESTAMP", "TIMESTAMPTZ")
        )
        return f"CAST('{value.isoformat()}' AS {zoned if value.tzinfo else plain})"
    if isinstance(value, date):
        return f"CAST('{value.isoformat()}' AS DATE)"
    if not isinstance(value, str):
        raise InputError(f"{quoted(value)} cannot be a parameter. Give text, a number or a date.")
    # Unlike an expression, a plain literal is cast to the type that it is compared with.
    if dialect is SPARK:
        return "('" + re.sub(r"""[\\'$\x00-\x1f]""", lambda c: f"\\u{ord(c[0]):04x}", value) + "')"
    escaped = value.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n")
    return dialect.text(value) if "\0" in value else f" E'{escaped}'"


def parse_value(text: str) -> Any:
    """A --param is a number or a boolean if it is written as one, and text otherwise or in ''."""
    if number := re.fullmatch(_BARE_NUMBER, text, re.ASCII):
        return float(text) if number["fraction"] else int(text)
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    return {"true": True, "false": False}.get(text.lower(), text)

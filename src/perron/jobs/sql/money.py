"""Amounts with a currency are text, among which $9.00 is more than $100.00."""

import re

from perron.engines.sql import Scope, Table
from perron.model.arrays import is_text
from perron.model.errors import warn
from perron.model.text import quoted

_ROWS_SEEN = 200
_CURRENCY = r"(?:[A-Z]{0,2}\$|[¢-¥₠-⃀]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł)"
_FIGURES = r"\d[\d.,'\s]*"
_MONEY = re.compile(rf"[-+(]?\s*(?:{_CURRENCY}\s*[-(]?{_FIGURES}|{_FIGURES}{_CURRENCY})\)?")
_EDIT = r"""(?:replace|translate|trim|substr(?:ing)?|extract)\s*\(\s*(?:\w+\.)?["`]?"""


def warn_of_money(db: Scope, name: str, table: Table, script: str) -> None:
    """Judge by the first rows. A column that the script already edits is understood."""
    texts = [
        field.name
        for field in db.engine.schema(table)
        if is_text(field.type) and not _is_converted(field.name, script)
    ]
    if not texts:
        return
    columns = ", ".join(map(db.dialect.quote, texts))
    head = db.engine.fetch(f"SELECT {columns} FROM {table} LIMIT {_ROWS_SEEN}")
    for column, values in zip(texts, head.columns, strict=True):
        cells = [cell.strip() for cell in values.to_pylist() if cell and len(cell) < 40]
        amounts = list(filter(_MONEY.fullmatch, cells))
        if len(amounts) > (len(values) - values.null_count) / 2:
            warn(
                f"The column {quoted(column)} of {name} looks like money ({quoted(amounts[0])}), "
                "but it is text, and is compared and sorted as text. For numbers, write "
                f"{_as_number(column, amounts, db)}."
            )


def _is_converted(column: str, script: str) -> bool:
    return bool(re.search(rf"(?i){_EDIT}{re.escape(column)}(?!\w)", script))


def _as_number(column: str, amounts: list[str], db: Scope) -> str:
    """TRANSLATE drops the characters that have no counterpart. A bracket opens a loss."""
    has_decimal_comma = any(re.search(r",\d\d?(?!\d)", amount) for amount in amounts)
    point, seen = "," if has_decimal_comma else ".", set("".join(amounts))
    changed = {old: new for old, new in ((point, "."), ("(", "-")) if old in seen and old != new}
    dropped = sorted(seen - {*"0123456789-", point, *changed})
    old, new = (
        "".join(chars).replace("'", "''") for chars in ([*changed, *dropped], changed.values())
    )
    name = column if column.isidentifier() else db.dialect.quote(column)
    return f"CAST(TRANSLATE({name}, '{old}', '{new}') AS DOUBLE)"

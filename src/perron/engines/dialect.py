"""Where DuckDB's SQL and Spark's differ. Portable steps get these parts from here."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pyarrow as pa


def double(value: float) -> str:
    """A DOUBLE literal. A bare 0.85 is a DECIMAL on both engines."""
    return f"({value:.17e})" if math.isfinite(value) else f"CAST('{value}' AS DOUBLE)"


@dataclass(frozen=True)
class Dialect:
    name: str
    quote_mark: str

    def quote(self, identifier: str) -> str:
        mark = self.quote_mark
        return f"{mark}{identifier.replace(mark, mark * 2)}{mark}"

    def text(self, value: str) -> str:
        """A string literal, spelt in hex so that no setting or character can break out of it."""
        digits = value.encode(errors="replace").hex()
        return f"CAST(X'{digits}' AS STRING)" if self is SPARK else f"DECODE(UNHEX('{digits}'))"

    def type_name(self, kind: pa.DataType) -> str:
        """The names that both engines know, and DuckDB's for the one type Spark lacks."""
        names = {pa.int64(): "BIGINT", pa.float64(): "DOUBLE", pa.bool_(): "BOOLEAN"}
        return (names | {pa.uint64(): "UBIGINT"}).get(kind, "STRING")

    def digest(self, columns: str) -> str:
        """An aggregate that tells sets of rows apart, in any order. Its value is the engine's."""
        return f"SUM(CAST({'XXHASH64' if self is SPARK else 'HASH'}({columns}) AS DECIMAL(28, 0)))"

    def struct(self, fields: Mapping[str, str]) -> str:
        named = [(self.quote(name), value) for name, value in fields.items()]
        if self is SPARK:
            return f"STRUCT({', '.join(f'{value} AS {name}' for name, value in named)})"
        return f"STRUCT_PACK({', '.join(f'{name} := {value}' for name, value in named)})"

    def array(self, items: Iterable[str]) -> str:
        return f"{'ARRAY' if self is SPARK else 'LIST_VALUE'}({', '.join(items)})"

    def explode(self, array: str) -> str:
        """In a SELECT list, a row for each item."""
        return f"{'EXPLODE' if self is SPARK else 'UNNEST'}({array})"

    def divide(self, dividend: str, divisor: str | int) -> str:
        """Integer division."""
        return f"({dividend} {'DIV' if self is SPARK else '//'} {divisor})"


DUCKDB = Dialect("duckdb", '"')
SPARK = Dialect("spark", "`")

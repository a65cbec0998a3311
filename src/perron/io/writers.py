"""Rows to CSV, TSV, JSON, JSON Lines, Parquet and Excel."""

import csv
import json
import math
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from perron.model.arrays import is_text
from perron.model.errors import InputError, warn
from perron.model.files import StrPath, replacing
from perron.model.text import listed, quoted

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")
SHEET_ROWS, CELL_CHARACTERS = 1_048_575, 32_767  # Excel's limits, less the header
_SHEET_COLUMNS = 16_384
EXACT_IN_JSON, _EXACT_IN_EXCEL = 2**53, 10**15 - 1
_FORMULA = r"^(?:[=@\t\r]|[+-].*[^\d.])"
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def suffix_of(path: StrPath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"Cannot tell the format of {path}. End its name in one of {listed(SUFFIXES)}."
        )
    return suffix


def write_file(rows: pa.RecordBatchReader, path: StrPath) -> None:
    suffix = suffix_of(path)
    with replacing(path) as draft:
        if suffix == ".parquet":
            from perron.engines.parquet import write_batches

            write_batches(rows, draft)
        elif suffix == ".xlsx":
            _write_workbook(_in_cells(rows), draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                if suffix == ".jsonl":
                    file.writelines(f"{row}\n" for row in _json_objects(rows))
                else:
                    write_csv(rows, file, "," if suffix == ".csv" else "\t")


def with_text(rows: pa.RecordBatchReader, names: Collection[str]) -> pa.RecordBatchReader:
    """Make these columns text, and also binary ones: some writers store text that way.

    `a.id` names a field of the struct `a`, or of each struct in the array `a`.
    """

    def retyped(field: pa.Field, path: str) -> pa.Field:
        kind = field.type
        if pa.types.is_struct(kind):
            kind = pa.struct([retyped(inner, f"{path}.{inner.name}") for inner in kind])
        elif pa.types.is_list(kind):
            kind = pa.list_(retyped(kind.value_field, path))
        elif path in names or kind == pa.binary():
            kind = pa.string()
        return field.with_type(kind)

    schema = pa.schema(retyped(field, field.name) for field in rows.schema)

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            yield from (batch.cast(schema) for batch in rows)
        except pa.ArrowInvalid as error:
            raise InputError("A binary column is not UTF-8 text. Write -o FILE.parquet.") from error

    return pa.RecordBatchReader.from_batches(schema, batches())


def tuples(batch: pa.RecordBatch) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.to_pylist() for column in batch.columns), strict=True)


def without_structs(rows: pa.Table) -> pa.Table:
    """A struct's fields become columns such as `a.id`."""
    while any(map(pa.types.is_struct, rows.schema.types)):
        rows = rows.flatten()
    return rows


def flattened(rows: pa.Table) -> pa.Table:
    """For formats of plain cells: no structs, and each array as its JSON."""
    rows = without_structs(rows)
    for at, field in enumerate(rows.schema):
        if field.type.num_fields:
            texts = [None if value is None else _json(value) for value in rows[at].to_pylist()]
            rows = rows.set_column(at, field.name, pa.array(texts, pa.string()))
    return rows


def _in_cells(rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    parts = (flattened(pa.Table.from_batches([batch])) for batch in rows)
    batches = (batch for part in parts for batch in part.to_batches())
    return pa.RecordBatchReader.from_batches(flattened(rows.schema.empty_table()).schema, batches)


def write_csv(rows: pa.RecordBatchReader, file: TextIO, delimiter: str = ",") -> None:
    rows = _in_cells(rows)
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(
        file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
    )
    writer.writerow(rows.schema.names)
    formula = None
    for batch in rows:
        texts = [column for column in batch.columns if is_text(column.type)]
        formula = formula or _first_match(texts, _FORMULA)
        # Unquoted, these would lose their spaces or be read back as comments.
        is_fragile = _first_match(texts, r"^[\s#%]|\s$|\r") is not None
        (quoting if is_fragile else writer).writerows(tuples(batch))
    if formula:
        warn(
            f"A spreadsheet would run the text {quoted(formula)} as a formula. "
            "To open the result in one, write it with -o FILE.xlsx."
        )


def _first_match(texts: list[pa.Array], pattern: str) -> str | None:
    for text in texts:
        if len(found := text.filter(pc.match_substring_regex(text, pattern))):
            return str(found[0].as_py())
    return None


def write_json(rows: pa.RecordBatchReader, file: TextIO) -> None:
    file.write("[")
    file.writelines(f"{',' if at else ''}\n{row}" for at, row in enumerate(_json_objects(rows)))
    file.write("\n]\n")


def _json_objects(rows: pa.RecordBatchReader) -> Iterator[str]:
    for batch in rows:
        yield from map(_json, batch.to_pylist())


def _json(value: Any) -> str:
    try:
        return _encode(value)
    except ValueError:
        return _encode(_finite(value))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they are null."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _write_workbook(rows: pa.RecordBatchReader, path: Path) -> None:
    import xlsxwriter

    if len(rows.schema) > _SHEET_COLUMNS:
        raise InputError(
            f"{len(rows.schema):,} columns do not fit a worksheet's {_SHEET_COLUMNS:,}. "
            "Write .csv or .parquet."
        )
    options = {"constant_memory": True, "tmpdir": str(path.parent)}
    try:
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet = workbook.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(rows.schema) - 1, 22)
            for at, name in enumerate(rows.schema.names):
                sheet.write_string(0, at, name)
            for line, row in enumerate((row for batch in rows for row in tuples(batch)), 1):
                for at, value in enumerate(row):
                    _write_cell(sheet, line, at, value)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _is_excel_number(value: Any) -> bool:
    """An integer or decimal that Excel would round stays text."""
    if isinstance(value, Decimal) and Decimal(f"{value:.15g}") != value:
        return False
    if isinstance(value, int | Decimal):
        return -_EXACT_IN_EXCEL <= value <= _EXACT_IN_EXCEL
    return isinstance(value, float) and math.isfinite(value)


def _write_cell(sheet: Any, line: int, at: int, value: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(line, at, value)
    elif _is_excel_number(value):
        sheet.write_number(line, at, value)
    elif value is not None:
        if len(str(value)) > CELL_CHARACTERS:
            raise InputError(
                f"{quoted(value)} is longer than a cell's {CELL_CHARACTERS:,} characters. "
                "Write .csv or .parquet."
            )
        sheet.write_string(line, at, str(value))

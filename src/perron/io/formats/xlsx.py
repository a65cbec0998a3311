"""Excel workbooks."""

import math
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from perron.io.writers import in_cells, tuples
from perron.model.errors import InputError
from perron.model.text import quoted

CELL_CHARACTERS, _SHEET_COLUMNS = 32_767, 16_384  # Excel's limits
_EXACT_IN_EXCEL = 10**15 - 1


def write(rows: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    import xlsxwriter

    rows = in_cells(rows)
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

"""CSV, TSV and other text with one row a line. `perron.io.text` settles its layout."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from perron.io.inputs import Traits
from perron.io.text.layout import settle_delimited
from perron.io.text.sample import Layout
from perron.io.text.values import proven_groups
from perron.io.writers import in_cells, tuples
from perron.model.arrays import is_text
from perron.model.errors import warn
from perron.model.text import quoted

_FORMULA = r"^(?:[=@\t\r]|[+-].*[^\d.])"

settle = settle_delimited


def resettle(layout: Layout, traits: Traits) -> Layout | None:
    """The weight 1,200.5 shows what 2,000 is, however far apart they stand."""
    if not (groups := proven_groups(traits.get(layout.weight or "", ()))):
        return None
    return replace(layout, parser=replace(layout.parser, groups=groups))  # type: ignore[type-var]


def write(rows: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(rows, file, "," if suffix == ".csv" else "\t")


def write_csv(rows: pa.RecordBatchReader, file: TextIO, delimiter: str = ",") -> None:
    rows = in_cells(rows)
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

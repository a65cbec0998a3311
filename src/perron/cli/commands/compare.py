from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from perron.cli.options import LayoutOptions, RecordOptions, RowOptions, option


def compare(
    output: RowOptions,
    records: RecordOptions,
    layout: LayoutOptions,
    a: Annotated[str, typer.Argument(metavar="A", help="A result's file, or a run record.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The later one, or another tool's.")],
    column: Annotated[
        list[str] | None,
        option(
            metavar="COL", help="What to compare. Give it twice if A and B name it differently."
        ),
    ] = None,
    id: Annotated[
        list[str] | None,
        option(
            metavar="COL", help="The ids, likewise. Default: id, node or vertex, else the first."
        ),
    ] = None,
    labels: Annotated[
        bool | None,
        option("--labels/--scores", help="Whether values name groups. Default: by type and name."),
    ] = None,
    record_a: Annotated[
        Path | None, option(metavar="FILE.json", help="The record of the run that wrote A.")
    ] = None,
    record_b: Annotated[Path | None, option(metavar="FILE.json", help="That of B.")] = None,
) -> None:
    """Compare two results: who moved, who came and went, and how far they agree.

    \b
    Examples:
      perron compare march.csv april.csv --report changes.html
      perron compare ranks.csv gephi.csv --column pagerank --column pageranks
      perron compare a.parquet b.parquet --record-a a.json --record-b b.json
    """
    from perron.cli import flow

    inputs = [a, b, *(str(path) for path in (record_a, record_b) if path)]
    flow.check_files(inputs, output, records, "native")
    flow.keep_arrow_from_importing_pandas()
    from perron.jobs import compare as job

    result = job.compare(
        a,
        b,
        column=column,
        id=id,
        labels=labels,
        record_a=record_a,
        record_b=record_b,
        **asdict(layout),
    )
    flow.deliver(result, output, records)

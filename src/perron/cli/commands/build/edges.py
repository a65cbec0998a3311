from typing import Annotated

from perron.cli.console import note
from perron.cli.job_options import FOLDER, Adjacency
from perron.cli.options import EngineOptions, InputOptions, RecordOptions
from perron.model.errors import InputError


def edges(
    reading: InputOptions,
    records: RecordOptions,
    engine: EngineOptions,
    output: Annotated[str, FOLDER],
    adjacency: Adjacency = None,
) -> None:
    """Clean an edge list once, and store it with its attributes as Parquet.

    \b
    Examples:
      perron build edges follows.csv --vertices users.csv --dedupe -o follows
      perron pagerank follows --show name
    """
    from perron.builders.edges import build_edges
    from perron.cli.flow import check_outputs, load, write_records

    if engine.checkpoint_dir or engine.resume or engine.partitioning != "auto":
        raise InputError(
            "A build has no rounds. Leave out --checkpoint-dir, --resume and --partitioning."
        )
    check_outputs(reading, output, adjacency, records.record, records.report)
    record = build_edges(load(reading, engine, attributes=True), output, adjacency=adjacency)
    write_records(record, records)
    note(f"Wrote the graph folder {output}.")

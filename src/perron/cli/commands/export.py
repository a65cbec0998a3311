from typing import Annotated

from perron.cli.console import note, progress_bar
from perron.cli.options import EngineOptions, InputOptions, RecordOptions, option
from perron.model.errors import InputError


def export(
    reading: InputOptions,
    records: RecordOptions,
    engine: EngineOptions,
    output: Annotated[
        str,
        option(
            "-o",
            "--output",
            metavar="FILE",
            help=".graphml, .gexf or .json; for the edges alone, .csv, .tsv, .jsonl, .parquet or "
            ".xlsx.",
        ),
    ],
) -> None:
    """Write the graph, with its attributes, for Gephi, NetworkX, igraph or D3.

    \b
    Examples:
      perron export follows.csv --vertices users.csv -o follows.gexf
      perron export likes.csv --weight likes --dedupe -o likes.graphml
    """
    from perron.builders.export import export_graph
    from perron.cli.flow import check_outputs, load, write_records
    from perron.graph.export import export_suffix

    if engine.checkpoint_dir or engine.resume or engine.partitioning != "auto":
        raise InputError(
            "An export has no rounds. Leave out --checkpoint-dir, --resume and --partitioning."
        )
    export_suffix(output, engine.engine)
    check_outputs(reading, output, records.record, records.report)
    graph = load(reading, engine, attributes=True)
    with progress_bar():
        record = export_graph(graph, output)
    write_records(record, records)
    note(record["summary"][0])

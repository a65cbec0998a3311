from dataclasses import replace
from pathlib import Path
from typing import Annotated

from perron.cli.console import note, progress_bar
from perron.cli.job_options import FOLDER, Adjacency, MaxDegree
from perron.cli.options import EngineOptions, InputOptions, RecordOptions, option
from perron.cli.sides import naming_sides


def projection(
    reading: InputOptions,
    records: RecordOptions,
    engine: EngineOptions,
    onto: Annotated[str, option(metavar="COL", help="The column whose ids become the vertices.")],
    output: Annotated[str, FOLDER],
    min_shared: Annotated[
        int, option(metavar="N", help="Keep the pairs that share at least this many.")
    ] = 1,
    max_degree: MaxDegree = None,
    adjacency: Adjacency = None,
) -> None:
    """Link the ids of one column by how many of the other column's they share.

    \b
    Examples:
      perron build projection views.csv --onto film --min-shared 2 -o films
      perron leiden films --weight weight
    """
    from perron.builders.projection import build_projection, check_parameters
    from perron.cli.flow import check_outputs, load, write_records
    from perron.graph.folder import MANIFEST

    parameters = check_parameters(min_shared, max_degree)
    check_outputs(reading, output, adjacency, records.record, records.report)
    if not Path(reading.inputs[0], MANIFEST).is_file():  # a graph folder brings its own sides
        reading = naming_sides(replace(reading, bipartite=True), onto)
    graph = load(reading, engine)
    with progress_bar():
        record = build_projection(graph, output, onto=onto, adjacency=adjacency, **parameters)
    write_records(record, records)
    note(" ".join([*record["summary"], f"Wrote the graph folder {output}."]))

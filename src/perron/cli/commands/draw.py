from typing import Annotated

from perron.cli.console import note, progress_bar
from perron.cli.options import EngineOptions, InputOptions, RecordOptions, option
from perron.model.errors import InputError


def draw(
    reading: InputOptions,
    records: RecordOptions,
    engine: EngineOptions,
    output: Annotated[
        str,
        option("-o", "--output", metavar="FILE", help="An .html page that works offline, or .svg."),
    ],
    size: Annotated[
        str | None,
        option(metavar="SCORE", help="A score or numeric vertex attribute. Default: pagerank."),
    ] = None,
    color: Annotated[
        str | None, option(metavar="SCORE", help="A score or vertex attribute. Default: leiden.")
    ] = None,
    label: Annotated[
        str | None,
        option(metavar="ATTR", help="Name vertices by this. Default: label or name, else the id."),
    ] = None,
    around: Annotated[
        str | None, option(metavar="ID", help="Draw only this vertex and those near it.")
    ] = None,
    hops: Annotated[
        int | None, option(metavar="N", help="How far from --around, either way. Default: 1.")
    ] = None,
    top: Annotated[
        int | None, option(metavar="K", help="Draw only the K largest circles, up to 5,000.")
    ] = None,
    communities: Annotated[
        bool,
        option("--communities", help="A circle for each community. Default above 5,000 vertices."),
    ] = False,
) -> None:
    """Draw the graph, as a page to explore or a figure for a paper.

    \b
    Examples:
      perron draw follows.csv --vertices users.csv -o follows.html
      perron draw friends.csv --undirected --size betweenness --color core -o friends.svg
      perron draw edges.csv --around 1 --hops 2 -o near.html
    """
    from perron.cli.flow import check_outputs, load, write_records
    from perron.jobs import drawing

    if engine.checkpoint_dir or engine.resume:
        raise InputError("A drawing cannot be resumed. Leave out --checkpoint-dir and --resume.")
    drawing.check_options(output, color, around, hops, top, communities)
    check_outputs(reading, output, records.record, records.report)
    graph = load(reading, engine)
    with progress_bar():
        picture = drawing.draw(
            graph,
            output,
            size=size,
            color=color,
            label=label,
            around=around,
            hops=hops,
            top=top,
            communities=communities,
        )
    write_records(picture.record, records)
    note(" ".join([*picture.record["summary"], f"Wrote {output}."]))

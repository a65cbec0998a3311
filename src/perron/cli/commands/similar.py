from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from perron.cli.job_options import MaxDegree
from perron.cli.options import GraphCommand, option
from perron.cli.sides import naming_sides


def similar(
    command: GraphCommand,
    measure: Annotated[
        Literal["jaccard", "cosine", "adamic-adar", "common", "pagerank"],
        option(help="Of shared neighbours; or the personalised rank from the vertex."),
    ] = "jaccard",
    per_vertex: Annotated[int, option(metavar="K", help="The most rows for one vertex.")] = 10,
    of: Annotated[
        list[str] | None, option(metavar="ID", help="Only this vertex gets rows. Repeatable.")
    ] = None,
    of_side: Annotated[
        str | None, option(metavar="COL", help="With --bipartite: only this side gets rows.")
    ] = None,
    side: Annotated[
        str | None, option(metavar="COL", help="With --bipartite: the others are of this side.")
    ] = None,
    unlinked: Annotated[
        bool, option("--unlinked", help="Leave out a vertex's own neighbours.")
    ] = False,
    direction: Annotated[
        Literal["both", "out", "in"], option(help="The edges that lead to a vertex's neighbours.")
    ] = "both",
    max_degree: MaxDegree = None,
    tolerance: Annotated[
        float | None,
        option(metavar="T", help="For pagerank: the error for each neighbour. Default: by size."),
    ] = None,
) -> None:
    """Find each vertex's look-alikes, or what to recommend to it.

    \b
    Examples:
      perron similar follows.csv --per-vertex 3 --unlinked
      perron similar views.csv --bipartite --of viewer:7 --side film --unlinked --measure pagerank
    """
    from perron.algorithms import similar as algorithm
    from perron.cli.flow import run_algorithm

    parameters = algorithm.check_parameters(measure, per_vertex, direction, max_degree, tolerance)
    parameters |= {"of": of or None, "of_side": of_side, "side": side, "unlinked": unlinked}
    command = replace(command, reading=naming_sides(command.reading, side, of_side))
    run_algorithm(command, partial(algorithm.similar, **parameters))

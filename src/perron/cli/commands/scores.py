from typing import Annotated

from perron.cli.options import GraphCommand, option


def scores(
    command: GraphCommand,
    names: Annotated[
        list[str],
        option("--with", metavar="NAME,NAME", help="Commands that give one row for each vertex."),
    ],
) -> None:
    """Load once, and give several scores in one row for each vertex.

    \b
    Examples:
      perron scores follows.csv --with pagerank,leiden,degrees --top 10
      perron scores follows.csv --vertices users.csv --with hits,cores --show name -o all.xlsx
    """
    from perron.cli.flow import run_algorithm
    from perron.jobs import scores as job

    runs = len(job.chosen_scores(names))
    run_algorithm(command, lambda graph: job.scores(graph, names), runs=runs)

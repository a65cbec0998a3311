from typing import Annotated

from perron.cli.commands.learn import TableCommand, Training, train
from perron.cli.options import option


def cluster(
    k: Annotated[list[int], option("--k", metavar="K", help="Number of clusters. Repeatable.")],
    standardize: Annotated[
        bool, option("--standardize", help="Give every feature a variance of 1.")
    ] = False,
    restarts: Annotated[int, option(metavar="N", help="Runs, of which the best is kept.")] = 3,
    max_iterations: Annotated[int, option(metavar="N", help="Of each run.")] = 100,
    *,
    training: Training,
    command: TableCommand,
) -> None:
    """Group rows by k-means.

    The features default to the numeric columns.

    \b
    Examples:
      perron learn cluster points.csv --k 2 --k 4
      perron learn cluster users.parquet --k 5 --features age,pagerank --standardize -o groups.csv
    """
    from perron.jobs.learn.cluster import cluster

    own = {"standardize": standardize, "restarts": restarts, "max_iterations": max_iterations}
    train(cluster, command, training, k=k, **own)

from perron.cli.options import GraphCommand
from perron.cli.sampling_options import Confidence, Error, Seed


def closeness(
    command: GraphCommand, error: Error = None, confidence: Confidence = 0.9, seed: Seed = 0
) -> None:
    """Find the vertices that the others reach soonest: by hops, or costs with --weight.

    \b
    Examples:
      perron closeness friends.csv --undirected --top 10
      perron closeness roads.csv --undirected --weight km --by harmonic
      perron closeness links.txt.gz --error 0.01 -o closeness.parquet
    """
    from perron.algorithms import closeness as algorithm
    from perron.algorithms.searches import Accuracy
    from perron.cli.flow import run_algorithm

    Accuracy(error, confidence, seed)
    run_algorithm(
        command,
        lambda graph: algorithm.closeness(graph, error=error, confidence=confidence, seed=seed),
    )

from typing import Annotated

from perron.cli.options import GraphCommand, option
from perron.cli.sampling_options import Confidence, Error, Seed


def betweenness(
    command: GraphCommand,
    edges: Annotated[bool, option("--edges", help="Score the edges, not the vertices.")] = False,
    error: Error = None,
    confidence: Confidence = 0.9,
    seed: Seed = 0,
) -> None:
    """Find the brokers, by their share of all shortest paths: hops, or costs with --weight.

    \b
    Examples:
      perron betweenness friends.csv --undirected --top 10
      perron betweenness roads.csv --undirected --weight km --edges
      perron betweenness calls.csv --weight '1 / calls' --error 0.01
    """
    from perron.algorithms import betweenness as algorithm
    from perron.algorithms.searches import Accuracy
    from perron.cli.flow import run_algorithm

    Accuracy(error, confidence, seed)
    run_algorithm(
        command,
        lambda graph: algorithm.betweenness(
            graph, edges=edges, error=error, confidence=confidence, seed=seed
        ),
    )

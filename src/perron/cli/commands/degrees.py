from perron.cli.options import GraphCommand


def degrees(command: GraphCommand) -> None:
    """Count the edges into and out of each vertex.

    \b
    Examples:
      perron degrees edges.csv
      perron degrees follows.csv --vertices users.csv --show name --by in_degree
    """
    from perron.algorithms import degrees as algorithm
    from perron.cli.flow import run_algorithm

    run_algorithm(command, algorithm.degrees)

from perron.cli.options import GraphCommand


def cores(command: GraphCommand) -> None:
    """Find the deepest k-core that each vertex is in.

    \b
    Examples:
      perron cores friends.csv --top 10
      perron cores links.parquet --engine duckdb -o cores.parquet
    """
    from perron.algorithms import cores as algorithm
    from perron.cli.flow import run_algorithm

    run_algorithm(command, algorithm.cores)

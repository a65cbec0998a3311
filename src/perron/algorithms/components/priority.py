"""A shuffled order of the vertices, in SQL.

Following the smallest neighbour is slow where ids rise along a path, as they often do. In a
shuffled order no input is bad but by chance. The engines hash differently, which can change the
number of rounds and never the answer.
"""


def priority(vertex: str, vertices: int, seed: int = 0) -> str:
    """A BIGINT that no other vertex has: `priority % vertices` is the vertex again."""
    lot = f"ABS(CAST(HASH({vertex} + {seed * vertices}) % {1 << 20} AS BIGINT))"
    return f"({lot} * {vertices} + {vertex})"

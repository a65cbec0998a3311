"""What is asked of every body, and what they all say about hubs and about too many rows."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

from perron.graph.base import GraphData
from perron.graph.properties import Direction
from perron.model.errors import InputError
from perron.model.text import counted, quoted

Measure = Literal["jaccard", "cosine", "adamic-adar", "common", "pagerank"]

# Adamic-Adar's terms are whole multiples of this. Their sums are then exact in any order, so ties
# fall alike on every engine.
UNIT = 2.0**-36
DAMPING = 0.85
LONG_SECONDS = 60


@dataclass(frozen=True)
class Question:
    measure: Measure
    direction: Direction
    per_vertex: int | None  # None asks for all pairs, each once
    room: int  # for rows in this process
    of: list[int] | None = None
    of_side: str | None = None
    side: str | None = None
    unlinked: bool = False
    max_degree: int | None = None
    min_shared: int = 1
    tolerance: float | None = None

    def too_many_rows(self, hub: str = "") -> InputError:
        remedy = "a smaller --per-vertex, --of"
        if self.per_vertex is None:
            remedy = "--max-degree, --min-shared"
        engine = " --engine duckdb," * (self.measure != "pagerank")
        return InputError(
            f"The answer has more than the {counted(self.room, 'row')} that fit in memory.{hub} "
            f"Give {remedy},{engine} or more memory."
        )


@dataclass(frozen=True)
class Work:
    """A *step* goes from a vertex through a neighbour to a vertex that has that neighbour too."""

    steps: int
    hub: int  # the neighbour that most steps go through
    hub_degree: int  # how many vertices have it
    left_out: int  # neighbours above --max-degree

    def details(self) -> dict[str, Any]:
        return {"steps": self.steps, "hubs_left_out": self.left_out}

    def hub_sentence(self, data: GraphData) -> str:
        (id,) = data.ids_of([self.hub])
        return f"The hub {quoted(id)} is a neighbour of {self.hub_degree:,} vertices."

    def warn_if_long(self, data: GraphData, steps_a_second: float) -> None:
        """Through the log, which shows at once: the user may want to stop."""
        if (seconds := self.steps / steps_a_second) < LONG_SECONDS:
            return
        span = f"{seconds / 60:,.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
        logging.getLogger("perron").warning(
            "%s Comparing through such neighbours takes %s steps, roughly %s. To leave out those "
            "that more than N vertices share, give --max-degree N.",
            self.hub_sentence(data),
            f"{self.steps:,}",
            span,
        )

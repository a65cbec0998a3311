"""What an algorithm gives to the loop.

A *body* is a generator. It yields once when it has prepared, and then once after each round. The
loop may stop at any yield and ask for the answer. A body that returns is done, and its last answer
stands. Given the state of an earlier yield, a body carries on from there: that is all that
recovery needs.

The loop frees a round's tables when a later round no longer has them in its state. Tables that
were made while preparing, and are not in the first state, last for the whole run.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from perron.engines.sql import Scope
from perron.graph.tables.graph import TableGraph
from perron.model.arrays import Array
from perron.model.record import Stop
from perron.run.rows import Order, Rows

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph

State = Mapping[str, Any]  # of tables, one-dimensional arrays and JSON values

# From a kernel: columns with a row for each vertex, or with the vertex numbers in "v".
# From SQL steps: a query whose first column is the vertex number.
Answer = Mapping[str, Array] | str


@dataclass
class Round:
    answer: Callable[[], Answer]
    state: State = field(default_factory=dict)
    change: float | None = None
    max_change: float | None = None
    details: dict[str, Any] = field(default_factory=dict)  # JSON values, for the record
    stop: Stop | None = None


Rounds = Iterator[Round]
Kernel = Callable[["ArrayGraph", State | None], Rounds]
Steps = Callable[[TableGraph, Scope, State | None], Rounds]


@dataclass
class Findings:
    facts: dict[str, Any] = field(default_factory=dict)
    sentences: list[str] = field(default_factory=list)
    error_bound: float | None = None


@dataclass(frozen=True)
class Algorithm:
    name: str
    parameters: dict[str, Any]  # JSON values
    kernel: Kernel | None  # without one, the native engine runs the steps on DuckDB
    steps: Steps
    order: Order
    vertex_columns: tuple[str, ...] = ()  # hold vertex numbers, which are shown as ids
    limit: int | None = None  # of rounds
    stop_at_limit: Stop = "max_iterations"
    judge: Callable[[Round], None] = lambda _: None  # may set `stop`, and add details
    conclude: Callable[[Rows, Round, int], Findings] = lambda *_: Findings()  # gets the round count
    block_steps: Steps | None = None  # for --partitioning blocks

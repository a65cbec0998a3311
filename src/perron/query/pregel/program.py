"""A Pregel program, checked and compiled before any of it runs.

A state column takes the narrowest type that holds its initial value and its update, so `0` may
become a DOUBLE and `NULL` an array of structs. Types flow from state to messages and back, so the
program is compiled until they settle.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from perron.expressions import (
    Compiled,
    Expression,
    Name,
    Names,
    blaming,
    compile_aggregate,
    compile_expression,
    convert,
    types,
)
from perron.graph.tables.graph import TableGraph
from perron.model.errors import InputError
from perron.model.text import listed, quoted
from perron.query.mail import Mail, Message
from perron.query.vertex_names import GraphNames, check_names, merged

# The superstep and each aggregator are replaced by their values in each query. The tag is random
# so that no field of a user's struct is taken for one.
STAND_IN = f"__global_{uuid.uuid4().hex[:8]}_"
SUPERSTEP = f"{STAND_IN}superstep"
_RESERVED = ("id", "msg", "old", "param", "global", "superstep")
_MOST_PASSES = 12


@dataclass(frozen=True, eq=False)
class Source:
    """The arguments of `pregel`."""

    initial: Mapping[str, Expression]
    messages: Mapping[str, Message]
    update: Mapping[str, Expression]
    initially_active: Expression | None
    halt: Expression | None
    aggregators: Mapping[str, Expression]
    until: Expression | None
    edge_initial: Mapping[str, Expression]
    edge_update: Mapping[str, Expression]
    parameters: Mapping[str, Any]

    def check(self) -> None:
        check_names("initial", self.initial, _RESERVED)
        check_names("edge_initial", self.edge_initial, ("src", "dst"))
        check_names("aggregators", self.aggregators)
        for prefix, initial, update in (
            ("", self.initial, self.update),
            ("edge_", self.edge_initial, self.edge_update),
        ):
            check_names(f"{prefix}update", update)
            if unknown := [name for name in update if name not in initial]:
                known = f", which has {listed(initial)}" * bool(initial)
                raise InputError(
                    f"{prefix}update sets {quoted(unknown[0])}. "
                    f"Give it a first value in {prefix}initial{known}."
                )
        if not self.initial:
            raise InputError("initial is empty. Give each state column's first value.")


class Program:
    """Compiled expressions are by the column that they fill."""

    def __init__(self, graph: TableGraph, source: Source) -> None:
        source.check()
        self.source, self.names = source, GraphNames(graph, source.parameters)
        self._engine = self.names.engine
        self.state = _untyped(source.initial, "__state{}")
        self.edge_state = _untyped(source.edge_initial, "__edge_state{}")
        self.globals = _untyped(source.aggregators, STAND_IN + "{}", constant=True)
        given = merged(self.names.constants, self.names.vertex, self._fixed(with_globals=False))
        self.initial = self._assign("initial", source.initial, self.state, given)
        for _ in range(_MOST_PASSES):
            before = self._types()
            self._compile()
            if (after := self._types()) == before:
                break
        else:
            growing = [name for _, name in after if after[_, name] != before[_, name]]
            raise InputError(
                f"The type of {quoted(growing[0])} grows with every superstep. "
                "Update it with a value of its own type."
            )
        self.initially_active = self._test("initially_active", merged(given, self.state))
        for assigned in (self.initial, self.update, self.edge_initial, self.edge_update):
            for name in (*self.state.values(), *self.edge_state.values()):
                if name.sql in assigned:
                    kind = types.storable(name.type)
                    assigned[name.sql] = convert(self._engine, assigned[name.sql], kind)

    def _fixed(self, with_globals: bool = True) -> Names:
        superstep = {"superstep": Name(SUPERSTEP, pa.int64(), constant=True)}
        fixed = {**superstep, "param": self.names.constants["param"]}
        return {**fixed, "global": dict(self.globals)} if with_globals else fixed

    def _compile(self) -> None:
        source, names = self.source, self.names
        constants = merged(names.constants, self._fixed())
        first = merged(names.constants, self._fixed(False), names.triplet(self.state, {}))
        self.edge_initial = self._assign(
            "edge_initial", source.edge_initial, self.edge_state, first
        )
        triplet = names.triplet(self.state, self.edge_state)
        self.mail = Mail(self._engine, source.messages, triplet, constants)
        inbox = {"msg": self.mail.inbox}
        before = merged(constants, names.vertex, self.state, self._fixed(), inbox)
        self.update = self._assign("update", source.update, self.state, before)
        self.old = {key: Name(f"__old{name.sql}", name.type) for key, name in self.state.items()}
        after = merged(before, self.state, {"old": self.old})
        self.halt = self._test("halt", after)
        self.aggregators = {}
        for key, expression in source.aggregators.items():
            name, what = self.globals[key], f"aggregators[{quoted(key)}]"
            found = compile_aggregate(
                self._engine, expression, {**after, "global": {}}, what=what, alias=f"{name.sql}of"
            )
            self.aggregators[key], self.globals[key] = found, Name(name.sql, found.type, True)
        constants = merged(constants, self._fixed())
        self.until = self._test("until", constants)
        around = merged(constants, names.triplet(self.state, self.edge_state))
        self.edge_update = self._assign("edge_update", source.edge_update, self.edge_state, around)

    def _assign(
        self, argument: str, given: Mapping[str, Expression], state: dict[str, Name], names: Names
    ) -> dict[str, Compiled]:
        """Compile, and widen `state` to hold the results."""
        assigned = {}
        for key, expression in given.items():
            what, column = f"{argument}[{quoted(key)}]", state[key].sql
            assigned[column] = compile_expression(self._engine, expression, names, what=what)
            with blaming(f"{what} does not fit the first value"):
                state[key] = Name(column, types.common([state[key].type, assigned[column].type]))
        return assigned

    def _test(self, argument: str, names: Names) -> Compiled | None:
        if (expression := getattr(self.source, argument)) is None:
            return None
        return compile_expression(self._engine, expression, names, what=argument, expect=pa.bool_())

    def _types(self) -> dict[tuple[str, str], pa.DataType]:
        groups = self.state, self.edge_state, self.globals
        return {(name.sql, key): name.type for group in groups for key, name in group.items()}

    @property
    def reads(self) -> set[str]:
        """By the expressions of every superstep."""
        groups = self.update, self.edge_update, self.aggregators
        return self.mail.reads.union(
            *(found.reads for group in groups for found in group.values()),
            self.halt.reads if self.halt else (),
        )

    @property
    def first_reads(self) -> set[str]:
        return set[str]().union(
            *(found.reads for found in (*self.initial.values(), *self.edge_initial.values())),
            self.initially_active.reads if self.initially_active else (),
        )


def _untyped(given: Mapping[str, Any], column: str, constant: bool = False) -> dict[str, Name]:
    return {key: Name(column.format(at), pa.null(), constant) for at, key in enumerate(given)}

"""A Pregel program, checked and compiled before any of it runs.

A state column takes the narrowest type that holds its initial value and its update, so `0` may
become a DOUBLE and `NULL` an array of structs. Types flow from state to messages and back, so the
program is compiled until they settle.

Where no type holds both, the update replaces the column's type, as it does in Spark. The first
supersteps then each have a program of their own, until the types stop changing.
"""

import uuid
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from perron.expressions import (
    Compiled,
    Expression,
    Name,
    Names,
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

_Types = dict[tuple[str, str], pa.DataType]  # by column and name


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


class _MisfitError(InputError):
    """No type holds both a column's value and its update."""


def stages(graph: TableGraph, source: Source) -> list["Program"]:
    """A program for superstep 0, which sets the first values, 1 and so on. The last one stays."""
    try:
        return [Program(graph, source).settled()]
    except _MisfitError as error:
        if source.halt is not None or source.initially_active is not None or source.edge_initial:
            raise InputError(
                f"{error} A type can change only without halt, initially_active and edge state."
            ) from None
    found = [Program(graph, source).first()]
    while len(found) <= _MOST_PASSES:
        found.append(found[-1].following())
        if not (changed := _changed(found[-2].kinds(), found[-1].kinds())):
            return found
    raise _unsettled(changed[0])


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
        self._given, self.next_state = given, self.state  # after the update
        self.initial = self._assign("initial", source.initial, self.state, given)

    def settled(self) -> "Program":
        """For every superstep, with types wide enough for all."""
        for _ in range(_MOST_PASSES):
            before = self.kinds()
            self._compile(self.source.update)
            if not (changed := _changed(before, self.kinds())):
                return self._finished()
        raise _unsettled(changed[0])

    def first(self) -> "Program":
        """For the first values alone."""
        self._compile({})
        return self._finished()

    def following(self) -> "Program":
        """For the superstep after this one's."""
        program = copy(self)
        program.state, program.next_state = dict(self.next_state), dict(self.next_state)
        program.globals, program.initial = dict(self.globals), {}
        program._compile(self.source.update)
        return program._finished()

    def _finished(self) -> "Program":
        self.initially_active = self._test("initially_active", merged(self._given, self.state))
        for assigned in (self.initial, self.update, self.edge_initial, self.edge_update):
            for name in (*self.next_state.values(), *self.edge_state.values()):
                if name.sql in assigned:
                    kind = types.storable(name.type)
                    assigned[name.sql] = convert(self._engine, assigned[name.sql], kind)
        return self

    def _fixed(self, with_globals: bool = True) -> Names:
        superstep = {"superstep": Name(SUPERSTEP, pa.int64(), constant=True)}
        fixed = {**superstep, "param": self.names.constants["param"]}
        return {**fixed, "global": dict(self.globals)} if with_globals else fixed

    def _compile(self, update: Mapping[str, Expression]) -> None:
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
        self.update = self._assign("update", update, self.next_state, before)
        self.old = {key: Name(f"__old{name.sql}", name.type) for key, name in self.state.items()}
        after = merged(before, self.next_state, {"old": self.old})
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
            try:
                kind = types.common([state[key].type, assigned[column].type])
            except types.ExpressionError as error:
                if self.next_state is self.state:
                    raise _MisfitError(f"{what} does not fit the first value: {error}") from error
                kind = assigned[column].type
            state[key] = Name(column, kind)
        return assigned

    def _test(self, argument: str, names: Names) -> Compiled | None:
        if (expression := getattr(self.source, argument)) is None:
            return None
        return compile_expression(self._engine, expression, names, what=argument, expect=pa.bool_())

    def kinds(self) -> _Types:
        groups = self.next_state, self.edge_state, self.globals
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


def _changed(before: _Types, after: _Types) -> list[str]:
    return [name for column, name in after if after[column, name] != before[column, name]]


def _unsettled(name: str) -> InputError:
    return InputError(
        f"The type of {quoted(name)} grows or changes with every superstep. "
        "Update it with a value of its own type."
    )

"""Several algorithms on one graph, as one row for each vertex."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from perron.algorithms.catalog import Entry, algorithms
from perron.graph.graph import Graph, data_of
from perron.io.columns import free_name
from perron.model.errors import InputError, warn
from perron.model.record import RunRecord, add_phase
from perron.model.text import listed, quoted
from perron.run.loop import result_of
from perron.run.records import new_record
from perron.run.result import Result


def scores(graph: Graph, names: str | Sequence[str]) -> Result:
    """Run several algorithms with their defaults, and join their columns.

    Args:
        graph: Any graph.
        names: Of algorithms that give one row for each vertex, as a list or as "pagerank,leiden".

    Returns:
        `id` and each algorithm's columns, in the order of the first one's rows. The record's
        `findings` hold each one's own under its name, with its `stop` and `error_bound`.

    Raises:
        InputError: A name is unknown, or one of the algorithms refuses the graph.

    >>> scores(Graph({"src": ["a", "b"], "dst": ["b", "c"]}), ["cores", "components"])["c"]
    {'core': 1, 'component': 'a'}
    """
    chosen = chosen_scores(names)
    data_of(graph)
    if graph._backend.settings.resume:
        raise InputError("--resume continues one algorithm. Run that one by its own command.")
    results = {name: entry.function(graph) for name, entry in chosen.items()}
    first, *others = (result._rows for result in results.values())
    algorithm = replace(
        first.algorithm,
        name="scores",
        vertex_columns=tuple(name for rows in (first, *others) for name in rows.vertex_columns),
    )
    record = _combined(graph, {name: result.record for name, result in results.items()})
    return result_of(graph, algorithm, first.beside(others), record)


def chosen_scores(names: str | Sequence[str]) -> dict[str, Entry]:
    known = {name: entry for name, entry in algorithms().items() if entry.algorithm.is_score}
    lists = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    given = [
        name.strip().lower() for each in lists for name in str(each).split(",") if name.strip()
    ]
    if unknown := [name for name in given if name not in known] or ([] if given else [""]):
        raise InputError(
            f"--with {quoted(unknown[0])} is no command that gives one row for each vertex. "
            f"Choose from {listed(known)}."
        )
    return {name: known[name] for name in given}


def with_scores(graph: Graph, found: Result) -> Graph:
    """The scores as vertex attributes. One whose name an attribute has is numbered."""
    taken, names = ["id", *data_of(graph).vertex_attributes], ["id"]
    for column in found._rows.names[1:]:
        names.append(name := free_name(column, [*taken, *names]))
        if name != column:
            warn(f"The graph has an attribute called {quoted(column)}, so that score is {name}.")
    if found.record["engine"] == "spark":
        return graph.with_attributes(found.to_spark().toDF(*names))
    return graph.with_attributes(found.to_arrow().rename_columns(names))


def _combined(graph: Graph, records: dict[str, RunRecord]) -> RunRecord:
    parameters = {name: record["parameters"] for name, record in records.items()}
    whole = new_record(graph, "scores", {"with": list(records)} | parameters)
    loading = len(whole["phases"])
    for name, record in records.items():
        for phase in record["phases"][loading:]:
            add_phase(whole, phase | {"name": f"{name} {phase['name']}"})
        ending = {"stop": record["stop"], "error_bound": record["error_bound"]}
        whole["findings"][name] = record["findings"] | ending
        whole["summary"] += [f"{name}: {' '.join(record['summary'])}"] * bool(record["summary"])
        whole["graph"] = record["graph"]
        if record["stop"] == "max_iterations":
            whole["stop"] = "max_iterations"
    return whole

"""The load summary: what was read, and what was taken where there was a choice."""

from perron.cli.console import note
from perron.graph.graph import Graph
from perron.model.text import counted, duration, quoted


def print_summary(graph: Graph, weight_would_count: bool) -> None:
    note(load_summary(graph))
    if (name := graph._unused_weight) and weight_would_count:
        note(f"The column {quoted(name)} is not used. To weight the edges, give --weight {name}.")


def lines_read(loading: dict[str, int]) -> str:
    kinds = {
        "rows": "row",
        "headers": "header",
        "titles": "title row",
        "comments": "comment",
        "blanks": "blank",
        "skipped": "skipped row",
        "continued": "continued line",
    }
    parts = [counted(loading[kind], word) for kind, word in kinds.items() if loading[kind]]
    origin = ", ".join(parts) or "0 rows"
    return f"{counted(loading['lines'], 'line')} ({origin})" if len(parts) > 1 else origin


def load_summary(graph: Graph) -> str:
    loading = graph._facts["loading"]
    origin = lines_read(loading)
    merged = f", after merging {counted(loading['merged'], 'repeat')}" if loading["merged"] else ""
    return (
        f"Read {origin} in {duration(graph._phases[-1]['seconds'])}: {graph._describe()}{merged}."
    )

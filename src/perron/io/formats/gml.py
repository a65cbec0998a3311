"""GML: keys, each with a number, a string or a [list] of further keys."""

import re
from html.entities import name2codepoint
from typing import Any

import numpy as np
import pyarrow as pa

from perron.io.formats import documents
from perron.io.formats.documents import END_NAMES, MAX_DEPTH, Inputs, invalid, table_of
from perron.io.options import ReadOptions, Wanted
from perron.io.sources import LocalFile
from perron.model.text import quoted

_GAP = r"(?:\s++|\#[^\r\n]*+)*+"
_ENTRY = re.compile(
    rf"""{_GAP}(?:
        (?P<key>[^\W\d]\w*+){_GAP}(?:
            (?P<integer>[+-]?[0-9]{{1,1000}}+)(?![^\s\]\#])
            | (?P<list>\[)
            | "(?P<string>[^"]*+)"
            | (?P<word>[^\s\[\]"\#]++)
        )
        | (?P<close>\])
        | (?P<end>\Z)
        | (?P<other>\S{{1,40}})
    )""",
    re.VERBOSE,
)
_REAL = re.compile(r"(?i)[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]+)?|inf(inity)?|nan)")
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9A-Fa-f]{1,6})|(\w{1,10}));")
_NAMING_KEYS = ("id", "label", "source", "target")  # whose values may be bare words
_LIST_MARK = "_networkx_list_start"  # how NetworkX writes a list of one


class _Repeated(list[Any]):
    """The values of a key that occurs several times."""


def read(file: LocalFile, wanted: Wanted, options: ReadOptions) -> Inputs:
    name = file.name
    graph = _parse(documents.whole_text(file, options), name).get("graph")
    if isinstance(graph, _Repeated):
        raise documents.several_graphs(name)
    if not isinstance(graph, dict):
        raise invalid(name, "gml", "it holds no graph")
    nodes, edges = (_records(graph, key, name) for key in ("node", "edge"))
    listed = _popped(nodes, "node", "id", name)
    places = {id: at for at, id in enumerate(listed)}
    ids = documents.column(listed)
    ends = {}
    for column, key in (("src", "source"), ("dst", "target")):
        try:
            at = [places[id] for id in _popped(edges, "edge", key, name)]
        except KeyError as error:
            raise invalid(
                name, "gml", f"an edge's {key} {quoted(error.args[0])} is no node"
            ) from None
        ends[column] = ids.take(pa.array(at, pa.int64()))
    default = _is_directed(graph.get("directed", 0), False)
    ways = np.array([_is_directed(edge.get("directed"), default) for edge in edges], bool)
    for edge in edges:
        edge.pop("key", None)  # NetworkX numbers its parallel edges with it
    return documents.graph_inputs(
        name,
        table_of(ends, documents.columns_of(name, edges), END_NAMES),
        table_of({"id": ids}, documents.columns_of(name, nodes), END_NAMES),
        ways if edges else default,
        wanted,
        options,
    )


def _is_directed(value: Any, default: bool) -> bool:
    if value is None:
        return default
    return str(value).lower() not in ("0", "0.0", "", "false", "no", "undirected")


def _records(graph: dict[str, Any], key: str, name: str) -> list[dict[str, Any]]:
    found = graph.get(key, [])
    records = found if isinstance(found, list) else [found]
    if not all(isinstance(record, dict) for record in records):
        raise invalid(name, "gml", f"{quoted(key)} is not followed by a [list]")
    return records


def _popped(records: list[dict[str, Any]], what: str, key: str, name: str) -> list[Any]:
    values = [record.pop(key, None) for record in records]
    for at, value in enumerate(values, 1):
        if not isinstance(value, int | str | float):
            raise invalid(name, "gml", f"{what} number {at:,} does not have one {key}")
    return values


def _parse(text: str, name: str) -> dict[str, Any]:
    current: dict[str, Any] = {}
    outer: list[dict[str, Any]] = []
    value: Any
    for entry in _ENTRY.finditer(text):
        kind, key, cause = entry.lastgroup, entry["key"], None
        if kind == "integer":
            value = int(entry[kind])
        elif kind == "list":
            value = {}
            if len(outer) == MAX_DEPTH:
                cause = f"its lists are nested deeper than the limit of {MAX_DEPTH}"
        elif kind == "close" and outer:
            current = outer.pop()
            continue
        elif kind == "string":
            value = _string(entry[kind])
        elif kind == "word" and _REAL.fullmatch(entry[kind]):
            value = float(entry[kind])
        elif kind == "word" and key in _NAMING_KEYS:
            value = entry[kind]
        elif kind == "end" and not outer:
            break
        elif kind == "end":
            cause = "it is cut off"
        else:
            cause = f"{quoted(entry[kind or 0])} is not a key with a number, a string or a [list]"
        if cause:
            raise invalid(name, "gml", cause, text.count("\n", 0, entry.end()) + 1)
        if key not in current:
            current[key] = _Repeated() if value == _LIST_MARK else value
        elif isinstance(current[key], _Repeated):
            current[key].append(value)
        else:
            current[key] = _Repeated([current[key], value])
        if kind == "list":
            outer.append(current)
            current = value
    return current


def _string(text: str) -> Any:
    if text in ("()", "[]"):  # how NetworkX writes an empty list
        return []
    if "\n" in text:
        first, *middle, last = text.split("\n")
        text = " ".join([first.rstrip(), *map(str.strip, middle), last.lstrip()])
    return unescaped(text)


def unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    decimal, hexadecimal, word = entity.groups()
    code = int(decimal) if decimal else int(hexadecimal, 16) if hexadecimal else None
    code = name2codepoint.get(word) if code is None else code
    is_valid = code is not None and code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
    return chr(code or 0) if is_valid else entity[0]

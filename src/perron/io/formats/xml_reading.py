"""XML as a stream of finished elements, and their text as typed columns.

Expat and ElementTree build the elements without a call into Python. After each piece of the file,
those that are finished are taken out of the tree, so it never holds more than one piece.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.formats import documents
from perron.io.formats.documents import invalid
from perron.io.formats.unread import RDF
from perron.io.sources import MAX_LINE_BYTES, LocalFile, check_expansion
from perron.io.text.values import as_integers
from perron.model import progress
from perron.model.arrays import Array, to_numpy
from perron.model.errors import InputError, warn
from perron.model.text import counted, quoted, size

MAX_DTD_CHARACTERS, MAX_XML_DEPTH, _MAX_SECTIONS = 1000, 1000, 100_000
_PIECE_BYTES = 32 << 10  # its elements are freed before the garbage collector looks at them twice
_INTEGERS = ("int", "integer", "long", "short", "byte")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def growing_tree(file: LocalFile, kind: str) -> Iterator[tuple[Element, bool]]:
    """The root after each piece of the file, and whether that was the last."""
    builder = TreeBuilder()
    document = builder.start("document", {})  # a hold on the tree while it grows
    parser, prolog = XMLParser(target=builder), _prolog_guard(file.name)
    newest, stalled, unpacked, stored = document, 0, 0, file.path.stat().st_size
    with file.open(None) as (stream, raw):  # an XML document names its own encoding
        while True:
            # Expat scans an unfinished token anew with each piece, so the pieces grow with it.
            piece = stream.read(max(_PIECE_BYTES, stalled))
            check_expansion(file.name, unpacked := unpacked + len(piece), stored)
            try:
                if not len(document):
                    with suppress(expat.ExpatError):  # the parser below reports it
                        prolog.Parse(piece)
                parser.feed(piece) if piece else parser.close()
            except (ParseError, ValueError, LookupError) as error:
                raise _malformed(file.name, kind, error, is_end=not piece) from error
            last = _newest(document, file.name)
            newest, stalled = last, stalled + len(piece) if last is newest else 0
            if stalled >= MAX_LINE_BYTES:
                raise InputError(
                    f"{file.name} has an element longer than the limit of {size(MAX_LINE_BYTES)}. "
                    "Save it with shorter values."
                )
            if len(document):
                yield _checked_root(document[0], file.name, kind), not piece
            if not piece:
                return
            progress.advance("Reading", raw.tell(), stored)


def _prolog_guard(name: str) -> expat.XMLParserType:
    """What a DTD declares is copied wherever it is used, so a small file could fill the memory."""
    declared = 0

    def declare(text: str | None, is_entity: bool) -> None:
        nonlocal declared
        declared += len(text or "") + 1
        if declared > MAX_DTD_CHARACTERS or (is_entity and re.search("&[^#]", text or "")):
            raise InputError(
                f"The entities of {name} expand past the limit: {MAX_DTD_CHARACTERS:,} characters "
                "in all, and none inside another. Save it without a DOCTYPE."
            )

    guard = expat.ParserCreate()
    guard.EntityDeclHandler = lambda _, __, text, *rest: declare(text, True)
    guard.AttlistDeclHandler = lambda _, __, ___, text, required: declare(text, False)
    return guard


def _malformed(name: str, kind: str, error: Exception, is_end: bool) -> InputError:
    if not isinstance(error, ParseError):
        return invalid(name, kind, "its encoding is not UTF-8, UTF-16 or one of single bytes")
    cause = "it is empty or cut off" if is_end else str(error).partition(": line")[0]
    if "invalid token" in cause:
        cause = "a character is not allowed there, or not in the encoding that the file declares"
    return invalid(name, kind, cause, error.position[0])


def _newest(element: Element, name: str) -> Element:
    for _ in range(MAX_XML_DEPTH):
        if not len(element):
            return element
        element = element[-1]
    raise InputError(f"{name} is nested deeper than the limit of {MAX_XML_DEPTH:,}. Flatten it.")


def _checked_root(root: Element, name: str, kind: str) -> Element:
    if (found := local_name(root)) == "RDF":
        raise InputError(f"{name} is {RDF}.")
    if found in ("graphml", "gexf") and found != kind:
        raise InputError(f"{name} is {found}, not {kind}. Give --input-format {found}.")
    if found != kind:
        raise invalid(name, kind, f"its outermost element is {quoted(found)}")
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def namespace(element: Element) -> str:
    return element.tag.removesuffix(local_name(element))


def sections(parent: Element, tag: str, name: str) -> list[Element]:
    """The children of one kind, among those that stay in the tree."""
    if len(parent) > _MAX_SECTIONS:
        raise invalid(name, "XML", f"it has over {_MAX_SECTIONS:,} elements outside its graph")
    return parent.findall(tag)


def only_graph(root: Element, name: str, is_last: bool) -> Element | None:
    graphs = sections(root, f"{namespace(root)}graph", name)
    if len(graphs) > 1:
        raise documents.several_graphs(name)
    if is_last and not graphs:
        raise invalid(name, local_name(root), "it holds no graph")
    return graphs[0] if graphs else None


def take_finished(parent: Element, is_last: bool) -> list[Element]:
    """Remove and return the children, but for one that may still be open."""
    finished = parent[:] if is_last else parent[:-1]
    del parent[: len(finished)]
    return finished


class Key(NamedTuple):
    """A declared attribute."""

    name: str
    type: str = "string"
    default: str | None = None


class Records:
    """Nodes or edges as text: their ids, and values that each have a row and a key."""

    def __init__(self, name: str, kind: str, what: str, ids: Sequence[str]) -> None:
        self._name, self._kind, self._what, self.count = name, kind, what, 0
        self._ids: dict[str, list[pa.Array]] = {key: [] for key in ids}
        self._rows: list[Array] = [np.empty(0, np.int64)]
        self._keys: list[pa.Array] = []
        self._texts: list[pa.Array] = []

    def add(self, elements: list[Element]) -> int:
        """Take the ids, and return the first element's row."""
        for key, parts in self._ids.items():
            parts.append(pa.array([element.get(key) for element in elements], pa.string()))
            if parts[-1].null_count:
                at = self.count + parts[-1].to_pylist().index(None) + 1
                raise self.fault(f"{self._what} number {at:,} has no {key}")
        self.count += len(elements)
        return self.count - len(elements)

    def add_values(self, rows: Any, keys: Sequence[Any], texts: Sequence[str | None]) -> None:
        if len(keys):
            self._rows.append(np.asarray(rows, np.int64))
            self._keys.append(pa.array(keys, pa.string()))
            self._texts.append(pa.array(texts, pa.string()))

    def fault(self, cause: str) -> InputError:
        return invalid(self._name, self._kind, cause)

    def ids(self) -> list[pa.Array]:
        return [_joined(parts) for parts in self._ids.values()]

    def columns(
        self, keys: Mapping[str, Key], count: int, places: Array | None = None
    ) -> dict[str, pa.Array]:
        """`count` rows, on which the records lie at `places`. Of two values, the later one holds.

        Keys of one name make one column: NetworkX declares a key for each type that it meets.
        """
        rows, texts = np.concatenate(self._rows), _joined(self._texts).fill_null("")
        used = _joined(self._keys).fill_null("").dictionary_encode()
        defaults = [key for key in keys.values() if key.default is not None and count]
        documents.check_shape(self._name, count, len(defaults) + len(used.dictionary), len(rows))
        parts: dict[str, list[tuple[Array, Array | slice, pa.Array]]] = {}
        for key in defaults:
            value = self._typed(pa.array([key.default], pa.string()), key)
            parts.setdefault(key.name, []).append((np.zeros(1, int), slice(None), value))
        numbers = to_numpy(used.indices)
        order = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
        for id, at in zip(used.dictionary.to_pylist(), order, strict=False):
            if id not in keys:
                raise self.fault(f"no attribute is declared as {quoted(id)}")
            where = rows[at] if places is None else places[rows[at]]
            part = np.arange(len(at)), where, self._typed(texts.take(at), keys[id])
            parts.setdefault(keys[id].name, []).append(part)
        return {name: _scattered(each, count) for name, each in parts.items()}

    def _typed(self, texts: pa.Array, key: Key) -> pa.Array:
        if key.type not in (*_INTEGERS, "float", "double", "boolean"):
            return texts
        kind = pa.int64() if key.type in _INTEGERS else pa.float64()
        kind = pa.bool_() if key.type == "boolean" else kind
        with suppress(pa.ArrowInvalid):
            return texts.cast(kind)
        values = []
        for text in map(str.strip, texts.to_pylist()):
            try:
                values.append(_value(text, key.type) if text else None)
            except (KeyError, ValueError, OverflowError):
                name = key.name.lstrip("\0")
                raise self.fault(
                    f"the {key.type} attribute {quoted(name)} has the value {quoted(text)}"
                ) from None
        typed = documents.column(values)
        return typed.cast(kind) if typed.type == pa.null() else typed


def _value(text: str, kind: str) -> Any:
    if kind == "boolean":
        return _BOOLEANS[text.lower()]
    if kind in _INTEGERS:
        with suppress(ValueError):
            return int(text)
    return float.fromhex(text) if "0x" in text else float(text)  # graph-tool writes 0x1.8p+1


def _joined(parts: list[pa.Array]) -> pa.Array:
    return pa.concat_arrays(parts) if parts else pa.array([], pa.string())


def _scattered(parts: list[tuple[Array, Array | slice, pa.Array]], count: int) -> pa.Array:
    """Each part puts the values at some of its positions on some rows."""
    index, start = np.full(count, -1), 0
    for positions, rows, values in parts:
        index[rows] = positions + start
        start += len(values)
    arrays = [values for *_, values in parts]
    if len({values.type for values in arrays}) > 1:
        arrays = [documents.column([value for each in arrays for value in each.to_pylist()])]
    return pa.concat_arrays(arrays).take(pa.array(index, mask=index < 0))


def ids_and_ends(
    name: str, nodes: Records, edges: Records, are_text: bool
) -> tuple[pa.Array, Array, dict[str, pa.Array]]:
    """Every vertex's id once, each node's place among those, and the edges' ends."""
    columns = [*nodes.ids(), *edges.ids()]
    numbers = [None] if are_text else [as_integers(ids) for ids in columns]
    if all(each is not None for each in numbers):
        columns = numbers
    listed = pc.dictionary_encode(columns[0])
    ids, places = listed.dictionary, to_numpy(listed.indices)
    if repeats := len(places) - len(ids):
        warn(
            f"{name} has {counted(repeats, 'node')} with the id of an earlier one, such as "
            f"{quoted(ids[int(np.bincount(places).argmax())].as_py())}. They were merged."
        )
    ids = pa.concat_arrays([ids, documents.undeclared(name, ids, columns[1:])])
    return ids, places, {"src": columns[1], "dst": columns[2]}

"""Pajek networks. The ids are the numbers 1 to N, and the names are the attribute `label`."""

import re
from array import array
from typing import Any

import numpy as np
import pyarrow as pa

from perron.io.formats import documents
from perron.io.formats.documents import Inputs, invalid, table_of
from perron.io.formats.gml import unescaped
from perron.io.options import ReadOptions, Wanted
from perron.io.sources import LocalFile
from perron.model.errors import warn
from perron.model.text import quoted

_START = re.compile(r"(?i)(?:\s++|[%#][^\r\n]*+)*+\*(?:network\b|vertices\s+\d)")
_WORD = re.compile(r'"([^"]*+)"|(\[[-\d,*\s]*+\])|\S+')
_NUMBER = re.compile(r"(?i)[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]+)?|inf|nan)")
_EDGE_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_SECTIONS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def claims(head: str, suffix: str, is_whole: bool) -> bool:
    return bool(_START.match(head))


def read(file: LocalFile, wanted: Wanted, options: ReadOptions) -> Inputs:
    network, number = _Network(file.name), None
    try:
        for number, line in documents.numbered_lines(file, options):  # noqa: B007
            network.add(line.strip())
        network.close_section()
        if network.size is None:
            raise ValueError("it has no *Vertices line")
    except ValueError as error:
        raise invalid(file.name, "pajek", str(error), number) from None
    count = len(network.ways)
    documents.check_declared(file.name, network.size, len(network.vertices) + 2 * count)
    ends = np.array(network.ends, np.int64).reshape(-1, 2)
    attributes = {"weight": pa.array(np.array(network.weights))} if network.has_weights else {}
    if network.details:
        details = [network.details.get(at, {}) for at in range(count)]
        more = documents.columns_of(file.name, details)
        attributes = more | attributes
    edges = table_of({"src": pa.array(ends[:, 0]), "dst": pa.array(ends[:, 1])}, attributes)
    ids = {"id": pa.array(network.vertices, pa.int64())}
    vertices = table_of(ids, documents.columns_of(file.name, list(network.vertices.values())))
    directed = np.array(network.ways, bool) if count else not network.has_edges_section
    listed = vertices if vertices.num_columns > 1 else None
    inputs = documents.graph_inputs(file.name, edges, listed, directed, wanted, options)
    inputs[0].numbered_vertices = network.size
    return documents.show_labels(inputs, vertices)


class _Network:
    """Takes one line after another. A ValueError says what is wrong with it."""

    def __init__(self, name: str) -> None:
        self._name, self._section, self._relation = name, "", ""
        self.size: int | None = None
        self._first_mode = 0  # how many vertices are of the first kind, if there are two
        self._cells = 0  # of a matrix, so far
        self.vertices: dict[int, dict[str, Any]] = {}
        self.ends, self.weights, self.ways = array("q"), array("d"), array("b")
        self.details: dict[int, dict[str, Any]] = {}  # by edge
        self.has_weights = self.has_edges_section = False

    def add(self, line: str) -> None:
        if line[0] in "%#":
            return
        words = _words(line) if '"' in line or "[" in line else line.split()
        if line[0] == "*":
            self.close_section()
            self._open_section(words[0].lower(), words[1:])
        elif self._section in _OTHER_SECTIONS or not words:
            return
        elif self._section == "*vertices":
            self._add_vertex(words)
        elif self._section == "*matrix":
            self._add_cells(words)
        elif self._section in _EDGE_SECTIONS:
            self._add_edges(words)
        else:
            raise ValueError("expected a *Vertices line")

    def _open_section(self, section: str, words: list[str]) -> None:
        if section == "*vertices" and self._section in _OTHER_SECTIONS:
            return
        if section in ("*network", "*vertices") and self.size is not None:
            raise documents.several_graphs(self._name)
        if section == "*vertices":
            self.size = _natural(words[0] if words else "")
            self._first_mode = _natural(words[1]) if words[1:] and words[1].isdigit() else 0
            if self._first_mode > self.size:
                raise ValueError("the first kind has more vertices than the whole")
        elif section in _EDGE_SECTIONS and self.size is not None:
            self._relation = words[-1].lstrip(":") if words and words[0][:1] == ":" else ""
            self.has_edges_section |= section.startswith("*edges")
        elif section in _OTHER_SECTIONS:
            warn(f"Left out the {section[1:]} in {self._name}: only its network is read.")
        elif section != "*network":
            raise ValueError(f"{quoted(section)} is not a section that can stand here")
        self._section, self._cells = section, 0

    def close_section(self) -> None:
        height, width = self._shape()
        if self._section == "*matrix" and self._cells != height * width:
            raise ValueError(f"the matrix has {self._cells:,} of {height * width:,} cells")

    def _shape(self) -> tuple[int, int]:
        size = self.size or 0
        return self._first_mode or size, size - self._first_mode

    def _vertex(self, word: str) -> int:
        if not 1 <= (number := _natural(word)) <= (self.size or 0):
            raise ValueError(f"{quoted(word)} is not a number from 1 to {self.size:,}")
        return number

    def _add_vertex(self, words: list[str]) -> None:
        if (number := self._vertex(words[0])) in self.vertices:
            raise ValueError(f"the vertex {number} is listed twice")
        record: dict[str, Any] = {"label": unescaped(words[1])} if words[1:] else {}
        rest = words[2:]
        for axis in "xyz":
            if rest and _NUMBER.fullmatch(rest[0]):
                record[axis] = float(rest.pop(0))
        if len(rest) % 2:
            record["shape"] = rest.pop(0)
        self.vertices[number] = record | {k: v for k, v in _pairs(rest).items() if k not in record}

    def _add_edges(self, words: list[str]) -> None:
        relation = words.pop(0)[:-1] if words[0].endswith(":") and words[1:] else self._relation
        details = {"relation": relation} if relation else {}
        src, is_arc = self._vertex(words[0]), self._section.startswith("*arcs")
        if self._section.endswith("list"):
            for word in words[1:]:
                self._add_edge(src, self._vertex(word), 1.0, is_arc, details)
            return
        if len(words) < 2:
            raise ValueError("an edge needs two ends")
        weight, rest = 1.0, words[2:]
        if len(rest) % 2 or (rest and _NUMBER.fullmatch(rest[0])):
            weight, self.has_weights = _real(rest.pop(0)), True
        details = _pairs(rest) | details if rest else details
        self._add_edge(src, self._vertex(words[1]), weight, is_arc, details)

    def _add_cells(self, words: list[str]) -> None:
        height, width = self._shape()
        if self._cells + len(words) > height * width:
            raise ValueError(f"the matrix has more than {height * width:,} cells")
        details = {"relation": self._relation} if self._relation else {}
        for at, weight in enumerate(map(_real, words), self._cells):
            if weight:
                src, dst = at // width + 1, at % width + 1 + self._first_mode
                self._add_edge(src, dst, weight, not self._first_mode, details)
        self._cells, self.has_weights = self._cells + len(words), True

    def _add_edge(
        self, src: int, dst: int, weight: float, is_arc: bool, details: dict[str, str]
    ) -> None:
        if details:
            self.details[len(self.ways)] = details
        self.ends.extend((src, dst))
        self.weights.append(weight)
        self.ways.append(is_arc)


def _words(line: str) -> list[str]:
    """Without the [times] at which something is present."""
    words = (word for at, word in enumerate(_WORD.finditer(line)) if at < 2 or not word[2])
    return [word[0] if word[1] is None else word[1] for word in words]


def _pairs(words: list[str]) -> dict[str, str]:
    return dict(zip(words[::2], map(unescaped, words[1::2]), strict=False))


def _natural(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 19):
        raise ValueError(f"{quoted(word)} is not a whole number of up to 18 digits")
    return int(word)


def _real(word: str) -> float:
    if not _NUMBER.fullmatch(word):
        raise ValueError(f"{quoted(word)} is not a number")
    return float(word)

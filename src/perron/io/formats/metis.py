"""METIS: 'N M [FORMAT [WEIGHTS]]', and then on line i the neighbours of vertex i."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.formats import documents
from perron.io.formats.documents import Inputs, invalid, table_of
from perron.io.options import ReadOptions, Wanted
from perron.io.sources import LocalFile
from perron.io.text.cells import is_comment
from perron.io.text.values import matches
from perron.model.arrays import Array, to_numpy
from perron.model.text import counted, quoted

_HEADER = re.compile(
    r"\s*([0-9]{1,18})\s+([0-9]{1,18})(?:\s+([01]{1,3})(?:\s+([0-9]{1,3}))?)?\s*", re.ASCII
)


class _Header(NamedTuple):
    vertices: int
    edges: int
    attributes: list[str]  # of a vertex, which come before its neighbours
    step: int  # 2 where each neighbour has a weight


def _header(line: str) -> _Header | None:
    if not (found := _HEADER.fullmatch(line)):
        return None
    has_size, has_weights, has_edge_weights = map(int, (found[3] or "").zfill(3))
    count = has_weights * max(int(found[4] or 1), 1)
    names = ["size"] * has_size + [f"weight_{n + 1}" if n else "weight" for n in range(count)]
    return _Header(int(found[1]), int(found[2]), names, 1 + has_edge_weights)


def claims(head: str, suffix: str, is_whole: bool) -> bool:
    """An edge list may have this suffix too. Its rows are all alike, and do not fit the counts."""
    lines = head.lstrip().splitlines()[: None if is_whole else -1]
    lines = [line for line in lines if not line.lstrip().startswith(("%", "#"))]
    if not lines or not (header := _header(lines[0])):
        return False
    widths = [len(line.split()) for line in lines[1:]]
    if suffix == ".metis" or len(set(widths) - {0}) > 1:
        return True
    expected = header.vertices * len(header.attributes) + 2 * header.edges * header.step
    if not is_whole:
        width = len(lines[0].split())
        return max(widths, default=0) != width or width * header.vertices == expected
    if sum(widths) != expected or not widths:
        return False
    rows = [line.split()[len(header.attributes) :: header.step] for line in lines[1:]]
    pairs = {(str(at), other) for at, row in enumerate(rows, 1) for other in row}
    return pairs == {pair[::-1] for pair in pairs}


def read(file: LocalFile, wanted: Wanted, options: ReadOptions) -> Inputs:
    name, header, seen = file.name, None, 0
    parts: list[tuple[Array, ...]] = []
    for first, lines in documents.line_runs(file, options):
        kept = np.flatnonzero(~is_comment(lines, "%#"))
        lines, numbers = pc.ascii_trim_whitespace(lines.take(kept)), kept + first
        if header is None:
            if not len(filled := np.flatnonzero(to_numpy(pc.binary_length(lines)))):
                continue
            if not (header := _header(lines[filled[0]].as_py())):
                raise invalid(name, "metis", "expected 'VERTICES EDGES'", numbers[filled[0]])
            lines, numbers = lines[filled[0] + 1 :], numbers[filled[0] + 1 :]
        parts.append(_entries(lines, numbers, seen, header, name))
        seen += len(lines)
    if header is None:
        raise invalid(name, "metis", "it is empty")
    documents.check_declared(name, header.vertices, seen)
    src, dst, weights, values = map(np.concatenate, zip(*parts, strict=True))
    if len(src) != 2 * header.edges and len(src) + (src == dst).sum() != 2 * header.edges:
        found = counted(len(src), "neighbour")
        cause = f"it lists {found}, where its {counted(header.edges, 'edge')} make twice as many"
        raise invalid(name, "metis", cause)
    _check_mirrors(src, dst, weights, name)
    columns = {"src": src, "dst": dst} | ({"weight": _plain(weights)} if header.step > 1 else {})
    edges = pa.table(columns)
    if not options.directed:  # which asks for the entries as they are listed
        edges = edges.filter(src <= dst)
    vertices = None
    if header.attributes:
        attributes = {
            key: pa.array(_plain(values[:, at])) for at, key in enumerate(header.attributes)
        }
        vertices = table_of({"id": pa.array(np.arange(1, len(values) + 1))}, attributes)
    inputs = documents.graph_inputs(name, edges, vertices, False, wanted, options)
    inputs[0].numbered_vertices = header.vertices
    return inputs


def _entries(
    lines: pa.Array, numbers: Array, seen: int, header: _Header, name: str
) -> tuple[Array, ...]:
    """The sources, targets and weights in a run of lines, and its vertices' attributes."""
    skip, owners = len(header.attributes), np.arange(seen + 1, seen + len(lines) + 1)
    is_filled = to_numpy(pc.binary_length(lines)) > 0
    cells = pc.ascii_split_whitespace(lines.filter(is_filled))
    counts = np.zeros(len(lines), int)
    counts[is_filled] = np.diff(to_numpy(cells.offsets))
    texts, rows = cells.flatten(), np.repeat(np.arange(len(lines)), counts)

    def check(faulty: Array, cause: str, of_cells: bool = False) -> None:
        if faulty.any():
            at = int(faulty.argmax())
            cause = f"{quoted(texts[at].as_py())} {cause}" if of_cells else cause
            raise invalid(name, "metis", cause, numbers[rows[at] if of_cells else at])

    is_vertex = owners <= header.vertices
    check(is_filled & ~is_vertex, f"it has more lines than its {header.vertices:,} vertices")
    check(
        is_vertex & ((counts < skip) | ((counts - skip) % header.step > 0)), "a weight is missing"
    )
    check(~matches(texts, r"^-?\d+\.?\d*(?:[eE][+-]?\d{1,2})?$"), "is not a number", True)
    values = to_numpy(texts.cast(pa.float64()))
    place = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts) - skip
    is_end = (place >= 0) & (place % header.step == 0)
    is_stray = (values < 1) | (values > header.vertices) | (np.floor(values) != values)
    check(is_end & is_stray, f"is not a number from 1 to {header.vertices:,}", True)
    ends = np.flatnonzero(is_end)
    weights = values[ends + 1] if header.step > 1 else np.empty(0)
    attributes = values[place < 0].reshape(int(is_vertex.sum()), skip)
    return owners[rows[ends]], values[ends].astype(np.int64), weights, attributes


def _check_mirrors(src: Array, dst: Array, weights: Array, name: str) -> None:
    """Every edge is listed at both of its ends, with one weight."""
    base = np.uint64(max(src.max(initial=0), dst.max(initial=0)) + 1)
    sides = []
    for one, other in ((src, dst), (dst, src)):
        keys = one.astype(np.uint64) * base + other.astype(np.uint64)
        order = np.lexsort((weights, keys)) if len(weights) else None
        sides.append((np.sort(keys), weights) if order is None else (keys[order], weights[order]))
    (keys, given), (mirrored, returned) = sides
    differs = (keys != mirrored) | (given != returned if len(weights) else False)
    if differs.any():
        low, high = divmod(int(min(keys[differs][0], mirrored[differs][0])), int(base))
        raise invalid(name, "metis", f"the vertices {low} and {high} do not list each other alike")


def _plain(values: Array) -> Array:
    is_whole = (np.floor(values) == values).all() and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if is_whole else values

"""The public Graph, and `read`."""

import html
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from perron.engines.settings import EngineName, PartitioningName
from perron.graph import folder, forms
from perron.graph.base import GraphData
from perron.graph.properties import PropertyGraph
from perron.graph.recipe import Recipe
from perron.io.backend import Backend
from perron.io.inputs import Input
from perron.io.keywords import (
    ClusterKeywords,
    LayoutKeywords,
    check_keywords,
    layout_of,
    paths_of,
    settings_of,
)
from perron.io.options import VERTEX_COLUMNS, ReadOptions, Wanted, edge_columns
from perron.io.start import start_backend
from perron.model.errors import InputError
from perron.model.files import StrPath
from perron.model.record import GraphFacts
from perron.model.text import counted, listed


class GraphOptions(ClusterKeywords, total=False):
    """The command line's options of the same names; see docs/input.md and docs/spark.md."""

    src: str | int | None
    dst: str | int | None
    weight: str | int | None
    directed: bool | None
    dedupe: bool
    skip_bad_rows: bool
    engine: EngineName
    partitioning: PartitioningName
    checkpoint_dir: StrPath | None
    resume: bool


class FileOptions(GraphOptions, LayoutKeywords, total=False):
    """Those of a graph that is read from files."""


class Graph(PropertyGraph):
    """An immutable graph: a table of edges and a table of vertices, held by one engine.

    `edges` and `vertices` are pandas, Polars, Arrow or Spark tables; a Spark DataFrame stays on
    Spark. The ends of an edge are the columns named source/src/from and target/dst/destination/to,
    else the first two. `vertices` adds isolated vertices and attributes. For files, see `read`.

    >>> Graph({"src": ["a", "b"], "dst": ["b", "c"]})
    <Graph: 3 vertices, 2 edges, directed, on native>
    """

    _labels: Sequence[str] = ()

    def __init__(self, edges: Any, vertices: Any = None, **options: Unpack[GraphOptions]) -> None:
        check_keywords(options, GraphOptions)
        self._load(edges, vertices, options, attributes=True)

    @classmethod
    def _read(
        cls, inputs: Sequence[StrPath], vertices: Any, options: FileOptions, attributes: bool
    ) -> Self:
        check_keywords(options, FileOptions)
        graph = cls.__new__(cls)
        graph._load(_Paths(os.fspath(path) for path in inputs), vertices, options, attributes)
        return graph

    def _load(
        self, edges: Any, vertices: Any, options: Mapping[str, Any], attributes: bool
    ) -> None:
        layout = layout_of(options)
        wanted = edge_columns(
            options.get("src"), options.get("dst"), options.get("weight"), attributes
        )
        self._backend = backend = start_backend(settings_of(options, [edges]))
        with backend.meter.measure("load") as reading, ExitStack() as scratch:
            source, declared = _open_edges(backend, edges, wanted, layout, scratch)
            if vertices is not None:
                if declared is not None:
                    raise InputError(
                        f"{source.names[0]} has vertices of its own. Leave out --vertices."
                    )
                declared = _open_vertices(backend, vertices, layout, scratch)
            directed = next(
                d for d in (options.get("directed"), source.directed, True) if d is not None
            )
            recipe = Recipe(source, declared, directed, options.get("dedupe", False))
            self._data, given = forms.load(recipe, backend)
            recipe.check_first_rows(self._data)
        self._phases = [*backend.start, reading.phase("load")]
        self._files = [*source.names, *(declared.names if declared else ())]
        self._unused_weight, self._labels = source.unused_weight, source.labels
        total = source.account.total
        self._facts = GraphFacts(
            inputs=list(edges) if isinstance(edges, _Paths) else [],
            vertices=self.vertex_count,
            edges=self.edge_count,
            directed=directed,
            weighted=source.weight is not None,
            loading={"lines": total.lines, **total.counts, "merged": given - self.edge_count},
            degree_distribution=None,
        )

    @property
    def vertex_count(self) -> int:
        return self._data.vertex_count

    @property
    def edge_count(self) -> int:
        """Repeats and loops count, and an undirected edge counts once."""
        return self._data.edge_count

    @property
    def directed(self) -> bool:
        return self._data.directed

    def _describe(self) -> str:
        words = [
            counted(self.vertex_count, "vertex", "vertices"),
            counted(self.edge_count, "edge"),
            "directed" if self.directed else "undirected",
            *["weighted"] * bool(self._facts["weighted"]),
        ]
        return ", ".join(words)

    def __repr__(self) -> str:
        return f"<Graph: {self._describe()}, on {self._backend.settings.engine}>"

    def _repr_html_(self) -> str:
        names = [Path(given).name for given in self._facts["inputs"]]
        origin = f" from {listed(names, 3)}" if names else ""
        text = f"{origin}: {self._describe()}, on the {self._backend.settings.engine} engine"
        return f"<p><b>Graph</b>{html.escape(text)}</p>"


def read(
    inputs: StrPath | Sequence[StrPath], *, vertices: Any = None, **options: Unpack[FileOptions]
) -> Graph:
    """Read a graph from files, globs, folders of parts or a graph folder.

    `vertices` is a file or a table that adds isolated vertices and attributes. The options are
    those of the command line, such as `weight="cost"`, `directed=False` or `engine="duckdb"`;
    `spark=` takes your own SparkSession.

    Raises InputError, with the file, line, cause and remedy, if the input is at fault.
    """
    if not (paths := paths_of(inputs)):
        raise InputError("perron.read takes a path or a list of paths; perron.Graph takes tables.")
    return Graph._read(paths, vertices, options, attributes=True)


class _Paths(list[str]):
    """Tells files from a table."""


def _open_edges(
    backend: Backend, edges: Any, wanted: Wanted, options: ReadOptions, scratch: ExitStack
) -> tuple[Input, Input | None]:
    if not isinstance(edges, _Paths):
        return backend.open_frame(edges, "the edge table", wanted, options), None
    for path in edges:
        if (manifest := folder.read_manifest(backend.storage, path)) is None:
            continue
        if len(edges) > 1:
            raise InputError(f"{path} is a graph folder. Give it as the only INPUT.")
        return folder.open_tables(backend, path, manifest, wanted, options, scratch)
    return backend.open_files(edges, wanted, options, scratch)


def _open_vertices(
    backend: Backend, vertices: Any, options: ReadOptions, scratch: ExitStack
) -> Input:
    own = replace(options, input_format=None, skip_rows=0)  # these two describe the edges alone
    if isinstance(vertices, str | os.PathLike):
        return backend.open_files([os.fspath(vertices)], VERTEX_COLUMNS, own, scratch)[0]
    return backend.open_frame(vertices, "the vertex table", VERTEX_COLUMNS, own)


def data_of(graph: Graph) -> GraphData:
    if not isinstance(graph, Graph):
        raise InputError(
            f"Expected a Graph, not {type(graph).__name__}. See perron.read and perron.Graph."
        )
    return graph._data

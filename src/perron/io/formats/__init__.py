"""The table of formats. A format is one row here, and the file of its name in this folder.

The command line lists the formats, so this file imports nothing heavy: a format's own file is
imported when it is first used. What that file defines depends on its row:

read="lines"  settle(sample, wanted, options, earlier) -> Layout
              Text that threads or Spark's executors parse in runs of whole lines.
              resettle(layout, traits) -> Layout or None, if later rows can overturn it
read="table"  part(file, options) -> TypedPart
              A table that brings its own types.
read="graph"  read(file, wanted, options) -> (edges, vertices or None)
              One file that holds a whole graph. On Spark, the driver reads it.
resembles=X   claims(head, suffix, is_whole) -> bool
              For text that would otherwise be read as X. Its suffix or magic is only a hint.
read="container"
              A workbook or a table's folder, which the backend opens before it seeks a format.
write=(...)   write(rows, path, suffix), for the rows of a result
              write(graph: GraphRows, path), where read="graph"
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...] = ()  # in lower case; they are trusted before any magic
    magic: bytes | None = None  # a pattern that the start of the content matches
    read: Literal["lines", "table", "graph", "container"] | None = None
    write: tuple[str, ...] = ()  # the suffixes under which it is written
    resembles: Literal["delimited", "jsonl"] | None = None

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name}")


_TABLE = (
    Format("delimited", read="lines", write=(".csv", ".tsv")),  # whatever is no other format
    Format("adjacency", (".adj", ".adjlist"), read="lines"),
    Format("jsonl", (".jsonl", ".ndjson", ".json"), rb'\s*\{\s*"', "lines", (".jsonl",)),
    Format("parquet", (".parquet",), rb"PAR1[\x00-\x1f]", "table", (".parquet",)),
    Format("orc", (".orc",), rb"ORC(?s:.{0,2})[\x00-\x08\x0e-\x1f]", "table"),
    Format("arrow", (".arrow", ".arrows", ".feather"), rb"ARROW1\0\0|\xff{4}", "table"),
    Format("xlsx", read="container", write=(".xlsx",)),
    Format("delta", read="container"),
    Format("mtx", (".mtx",), rb"(?i)%%?MatrixMarket ", "lines"),
    Format("gexf", (".gexf",), rb"(?:\s*<[?!][^<>]*>)*+\s*<gexf", "graph", (".gexf",)),
    Format("graphml", (".graphml",), rb"\s*<(?:\?xml|graphml)", "graph", (".graphml",)),
    Format("gml", (".gml",), rb'(?:Creator "[^"]*")?\s*graph\s*\[', "graph"),
    Format("json", (".json",), rb"\s*[\[{]", "graph", (".json",), resembles="jsonl"),
    Format("pajek", (), rb"\s*[*%#]", "graph", resembles="delimited"),
    Format("dimacs", (), rb"\s*[cp%#]", "lines", resembles="delimited"),
    Format("metis", (".graph", ".metis"), read="graph", resembles="delimited"),
    Format("sif", (".sif",), read="lines", resembles="delimited"),
    Format("matrix", (), rb"\s*\S", "graph", resembles="delimited"),
)
FORMATS = {each.name: each for each in _TABLE}
READABLE = tuple(each.name for each in _TABLE if each.read)

if TYPE_CHECKING:
    InputFormat = str
else:
    InputFormat = Literal[READABLE]

"""What the public functions are given: keyword options, and paths or a data frame."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from perron.engines.settings import EngineName, Settings
from perron.io.backend import is_spark_frame
from perron.io.options import InputFormat, ReadOptions
from perron.model.files import StrPath
from perron.model.text import listed


class ClusterKeywords(TypedDict, total=False):
    """Where the work runs; see docs/spark.md."""

    threads: int | None
    memory_limit: str | int | None
    temp_dir: StrPath | None
    spark: Any
    master: str | None
    conf: Mapping[str, str]
    partitions: int | None


class LayoutKeywords(TypedDict, total=False):
    """How a file is laid out; see docs/input.md."""

    input_format: InputFormat | None
    delimiter: str | None
    header: bool | None
    skip_rows: int
    comment: str | None
    encoding: str
    sheet: str | int | None


def check_keywords(options: Mapping[str, Any], known: type) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"Unknown option {listed(sorted(unknown))}")


def settings_of(
    options: Mapping[str, Any], sources: Iterable[Any] = (), default: EngineName = "native"
) -> Settings:
    """Unless an engine is named, a Spark session or a Spark DataFrame among `sources` chooses."""
    given = {k: v for k, v in _fields_of(Settings, options).items() if v is not None}
    sessions = [given.get("spark"), *(s.sparkSession for s in sources if is_spark_frame(s))]
    session = next((session for session in sessions if session is not None), None)
    given["engine"] = given.get("engine") or (default if session is None else "spark")
    if given["engine"] == "spark":
        given["spark"] = session
    return Settings(**given)


def layout_of(options: Mapping[str, Any]) -> ReadOptions:
    return ReadOptions(**_fields_of(ReadOptions, options))


def _fields_of(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in kind.__annotations__}


def paths_of(source: Any) -> list[str]:
    """The paths in a path or a list of paths. A data frame has none."""
    given = source if isinstance(source, list | tuple) else [source]
    is_paths = all(isinstance(path, str | os.PathLike) for path in given)
    return [os.fspath(path) for path in given] if is_paths else []

"""The choice of engine, and its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from perron.model.checks import check_count
from perron.model.errors import InputError
from perron.model.files import StrPath
from perron.model.text import listed, quoted

EngineName = Literal["native", "duckdb", "spark"]
PartitioningName = Literal[
    "auto", "none", "source", "destination", "grid", "random", "canonical", "blocks"
]


def check_choice(option: str, value: object, choices: Any) -> None:
    """Refuse a value that is not one of a Literal type's."""
    if value not in get_args(choices):
        raise InputError(
            f"{option} cannot be {quoted(value)}. Choose from {listed(get_args(choices))}."
        )


@dataclass(frozen=True)
class Settings:
    engine: EngineName = "native"
    threads: int | None = None
    memory_limit: str | int | None = None
    temp_dir: StrPath | None = None
    spark: Any = None  # the caller's own SparkSession
    master: str | None = None
    conf: Mapping[str, str] = field(default_factory=dict)
    partitioning: PartitioningName = "auto"
    partitions: int | None = None
    checkpoint_dir: StrPath | None = None
    resume: bool = False

    def __post_init__(self) -> None:
        check_choice("--engine", self.engine, EngineName)
        check_choice("--partitioning", self.partitioning, PartitioningName)
        check_count("--threads", self.threads, 1, 1024)
        check_count("--partitions", self.partitions, 1, 100_000)
        if self.temp_dir is not None and not Path(self.temp_dir).is_dir():
            raise InputError(f"--temp-dir {self.temp_dir} is not a folder. Create it first.")
        if self.resume and self.checkpoint_dir is None:
            raise InputError("--resume needs the --checkpoint-dir of the run to continue.")
        others: dict[str, object]
        if self.engine == "spark":
            others = {"--threads": self.threads, "--memory-limit": self.memory_limit}
            remedy = "Size Spark with --master and --conf."
        else:
            others = {
                "spark=": self.spark,
                "--master": self.master,
                "--conf": self.conf or None,
                "--partitioning": None if self.partitioning == "auto" else self.partitioning,
                "--partitions": self.partitions,
            }
            remedy = "Add --engine spark."
        for option, value in others.items():
            if value is not None:
                raise InputError(f"{option} does not apply to the {self.engine} engine. {remedy}")

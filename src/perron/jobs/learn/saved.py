"""A model's folder: a Spark ML PipelineModel, and perron.json beside its metadata and stages.

The first stage turns the user's columns into the features' slots, so that plain Spark can apply
the model. Perron fills the slots itself, with its checks, and runs the stages after that one.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import msgspec

from perron.engines.dialect import SPARK
from perron.engines.spark.paths import literal_path, location
from perron.engines.storage import Storage
from perron.jobs.learn.dataset import Dataset
from perron.jobs.learn.features import Feature, slot
from perron.jobs.learn.profiles import as_number
from perron.model.errors import InputError
from perron.model.files import StrPath
from perron.model.record import parse_versioned
from perron.model.text import quoted
from perron.model.version import __version__

MODEL_VERSION = 1
FACTS = "perron.json"


@dataclass(frozen=True)
class Facts:
    kind: Literal["regress", "classify", "cluster", "recommend"]
    features: list[Feature]
    outputs: list[str]
    label: str | None = None


def read_facts(storage: Storage, folder: StrPath) -> Facts:
    path = f"{os.fspath(folder)}/{FACTS}"
    if (text := storage.read(path)) is None:
        raise InputError(
            f"{folder} is not a saved model: there is no {FACTS} in it. "
            "Give a folder that perron learn wrote with --save."
        )
    stored = parse_versioned(text, path, "model", MODEL_VERSION, ("kind", "features", "outputs"))
    try:
        return msgspec.convert(stored, Facts)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is damaged ({error}). Copy or train the model again.") from error


def check_destination(data: Dataset, folder: StrPath | None) -> None:
    """A model goes to a new or empty folder, or over a model and nothing else."""
    if folder is None:
        return
    storage, path = data.job.backend.storage, os.fspath(folder)
    storage.check_target(path, data.job.inputs)
    names = storage.names(path)
    if names is None and os.path.lexists(path):
        raise InputError(f"--save {path} is a file, and a model is a folder. Choose another path.")
    ours = (FACTS, f".{FACTS}.crc", "metadata", "stages") if FACTS in (names or ()) else ()
    if others := [name for name in names or () if name not in ours]:
        raise InputError(
            f"--save {path} holds {quoted(others[0])}, which is not part of a model that Perron "
            "saved. Choose a new folder."
        )
    if names:
        read_facts(storage, path)


def save_model(data: Dataset, folder: StrPath | None, facts: Facts, stages: Sequence[Any]) -> None:
    if folder is None:
        return
    from pyspark.ml import PipelineModel
    from pyspark.ml.feature import SQLTransformer

    slots = (
        f"{as_number(column) if f.kind == 'number' else f'CAST({column} AS STRING)'} AS {slot(at)}"
        for at, f in enumerate(facts.features)
        for column in [SPARK.quote(f.name)]
    )
    first = SQLTransformer(statement=f"SELECT *, {', '.join(slots)} FROM __THIS__")
    stored = {"version": MODEL_VERSION, "perron": __version__, **asdict(facts)}
    storage = data.job.backend.storage
    check_destination(data, folder)  # again, because training takes a while
    with data.job.phase("save"), storage.replacing(os.fspath(folder)) as draft:
        PipelineModel([first, *stages]).write().session(data.spark.spark).save(location(draft))
        storage.write(f"{draft}/{FACTS}", json.dumps(stored, indent=1).encode() + b"\n")
        if not data.spark.is_local:  # with no shared disk, the executors keep parts of it
            load_stages(data, draft)
    data.say(f"Saved the model in {folder}.")


def load_stages(data: Dataset, folder: StrPath) -> list[Any]:
    from pyspark.ml import PipelineModel

    try:
        reader = PipelineModel.read().session(data.spark.spark)
        return list(reader.load(literal_path(location(folder))).stages[1:])
    except Exception as error:
        raise InputError(
            f"Spark {data.spark.spark.version} cannot open the model in {folder}. It may be "
            "damaged, from a later Spark, or on a disk that the executors do not share; "
            "--debug shows the trace."
        ) from error

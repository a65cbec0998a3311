"""Save a run's state now and then, so that --resume can continue it after a kill.

The state goes to a folder of its own, and only then is a manifest put beside it: a kill at any
moment leaves the last whole checkpoint. A checkpoint is scratch, for this release only.
"""

import io
import json
import re
import time
from dataclasses import replace
from typing import Any

import numpy as np

from perron.engines.sql import Scope, Table
from perron.graph.graph import Graph
from perron.model.errors import InputError, warn
from perron.model.files import with_home
from perron.model.record import RunRecord
from perron.run.steps import Round, State

_MANIFEST = re.compile(r"round-\d+\.json")
_WORK_PER_SAVE = 9  # so that saving takes at most a tenth of the run


def _folder_of(graph: Graph) -> str:
    return f"{with_home(graph._backend.settings.checkpoint_dir or '.')}/perron-checkpoint"


def remove_checkpoint(graph: Graph) -> None:
    if graph._backend.settings.checkpoint_dir is not None:
        graph._backend.storage.remove(_folder_of(graph))


class Checkpoints:
    def __init__(self, graph: Graph, record: RunRecord, body: str, db: Scope | None) -> None:
        self._record, self._db, self._storage = record, db, graph._backend.storage
        self._settings = graph._backend.settings
        self._folder = _folder_of(graph)
        self._due, self._meter, self._array_bytes = 0.0, graph._backend.meter, 0
        if self._settings.checkpoint_dir is not None:
            self._identity = {
                "release of Perron": record["perron"],
                "algorithm": record["algorithm"],
                "engine": record["engine"],
                "partitioning": body,
                "input": graph._data.fingerprint(),
                "set of parameters": json.dumps(record["parameters"], default=str),
            }

    def resume(self) -> State | None:
        """The saved state, if asked for. The saved iterations go into the record."""
        if self._settings.checkpoint_dir is None:
            return None
        place, names = self._settings.checkpoint_dir, self._storage.names(self._folder) or []
        manifests = [name for name in names if _MANIFEST.fullmatch(name)]
        if not manifests:
            if self._settings.resume:
                warn(f"{place} holds no checkpoint, so the run starts from the beginning.")
            return None
        if not self._settings.resume:
            raise InputError(
                f"{place} holds the checkpoint of an unfinished run. "
                f"Give --resume to continue it, or remove {self._folder}."
            )
        remedy = f"Run the original command, or remove {self._folder} to start again."
        try:
            saved = json.loads(self._storage.read(f"{self._folder}/{max(manifests)}") or b"")
            for what, value in self._identity.items():
                if saved["identity"][what] != value:
                    raise InputError(f"The checkpoint in {place} is of another {what}. {remedy}")
            self._record["iterations"] += saved["iterations"]
            self._record["resumed_after"] = len(saved["iterations"])
            return {name: self._load(name, *kept) for name, kept in saved["state"].items()}
        except (ValueError, KeyError, TypeError, EOFError) as error:
            raise InputError(f"The checkpoint in {place} is damaged. {remedy}") from error

    def with_last_round(self, prepared: Round) -> Round:
        """A resumed run that has nothing left to do still knows what its last round found."""
        if not self._record["iterations"]:
            return prepared
        last = self._record["iterations"][-1]
        return replace(prepared, change=last["change"], details=last["details"])

    def offer(self, done: Round) -> None:
        """Save this round, if that is due."""
        start = time.perf_counter()
        if (
            self._settings.checkpoint_dir is None
            or done.stop
            or not done.state
            or start < self._due
        ):
            return
        self._storage.remove(self._place)
        self._storage.make_folder(self._place)
        self._array_bytes, last = 0, self._record["iterations"][-1]
        with self._meter.measure("checkpoint") as reading:
            state = {name: self._save(name, value) for name, value in done.state.items()}
        if (by_tasks := reading.metrics["written_bytes"]) is not None:
            last["written_bytes"] = (last["written_bytes"] or 0) + by_tasks + self._array_bytes
        manifest = {
            "identity": self._identity,
            "iterations": self._record["iterations"],
            "state": state,
        }
        self._storage.write(f"{self._place}.json", json.dumps(manifest).encode())
        for name in self._storage.names(self._folder) or []:
            if not f"{self._folder}/{name}".startswith(self._place):
                self._storage.remove(f"{self._folder}/{name}")
        end = time.perf_counter()
        self._due = end + _WORK_PER_SAVE * (end - start)

    @property
    def _place(self) -> str:
        return f"{self._folder}/round-{len(self._record['iterations']):09}"

    def _save(self, name: str, value: Any) -> tuple[str, Any]:
        if self._db and isinstance(value, Table):
            self._db.engine.write_parquet(f"SELECT * FROM {value}", f"{self._place}/{name}")
            return "table", None
        if isinstance(value, np.ndarray):
            np.save(content := io.BytesIO(), value)
            self._storage.write(f"{self._place}/{name}", content.getvalue())
            self._array_bytes += content.tell()
            return "array", None
        return "value", value

    def _load(self, name: str, kind: str, value: Any) -> Any:
        if self._db and kind == "table":
            return self._db.own(self._db.engine.read_parquet(f"{self._place}/{name}"))
        if kind == "array":
            return np.load(io.BytesIO(self._storage.read(f"{self._place}/{name}") or b""))
        return value

"""The SQL settings that Perron works under, in a session that may be the caller's."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from perron.model.errors import InputError

BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"
SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions"
SETTINGS = {
    # Adaptive execution forgets a checkpoint's partitioning, and would make plans differ from
    # the --partitioning that was asked for. Perron knows its tables' sizes, and gives hints.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.optimizer.runtime.bloomFilter.enabled": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.files.maxPartitionBytes": "256m",  # about 16 million lines
    BATCH_ROWS: "131072",
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
}


@contextmanager
def applied(spark: Any, ours: Mapping[str, str], users: Mapping[str, str]) -> Iterator[None]:
    """Set both, the user's over ours, and put the session's own back afterwards."""
    conf = spark.conf
    with ExitStack() as undo:
        for key, value in {**ours, **users}.items():
            before = conf.get(key, None)
            if key not in ours:
                if before == value:
                    continue
                if key.startswith("spark.") and not conf.isModifiable(key):
                    raise InputError(
                        f"{key} cannot be set in a running Spark session. Leave it out."
                    )
            conf.set(key, value)
            if before is None:
                undo.callback(conf.unset, key)
            else:
                undo.callback(conf.set, key, before)
        yield


@contextmanager
def with_this_python(spark: Any) -> Iterator[None]:
    """For a local session, whose default, python3, may be another."""
    context = spark.sparkContext
    before = context.pythonExec
    context.pythonExec = before if "PYSPARK_PYTHON" in os.environ else sys.executable
    try:
        yield
    finally:
        context.pythonExec = before

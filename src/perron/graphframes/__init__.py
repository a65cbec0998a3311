"""GraphFrames' Python API on Perron's Spark engine: no jar, and no checkpoint directory.

Replace `graphframes` with `perron.graphframes` in a script's imports. docs/graphframes.md lists
what differs.
"""

from perron.engines.spark.session import require_pyspark

require_pyspark()

from perron.graphframes.frame import GraphFrame  # noqa: E402
from perron.graphframes.lib import AggregateMessages, Pregel  # noqa: E402

__all__ = ["AggregateMessages", "GraphFrame", "Pregel"]

"""For tests whose Spark runs in another process."""

import re
import socket
import subprocess
from pathlib import Path

import pyspark
import pytest

from tests.algorithms.exact import exact_ranks
from tests.graphs import untidy_graph

SAMPLE = untidy_graph(text=True)
LINKED = type(SAMPLE)(sorted({end for edge in SAMPLE.edges for end in edge[:2]}), SAMPLE.edges)
SPARK_HOME = Path(pyspark.__file__).parent
LOOPBACK = ["--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.driver.bindAddress=127.0.0.1"]


def assert_exact(rows, iterations):
    ranks = {row["id"]: row["pagerank"] for row in rows}
    assert ranks == pytest.approx(exact_ranks(LINKED, iterations=iterations), rel=1e-12)


def finished(command, **settings):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **settings
    )
    assert done.returncode == 0, re.sub(r"\n\tat .*", "", done.stderr)[-3000:]  # less Java's frames
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]

import os
import subprocess
import sys

import pytest

import perron
from perron.engines.spark.session import java_version
from tests.query import spark_columns
from tests.spark.test_processes import free_port
from tests.support import ROOT

pytestmark = pytest.mark.spark


def test_classic(spark, monkeypatch):
    monkeypatch.setattr(spark.sparkContext, "pythonExec", sys.executable)  # for the UDF
    spark_columns.check_expressions(spark)
    spark_columns.check_pregel(spark)


def test_a_column_is_refused_off_spark(spark):
    message = perron.Message(to_dst=spark_columns.f.lit(1), aggregate="sum")
    with pytest.raises(perron.InputError, match="needs engine='spark'"):
        perron.aggregate_messages(perron.Graph({"src": [1], "dst": [2]}), {"m": message})


def run_checks(python, folder, *port):
    environment = {key: value for key, value in os.environ.items() if key != "SPARK_HOME"}
    done = subprocess.run(
        [python, spark_columns.__file__, *port],
        env=environment | {"PYSPARK_PYTHON": str(python)},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-3000:]


def test_connect(tmp_path):
    run_checks(sys.executable, tmp_path, str(free_port()))


def test_spark_3(tmp_path):
    python = ROOT / ".venv-spark3" / "bin" / "python"
    if not python.exists() or java_version() >= 21:
        pytest.skip("needs Java 17, and the Spark 3.5 environment that `make test` builds")
    run_checks(python, tmp_path)

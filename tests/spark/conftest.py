import pytest

from tests.spark.processes import SAMPLE


@pytest.fixture
def edges(write):
    return write("edges.csv", "src,dst\n" + "".join(f"{u},{v}\n" for u, v, _ in SAMPLE.edges))


@pytest.fixture
def own_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("SPARK_HOME", "PYSPARK_PYTHON", "SPARK_CONNECT_MODE_ENABLED"):
        monkeypatch.delenv(name, raising=False)

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from perron.cli.main import run
from perron.engines.spark.session import java_version
from tests.support import SHARED, Outcome

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
# Test jobs are tiny: Java's optimising compiler costs them more than it saves.
os.environ["SPARK_SUBMIT_OPTS"] = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseParallelGC"
)
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

NEEDS = {
    "reference": ("the public data in ../shared", SHARED.is_dir()),
    "spark": ("Java 17 or later", (java_version() or 0) >= 17),
    "browser": ("Chromium", bool(shutil.which("chromium"))),
}


def pytest_itemcollected(item):
    if "spark" in item.fixturenames:
        item.add_marker("spark")


def pytest_runtest_setup(item):
    for marker, (need, present) in NEEDS.items():
        if item.get_closest_marker(marker) and not present:
            pytest.skip(f"needs {need}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    lacks_data = item.get_closest_marker("reference") and not SHARED.is_dir()
    if (
        report.skipped
        and os.environ.get("CI")
        and item.get_closest_marker("spark")
        and not lacks_data
    ):
        report.outcome, report.longrepr = "failed", f"CI may not skip Spark: {report.longrepr}"
    return report


def pytest_terminal_summary(terminalreporter):
    for marker, (need, present) in NEEDS.items():
        if not present:
            terminalreporter.write_line(f"Left out: the '{marker}' tests, which need {need}.")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, inside an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return invoke


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly, to a file in the test's folder."""

    def to_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file


@pytest.fixture(params=["native", "duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    """Each engine's name. On Spark, Perron finds and uses the shared session."""
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.param


@pytest.fixture(params=["native", "duckdb"])
def embedded(request):
    return request.param


@pytest.fixture(scope="session")
def spark():
    """One real local session for the whole run, made as a caller would make their own."""
    from pyspark.sql import SparkSession

    session = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.memory", "3g")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    session.sparkContext.setLogLevel("ERROR")
    yield session
    session.stop()

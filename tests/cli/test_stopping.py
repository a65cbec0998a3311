"""Signals, closed streams, full disks and damaged caches, in real processes."""

import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import PERRON, ROOT

EXAMPLE = ROOT / "examples" / "links.csv"
ENDLESS = "SELECT SUM(a.id * b.id % 7) FROM {0} a, {0} b"
# A kernel that never returns to Python, in the place of a command's own.
STUCK = """
import numba, numpy, perron.algorithms.degrees as degrees, perron.cli.main as cli
@numba.njit("void(int64[:])", nogil=True)
def spin(x):
    while x[0] >= 0:
        x[0] = x[x[0]] % 2
def stuck(graph, **_):
    graph._as_tables()
    open("started", "w").close()
    spin(numpy.zeros(2, numpy.int64))
degrees.degrees = stuck
cli.main()
"""


def stopped(command, number, folder, is_ready, send=os.kill):
    """Signal a command once it is at work, and check that nothing of it is left."""
    scratch = folder / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [*command, "--temp-dir", scratch, "-o", "out.csv"],
        cwd=folder,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            give_up = time.monotonic() + 120
            while not is_ready(scratch):
                assert process.poll() is None, process.stderr.read()
                assert time.monotonic() < give_up
                time.sleep(0.05)
            time.sleep(0.5)
            children = psutil.Process(process.pid).children(recursive=True)
            send(process.pid, number)
            notes = process.communicate(timeout=60)[1]  # the work itself would take for ever
        finally:
            process.kill()
    assert process.returncode == 128 + number
    assert "Traceback" not in notes and "error" not in notes
    assert not [child for child in children if child.is_running() and child.status() != "zombie"]
    assert not list(scratch.iterdir()) and not list(folder.glob("*out.csv"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_query(number, tmp_path):
    query = ENDLESS.format("(SELECT range AS id FROM RANGE(9000000))")
    stopped([*PERRON, "sql", query], number, tmp_path, lambda scratch: any(scratch.iterdir()))


def test_a_signal_stops_a_kernel(tmp_path):
    command = [sys.executable, "-c", STUCK, "degrees", EXAMPLE]
    stopped(command, signal.SIGTERM, tmp_path, lambda _: (tmp_path / "started").exists())


@pytest.mark.spark
def test_a_signal_stops_spark(tmp_path):
    command = [*PERRON, "sql", ENDLESS.format("RANGE(9000000)"), "--engine", "spark"]
    stopped(command, signal.SIGINT, tmp_path, has_blocks, os.killpg)  # as a terminal does


@pytest.mark.spark
def test_a_signal_stops_the_workers_of_an_experiment(tmp_path):
    command = [*PERRON, "experiment", EXAMPLE, "--master", "local[1]", "--master", "local[2]"]
    stopped(command, signal.SIGINT, tmp_path, has_blocks, os.killpg)


def has_blocks(scratch):
    return any(scratch.rglob("blockmgr-*/*"))


@pytest.mark.parametrize("closed", ["2>&1 | true", ">&- 2>&-", "2>/dev/full >/dev/null"])
def test_status_0_means_that_every_file_was_written(closed, write, tmp_path):
    old = write("out.csv", "old")
    line = f'set -o pipefail; "$@" {closed}'
    command = [*PERRON, "degrees", EXAMPLE, "-o", old, "--record", tmp_path / "run.json"]
    assert subprocess.run(["bash", "-c", line, "-", *command]).returncode == 0
    assert old.read_text().startswith("id,in_degree") and "Read" not in old.read_text()
    assert (tmp_path / "run.json").exists()


def test_a_result_that_cannot_be_printed_is_a_failure():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*PERRON, "degrees", EXAMPLE], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"error: Could not write the result: No space")


@pytest.mark.parametrize("source", ["e.parquet", "-"])
def test_a_full_temp_folder_is_named(source, tmp_path):
    ends = np.random.default_rng(1).integers(0, 1 << 40, (2, 400_000))
    pq.write_table(pa.table({"src": ends[0], "dst": ends[1]}), tmp_path / "e.parquet")
    (scratch := tmp_path / "scratch").mkdir()
    done = subprocess.run(
        [*PERRON, "degrees", source, "--engine", "duckdb", "--temp-dir", scratch],
        cwd=tmp_path,
        input="1 2\n" * 200_000,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert f"{scratch} is full" in done.stderr and "--temp-dir" in done.stderr
    assert not list(scratch.iterdir())


def test_a_damaged_or_full_or_changed_cache_is_bypassed(write, tmp_path):
    module = "from perron.engines.native.compiler import kernel\n@kernel\ndef f(x): return x + 1\n"
    script = write("k.py", f"{module}print(f(1), sum(f.stats.cache_hits.values()))\n")

    def run(first=""):
        code = f"import runpy\n{first}\nrunpy.run_path({str(script)!r})"
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, "-B", "-c", code], env=settings, capture_output=True)
        return done.stdout.split(), done.stderr.count(b"NUMBA_CACHE_DIR")

    assert run("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (9, 9))") == ([b"2", b"0"], 1)
    assert run() == ([b"2", b"0"], 0)
    for file in (tmp_path / "cache").rglob("*.nb?"):
        file.write_bytes(b"")
    assert run() == ([b"2", b"0"], 1)
    assert run() == ([b"2", b"1"], 0)
    assert run("import numba.core.caching as c; c.FunctionCache = object") == ([b"2", b"1"], 0)


def test_outputs_that_collide_are_found_behind_a_tilde(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cli("degrees", EXAMPLE, "-o", "~/x.csv", "--record", "x.csv").assert_refused("same file")
    (tmp_path / "g").mkdir()
    cli("build", "edges", EXAMPLE, "-o", "~/g", "--adjacency", "g/a").assert_refused("inside")

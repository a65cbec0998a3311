"""What only a real process shows: signals, pipes, terminals, imports and caches."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import perron
from tests.support import PERRON, ROOT

EXAMPLE = ROOT / "examples" / "links.csv"


@pytest.fixture
def long_chain(write):
    return write("chain.txt", "".join(f"{n} {n + 1}\n" for n in range(200_000)))


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "perron", *arguments],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_commands_import_only_what_they_need():
    unneeded = {"duckdb", "pyspark", "pandas.core", "jinja2"}
    for arguments in (["--help"], ["pagerank", "--help"]):
        assert not imported_by(*arguments) & (unneeded | {"numpy", "numba", "pyarrow"})
    ranking = imported_by("pagerank", EXAMPLE)
    assert "numba" in ranking
    assert not ranking & unneeded


def test_version_and_usage(cli):
    assert cli("--version").out == f"perron {perron.__version__}\n"
    for group in ([], ["build"], ["generate"], ["learn"]):
        assert "..." not in cli(*group, "-h").out.partition("Commands:")[2], "a summary is cut off"
    assert cli("pagerank").status == 2
    cli("pagerank", EXAMPLE, "--master", "local").assert_refused("--engine spark")
    assert "Traceback" in cli("pagerank", "absent.csv", "--debug").err


def test_a_closed_pipe_is_quiet(long_chain):
    command = [*PERRON, "degrees", long_chain, "--format", "csv"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline() == "id,in_degree,out_degree,degree\n"
        process.stdout.close()
        notes = process.stderr.read()
    assert process.returncode == 0
    assert "rror" not in notes


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_a_full_disk_leaves_the_old_output(long_chain, write, tmp_path, suffix):
    old = write(f"out{suffix}", "old")
    done = subprocess.run(
        [*PERRON, "degrees", long_chain, "-o", old],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("error: Could not write")
    assert old.read_text() == "old"
    assert set(tmp_path.iterdir()) == {long_chain, old}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_writing_leaves_the_old_output(long_chain, write, tmp_path, number):
    old = write("out.xlsx", "old")
    with subprocess.Popen(
        [*PERRON, "degrees", long_chain, "-o", old],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while not any(tmp_path.glob(".perron-*/new/*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert old.read_text() == "old"
    if number != signal.SIGKILL:
        assert set(tmp_path.iterdir()) == {long_chain, old}


def test_a_terminal_gets_a_progress_bar(long_chain):
    ours, theirs = pty.openpty()
    command = [*PERRON, "pagerank", long_chain, "--iterations", "10000000"]
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"pagerank" not in shown:
                shown += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
    assert b"\x1b[" in shown


def test_compiles_once_even_where_the_install_folder_is_not_writable(tmp_path):
    copy = tmp_path / "site" / "perron"
    shutil.copytree(
        Path(perron.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in copy.rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # a file in its place stops even root
    settings = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    settings |= {
        "PYTHONPATH": str(copy.parent),
        "XDG_CACHE_HOME": str(tmp_path),
        "HOME": str(tmp_path),
    }
    first, second = (
        subprocess.run([*PERRON, "pagerank", EXAMPLE], env=settings, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stderr.count("Compiling") == 1
    assert "Compiling" not in second.stderr
    assert first.stdout == second.stdout != ""

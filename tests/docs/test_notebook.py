"""Runs the notebook's code cells, without Jupyter."""

import json
import re

import pytest

from tests.support import ROOT

TEXT = (ROOT / "examples" / "positions.ipynb").read_text(encoding="utf-8")
CELLS = [cell for cell in json.loads(TEXT)["cells"] if cell["cell_type"] == "code"]


def test_it_is_stored_as_run_once_and_without_a_machines_paths():
    counts = [cell["execution_count"] for cell in CELLS if cell["execution_count"]]
    assert counts == list(range(1, len(counts) + 1))
    assert not re.search(r"(?<![\w<])/(tmp|home|Users|var|work)/|file:|site-packages", TEXT)


@pytest.mark.spark
@pytest.mark.filterwarnings("error::perron.PerronWarning")
@pytest.mark.usefixtures("spark")
def test_it_goes_from_positions_to_the_partitioning_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in CELLS:
        exec("".join(cell["source"]), names)

    best = names["ranks"].top(1)["id"][0].as_py()
    assert best in TEXT, "the stored output is out of date"
    shuffled = names["moved"]["shuffle_write_bytes"]
    assert shuffled["none"] > shuffled["source"] > shuffled["blocks"] == 0
    page = names["report"].read_text(encoding="utf-8")
    assert all(partitioning in page for partitioning in shuffled.index)

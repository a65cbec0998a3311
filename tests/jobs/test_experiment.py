"""What an experiment refuses before Spark starts. tests/spark runs a whole one."""

import pytest

import perron


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"partitionings": "sideways"}, "'sideways'"),
        ({"masters": "elsewhere"}, "elsewhere"),
        ({"repeats": 0}, "one repeat"),
    ],
)
def test_refusals(write, tmp_path, options, words):
    with pytest.raises(perron.InputError, match=words):
        perron.experiment(write("e.csv", "1,2\n"), tmp_path / "trial", **options)
    assert not (tmp_path / "trial").exists()

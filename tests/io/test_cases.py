import pytest

from perron.io import sources
from tests.io.cases import CASES
from tests.io.checks import check_case

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


@each_case
def test_case(case, embedded, write):
    check_case(case, embedded, write)


@each_case
def test_case_in_tiny_chunks(case, write, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 5)
    check_case(case, "native", write)

import pytest

from perron.diagnosis import diagnose


@pytest.fixture
def examine(write):
    """Diagnose a hand-written log."""
    return lambda log: diagnose(write("log", log.bytes()))

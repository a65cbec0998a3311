"""A pytest plugin for NetworkX's own tests: it counts the calls that the backend completes."""

import functools
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest

completed = Counter()


def counting(name, function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        result = function(*args, **kwargs)
        if isinstance(result, Iterator):
            result = iter(list(result))
        completed[name] += 1
        return result

    return call


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems():
    from perron.compat import backend

    for name in backend.__all__:
        setattr(backend, name, counting(name, getattr(backend, name)))


def pytest_sessionfinish():
    Path("calls.json").write_text(json.dumps(completed))

"""Every public name has a docstring, and the examples in it and in its methods run."""

import doctest
import inspect

import pytest

import perron

PUBLIC = {name: getattr(perron, name) for name in perron.__all__ if name != "__version__"}


def examples_in(public):
    """Doctest by itself passes over the methods that a class inherits."""
    for owner in public.mro() if inspect.isclass(public) else [public]:
        if owner.__module__.startswith("perron"):
            yield from doctest.DocTestFinder().find(owner, globs={"perron": perron} | PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_a_docstring_whose_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert PUBLIC[name].__doc__
    for example in examples_in(PUBLIC[name]):
        assert doctest.DocTestRunner().run(example).failed == 0


def test_inherited_examples_are_among_them():
    found = {each.name.rpartition(".")[2] for each in examples_in(perron.Graph) if each.examples}
    assert {"subgraph", "with_attributes"} <= found

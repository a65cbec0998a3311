"""The layers' contract stops circles between packages. This finds those inside one."""

import ast
import importlib.util
from graphlib import CycleError, TopologicalSorter

import pytest

from tests.support import ROOT


def imported_on_load(node, package):
    if isinstance(node, ast.Import):
        yield from ((alias.name, "") for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from ((module, alias.name) for alias in node.names)
    elif isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
        return
    elif not isinstance(node, ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from imported_on_load(child, package)


def check_no_circle(folder):
    files = {
        ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): file
        for file in folder.rglob("*.py")
    }
    order = TopologicalSorter()
    for name, file in files.items():
        package = ".".join(file.relative_to(folder).parent.parts)
        for module, part in imported_on_load(ast.parse(file.read_bytes()), package):
            order.add(name, f"{module}.{part}" if f"{module}.{part}" in files else module)
    order.prepare()


def test_no_modules_import_each_other():
    check_no_circle(ROOT / "src")


def test_a_circle_would_be_found(write, tmp_path):
    write("p/__init__.py", "from . import a")
    write("p/a.py", "import p.b")
    write("p/b.py", "def f():\n    from p import name")
    check_no_circle(tmp_path)
    write("p/b.py", "from p import name")
    with pytest.raises(CycleError):
        check_no_circle(tmp_path)

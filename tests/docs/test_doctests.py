"""The examples in docstrings."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import treegloss

PACKAGE = Path(treegloss.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_hold(name):
    module = import_module(name)
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted) == (0, Path(module.__file__).read_text("utf-8").count(">>> "))

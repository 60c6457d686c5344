"""Other people's data, which lies in ``../shared`` beside the checkout and never in it."""

from functools import cache
from pathlib import Path

import pytest

from treegloss.formats import read_file

SHARED = Path(__file__).resolve().parents[3] / "shared"


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs {name} from the folder ../shared, which is third-party data")
    return SHARED / name


@cache
def shared_trees(name):
    return tuple(read_file(shared(name)))

import numpy as np
import pytest

from treegloss.demo import SEED
from treegloss.formats import read_file
from treegloss.parser import Parser


@pytest.fixture(scope="session")
def demo_trees():
    return list(read_file(SEED))


@pytest.fixture(scope="session")
def _snapshots(demo_trees):
    parser = Parser.train({key: tree for key, tree in enumerate(demo_trees) if key % 4})
    plain = {name: array.copy() for name, array in parser.arrays().items()}
    parser.train_guide()
    return {"empty": Parser.train({}).arrays(), "plain": plain, "guided": parser.arrays()}


@pytest.fixture
def unseen_trees(demo_trees):
    return demo_trees[::4]


@pytest.fixture
def trained(_snapshots):
    """Makes a parser for one test: "empty", or "plain" or "guided" from three quarters of the demo."""
    return lambda kind: Parser.from_arrays({name: np.array(a) for name, a in _snapshots[kind].items()})

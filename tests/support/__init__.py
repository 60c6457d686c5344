"""Helpers for tests. The fixtures are in tests/conftest.py."""

import time
import uuid
from functools import cache

from treegloss import demo
from treegloss.formats import read_file

PASSWORD = "correct horse"


def action(**fields):
    """The body of an accept, a skip or the like."""
    return {"id": uuid.uuid4().hex, "time": time.time() * 1000, "tab": "tab", **fields}


@cache
def _demo_trees():
    return tuple(read_file(demo.SEED))


def seed_trees(count=None):
    return list(_demo_trees()[:count])


def wait_for(condition, seconds=60):
    """The first true result of a function."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        time.sleep(0.05)
    return result

from functools import partial

import pytest
from tests.workspace.annotator import Project


@pytest.fixture
def project(server, open_page):
    """Takes the arguments of ``make_project``."""
    return partial(Project, server, open_page)

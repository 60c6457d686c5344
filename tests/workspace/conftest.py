from functools import partial

import pytest
from tests.workspace.annotator import Project
from tests.workspace.glossist import Glossing


@pytest.fixture
def project(server, open_page):
    """Takes the arguments of ``make_project``."""
    return partial(Project, server, open_page)


@pytest.fixture
def glossing(server, open_page):
    """Takes the arguments of ``make_glossing``."""
    return partial(Glossing, server, open_page, order="sequential")

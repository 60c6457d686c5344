import pytest
from tests.lifecycle.team import PEOPLE, Team

from treegloss.services import accounts


@pytest.fixture
def make_team(site, client):
    accounts.create(site, None, "jud", None)

    def make(kind="trees", size=3):
        team = Team(site, {name: client(name) for name in (*PEOPLE, "res")}, kind)
        team.add_sentences(size)
        return team

    return make

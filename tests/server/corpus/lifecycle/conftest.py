import pytest
from tests.server.corpus.lifecycle.team import PEOPLE, Team

from treegloss.server.accounts import accounts
from treegloss.server.platform.permissions import OPERATOR


@pytest.fixture
def make_team(site, client):
    accounts.create(site.db, OPERATOR, "jud", None)

    def make(kind="trees", size=3):
        team = Team(site, {name: client(name) for name in (*PEOPLE, "res")}, kind)
        team.add_sentences(size)
        return team

    return make

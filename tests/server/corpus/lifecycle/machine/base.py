"""What all actions share: open tabs, time and the network, and the check after each step."""

from typing import NamedTuple

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
)
from sqlalchemy import delete
from tests.server.corpus.lifecycle import rules, steps
from tests.server.corpus.lifecycle.team import JUDGES, PEOPLE

from treegloss.server.corpus.tables import Revision
from treegloss.server.discussion.tables import Notice
from treegloss.server.learning.tables import Snapshot
from treegloss.server.platform.tables import Event

people, judges, numbers = st.sampled_from(PEOPLE), st.sampled_from(JUDGES), st.integers(0, 11)
groups = st.lists(people, min_size=1, max_size=3, unique=True)
overlaps = st.sampled_from([(100, 2), (0, 2), (100, 2), (100, 3), (50, 2), (0, 2)])


class Question(NamedTuple):
    author: str
    sentence: int
    was_promised: bool


def one_of(values, number):
    values = list(values)
    return values[number % len(values)] if values else None


class Machine(RuleBasedStateMachine):
    def __init__(self, team):
        super().__init__()
        self.team, self.tabs, self.deleted, self.checked = team, [], [], None
        with (
            team.site.db.write() as session
        ):  # The inboxes of earlier runs would push this run's off the page.
            session.execute(delete(Notice))

    # What people open. A tab stays open, and may be used when it is long out of date.

    def tab(self, name, number, is_stale):
        if is_stale and self.tabs:
            return one_of(self.tabs, number)
        sentence = one_of(self.team.sentences(), number)
        return self.opened(name, sentence and self.team.get(name, f"/items/{sentence}"))

    def opened(self, name, item):
        if item:
            self.tabs.append((name, item))
        return name, item

    def served(self, name, path="/next"):
        answer = self.team.send(name, "POST", path, {"logs_open": True})
        item = self.opened(name, answer and answer["item"])[1]
        assert not (item and item["locked"]), "a sentence was handed out that cannot be worked on"
        return item

    # Time, and the network

    @rule()
    def leases_run_out(self):
        steps.let_leases_run_out(self.team)
        self.team.sent_back -= {id for id, one in self.team.sentences().items() if not one.wanted}

    @rule()
    def jobs_run(self):
        self.team.site.jobs.drain()

    @precondition(lambda self: self.team.done)
    @rule(number=numbers)
    def repeat_a_request(self, number):
        before, request = self.state(), one_of(reversed(self.team.done), number)
        self.team.send(request.name, "POST", request.path, request.body)
        assert self.state() == before

    def state(self):
        return self.team.latest(Revision), [(row.id, row.status, row.revision_id) for row in self.team.rows()]

    @invariant()
    def the_rules_hold(self):
        if self.checked == (state := (self.state(), self.team.latest(Event), self.team.latest(Snapshot))):
            return
        self.checked = state
        for check in rules.ALL:
            check(self.team)
        rows = self.team.rows()
        self.team.sent_back &= {row.address for row in rows if row.status == "returned"}
        for name, user_id in self.team.ids.items():
            self.team.had[name] |= {row.address for row in rows if row.owner_id == user_id}

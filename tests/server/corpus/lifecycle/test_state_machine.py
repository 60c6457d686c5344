"""A team does everything in any order, and the lifecycle's five rules are checked after every step.

``--lifecycle-runs N`` makes more runs than CI has time for, from other seeds.
"""

import sys

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    run_state_machine_as_test,
)
from tests.server.corpus.lifecycle.machine.annotating import Annotating
from tests.server.corpus.lifecycle.machine.arranging import WAYS, Arranging
from tests.server.corpus.lifecycle.machine.base import (
    numbers,
    overlaps,
)
from tests.server.corpus.lifecycle.machine.changing import Changing
from tests.server.corpus.lifecycle.machine.managing import Managing
from tests.server.corpus.lifecycle.team import PEOPLE, Team

from treegloss.server.accounts import accounts
from treegloss.server.platform.permissions import OPERATOR


class Lifecycle(Annotating, Arranging, Managing, Changing):
    @initialize(
        size=st.integers(1, 2),
        overlap=overlaps,
        users=st.none() | st.permutations(PEOPLE),
        head_start=st.sampled_from([1, 2, 0]),
        order=st.permutations(WAYS),
        number=numbers,
    )
    def start(self, size, overlap, users, head_start, order, number):
        """Every run begins with two stories, a sentence that is accepted, and each action on a text."""
        self.team.add_sentences(size, "Another story")
        self.work(["ann"], 1)
        self.arrange_in_every_way(order, number)
        if users:
            self.assign(users[: overlap[1]], size + 2, overlap, again=False)
        else:
            self.plan(overlap)
        self.work((users or PEOPLE)[: overlap[1]], head_start)

    def teardown(self):
        """Whatever has happened, the team can finish the corpus."""
        if sys.exception():
            return
        for _ in range(4):
            self.jobs_run()
            self.leases_run_out()
            for name in sorted(self.team.members):
                while item := self.served(name):
                    assert self.team.accept(name, item), self.team.refusal
            self.leases_run_out()
            self.stop_waiting()
            for batch in self.team.get("meg", "/batches")["batches"]:
                self.team.send("meg", "DELETE", f"/batches/{batch['id']}")
            while item := self.served("meg", "/review/next"):
                assert self.team.accept("meg", item), self.team.refusal
            if {one.status for one in self.team.sentences().values()} <= {"accepted"}:
                break
        assert {one.status for one in self.team.sentences().values()} <= {"accepted"}
        self.the_rules_hold()


@pytest.mark.both_databases
@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_the_five_rules_hold_whatever_a_team_does(request, site, database, client, kind):
    accounts.create(site.db, OPERATOR, "jud", None)
    clients = {name: client(name) for name in (*PEOPLE, "res")}
    runs = request.config.option.lifecycle_runs
    run_state_machine_as_test(
        lambda: Lifecycle(Team(site, clients, kind)),
        settings=settings(
            max_examples=runs or (3 if database == "sqlite" else 2),
            stateful_step_count=30 if runs else 16,
            derandomize=not runs,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )

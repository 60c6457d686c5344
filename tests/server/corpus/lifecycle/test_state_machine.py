"""A team does everything in any order, and the lifecycle's five rules are checked after every step.

``--lifecycle-runs N`` makes more runs than CI has time for, from other seeds.
"""

import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import delete
from tests.server.corpus.lifecycle import rules, steps
from tests.server.corpus.lifecycle.team import JUDGES, PEOPLE, ROLES, Team, marks
from tests.support.editor import base

from treegloss.server.accounts import accounts
from treegloss.server.corpus.tables import Revision
from treegloss.server.discussion.tables import Notice
from treegloss.server.learning.tables import Snapshot
from treegloss.server.platform.permissions import OPERATOR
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


class Lifecycle(RuleBasedStateMachine):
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

    @initialize(
        size=st.integers(2, 4),
        overlap=overlaps,
        users=st.none() | st.permutations(PEOPLE),
        head_start=st.sampled_from([1, 2, 0]),
    )
    def start(self, size, overlap, users, head_start):
        self.team.add_sentences(size)
        if users:
            self.assign(users[: overlap[1]], size, overlap, again=False)
        else:
            self.plan(overlap)
        self.work((users or PEOPLE)[: overlap[1]], head_start)

    # The annotators

    @rule(names=groups, count=st.integers(1, 4))
    def work(self, names, count):
        for name in names:
            for _ in range(count):
                if item := self.served(name):
                    assert self.team.accept(name, item), self.team.refusal
            rules.blind_work_stays_blind(self.team)

    @rule(number=numbers, count=st.integers(1, 4))
    def work_on_a_batch(self, number, count):
        if batch := one_of(self.team.get("meg", "/batches")["batches"], number):
            names = [user["name"] for user in batch["users"]]
            self.work(names[:1], 4)
            self.work(names[1:], count)

    @rule(name=people, is_given=st.booleans())
    def go_through_hits(self, name, is_given):
        team, followed = self.team, {"q": "blam"}
        order = {"name": team.mark()[2:], "user": team.ids[name], "query": followed}
        if is_given and (batch := team.send("meg", "POST", "/hit-batches", order)):
            followed = {"batch": batch["id"]}
        answer = team.send(name, "POST", "/hits/next", {"list": followed, "logs_open": True})
        if item := self.opened(name, answer and answer["item"])[1]:
            assert not item["locked"] and team.accept(name, item), team.refusal

    @rule(name=people)
    def begin(self, name):
        if item := self.served(name):
            self.team.send(
                name, "PUT", f"/items/{item['id']}/draft", {"base": base(item), "data": {"begun": 1}}
            )

    @rule(name=people, number=numbers, is_stale=st.booleans())
    def accept(self, name, number, is_stale):
        name, item = self.tab(name, number, is_stale)
        if not item:
            return
        before = self.team.get("meg", "/batches")["batches"]
        sentence = self.team.sentences().get(item["id"])
        if self.team.accept(name, item):
            assert is_stale or not item["locked"]
            self.took_no_place(name, sentence, before)

    def took_no_place(self, name, sentence, batches):
        """Of somebody for whom a batch keeps the sentence, or to whom it was sent back."""
        if sentence.status in ("open", "skipped", "blind") and sentence.id not in self.team.had[name]:
            kept = [one for one in batches if one["id"] == sentence.batch_id and one["state"] == "kept"]
            assert all(name in {user["name"] for user in batch["users"]} for batch in kept)
            assert sentence.id not in self.team.sent_back

    @rule(name=people, has_reason=st.booleans())
    def skip(self, name, has_reason):
        if item := self.served(name):
            mark = self.team.mark() if has_reason else ""
            assert self.team.act(name, item, "skip", reason=mark, next=False)
            self.asked(name, item, mark)

    @rule(name=people, number=numbers, is_doubt=st.booleans(), mention=st.none() | people)
    def ask(self, name, number, is_doubt, mention):
        name, item = self.tab(name, number, is_stale=False)
        mark = self.team.mark()
        fields = {"text": f"{mark} @{mention}"} | ({"flagged": True} if is_doubt else {})
        if item and self.team.act(name, item, "flag" if is_doubt else "comments", **fields):
            self.asked(name, item, mark)

    def asked(self, name, item, mark):
        if mark:
            self.team.questions[mark] = Question(name, item["id"], bool(item["readers"]["now"]))
            rules.questions_arrive(self.team)
            self.team.questions[mark] = Question(name, item["id"], was_promised=False)

    @rule(name=people, number=numbers, is_stale=st.booleans())
    def withdraw(self, name, number, is_stale):
        name, item = self.tab(name, number, is_stale)
        if item and item["withdrawal"] and self.team.act(name, item, "withdraw", base=base(item)):
            self.team.reopened.add(item["id"])
            if "leave the downloads" in item["withdrawal"]:
                del self.team.accepted[item["id"]]

    @precondition(lambda self: self.team.kind == "trees")
    @rule(name=people, number=numbers, is_stale=st.booleans(), verb=st.sampled_from(["join", "split"]))
    def join_or_split(self, name, number, is_stale, verb):
        team, (name, item) = self.team, self.tab(name, number, is_stale)
        if not item:
            return
        before = team.sentences()
        draft = {"tree": team.analysis(item["words"], "X").to_json()}
        fields = {"base": base(item), "draft": draft} | ({"position": 1} if verb == "split" else {})
        if not team.act(name, item, f"tree/{verb}", **fields) and team.refusal["code"] == "unconfirmed":
            told = team.refusal["message"]
            assert team.act(name, item, f"tree/{verb}", confirmed=True, **fields)
            for id in before.keys() - team.sentences().keys():
                if before[id].name in told:
                    team.accepted.pop(id, None)
        assert not (before.keys() - team.sentences().keys()) & team.accepted.keys()

    @precondition(lambda self: self.team.kind == "trees" and self.team.accepted)
    @rule(name=people, number=numbers, verb=st.sampled_from(["join", "split"]))
    def join_or_split_what_is_accepted(self, name, number, verb):
        ids = list(self.team.sentences())
        if accepted := [place for place, id in enumerate(ids) if id in self.team.accepted]:
            self.join_or_split(name, one_of(accepted, number) - (verb == "join"), False, verb)

    @rule(name=people, number=numbers, is_stale=st.booleans(), verb=st.sampled_from(["join", "split"]))
    def join_or_split_in_the_text(self, name, number, is_stale, verb):
        team, (name, item) = self.team, self.tab(name, number, is_stale)
        before = team.sentences()
        if not item or (verb == "join" and len({team.accepted.get(id) for id in before} - {None}) > 1):
            return  # An analysis with two marks could not be told from others.
        made, was_told = self.confirming(name, item, verb, position=1)
        marks = [
            team.accepted.pop(id) for id in before.keys() - team.sentences().keys() if id in team.accepted
        ]
        if marks and (not was_told or team.sentences()[made["items"][0]].status == "accepted"):
            team.accepted |= dict.fromkeys(made["items"], marks[0])

    def confirming(self, name, item, verb, **fields):
        """The answer, and whether it took a confirmation."""
        answer = self.team.act(name, item, verb, base=base(item), **fields)
        if answer or self.team.refusal["code"] != "unconfirmed":
            return answer, False
        return self.team.act(name, item, verb, base=base(item), confirmed=True, **fields), True

    # The adjudicators

    @rule(name=judges)
    def adjudicate(self, name):
        if item := self.served(name, "/review/next"):
            assert self.team.accept(name, item), self.team.refusal

    @rule(name=judges, number=numbers, is_stale=st.booleans(), to_all=st.booleans(), accepts=st.booleans())
    def send_back(self, name, number, is_stale, to_all, accepts):
        waiting = [id for id, one in self.team.sentences().items() if one.status in ("review", "sealed")]
        if waiting and not is_stale:
            name, item = self.opened(name, self.team.get(name, f"/items/{one_of(waiting, number)}"))
        else:
            name, item = self.tab(name, number, is_stale)
        if not item:
            return
        versions = item["review"]["versions"] if item["review"] else []
        users = None if to_all or not versions else [one_of(versions, number)["user_id"]]
        was_single = not getattr(self.team.sentences().get(item["id"]), "wanted", None)
        if self.team.act(name, item, "send-back", text="Look again.", users=users):
            self.team.reopened.add(item["id"])
            self.team.sent_back.add(item["id"])
            if was_single:
                del self.team.accepted[item["id"]]
            if again := self.team.get(name, f"/items/{item['id']}"):  # The browser's Back button
                self.tabs.append((name, again))
                if accepts:
                    self.accept(name, -1, is_stale=True)

    @rule(name=judges, to_all=st.booleans())
    def send_back_new_work_and_go_back(self, name, to_all):
        self.work(["ann", "bob"], 4)
        self.send_back(name, 0, is_stale=False, to_all=to_all, accepts=True)

    @rule(name=judges)
    def accept_identical(self, name):
        """Two people first agree on a sentence."""
        team, mark = self.team, self.team.mark()
        first, second = (self.served(one) for one in ("ann", "bob"))
        if first and second and first["id"] == second["id"]:
            assert team.accept("ann", first, mark) and team.accept("bob", second, mark)
            team.seen["bob"].add(mark)
            team.versions[mark] = team.versions[mark]._replace(is_independent=True)
        if listed := team.get(name, "/review?show=identical"):
            team.send(name, "POST", "/review/identical", {})
            for row in listed["items"]:
                if (sentence := team.sentences()[row["id"]]).status == "accepted":
                    team.settle(sentence.id, *marks(team.revision(sentence.revision_id).analysis))

    # The manager

    @precondition(lambda self: len(self.team.sentences()) < 6)
    @rule(size=st.integers(1, 2))
    def import_sentences(self, size):
        self.team.add_sentences(size)

    @rule(number=numbers, place=st.integers(1, 4), adds=st.booleans())
    def add_or_move(self, number, place, adds):
        if item := self.tab("meg", number, is_stale=False)[1]:
            if adds and len(self.team.sentences()) < 6:
                assert self.team.act("meg", item, "add", text=f"blim w{place} blam", before=place > 2)
            else:
                assert self.team.act("meg", item, "move", number=place), self.team.refusal

    @rule(number=numbers, is_stale=st.booleans())
    def delete_a_sentence(self, number, is_stale):
        if item := self.tab("meg", number, is_stale)[1]:
            is_deleted, was_told = self.confirming("meg", item, "delete")
            if is_deleted:
                assert was_told == (item["id"] in self.team.accepted)
                self.deleted.append(item)

    @precondition(lambda self: self.deleted)
    @rule()
    def bring_a_sentence_back(self):
        if self.team.act("meg", item := self.deleted.pop(), "undelete"):
            assert item["id"] in self.team.sentences()
        self.team.site.jobs.drain(("quick",), ("tier",))

    @rule(name=people, number=numbers)
    def import_work(self, name, number):
        if sentence := one_of(self.team.sentences().values(), number):
            self.team.import_work(name, sentence.document_id)

    @rule(overlap=overlaps)
    def plan(self, overlap):
        assert self.team.send("meg", "PUT", "/assignment", {"share": overlap[0], "people": overlap[1]})

    @rule(users=groups, size=st.integers(1, 4), overlap=overlaps, again=st.booleans())
    def assign(self, users, size, overlap, again):
        order = {"name": self.team.mark()[2:], "size": size, "share": overlap[0], "people": overlap[1]}
        order |= {"users": [self.team.ids[name] for name in users], "again": again}
        if (batch := self.team.send("meg", "POST", "/batches", order)) and again:
            self.team.forgotten |= {
                id for id, one in self.team.sentences().items() if one.batch_id == batch["id"]
            }

    @rule(number=numbers, users=st.none() | groups)
    def change_a_batch(self, number, users):
        if batch := one_of(self.team.get("meg", "/batches")["batches"], number):
            body = users and {"users": [self.team.ids[name] for name in users]}
            self.team.send("meg", "PATCH" if users else "DELETE", f"/batches/{batch['id']}", body)

    @rule()
    def stop_waiting(self):
        assert self.team.send("meg", "POST", "/assignment/stop-waiting")

    @rule(name=st.sampled_from(PEOPLE[:-1]))
    def remove_or_add(self, name):
        if name in self.team.members:
            assert self.team.send("meg", "DELETE", f"/members/{self.team.ids[name]}")
        else:
            assert self.team.send("meg", "POST", "/members", {"name": name, "role": ROLES[name]})
        self.team.members ^= {name}

    @rule(number=numbers)
    def archive_or_restore(self, number):
        document = one_of(self.team.get("meg", "/documents")["documents"], number)
        self.team.send(
            "meg", "PATCH", f"/documents/{document['id']}", {"archived": not document["archived_at"]}
        )

    @rule(undoes=st.booleans())
    def change_a_label_that_all_analyses_have(self, undoes):
        team = self.team
        done = [one for one in team.get("meg", "/changes")["changes"] if one["can_undo"]]
        if undoes and done:
            job = team.send("meg", "POST", f"/changes/{done[0]['id']}/undo")
        elif team.kind == "trees":
            job = team.send(
                "meg", "POST", "/scheme/renamings", {"kind": "functions", "old": "old", "new": "new"}
            )
        else:
            change = {"changes": [{"pos": "old", "new_pos": "new"}], "newest": 2**30}
            job = team.send("meg", "POST", "/lexicon/reanalyses", change)
        self.changed(job)

    @precondition(lambda self: self.team.kind == "glosses")
    @rule(number=numbers, other=numbers, action=st.sampled_from(["split", "merge", "renumber"]))
    def regroup_entries(self, number, other, action):
        team = self.team
        if not (found := team.get("meg", "/lexicon/entries")["entries"]):
            return
        one, into = one_of(found, number), one_of(found, other)
        path = f"/lexicon/entries/{one['id']}"
        if action == "renumber":
            edit = {"base": one["entry"], "entry": one["entry"] | {"homograph": 1 + other % 5}}
            preview = (team.send("meg", "PUT", path, edit) or {}).get("preview")
        else:
            body = {"senses": [0]} if action == "split" else {"into": into["id"]}
            preview = (team.send("meg", "POST", f"{path}/{action}", body) or {}).get("id")
        if preview:
            team.site.jobs.drain(("quick",), ("preview",))
            self.changed(team.send("meg", "POST", f"/changes/previews/{preview}/apply"))

    @rule(level=st.sampled_from(["word", "sentence"]), action=st.sampled_from(["set", "fill", "remove"]))
    def change_a_tier(self, level, action):
        team, tier = self.team, f"{level}:of_a_{level}"
        team.send("meg", "POST", "/tiers", {"level": level, "title": f"Of a {level}", "is_shown": True})
        begun = team.send("meg", "POST", "/tiers/previews", {"tier": tier, "action": action, "value": "new"})
        team.site.jobs.drain(("quick",), ("preview",))
        preview = team.get("meg", f"/changes/previews/{begun['id']}")
        blind = {row.id for row in team.sentences().values() if row.status in ("blind", "sealed")}
        hidden = {mark for mark, work in team.versions.items() if work.sentence in blind}
        assert not marks(preview) & hidden - team.public - set(team.accepted.values()) - team.seen["meg"]
        self.changed(job := team.send("meg", "POST", f"/changes/previews/{begun['id']}/apply"))
        assert (tier in team.get("meg", "/tiers/usage")["sentences"]) == (action != "remove" or not job)
        assert job or action != "remove", team.refusal

    @rule(number=numbers, value=st.sampled_from(["a myth", "a tale"]))
    def edit_a_text(self, number, value):
        team = self.team
        team.send("meg", "POST", "/tiers", {"level": "text", "title": "Genre"})
        path = f"/documents/{one_of(team.get('meg', '/documents')['documents'], number)['id']}/texts"
        self.changed(job := team.send("meg", "POST", path, {"values": {"genre": value}}))
        assert job and {text["values"]["genre"] for text in team.get("meg", path)["texts"]} <= {value}

    @rule(number=numbers, is_whole=st.booleans())
    def swap_two_letters(self, number, is_whole):
        team = self.team
        document = None if is_whole else one_of(team.get("meg", "/documents")["documents"], number)["id"]
        begun = team.send(
            "meg", "POST", "/respelling/previews", {"rules": "i > a\na > i", "document": document}
        )
        team.site.jobs.drain(("quick",), ("preview",))
        self.changed(team.send("meg", "POST", f"/changes/previews/{begun['id']}/apply"))
        words = {row.id: row.words for row in team.rows()}
        assert all(row.words == words[row.original_id] for row in team.rows() if row.kind == "blind")

    def changed(self, job):
        """A change to many sentences moves none of them to another state."""
        if job:
            states = [(row.id, row.status) for row in self.team.rows()]
            self.team.site.jobs.run(job["id"])
            assert self.team.get("meg", f"/changes/{job['id']}")["state"] == "done"
            assert [(row.id, row.status) for row in self.team.rows()] == states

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
def test_the_five_rules_hold_whatever_a_team_does(request, site, client, kind):
    accounts.create(site.db, OPERATOR, "jud", None)
    clients = {name: client(name) for name in (*PEOPLE, "res")}
    runs = request.config.option.lifecycle_runs
    run_state_machine_as_test(
        lambda: Lifecycle(Team(site, clients, kind)),
        settings=settings(
            max_examples=runs or 3,
            stateful_step_count=30 if runs else 16,
            derandomize=not runs,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_the_five_rules_hold_while_a_text_is_arranged(site, client, kind):
    """Random runs seldom get this far, because nobody can rearrange what several people annotate."""
    accounts.create(site.db, OPERATOR, "jud", None)
    machine = Lifecycle(team := Team(site, {name: client(name) for name in (*PEOPLE, "res")}, kind))
    team.add_sentences(1)
    machine.work(["ann"], 1)
    for size, step, *arguments in [
        (2, machine.add_or_move, 0, 1, True),
        (1, machine.delete_a_sentence, 0, False),
        (2, machine.bring_a_sentence_back),
        (3, machine.join_or_split_in_the_text, "meg", 0, False, "split"),
        (2, machine.join_or_split_in_the_text, "meg", 1, False, "join"),
    ]:
        machine.leases_run_out()
        step(*arguments)
        assert len(team.sentences()) == size, team.refusal
        machine.the_rules_hold()

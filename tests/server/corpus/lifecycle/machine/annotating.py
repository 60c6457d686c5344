"""What annotators and adjudicators do."""

from hypothesis import strategies as st
from hypothesis.stateful import (
    rule,
)
from tests.server.corpus.lifecycle import rules
from tests.server.corpus.lifecycle.machine.base import (
    Machine,
    Question,
    groups,
    judges,
    numbers,
    one_of,
    people,
)
from tests.server.corpus.lifecycle.team import marks
from tests.support.editor import base


class Annotating(Machine):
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

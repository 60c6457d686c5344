"""Adding, moving, splitting, joining and deleting sentences, and removing whole texts."""

import re

from hypothesis import strategies as st
from hypothesis.stateful import (
    precondition,
    rule,
)
from tests.server.corpus.lifecycle.machine.base import (
    Machine,
    numbers,
    one_of,
    people,
)
from tests.support import action
from tests.support.editor import base

WAYS = ("move", "cut", "delete", "remove")


class Arranging(Machine):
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
            told = re.findall(r"(?:Sentences?|and) (\S+)", team.refusal["message"])
            named = {id for id in before if self.called(name, id) in told}
            assert team.act(name, item, f"tree/{verb}", confirmed=True, **fields)
            for id in named - team.sentences().keys():
                team.accepted.pop(id, None)
        assert not (before.keys() - team.sentences().keys()) & team.accepted.keys()

    def called(self, name, id):
        """What the editor shows this person as the sentence's number."""
        item = self.team.get(name, f"/items/{id}")
        return item and (str(item["place"]["number"]) if item["place"] else item["name"])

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

    @rule(number=numbers)
    def remove_a_text(self, number):
        if text := one_of(self.team.get("meg", "/texts")["texts"], number):
            self.team.send("meg", "POST", f"/texts/{text['id']}/remove", action(confirmed=True))

    @rule()
    def bring_a_text_back(self):
        for text in self.team.get("meg", "/texts/removed")["texts"][:1]:
            if self.team.send("meg", "POST", f"/texts/{text['id']}/bring-back", action()):
                assert text["id"] in self.team.sentences()

    def arrange_in_every_way(self, order, number):
        """Each action must go through, which it can only before several people annotate the sentences."""

        def step(act, *arguments):
            before = [(one.id, one.position) for one in self.team.sentences().values()]
            act(*arguments)
            assert before != [(one.id, one.position) for one in self.team.sentences().values()], (
                self.team.refusal
            )

        def place(number):
            """That of a sentence of the first text, as ``tab`` counts."""
            own = self.team.get("meg", f"/texts/{self.team.get('meg', '/texts')['texts'][0]['id']}")[
                "sentences"
            ]
            return list(self.team.sentences()).index(one_of(own, number)["id"])

        step(self.add_or_move, 0, 1 + number % 4, True)
        for way in order:
            if way == "move":
                step(self.add_or_move, place(0), 2, False)
            elif way == "cut":
                step(self.join_or_split_in_the_text, "meg", place(number), False, "split")
                step(self.join_or_split_in_the_text, "meg", -2, False, "join")
            elif way == "delete":
                step(self.delete_a_sentence, place(number), False)
                step(self.bring_a_sentence_back)
            else:
                step(self.remove_a_text, number)
                step(self.bring_a_text_back)

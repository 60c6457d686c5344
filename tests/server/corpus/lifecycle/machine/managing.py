"""What a manager does to documents, plans, batches and members."""

from hypothesis import strategies as st
from hypothesis.stateful import (
    precondition,
    rule,
)
from tests.server.corpus.lifecycle.machine.base import (
    Machine,
    groups,
    numbers,
    one_of,
    overlaps,
    people,
)
from tests.server.corpus.lifecycle.team import PEOPLE, ROLES


class Managing(Machine):
    @precondition(lambda self: len(self.team.sentences()) < 6)
    @rule(size=st.integers(1, 2))
    def import_sentences(self, size):
        self.team.add_sentences(size)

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

    @rule(name=st.sampled_from(PEOPLE[:-1]), reads=st.booleans())
    def remove_or_add(self, name, reads):
        if name in self.team.members and reads:
            assert self.team.send("meg", "POST", "/members", {"name": name, "role": "reader"})
        elif name in self.team.members:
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

    @rule(number=numbers)
    def restrict_or_lift(self, number):
        team = self.team
        if text := one_of(team.get("meg", "/texts")["texts"], number):
            wanted = {"restricted": not text["is_restricted"]}
            assert team.send("meg", "PUT", f"/texts/{text['id']}/restriction", wanted)
            page = team.get("meg", f"/texts/{text['id']}")
            assert page["text"]["is_restricted"] == wanted["restricted"]
            own = {one["id"] for one in page["sentences"]}
            if wanted["restricted"]:
                team.restricted |= own
            else:  # Its deleted sentences are let go too.
                team.restricted &= team.sentences().keys() - own

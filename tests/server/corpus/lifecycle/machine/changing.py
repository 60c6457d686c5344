"""Changes to many sentences."""

from hypothesis import strategies as st
from hypothesis.stateful import (
    precondition,
    rule,
)
from tests.server.corpus.lifecycle.machine.base import (
    Machine,
    numbers,
    one_of,
)
from tests.server.corpus.lifecycle.team import marks


class Changing(Machine):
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
    @rule(number=numbers, other=numbers, action=st.sampled_from(["split", "part", "merge", "renumber"]))
    def regroup_entries(self, number, other, action):
        team = self.team
        if not (found := team.get("meg", "/lexicon/entries")["entries"]):
            return
        one, into = one_of(found, number), one_of(found, other)
        path = f"/lexicon/entries/{one['id']}"
        if action == "renumber":
            edit = {"base": one["entry"], "entry": one["entry"] | {"homograph": 1 + other % 5}}
            preview = (team.send("meg", "PUT", path, edit) or {}).get("preview")
        elif action == "part":
            body = {"senses": [0], "by_occurrence": True}
            preview = (team.send("meg", "POST", f"{path}/split", body) or {}).get("id")
        else:
            body = {"senses": [0]} if action == "split" else {"into": into["id"]}
            preview = (team.send("meg", "POST", f"{path}/{action}", body) or {}).get("id")
        if preview:
            team.site.jobs.drain(("quick",), ("preview",))
            team.send("meg", "PATCH", f"/changes/previews/{preview}", {"groups": {"changed": True}})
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

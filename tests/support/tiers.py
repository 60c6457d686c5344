"""Trees with tiers, and a manager who changes those."""

from tests.support.changes import Changer
from tests.support.editor import phrase


def tree(text, meta=(), note="", **extras):
    plain = phrase(text.split(), "S")
    tokens = tuple(token._replace(extra=tuple(extras.get(token.form, ()))) for token in plain.tokens)
    node = plain.nodes[0]._replace(extra=(("note", note),) * bool(note))
    return plain._replace(tokens=tokens, nodes=(node,), meta=tuple(meta))


TREES = [
    tree("cannot go", [("speaker", "Ayşe")], "a clause", cannot=[("subt", "can"), ("subt", "not")]),
    tree("go home", [("speaker", "Bo")], go=[("note", "a verb"), ("_for:note", "went")]),
    tree("stay home"),
]


class Manager(Changer):
    def titles(self):
        return [tier["title"] for tier in self.get("/tiers")["tiers"]]

    def change(self, tier, action, status=200, **more):
        begun = self.call("POST", "/tiers/previews", {"tier": tier, "action": action, **more}, status)
        return self.preview(begun["id"]) if status == 200 else begun["message"]

    def hits(self, q, field="pattern"):
        return self.client.get(f"{self.base}/search", query_string={"q": q, "field": field}).json["hits"]

    def html(self, path, **query):
        response = self.client.get(self.url + path, query_string=query)
        assert response.status_code == 200
        return response.text

"""A small treebank, and the tree workspace's calls as a browser makes them."""

from tests.support import action
from tests.support.drafts import built

from treegloss.trees.editing.drafts import Draft


def clause(subject, verb, thing, id=""):
    words = f"the/D/det {subject}/N/hd {verb}/V/hd the/D/det {thing}/N/hd"
    return built(
        words, ("S", [0, 1, 2, 3, 4]), ("su:NP", [0, 1]), ("hd:VP", [2, 3, 4]), ("obj:NP", [3, 4]), id=id
    )


SEED = [
    clause("dog", "saw", "cat", "a"),
    clause("cat", "bit", "dog", "b"),
    clause("man", "saw", "dog", "c"),
    built("the/D/det dog/N/mod house/N/hd", ("NP", [0, 1, 2]), id="d"),
]
SENTENCES = ["the dog bit the man", "the cat saw", "the man"]


class Workspace:
    def __init__(self, client, project):
        self.client, self.project, self.url = client, project, f"/api/projects/{project}"
        self.item = None

    def next(self):
        self.item = self.client.post(f"{self.url}/next", json={}).json["item"]
        return Draft.from_json(self.item["view"]["draft"])

    def open(self, id):
        self.item = self.client.get(f"{self.url}/items/{id}").json
        return Draft.from_json(self.item["view"]["draft"])

    @property
    def base(self):
        return (self.item["revision"] or {}).get("id")

    def ask(self, call, draft, status=200, **fields):
        url = f"{self.url}/items/{self.item['id']}/tree/{call}"
        answer = self.client.post(url, json={"draft": draft.to_json(), **fields})
        assert answer.status_code == status, answer.json
        return answer.json

    def accept(self, tree, status=200):
        body = action(base=self.base, analysis=tree.to_json(), next=False)
        answer = self.client.post(f"{self.url}/items/{self.item['id']}/accept", json=body)
        assert answer.status_code == status, answer.json
        return answer.json

    def store(self, draft):
        body = {"base": self.base, "tab": "one", "data": draft.to_json() | {"history": []}}
        assert self.client.put(f"{self.url}/items/{self.item['id']}/draft", json=body).status_code == 200

"""The calls that a workspace makes, over either kind of test client."""

from tests.support import action

from treegloss.trees.tree import Node, Token, Tree


class Editor:
    """Methods return the answer's JSON, after checking its status."""

    def __init__(self, client, project_id):
        self.client, self.base = client, f"/api/projects/{project_id}"

    def call(self, method, path, body=None, status=200):
        if hasattr(self.client, "open"):
            response = self.client.open(self.base + path, method=method, json=body)
            found, answer = response.status_code, response.get_json(silent=True) or response.data
        else:
            found, answer = self.client.send(method, self.base + path, body)
        assert found == status, answer
        return answer

    def get(self, path, status=200):
        return self.call("GET", path, status=status)

    def next(self):
        return self.call("POST", "/next", {})["item"]

    def open(self, item):
        return self.get(f"/items/{item['id']}")

    def act(self, verb, item, status=200, **fields):
        return self.call("POST", f"/items/{item['id']}/{verb}", action(**fields), status)

    def accept(self, item, tree=None, status=200, **fields):
        analysis = tree.to_json() if tree else item["view"]["draft"]["tree"]
        return self.act("accept", item, status, **{"base": base(item), "analysis": analysis, **fields})

    def draft(self, item, data, status=200, **fields):
        body = {"base": base(item), "serial": 0, "tab": "tab", "data": data, **fields}
        return self.call("PUT", f"/items/{item['id']}/draft", body, status)

    def counts(self):
        progress = self.get("/progress")
        return progress["accepted"], progress["skipped"], progress["open"]


def base(item):
    return item["revision"] and item["revision"]["id"]


def suggested(item):
    """The categories in the tree that an item opens with."""
    return {node["category"] for node in item["view"]["draft"]["tree"]["nodes"]}


def phrase(words, category):
    """A tree in which all the words are one phrase."""
    return Tree(tuple(Token(word, "X", parent=1) for word in words), (Node(1, category),))

"""A team at work through the API, with its own record of what was accepted, seen and asked.

Every analysis and question has a mark of its own, such as Zq17x, by which it is recognised in any answer.
"""

import io
import re
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from sqlalchemy import func, select
from tests.support import action, sites, teams
from tests.support.editor import base, phrase
from tests.support.glosses import glossed

from treegloss.formats import render
from treegloss.server.corpus.tables import Item, Revision

ANNOTATORS = ("ann", "bob", "out")
JUDGES = ("jud", "meg")
PEOPLE = (*ANNOTATORS, *JUDGES)
ROLES = dict.fromkeys(ANNOTATORS, "annotator") | {"jud": "adjudicator", "meg": "manager"}

_numbers = count(1)


class Work(NamedTuple):
    author: str
    sentence: int
    is_independent: bool
    """Whether its author had been shown no colleague's version of the sentence."""


class Request(NamedTuple):
    name: str
    path: str
    body: dict


def marks(answer):
    return {mark.capitalize() for mark in re.findall(r"zq\d+x", str(answer), re.IGNORECASE)}


class Team:
    def __init__(self, site, clients, kind):
        self.site, self.clients, self.kind = site, clients, kind
        self.format = "jsonl" if kind == "trees" else "gloss-jsonl"
        self.project = (sites.make_project if kind == "trees" else sites.make_glossing)(site)
        for name, role in ROLES.items():
            teams.give_role(site, self.project, name, role)
        self.ids = {name: teams.user_id(site, name) for name in PEOPLE}
        self.members = set(PEOPLE)
        self.accepted = {}
        """By sentence, the mark of the analysis that nobody has knowingly replaced or withdrawn."""
        self.restricted = set()
        """The sentences that were in a text when it was restricted."""
        self.forgotten = set()
        """The sentences of which the manager was told that the model would forget them."""
        self.versions = {}
        """The work behind each mark that was given as one version among several."""
        self.public = set()
        """The marks of versions that an adjudication has made public."""
        self.seen = defaultdict(set)
        self.finished = defaultdict(set)
        """By person, the sentences of which they have ever finished a version."""
        self.had = defaultdict(set)
        """By person, the sentences of which they had a copy when the step began."""
        self.reopened, self.sent_back = set(), set()
        """The sentences that were finished and then taken back, and those that wait for their author."""
        self.learned = set()
        """Every revision that the model has had to know."""
        self.questions, self.refusal = {}, None
        self.done = []
        """The requests that went through."""

    def send(self, name, method, path, body=None, **more):
        """The answer, or None if it is a refusal."""
        path = path if path.startswith("/api") else f"/api/projects/{self.project}{path}"
        response = self.clients[name].open(path, method=method, json=body, **more)
        assert response.status_code < 500, response.text
        if response.status_code >= 400:
            self.refusal = response.json
            return None
        return response.get_json(silent=True) or response.text or True

    def get(self, name, path):
        return self.send(name, "GET", path)

    def act(self, name, item, verb, **fields):
        request = Request(name, f"/items/{item['id']}/{verb}", action(**fields))
        if answer := self.send(name, "POST", request.path, request.body):
            self.done.append(request)
        return answer

    def rows(self):
        """Every sentence and copy, straight from the database."""
        with self.site.db.read() as session:
            return session.scalars(select(Item).filter_by(project_id=self.project).order_by(Item.id)).all()

    def sentences(self):
        """Those that take part now."""
        rows = self.rows()
        return {row.id: row for row in rows if row.document.is_visible and row.status != "replaced"}

    def revision(self, id):
        with self.site.db.read() as session:
            return session.get_one(Revision, id)

    def latest(self, table):
        with self.site.db.read() as session:
            return session.scalar(select(func.max(table.id)))

    def mark(self):
        return f"Zq{next(_numbers)}x"

    def analysis(self, words, mark):
        if self.kind == "trees":
            tree = phrase(words, mark)
            return tree._replace(
                tokens=tuple(token._replace(pos=mark, function="old") for token in tree.tokens)
            )
        return glossed(" ".join(words), *(" ".join([label] * len(words)) for label in (mark, "old")))

    def upload(self, values, **fields):
        text = render(values, self.format).text
        data = {"file": (io.BytesIO(text.encode()), f"{self.mark()[2:]}.jsonl"), **fields}
        job = self.send("meg", "POST", "/imports", data=data)
        self.site.jobs.drain(("quick",))
        return job and self.get("meg", job["url"])["state"] == "done"

    def download(self):
        """What the Download page starts with, for somebody who annotates nothing."""
        if job := self.send("res", "POST", "/exports", {"format": self.format}):
            self.site.jobs.run(job["id"])
        return job and self.get("res", f"/exports/{job['id']}/file")

    def add_sentences(self, size, *titles):
        """A document of so many, and then one more story of one sentence for each title."""
        metas = [()] * size + [(("title", title),) for title in titles]
        values = [
            self.analysis(["blim", f"w{next(_numbers)}", "blam"], "X")._replace(meta=meta) for meta in metas
        ]
        assert self.upload(values, purpose="sentences")

    def import_work(self, name, document_id):
        """Somebody's finished annotation of a whole document."""
        listed = [one for one in self.sentences().values() if one.document_id == document_id]
        given = {self.mark(): one for one in listed}
        values = [self.analysis(one.words, mark)._replace(id=one.name) for mark, one in given.items()]
        if values and self.upload(values, purpose="finished", annotator=self.ids[name]):
            for row in self.rows():
                if row.revision_id and (
                    found := marks(self.revision(row.revision_id).analysis) & given.keys()
                ):
                    self._note(name, row, found.pop(), is_independent=True)

    def accept(self, name, item, like=None):
        """As the workspace does. ``like`` is the mark of an analysis to copy."""
        mark, versions = like or self.mark(), item["review"]["versions"] if item["review"] else []
        answer = self.act(
            name,
            item,
            "accept",
            base=base(item),
            analysis=self.analysis(item["words"], mark).to_json(),
            versions=[one["id"] for one in versions],
            data={"mark": mark},
            next=False,
        )
        if answer:
            row_id = self.revision(answer["revision"]).item_id
            row = next(row for row in self.rows() if row.id == row_id)
            others = {m for m in self.seen[name] & self.versions.keys() if self.versions[m].author != name}
            self._note(name, row, mark, not any(self.versions[m].sentence == item["id"] for m in others))
        return answer

    def _note(self, name, row, mark, is_independent):
        if row.original_id:
            self.versions.setdefault(mark, Work(name, row.original_id, is_independent))
            self.finished[name].add(row.original_id)
        else:
            self.settle(row.id, mark)

    def settle(self, sentence_id, mark):
        self.accepted[sentence_id] = mark
        self.forgotten.discard(sentence_id)
        self.public |= {one for one, work in self.versions.items() if work.sentence == sentence_id}

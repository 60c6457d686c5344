"""People who work in a project, and update it from files."""

import io

from sqlalchemy import select
from tests.support import action, downloads
from tests.support.changes import Changer
from tests.support.editor import phrase

from treegloss.formats import render
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.platform.tables import User
from treegloss.server.transfer import imports
from treegloss.server.workspace import annotation


class Project:
    """A project, as its people work in it without a browser."""

    def __init__(self, site, id):
        self.site, self.id, self.access = site, id, permissions.enter(site.db, OPERATOR, id)

    def add(self, values, purpose, name="text.jsonl", format="jsonl", **choices):
        file = io.BytesIO(render(values, format).text.encode())
        imports.load(self.access, self.site.cache, file, name, purpose, **choices)

    def item(self, name):
        return self.site.db.scalar(select(Item).filter_by(project_id=self.id, name=name, original_id=None))

    def accept(self, who, name, category):
        self.save(who, phrase(self.item(name).words, category)._replace(id=name))

    def save(self, who, tree):
        item, user = self.item(tree.id), self.site.db.scalar(select(User).filter_by(name=who))
        analysis = tree._replace(id="").to_json()
        sent = annotation.Accept(**action(), base=item.revision_id, analysis=analysis, next=False)
        annotation.accept(permissions.enter(self.site.db, user, self.id), self.site.models, item.id, sent)

    def text(self, format="export", selection="everything", **more):
        return downloads.render(self.site, self.access, format, selection, **more)[0]

    def rows(self):
        """Each sentence's name, status and author, in reading order."""
        query = select(Item.name, Item.status, User.name).where(Item.project_id == self.id)
        query = query.where(Item.status != "replaced", Item.original_id.is_(None)).order_by(Item.position)
        query = query.outerjoin(Revision, Revision.id == Item.revision_id)
        with self.site.db.read() as session:
            rows = session.execute(query.outerjoin(User, User.id == Revision.user_id))
            return [" ".join(filter(None, row)) for row in rows]


class Manager(Changer, Project):
    def __init__(self, site, client, id):
        Changer.__init__(self, site, client, id)
        Project.__init__(self, site, id)

    accept = Project.accept

    def update(self, text, name="edited", status=200, **choices):
        file = io.BytesIO(text.encode() if isinstance(text, str) else text), name
        sent = self.client.post(f"{self.base}/uploads", data={"file": file}).json
        begun = self.call("POST", "/uploads/update", sent | choices, status)
        return self.preview(begun["id"]) if status == 200 else begun

    def group(self, preview, verdict):
        return self.get(f"/changes/previews/{preview['id']}?verdict={verdict}")

    def verdicts(self, preview):
        """The names in each group of sentences to which the file brings something."""
        groups = (one["verdict"] for one in preview["groups"] if one["verdict"] not in ("unchanged", "newer"))
        return {one: " ".join(p["name"] for p in self.group(preview, one)["proposals"]) for one in groups}

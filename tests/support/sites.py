"""Filling a site with accounts and projects."""

import io
import json
from itertools import count

from sqlalchemy import delete
from tests.support import PASSWORD

from treegloss.formats import render
from treegloss.glosses.sentence import Sentence
from treegloss.server.accounts import accounts
from treegloss.server.platform import jobs
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Job
from treegloss.server.projects import members, projects
from treegloss.server.transfer import imports
from treegloss.settings import FILE

ROLES = {"ann": "annotator", "bob": "annotator", "meg": "manager", "res": "researcher"}
USERS = ("admin", *ROLES, "out")

_numbers = count(1)


def add_users(site):
    for name in USERS:
        accounts.create(site.db, OPERATOR, name, PASSWORD, admin=name == "admin")


def configure(folder, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE).write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))


def as_file(trees):
    return io.BytesIO(render(trees, "jsonl").text.encode())


def make_project(site, seed=(), sentences=(), trees=(), name=None, guide=False, **settings):
    """Returns the project's id. Its parser is trained, with a guide only on request."""
    access = _create(site, name, {"encoder": "", **settings}, "trees")
    if seed:
        imports.load(access, site.cache, as_file(seed), "seed.jsonl", "seed")
    if sentences:
        imports.load(
            access,
            site.cache,
            io.BytesIO("\n".join(sentences).encode()),
            "sentences.txt",
            "sentences",
            "sentences",
        )
    if trees:
        imports.load(access, site.cache, as_file(trees), "trees.jsonl", "trees")
    return _train(site, access, seed, guide)


def make_glossing(site, seed=(), sentences=(), glosses=(), name=None, **settings):
    """Returns the project's id. A sentence to gloss may be given as its text."""
    access = _create(site, name, settings, "glosses")
    sentences = [Sentence.plain(one.split()) if isinstance(one, str) else one for one in sentences]
    for purpose, given in (("seed", seed), ("sentences", sentences), ("glosses", glosses)):
        if given:
            file = io.BytesIO(render(given, "gloss-jsonl").text.encode())
            imports.load(access, site.cache, file, f"{purpose}.jsonl", purpose, "gloss-jsonl")
    return _train(site, access, seed)


def _create(site, name, settings, task):
    settings = {"order": "sequential", **settings}
    access = projects.create(
        site.db, OPERATOR, name or f"Project {next(_numbers)}", settings=settings, task=task
    )
    for user, role in ROLES.items():
        members.set_role(access, accounts.named(site.db, user).id, role)
    return access


def _train(site, access, seed, guide=False):
    with site.db.write() as session:
        if seed:  # A small seed would only be replayed.
            jobs.request(session, "train", access.project.id)
    site.jobs.drain(("quick", "slow") if guide else ("quick",))
    with site.db.write() as session:
        session.execute(delete(Job).filter_by(project_id=access.project.id, state="queued"))
    return access.project.id

"""Filling a site with accounts and projects."""

import io
from itertools import count

from sqlalchemy import delete
from tests.support import PASSWORD

from treegloss.formats import render
from treegloss.services import accounts, imports, projects
from treegloss.store.tables import Job

ROLES = {"ann": "annotator", "bob": "annotator", "meg": "manager", "res": "researcher"}
USERS = ("admin", *ROLES, "out")

_numbers = count(1)


def add_users(site):
    for name in USERS:
        accounts.create(site, None, name, PASSWORD, admin=name == "admin")


def as_file(trees):
    return io.BytesIO(render(trees, "jsonl").text.encode())


def make_project(site, seed=(), sentences=(), trees=(), name=None, guide=False, **settings):
    """Returns the project's id. Its parser is trained, with a guide only on request."""
    name = name or f"Project {next(_numbers)}"
    access = projects.create(site, None, name, settings={"encoder": "", **settings})
    for user, role in ROLES.items():
        projects.set_role(access, accounts.named(site, user).id, role)
    if seed:
        imports.load(access, as_file(seed), "seed.jsonl", "seed")
    if sentences:
        imports.load(
            access, io.BytesIO("\n".join(sentences).encode()), "sentences.txt", "sentences", "sentences"
        )
    if trees:
        imports.load(access, as_file(trees), "trees.jsonl", "trees")
    with site.db.write() as session:
        if seed:  # A small seed would only be replayed.
            site.jobs.add(session, "train", access.project.id)
    site.jobs.drain(("quick", "slow") if guide else ("quick",))
    with site.db.write() as session:
        session.execute(delete(Job).filter_by(project_id=access.project.id, state="queued"))
    return access.project.id

"""The demo project."""

import json
from contextlib import suppress

from treegloss import demo
from treegloss.services import accounts, imports, projects
from treegloss.services.site import Site
from treegloss.store.queries import NotFound
from treegloss.store.tables import User

USER, PROJECT = "demo", "Demo treebank"
DESCRIPTION = (
    "English sentences to try Treegloss on. The seed trees are model-labelled, and no gold standard."
)


def ensure(site: Site) -> User:
    """Make whatever is missing of the demo, and return its account."""
    try:
        user = accounts.named(site, USER)
    except NotFound:
        user = accounts.create(site, None, USER, None, admin=True)
    try:
        access = projects.named(site, PROJECT)
    except NotFound:
        # No encoder, even where one could be used: trying Treegloss should not start a large download.
        access = projects.create(site, user, PROJECT, DESCRIPTION, {"encoder": ""})
    if access.project.scheme is None:
        for path, purpose in ((demo.SEED, "seed"), (demo.SENTENCES, "sentences")):
            with path.open("rb") as file, suppress(imports.AlreadyImported):
                imports.load(access, file, path.name, purpose)
        projects.set_scheme(access, json.loads(demo.LABELS.read_text(encoding="utf-8")))
    return user

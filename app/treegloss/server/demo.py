"""The demo projects."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from treegloss import demo
from treegloss.errors import NotFound
from treegloss.server.accounts import accounts
from treegloss.server.platform import OPERATOR, Cache, Database, Json
from treegloss.server.platform.tables import User
from treegloss.server.projects import projects
from treegloss.server.transfer import imports
from treegloss.server.transfer.imports import matching

USER = "demo"


class Demo(NamedTuple):
    name: str
    description: str
    task: str
    settings: Json
    seed: Path
    sentences: Path
    scheme: Callable[[], Json]


DEMOS = (
    Demo(
        "Demo treebank",
        "English sentences to try Treegloss on. The seed trees are model-labelled, and no gold standard.",
        "trees",
        {"encoder": ""},  # even where one could be used: trying Treegloss should not start a large download
        demo.SEED,
        demo.SENTENCES,
        lambda: json.loads(demo.LABELS.read_bytes()),
    ),
    Demo(
        "Demo glossing",
        "Turkish sentences to try glossing on. The seed is model-labelled, and no gold standard.",
        "glosses",
        {},
        demo.GLOSSED,
        demo.TO_GLOSS,
        lambda: {"abbreviations": json.loads(demo.ABBREVIATIONS.read_bytes())},
    ),
)


def ensure(db: Database, cache: Cache) -> User:
    """Make whatever is missing of the demos, and return their account."""
    try:
        user = accounts.named(db, USER)
    except NotFound:
        user = accounts.create(db, OPERATOR, USER, None, admin=True)
    for one in DEMOS:
        try:
            access = projects.named(db, one.name)
        except NotFound:
            settings = {"order": "sequential", **one.settings}
            access = projects.create(db, user, one.name, one.description, settings, one.task)
        if access.project.scheme is None:
            for path, purpose in ((one.seed, "seed"), (one.sentences, "sentences")):
                with path.open("rb") as file, suppress(matching.AlreadyImported):
                    imports.load(access, cache, file, path.name, purpose)
            projects.set_scheme(access, one.scheme())
    return user

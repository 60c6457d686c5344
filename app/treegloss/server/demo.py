"""The demo projects."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from treegloss import demo
from treegloss.combining.lending import Lender
from treegloss.errors import NotFound
from treegloss.formats import GLOSSES, read_file, render
from treegloss.server.accounts import accounts
from treegloss.server.platform import OPERATOR, Cache, Database, Json
from treegloss.server.platform.tables import User
from treegloss.server.projects import projects
from treegloss.server.transfer import imports
from treegloss.server.transfer.imports import matching
from treegloss.server.transfer.imports.intake import Choices
from treegloss.server.transfer.uploads import Given

USER = "demo"


class Demo(NamedTuple):
    name: str
    description: str
    task: str
    settings: Json
    files: Callable[[], tuple[Given, Given]]
    """The seed, and the sentences to annotate."""
    scheme: Callable[[], Json]


def _as_they_are(seed: Path, sentences: Path) -> tuple[Given, Given]:
    return Given(seed.name, seed), Given(sentences.name, sentences)


def _over_glosses() -> tuple[Given, Given]:
    """The glossing demo's seed. Its first sentences have trees, and the others wait for theirs."""
    glossed, trees = list(read_file(demo.GLOSSED, kind=GLOSSES)), list(read_file(demo.OVER_GLOSSES))
    mark = (("comment", "model-labelled"),)
    named = [tree._replace(id=one.id, meta=mark) for tree, one in zip(trees, glossed, strict=False)]
    seed, rest = render(Lender(glossed).lend(named), "jsonl"), render(glossed[len(trees) :], "markers")
    first, second = (BytesIO(file.text.encode()) for file in (seed, rest))
    return Given("trees.jsonl", first), Given("glossed.txt", second)


DEMOS = (
    Demo(
        "Demo treebank",
        "English sentences to try Treegloss on. The seed trees are model-labelled, and no gold standard.",
        "trees",
        {},
        partial(_as_they_are, demo.SEED, demo.SENTENCES),
        lambda: json.loads(demo.LABELS.read_bytes()),
    ),
    Demo(
        "Demo glossing",
        "Turkish sentences to try glossing on. The seed is model-labelled, and no gold standard.",
        "glosses",
        {},
        partial(_as_they_are, demo.GLOSSED, demo.TO_GLOSS),
        lambda: {"abbreviations": json.loads(demo.ABBREVIATIONS.read_bytes())},
    ),
    Demo(
        "Demo trees over glosses",
        "Trees over the sentences of Demo glossing. The seed is model-labelled, and no gold standard.",
        "trees",
        {},
        _over_glosses,
        lambda: json.loads(demo.TURKISH_LABELS.read_bytes()),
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
            for file, purpose in zip(one.files(), ("seed", "sentences"), strict=True):
                with suppress(matching.AlreadyImported):
                    imports.load_all(access, cache, [file], Choices(purpose=purpose))
            projects.set_scheme(access, one.scheme())
    return user

"""The lexicon, as the live model has it: the morphemes of accepted sentences, and the word list."""

from collections.abc import Callable, Collection
from itertools import groupby
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import func

from treegloss import formats
from treegloss.errors import UserError
from treegloss.glosses.scheme.consistency import Suspicion
from treegloss.glosses.sentence import Entry
from treegloss.glosses.spelling import folded
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import CONFIDENTIAL, Item
from treegloss.server.learning import updates
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import concordance
from treegloss.server.lexicon import word_list as listed
from treegloss.server.lexicon.concordance import Line
from treegloss.server.platform import Access, Permission, events, resources

PAGE = 50
DISMISSED = "dismissed"
MARKS = listed.MARKS

ORDERS = {"": "Most frequent first", "form": "By morpheme", "gloss": "By gloss", "rare": "Rarest first"}


Short = Annotated[str, Field(max_length=300)]


class Search(BaseModel):
    text: Short = ""
    pos: Short = ""
    order: Short = Field(default="", description="form, gloss or rare; by default the most frequent first")


class Morpheme(NamedTuple):
    form: str
    uses: int
    analyses: list[Entry]


class Found(NamedTuple):
    rows: list[tuple[Morpheme, Line | None]]
    """One page, each morpheme with an example."""
    total: int
    tags: list[str]


def is_behind(access: Access) -> bool:
    """Whether the model has yet to take in a large change."""
    with access.read() as session:
        project_id = access.project.id
        return updates.generation_due(session, project_id) > updates.generation_in_use(session, project_id)


def blind_work(access: Access) -> int:
    """How many sentences somebody has finished that others are still to annotate blind."""
    query = queries.annotated(access.project.id).where(queries.copies_of(access.project.id, *CONFIDENTIAL))
    counting = query.with_only_columns(func.count(Item.original_id.distinct())).order_by(None)
    return access.db.scalar(counting) or 0


def _entries(access: Access, models: Models) -> list[Entry]:
    with models.use(access.project.id) as live:
        return live.model.entries


def search(access: Access, models: Models, wanted: Search, page: int) -> Found:
    """A page of morphemes: first those that are the text, then those that begin with it, then the rest."""
    entries, text = _entries(access, models), folded(wanted.text.strip())
    bare = text.strip(MARKS) or text

    def distance(entry: Entry) -> int:
        form, gloss = folded(entry.form), folded(entry.gloss)
        if bare == form or text == gloss:
            return 0
        if form.startswith(bare) or gloss.startswith(text):
            return 1
        return 2 if bare in form or text in gloss or text in folded(entry.note) else 3

    matches = [
        entry for entry in entries if wanted.pos in ("", entry.pos) and (not text or distance(entry) < 3)
    ]
    grouped = ((form, list(group)) for form, group in groupby(matches, lambda entry: entry.form))
    morphemes = [Morpheme(form, sum(entry.count for entry in group), group) for form, group in grouped]
    keys: dict[str, Callable[[Morpheme], tuple]] = {
        "form": lambda one: (),
        "gloss": lambda one: (not one.analyses[0].gloss, folded(one.analyses[0].gloss)),
        "rare": lambda one: (one.uses,),
        "": lambda one: (min(map(distance, one.analyses)) if text else 0, -one.uses),
    }
    morphemes.sort(key=keys.get(wanted.order, keys[""]))
    shown = morphemes[(page - 1) * PAGE : page * PAGE]
    rows = list(zip(shown, _examples(access, models, [one.analyses[0] for one in shown]), strict=True))
    return Found(rows, len(morphemes), sorted({entry.pos for entry in entries} - {""}))


def _examples(access: Access, models: Models, entries: list[Entry]) -> list[Line | None]:
    with models.use(access.project.id) as live:
        ids = [min(live.model.having(*entry[:3]), default=0) for entry in entries]
    with access.read() as session:
        lines = concordance.lines(session, ids)
    marked = [
        concordance.marked(lines[id], *entry[:3]) if id in lines else None
        for id, entry in zip(ids, entries, strict=True)
    ]
    return [line if line and line.hits else None for line in marked]


def suspicions(access: Access, models: Models) -> tuple[list[Suspicion], list[Suspicion]]:
    """The inconsistencies that stand, and those that somebody has found to be right as they are."""
    with models.use(access.project.id) as live:
        found = live.model.suspicions
    with access.read() as session:
        dismissed = set(resources.get(session, access.project.id, DISMISSED) or ())
    return [one for one in found if one.key not in dismissed], [one for one in found if one.key in dismissed]


def dismiss(access: Access, models: Models, chosen: Collection[str], is_right: bool) -> None:
    access.require(Permission.ANNOTATE)
    chosen = {one.key for some in suspicions(access, models) for one in some}.intersection(chosen)
    if not chosen:
        raise UserError("Tick at least one row.")
    with access.write() as session:
        keys = set(resources.get(session, access.project.id, DISMISSED) or ())
        resources.put(
            session, access.project.id, DISMISSED, sorted(keys | chosen if is_right else keys - chosen)
        )
        events.record(
            session,
            access,
            "lexicon",
            data={"action": "dismiss" if is_right else "restore", "keys": sorted(chosen)},
        )


def export(access: Access, separator: str) -> str:
    access.require(Permission.EXPORT)
    return formats.write_word_list(listed.counted(access), separator)


def word_list(access: Access, form: str | None = None) -> list[Entry]:
    return [line for line in listed.lines(access) if form in (None, line.form.strip(MARKS))]


def read_word_list(data: bytes, name: str) -> tuple[list[Entry], list[str]]:
    """A file's entries, and its warnings."""
    entries, warnings = formats.read_word_list(data, name)
    if not entries:
        raise UserError(f"{name} has no entries.")
    return entries, warnings


change_word_list = listed.change

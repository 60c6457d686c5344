"""A project's list of grammatical abbreviations. Until it is edited, it is that of the Leipzig rules."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.glosses import leipzig, spelling
from treegloss.services import events
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Project

MAX_LABEL, MAX_MEANING, MAX_LABELS = 40, 200, 2000


class Use(NamedTuple):
    label: str
    meaning: str
    uses: int
    is_listed: bool


def of(project: Project) -> dict[str, str]:
    return (project.scheme or {}).get("abbreviations", leipzig.STANDARD)


def usage(access: Access) -> list[Use]:
    """The listed ones, and those that glosses have although the list does not."""
    known, counts = of(access.project), Counter[str]()
    with access.site.models.use(access.project.id) as live:
        glosses = dict(live.model.glosser.lexicon.tiers["gloss"].tokens)
    for gloss, count in glosses.items():
        unknown = leipzig.unknown_abbreviations(gloss, known)
        for label in spelling.abbreviations(gloss):
            bare = label.lstrip("01234")
            listed = (form for form in (label, bare, bare.removeprefix("N")) if form in known)
            counts[label if label in unknown else next(listed, "")] += count
    labels = sorted((known.keys() | counts.keys()) - {""})
    return [Use(label, known.get(label, ""), counts[label], label in known) for label in labels]


def add(access: Access, label: str, meaning: str) -> dict[str, str]:
    """Any annotator may add to the list, but not change what is in it."""
    access.require(Permission.ANNOTATE)
    known, label = of(access.project), spelling.nfc(label.strip())
    return known if label in known else _change(access, {label: meaning}, ())


def edit(access: Access, meanings: Mapping[str, str], removed: Collection[str]) -> dict[str, str]:
    access.require(Permission.MANAGE)
    return _change(access, meanings, removed)


def _change(access: Access, meanings: Mapping[str, str], removed: Collection[str]) -> dict[str, str]:
    """Labels that are not named stay, so that two people's changes add up."""
    meanings = {spelling.nfc(label.strip()): " ".join(meaning.split()) for label, meaning in meanings.items()}
    for label, meaning in meanings.items():
        if spelling.abbreviations(label) != [label] or len(label) > MAX_LABEL:
            raise UserError(
                f"“{label[:MAX_LABEL]}” is no abbreviation. Write one in capitals and digits, "
                "without dots or spaces, as in PST or E3S."
            )
        if len(meaning) > MAX_MEANING:
            raise UserError(f"The meaning of {label} has over {MAX_MEANING} characters.")
    with access.site.db.write() as session:
        project = session.get_one(Project, access.project.id, with_for_update=True)
        old = of(project)
        new = {label: meaning for label, meaning in sorted((old | meanings).items()) if label not in removed}
        if len(new) > MAX_LABELS:
            raise UserError(f"The list can have at most {MAX_LABELS:,} abbreviations.")
        if changed := {label: new.get(label) for label in old | new if old.get(label) != new.get(label)}:
            project.scheme = {"abbreviations": new}
            events.record(session, access, "settings", data={"changed": {"abbreviations": changed}})
    return new

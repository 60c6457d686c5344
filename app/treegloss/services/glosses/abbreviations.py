"""A project's list of grammatical abbreviations.

Until it is edited, it has those of the Leipzig rules and those that the accepted sentences have established.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.glosses import spelling
from treegloss.glosses.scheme import leipzig
from treegloss.services import events
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import Live
from treegloss.store.tables import Project

MAX_LABEL, MAX_MEANING, MAX_LABELS = 40, 200, 2000
ESTABLISHED = 5


class Use(NamedTuple):
    label: str
    meaning: str
    uses: int
    is_listed: bool


def of(access: Access, live: Live | None = None) -> dict[str, str]:
    """Whoever holds the model already must pass it."""
    if access.project.scheme:
        return access.project.scheme["abbreviations"]
    counts = live.model.abbreviations if live else _counts(access)
    common = (label for label, count in counts.items() if count >= ESTABLISHED)
    return leipzig.STANDARD | {
        label: "" for label in common if leipzig.unknown_abbreviations(label, leipzig.STANDARD)
    }


def _counts(access: Access) -> Counter[str]:
    with access.site.models.use(access.project.id) as live:
        return live.model.abbreviations


def usage(access: Access) -> list[Use]:
    """The listed ones, and those that glosses have although the list does not. 3SG counts for SG."""
    known, counts = of(access), Counter[str]()
    for label, count in _counts(access).items():
        if leipzig.unknown_abbreviations(label, known):
            counts[label] += count
        else:
            counts[max((form for form in known if label.endswith(form)), key=len, default="")] += count
    labels = sorted((known.keys() | counts.keys()) - {""})
    return [Use(label, known.get(label, ""), counts[label], label in known) for label in labels]


def add(access: Access, label: str, meaning: str) -> dict[str, str]:
    """Any annotator may add to the list, but not change what is in it."""
    access.require(Permission.ANNOTATE)
    known, label = of(access), spelling.nfc(label.strip())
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
    unedited = of(access)
    with access.site.db.write() as session:
        project = session.get_one(Project, access.project.id)
        old = project.scheme["abbreviations"] if project.scheme else unedited
        new = {label: meaning for label, meaning in sorted((old | meanings).items()) if label not in removed}
        if len(new) > MAX_LABELS:
            raise UserError(f"The list can have at most {MAX_LABELS:,} abbreviations.")
        if changed := {label: new.get(label) for label in old | new if old.get(label) != new.get(label)}:
            project.scheme = {"abbreviations": new}
            events.record(session, access, "settings", data={"changed": {"abbreviations": changed}})
    return new

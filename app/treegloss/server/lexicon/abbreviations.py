"""A project's list of grammatical abbreviations.

Until it is edited, it has those of the Leipzig rules and those that the accepted sentences have established.
"""

from collections import Counter
from collections.abc import Collection, Mapping

from pydantic import BaseModel

from treegloss.errors import UserError
from treegloss.glosses import spelling
from treegloss.glosses.scheme import leipzig
from treegloss.server.learning.interface import Live, Models
from treegloss.server.lexicon import index, rows
from treegloss.server.platform import Access, Permission, events
from treegloss.server.platform.tables import Project

MAX_LABEL, MAX_MEANING, MAX_LABELS = 40, 200, 2000
ESTABLISHED = 5


class AbbreviationUse(BaseModel):
    label: str
    meaning: str
    uses: int
    is_listed: bool


def _edited(project: Project) -> dict[str, str] | None:
    return (project.scheme or {}).get("abbreviations")


def meanings(project: Project) -> dict[str, str]:
    """The listed abbreviations that have a meaning."""
    own = _edited(project)
    return dict(leipzig.STANDARD) if own is None else {label: own[label] for label in own if own[label]}


def listed(access: Access, models: Models) -> dict[str, str]:
    """The abbreviations with their meanings."""
    if (own := _edited(access.project)) is not None:
        return own
    with models.use(access.project.id) as live:
        return known_to(access, live)


def known_to(access: Access, live: Live) -> dict[str, str]:
    """The ``listed`` abbreviations, for whoever holds the model already."""
    own = _edited(access.project)
    return _established(live.model.abbreviations) if own is None else own


def _established(used: Mapping[str, int]) -> dict[str, str]:
    common = (label for label, count in used.items() if count >= ESTABLISHED)
    return leipzig.STANDARD | {
        label: "" for label in common if leipzig.unknown_abbreviations(label, leipzig.STANDARD)
    }


def _used(access: Access) -> Counter[str]:
    with access.read() as session:
        return spelling.counted_abbreviations(rows.uses_by(session, access.project.id, "gloss"))


def usage(access: Access) -> list[AbbreviationUse]:
    """The listed ones, and those that glosses have although the list does not. 3SG counts for SG."""
    used, own, counts = _used(access), _edited(access.project), Counter[str]()
    known = _established(used) if own is None else own
    for label, count in used.items():
        if leipzig.unknown_abbreviations(label, known):
            counts[label] += count
        else:
            counts[max((form for form in known if label.endswith(form)), key=len, default="")] += count
    labels = sorted((known.keys() | counts.keys()) - {""})
    return [
        AbbreviationUse(
            label=label, meaning=known.get(label, ""), uses=counts[label], is_listed=label in known
        )
        for label in labels
    ]


def add(access: Access, models: Models, label: str, meaning: str) -> dict[str, str]:
    """Add an abbreviation. Any annotator may do that, but not change what is in the list."""
    access.require(Permission.ANNOTATE)
    known, label = listed(access, models), spelling.nfc(label.strip())
    return known if label in known else _change(access, models, {label: meaning}, ())


def edit(
    access: Access, models: Models, meanings: Mapping[str, str], removed: Collection[str]
) -> dict[str, str]:
    access.require(Permission.MANAGE)
    return _change(access, models, meanings, removed)


def _change(
    access: Access, models: Models, meanings: Mapping[str, str], removed: Collection[str]
) -> dict[str, str]:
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
    unedited = _established(_used(access)) if index.has_lexicon(access.project) else listed(access, models)
    with access.write() as session:
        project = session.get_one(Project, access.project.id)
        old = unedited if (own := _edited(project)) is None else own
        new = {label: meaning for label, meaning in sorted((old | meanings).items()) if label not in removed}
        if len(new) > MAX_LABELS:
            raise UserError(f"The list can have at most {MAX_LABELS:,} abbreviations.")
        if changed := {label: new.get(label) for label in old | new if old.get(label) != new.get(label)}:
            project.scheme = (project.scheme or {}) | {"abbreviations": new}
            events.record(session, access, "settings", data={"changed": {"abbreviations": changed}})
    return new

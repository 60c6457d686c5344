"""The likely slips among a project's morphemes and words, and which of them were found to be right."""

from collections.abc import Collection

from treegloss.errors import UserError
from treegloss.glosses.scheme import consistency
from treegloss.glosses.scheme.consistency import Suspicion
from treegloss.server.lexicon import rows, words
from treegloss.server.platform import Access, Permission, events, resources

PAGE = 50
DISMISSED = "dismissed"


def suspicions(access: Access) -> tuple[list[Suspicion], list[Suspicion]]:
    """The inconsistencies that stand, and those that somebody has found to be right as they are."""
    with access.read() as session:
        morphemes = rows.uses_by(session, access.project.id, "form", "gloss", "pos")
        ambiguous = words.cut_differently(session, access.project.id)
        dismissed = set(resources.get(session, access.project.id, DISMISSED) or ())
    found = consistency.suspicions(morphemes, ambiguous)
    return [one for one in found if one.key not in dismissed], [one for one in found if one.key in dismissed]


def mark(access: Access, chosen: Collection[str], is_right: bool) -> None:
    access.require(Permission.ANNOTATE)
    chosen = {one.key for some in suspicions(access) for one in some}.intersection(chosen)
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

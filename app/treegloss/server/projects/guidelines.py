"""A project's guidelines. Every version is kept, and a save names the version that it started from."""

from datetime import datetime
from difflib import unified_diff
from functools import lru_cache

from sqlalchemy import Select, select
from sqlalchemy.orm import defer

from treegloss.errors import NotFound, UserError
from treegloss.formats.io import markdown
from treegloss.server.platform import Access, Permission, events
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.projects.tables import Guideline

MAX_CHARACTERS = 500_000
MAX_COMPARED_LINES = 10_000
LISTED_VERSIONS = 100


class RenderedMarkdown(Answer):
    html: str
    headings: list[Keyed[markdown.Heading]]


class GuidelinesVersion(Answer):
    version: int = 0
    user: str | None = None
    time: datetime | None = None


class Guidelines(GuidelinesVersion, RenderedMarkdown):
    text: str


class Stale(UserError):
    code = "stale"

    def __init__(self, newest: Guideline | None, changes: str) -> None:
        who = newest.user.name if newest and newest.user else "Somebody"
        super().__init__(f"{who} has changed the guidelines since you opened them. Your text was not saved.")
        self.detail = {"version": newest.version if newest else 0, "changes": changes}


def get(access: Access, version: int | None = None) -> Guidelines:
    """The newest version, or this one. Version 0 is the empty text before the first."""
    wanted = _versions(access) if version is None else _versions(access).filter_by(version=version)
    found = access.db.scalar(wanted.limit(1))
    if found is None and version:
        raise NotFound("The guidelines have no such version.")
    text = found.text if found else ""
    return Guidelines(**dict(_describe(found) if found else ()), text=text, **dict(preview(text)))


def versions(access: Access) -> list[GuidelinesVersion]:
    """The versions of the guidelines, the latest first."""
    found = access.db.scalars(_versions(access).options(defer(Guideline.text)).limit(LISTED_VERSIONS))
    return [_describe(one) for one in found]


def preview(text: str) -> RenderedMarkdown:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"Guidelines can have at most {MAX_CHARACTERS:,} characters.")
    html, headings = markdown.render(text)
    return RenderedMarkdown(html=html, headings=list(headings))


def changes(access: Access, version: int, text: str) -> str:
    """The lines that a text has lost (−) and gained (+) since a version."""
    old = access.db.scalar(_versions(access).filter_by(version=version))
    return _changes(old.text if old else "", text)


@lru_cache(maxsize=4)
def _changes(old: str, new: str) -> str:
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    if max(len(before), len(after)) > MAX_COMPARED_LINES:
        return "The text is too long to be compared."
    lines = list(unified_diff(before, after, n=0, lineterm=""))[2:]
    return "\n".join({"@": "", "-": f"− {line[1:]}", "+": f"+ {line[1:]}"}[line[0]] for line in lines).strip()


def save(access: Access, base: int, text: str) -> Guidelines:
    access.require(Permission.MANAGE)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    preview(text)
    with access.write() as session:
        newest = session.scalar(_versions(access).limit(1))
        version, current = (newest.version, newest.text) if newest else (0, "")
        if base == version and text != current:
            version, current = version + 1, text
            session.add(
                Guideline(project_id=access.project.id, version=version, user_id=access.user_id, text=text)
            )
            events.record(session, access, "guidelines", data={"version": version})
    if text != current:
        raise Stale(newest, changes(access, min(base, version), current))
    return get(access, version)


def _versions(access: Access) -> Select:
    """A project's guidelines, the latest first. A hidden part has those of its project."""
    project_id = access.project.parent_id or access.project.id
    return select(Guideline).filter_by(project_id=project_id).order_by(Guideline.version.desc())


def _describe(one: Guideline) -> GuidelinesVersion:
    return GuidelinesVersion(
        version=one.version, user=one.user.name if one.user else None, time=one.created_at
    )

"""Declaring a tier, altering its declaration, and putting the tiers in order. No sentence changes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.search.tiers import in_pattern
from treegloss.server.adjudication import comparisons
from treegloss.server.changes import patterns
from treegloss.server.learning import updates
from treegloss.server.platform import Access, Permission, events, names
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.tiers import naming
from treegloss.tiers.declaration import MAX_TIERS, MAX_VALUES, Level, Tier
from treegloss.tiers.staleness import following

Text = Annotated[str, Field(max_length=1024)]
TierId = Annotated[str, Field(max_length=200, description="A tier's id, such as word:subt")]
Values = Annotated[list[Text], Field(max_length=4 * MAX_VALUES)]
Follows = Literal["", "form", "gloss"]


class NewTier(BaseModel):
    level: Level
    title: Text
    name: Text = Field(default="", description="In files and patterns. By default it is made of the title")
    language: Text = ""
    values: Values = Field(default=[], description="To choose from")
    is_shown: bool = True
    is_repeated: bool = False
    follows: Follows = ""


class AlteredTier(BaseModel):
    """What is left out stays as it is."""

    tier: TierId
    level: Level | None = Field(default=None, description="Only text and sentence can become each other")
    title: Text | None = None
    language: Text | None = None
    values: Values | None = None
    is_shown: bool | None = None
    is_repeated: bool | None = None
    follows: Follows | None = None


@contextmanager
def edited(session: Session, access: Access) -> Iterator[list[Tier]]:
    """The project's tiers as they are now. What the block makes of the list is stored and logged."""
    old = tiers.declared(session.get_one(Project, access.project.id))
    yield (new := list(old))
    if new != old:
        tiers.store(session, access.project.id, new)
        changed = {tier.id: None for tier in old if tier not in new}
        changed_to = {tier.id: tier._asdict() for tier in new if tier not in old}
        logged = (
            {"tiers": changed | changed_to} if changed or changed_to else {"tier_order": [t.id for t in new]}
        )
        events.record(session, access, "settings", data={"changed": logged})
        if _compared(new) != _compared(old):
            comparisons.request(session, access)
        if set(following(new)) - set(following(old)):  # The model has to learn what follows.
            updates.request_follow_up(session, access.project.id)


def _compared(declared: Sequence[Tier]) -> set[tuple[str, bool, bool]]:
    """What of the declarations the comparisons of versions depend on."""
    return {(tier.id, bool(tier.values), tier.is_shown and tier.is_metadata) for tier in declared}


def declare(access: Access, asked: NewTier) -> Tier:
    task = task_named(access.project.task)
    if asked.level not in task.tiered.levels:
        raise UserError(f"A tier of this project is of a {' or a '.join(task.tiered.levels)}.")
    tier = Tier.from_json(asked.model_dump()).checked()
    name = asked.name.strip() or naming.name_for(tier.holder, tier.title, tier.language)
    if not naming.is_usable(name):
        raise UserError(
            "A name has up to 60 letters, digits, hyphens and underscores, and begins with a letter."
        )
    if name in {"id", "form", *task.searchable.attributes} - {naming.TRANSLATION}:
        raise UserError(
            f"Every {task.profile.unit} has “{name}” already. Give the tier a language, or another title."
        )
    is_line = access.project.task == "glosses" and tier.level == "sentence" and name not in naming.METADATA
    tier = tier._replace(name=name, is_metadata=tier.holder == "sentence" and not is_line)
    if tier.language and not asked.name and not tier.title.endswith(f"({tier.language})"):
        tier = tier._replace(title=f"{tier.title} ({tier.language})").checked()
    with access.write(Permission.MANAGE) as session, edited(session, access) as declared:
        if same := next((one for one in declared if one.key == tier.key), None):
            raise UserError(
                f"The tier “{same.title}” has the name {name} already. Give this one another name."
            )
        if len(declared) >= MAX_TIERS:
            raise UserError(f"A project can have at most {MAX_TIERS} tiers. Remove one first.")
        _check_title(tier, declared)
        declared.append(tier)
    return tier


def fingerprint(tier: Tier) -> str:
    """What a form sends back, to tell which declaration it showed."""
    return sha256(repr(tier).encode()).hexdigest()


def alter(access: Access, asked: AlteredTier, seen: str | None = None) -> Tier:
    kept = patterns.kept(access)
    with access.write(Permission.MANAGE) as session, edited(session, access) as declared:
        old = tiers.named(declared, asked.tier)
        new = Tier.from_json(old._asdict() | asked.model_dump(exclude_none=True, exclude={"tier"})).checked()
        if seen not in (None, fingerprint(old)) and new != old:
            raise UserError(
                "Nothing was saved, because this tier has been changed since you opened the page. Reload it."
            )
        if new.holder != old.holder:
            raise UserError(
                f"The values of this tier are those of {old.level}s, so it cannot change its level."
            )
        if new.title != old.title:
            _check_title(new, declared)
        if new.title.casefold() != old.title.casefold():
            _check_uncalled(old, kept)
        declared[declared.index(old)] = new
    return new


def _check_title(tier: Tier, declared: Sequence[Tier]) -> None:
    for other in declared:
        if other.key != tier.key and (other.holder, names.key(other.title)) == (
            tier.holder,
            names.key(tier.title),
        ):
            raise UserError(f"Another tier of the {other.level} has the title “{other.title}” already.")


def _check_uncalled(tier: Tier, kept: Sequence[patterns.KeptPattern]) -> None:
    """A pattern that calls a tier by its title would find nothing once that has changed, and not say so."""
    for one in kept:
        if one.calls_tier(tier.title, any_case=True) and not one.calls_tier(tier.name):
            raise UserError(
                f"The {one.noun} “{one.name}” calls this tier by its title. "
                f"Write {in_pattern(tier)} there first, which holds under any title."
            )


def reorder(access: Access, ids: Sequence[str]) -> list[Tier]:
    """Put tiers in this order, in the places that they have between them."""
    with access.write(Permission.MANAGE) as session, edited(session, access) as declared:
        if len(set(ids)) < len(ids):
            raise UserError("A tier is named twice.")
        moving = [tiers.named(declared, id) for id in ids]
        for place, tier in zip(sorted(map(declared.index, moving)), moving, strict=True):
            declared[place] = tier
    return declared


def move(access: Access, id: str, place: int) -> None:
    """Make a tier the one at this place among those of its level, from 1."""
    declared = tiers.declared(access.project)
    level = tiers.named(declared, id).level
    order = [tier.id for tier in declared if tier.level == level and tier.id != id]
    order.insert(max(place - 1, 0), id)
    reorder(access, order)

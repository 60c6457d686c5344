"""A project's scheme. Its lists and rules each follow the trees until a manager has edited them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, NamedTuple, Self

from treegloss.errors import UserError
from treegloss.formats.schemes import read_scheme
from treegloss.search.checks import Check
from treegloss.server.learning.interface import Live, Models
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.projects import projects
from treegloss.server.scheme import unlearned
from treegloss.trees.scheme import LABEL_KINDS, InvalidScheme, Rule, Scheme
from treegloss.trees.scheme.renaming import Renaming
from treegloss.trees.searching import SEARCHABLE

PARTS = (*LABEL_KINDS, "rules")
MAX_LABEL = 100
MAX_DESCRIPTION = 500


@dataclass(frozen=True)
class LabelUse:
    """A label that is listed, in use, or both."""

    label: str
    description: str
    is_listed: bool
    uses: int
    sentences: int


class Label(Answer):
    label: str
    description: str


class SchemeOut(Answer):
    categories: list[Label]
    functions: list[Label]
    tags: list[Label]
    rules: list[Keyed[Rule]]
    checks: list[Keyed[Check]]

    @classmethod
    def from_scheme(cls, scheme: Scheme, **more: Any) -> Self:
        return cls.model_validate(scheme.to_json() | {"rules": scheme.rules, "checks": scheme.checks, **more})


class GapKind(Answer):
    pos: str
    form: str


class Overview(NamedTuple):
    scheme: Scheme
    entries: dict[str, list[LabelUse]]
    gaps: list[GapKind]
    edited: set[str]

    def labels(self, kind: str) -> dict[str, LabelUse]:
        return {entry.label: entry for entry in self.entries[kind]}


def current(access: Access, live: Live, renamings: Sequence[Renaming]) -> Scheme:
    """The scheme in force, given the renamings that the model has yet to learn."""
    edited = access.project.scheme or {}
    return edited_over(Scheme() if edited.keys() >= set(PARTS) else _drawn(live, renamings), edited)


def edited_over(drawn: Scheme, edited: Json) -> Scheme:
    """A scheme that follows the trees, with the parts that have been edited in their places."""
    own = Scheme.from_json(edited)
    return replace(drawn, **{part: getattr(own, part) for part in edited})


def _drawn(live: Live, renamings: Sequence[Renaming]) -> Scheme:
    scheme: Scheme = live.model.usage.scheme()
    for renaming in renamings:
        if renaming.old in scheme.labels(renaming.kind):
            scheme = renaming.scheme(scheme)
    return scheme


def overview(access: Access, models: Models) -> Overview:
    """The scheme with its labels by frequency, and with the labels in use that it lacks."""
    with models.use(access.project.id) as live:
        renamings = unlearned.renamings(access)
        drawn, facts = _drawn(live, renamings), live.model.usage.facts.copy()
        gaps = [GapKind(pos=pos, form=form) for pos, form in live.model.usage.gaps()]
    scheme, entries = edited_over(drawn, access.project.scheme or {}), {}
    for kind, old, new in renamings:
        for counted in ((kind,), ("sentences", kind)):
            facts[*counted, new] += facts.pop((*counted, old), 0)
    for kind in LABEL_KINDS:
        listed = scheme.labels(kind)
        entries[kind] = [
            LabelUse(
                name, listed.get(name, ""), name in listed, facts[kind, name], facts["sentences", kind, name]
            )
            for name in {**drawn.labels(kind), **listed}
        ]
        scheme = scheme.with_labels(kind, {e.label: e.description for e in entries[kind] if e.is_listed})
    return Overview(scheme, entries, gaps, set(access.project.scheme or ()))


def save_labels(access: Access, kind: str, labels: Mapping[str, str]) -> None:
    _store(access, Scheme().with_labels(kind, labels), kind)


def save_rule(
    access: Access, models: Models, number: int | None, rule: Rule | None, fingerprint: str
) -> None:
    """Add a rule or, given its place, replace or remove it. The place must be in the list that was shown."""
    rules = list(overview(access, models).scheme.rules)
    new = [rule.check()] if rule else []
    if number is None:
        rules += new
    elif 0 <= number < len(rules) and fingerprint_of(rules[number]) == fingerprint:
        rules[number : number + 1] = new
    else:
        raise UserError("The rules have changed since you opened this one. Open it again.")
    _store(access, Scheme(rules=tuple(rules)), "rules")


def fingerprint_of(rule: Rule) -> str:
    return sha256(repr((rule.kind, sorted(rule.labels), sorted(rule.parents))).encode()).hexdigest()


def follow_trees(access: Access, part: str) -> None:
    """Discard the edits to one part."""
    access.require(Permission.MANAGE)
    projects.set_scheme(
        access, {name: data for name, data in (access.project.scheme or {}).items() if name != part}
    )


def drawn(access: Access, models: Models) -> Scheme:
    """The scheme as it would be if every part followed the trees."""
    with models.use(access.project.id) as live:
        return _drawn(live, unlearned.renamings(access))


def lost(old: Scheme, new: Scheme, parts: Collection[str]) -> dict[str, int]:
    """How many labels, descriptions, rules and checks go if these parts become another scheme's."""
    lists = [(old.labels(kind), new.labels(kind)) for kind in LABEL_KINDS if kind in parts]
    rules = [{(fingerprint_of(rule), rule.severity) for rule in one.rules} for one in (old, new)]
    return {
        "label": sum(len(had.keys() - has.keys()) for had, has in lists),
        "description": sum(
            text not in ("", has.get(name)) for had, has in lists for name, text in had.items()
        ),
        "rule": len(rules[0] - rules[1]) if "rules" in parts else 0,
        "check": len(set(old.checks) - set(new.checks)) if "checks" in parts else 0,
    }


def upload(access: Access, content: bytes, name: str) -> None:
    """Replace the parts that a JSON file has."""
    scheme, parts = read(content, name)
    _store(access, scheme, *parts)


def read(content: bytes, name: str) -> tuple[Scheme, list[str]]:
    """The scheme in a JSON file, and the names of the parts that the file has."""
    return read_scheme(content, name, SEARCHABLE)


def check_label(label: str) -> None:
    if not 0 < len(label) <= MAX_LABEL:
        raise InvalidScheme(f"A label has from 1 to {MAX_LABEL} characters.")


def _store(access: Access, scheme: Scheme, *parts: str) -> None:
    access.require(Permission.MANAGE)
    for kind in LABEL_KINDS:
        for label, description in scheme.labels(kind).items():
            if len(description) > MAX_DESCRIPTION:
                raise InvalidScheme(f"The description of {label} has over {MAX_DESCRIPTION} characters.")
    data = scheme.to_json()
    projects.set_scheme(access, {**(access.project.scheme or {}), **{part: data[part] for part in parts}})

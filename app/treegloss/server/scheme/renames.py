"""Renaming a label throughout a project: a change to its trees, its drafts and its scheme."""

import json
from collections.abc import Collection, Sequence

from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.search.quoting import quoted
from treegloss.server.changes import history, patterns
from treegloss.server.changes.interface import Applying, Link, Outcome
from treegloss.server.changes.transformation import Transformation
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache, Json, Permission, events
from treegloss.server.platform.tables import Project
from treegloss.server.scheme import schemes, unlearned
from treegloss.server.scheme.rules import checks
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.scheme import LABEL_KINDS, Scheme
from treegloss.trees.scheme.renaming import Renaming


def parameters(access: Access, cache: Cache, renaming: Renaming, known: Collection[str]) -> Json:
    """A renaming as it is stored: with whether it merges two labels, which renaming back would not part."""
    access.require(Permission.MANAGE)
    schemes.check_label(renaming.new)
    query = finding.Query(q=renaming.pattern(renaming.new), field=finding.PATTERN)
    return renaming._asdict() | {
        "merges": renaming.new in known or finding.find(access, cache, query).hits > 0
    }


def stale_checks(access: Access, overview: schemes.Overview) -> list[str]:
    """A warning for each check that names a label which has been renamed, and is no longer in use."""
    renamings = dict.fromkeys(map(Renaming.from_json, history.in_force(access, unlearned.KIND)))
    return [
        f"The check “{check.name}” names {old}, which has been renamed to {new}. Its count may be wrong."
        for kind, old, new in renamings
        if not any(one.uses for one in overview.entries[kind] if one.label == old)
        for check in checks.kept_patterns(access.project)
        if check.names(old)
    ]


class Rename(Transformation):
    is_thorough = True

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.renaming = Renaming.from_json(params)
        self._drawn = Scheme()

    @property
    def title(self) -> str:
        kind, old, new = self.renaming
        verb, link = ("Merge", "into") if self.params.get("merges") else ("Rename", "to")
        return f"{verb} the {LABEL_KINDS[kind]} {old} {link} {new}"

    @property
    def cautions(self) -> list[str]:
        kind, old, new = self.renaming
        found = []
        if self.params.get("merges"):
            found.append(f"{new} exists already. The two labels become one, and only Undo parts them again.")
        if self.access.project.settings.get("head_rules") and kind != "functions":
            found.append(
                f"The head-rule file does not change. If it names {old}, upload another in Settings."
            )
        return found

    @property
    def reminders(self) -> list[str]:
        _, old, new = self.renaming
        return [
            f"The {one.noun} “{one.name}” names {old}, and does not change. It may need {new} instead."
            for one in patterns.kept(self.access)
            if one.names(old)
        ]

    @property
    def reaches_further(self) -> bool:
        edited = Scheme.from_json(self.access.project.scheme or {})
        kind, old, _ = self.renaming
        return old in edited.labels(kind) or self.renaming.scheme(edited).rules != edited.rules

    @property
    def form(self) -> Link:
        kind, old, new = self.renaming
        return Link("Choose another name", "scheme.rename", {"part": kind, "old": old, "new": new})

    @property
    def logged(self) -> Json:
        return {"labels": self.renaming.kind, "old": self.renaming.old, "new": self.renaming.new}

    def check(self) -> None:
        schemes.check_label(self.renaming.old)
        schemes.check_label(self.renaming.new)
        if self.renaming.new == self.renaming.old:
            raise UserError("The new name is the same as the old one.")

    @property
    def patterns(self) -> list[str]:
        """The function of a secondary edge is found only by a pattern of its own."""
        old = self.renaming.old
        return [
            self.renaming.pattern(old),
            *[f"__ >^({quoted(old)}) __"] * (self.renaming.kind == "functions"),
        ]

    def outcomes(self, analyses: Sequence[Json]) -> list[Outcome | None]:
        return [Outcome(new) if (new := self.renaming.stored(one)) else None for one in analyses]

    def draft(self, data: Json) -> Json:
        """A draft that changes loses its undo history, which would bring the old name back."""
        draft = Draft.from_json(data)
        return new.to_json() if (new := self.renaming.draft(draft)) != draft else data

    def inverse(self) -> "Rename | None":
        back = self.params | {"old": self.renaming.new, "new": self.renaming.old}
        return None if self.params.get("merges") else Rename(self.access, back)

    def prepare(self, applying: Applying) -> None:
        self._drawn = schemes.drawn(self.access, applying.models)

    def finish(self, session: Session, applying: Applying) -> Json:
        """Change the parts of the scheme that no longer follow the trees."""
        project = session.get_one(Project, self.access.project.id)
        before = project.scheme or {}
        change = self.inverse() if self.params.get("back") else self
        whole = schemes.edited_over(self._drawn, before)
        renamed = (change.renaming.scheme(whole) if change else whole).to_json()
        # Undoing brings a part back as it was, unless that has been edited since.
        earlier = ((applying.undone and applying.undone.result) or {}).get("scheme", {})
        after = {
            part: earlier[part][0] if part in earlier and earlier[part][1] == data else renamed[part]
            for part, data in before.items()
        }
        after = json.loads(json.dumps(after))
        if after == before:
            return {}
        project.scheme = after
        events.record(session, self.access, "settings", data={"changed": {"scheme": after}})
        changed = {part: [data, after[part]] for part, data in before.items() if data != after[part]}
        return {"scheme": changed, "more": "The scheme has changed too."}

"""Setting, replacing and clearing a tier's values in many sentences, and removing a tier, as a change."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal
from unicodedata import normalize

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Select, select, true
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.glosses.spelling import is_punctuation
from treegloss.search.values import Part
from treegloss.server.changes import patterns, previews, proposals, subjects
from treegloss.server.changes.interface import Applying, Link, Outcome
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.changes.transformation import Transformation
from treegloss.server.corpus import documents
from treegloss.server.corpus.search import finding
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning.interface import learning_task
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.tiers import declarations
from treegloss.server.tiers.declarations import TierId
from treegloss.tiers import stored
from treegloss.tiers.cells import SEPARATOR
from treegloss.tiers.declaration import Tier, has_controls
from treegloss.tiers.editing import Action, Edit
from treegloss.tiers.naming import joined

KIND = "tier"


class TierEdit(BaseModel):
    tier: TierId
    action: Action | Literal["remove"] = Field(
        description="fill sets only what is empty, substitute replaces a piece of a value, and remove also "
        "takes the declaration away"
    )
    value: LongText = Field(default="", description="The new one. Several stand between bars")
    old: LongText = Field(default="", description="What is to be replaced")
    q: LongText = Field(default="", description="A search, to change only its hits")
    field: finding.Key = Field(default=finding.PATTERN, description="Where the search looks")
    match_case: bool = False
    document: RowId | None = None


def preview(access: Access, cache: Cache, asked: TierEdit) -> proposals.PreviewOut:
    access.require(Permission.MANAGE)
    tier, removes = tiers.named(tiers.declared(access.project), asked.tier), asked.action == "remove"
    action: Action = "clear" if asked.action == "remove" else asked.action
    if action != "substitute":  # There, a space may be what is meant.
        asked = asked.model_copy(update={"value": asked.value.strip(), "old": asked.old.strip()})
    edit = Edit(
        tier, action, asked.value * (action != "clear"), asked.old * (action in ("replace", "substitute"))
    )
    if action in ("set", "fill") and not edit.given:
        raise UserError("Give the value to set.")
    if action in ("replace", "substitute") and edit.old in ("", edit.value):
        raise UserError("Say what is to be replaced, and give another value in its place.")
    params = {"edits": [checked(edit)], "removes": removes}
    if not removes:
        params |= within(access, asked.document)
        if asked.q.strip():
            params["search"] = asked.model_dump(include={"q", "field", "match_case"})
    begun = previews.begin(access, cache, KIND, params)
    with access.read() as session:
        return proposals.summary(session, access, begun)


def checked(edit: Edit) -> Json:
    """An edit as it is stored, if its value can stand on its tier."""
    if has_controls(edit.value):
        raise UserError("A value must be on one line, and have no control characters.")
    if edit.tier.values and edit.action != "substitute":
        edit = edit._replace(value=normalize("NFC", edit.value))
        for value in set(edit.given) - set(edit.tier.values):
            raise UserError(
                f"“{value}” is not in the list of the tier “{edit.tier.title}”. Add it there first."
            )
    return edit._asdict() | {"tier": edit.tier._asdict() | {"values": list(edit.tier.values)}}


def within(access: Access, document_id: int | None) -> Json:
    """The parameters that keep a change to one document."""
    if not document_id:
        return {}
    with access.read() as session:
        return {"document": document_id, "document_name": documents.get(session, access, document_id).name}


def text_of(analysis: Json, names: Sequence[str]) -> dict[str, str]:
    """A sentence's values on these tiers, which tell the text that it is of."""
    own = [cell for cell in stored.sentence_cells(analysis) if cell.name in names]
    return {name: SEPARATOR.join(cell.value for cell in own if cell.name == name) for name in names}


class TierChange(Transformation):
    """Its parameters are the ``edits``, whether it ``removes`` their tier, and what it keeps to: a
    ``document``, the hits of a ``search``, and the sentences of one ``text``, ``between`` two of them.
    """

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.edits = [Edit(**one | {"tier": Tier.from_json(one["tier"])}) for one in params["edits"]]
        self.removes = bool(params.get("removes"))
        self.is_thorough = self.removes or "text" in params
        self._task = task_named(access.project.task)

    @cached_property
    def _search(self) -> finding.Query | None:
        return finding.Query(**self.params["search"]) if "search" in self.params else None

    @property
    def title(self) -> str:
        if self.removes:
            return f"Remove the {self.edits[0].tier.level} tier “{self.edits[0].tier.title}”"
        place = f" in {self.params['document_name']}" if "document_name" in self.params else ""
        return "; ".join(map(_described, self.edits)) + place

    @property
    def details(self) -> str:
        if not self._search:
            return ""
        field = tiers.searchable(self.access.project).fields.get(self._search.field)
        return f"Only at the hits of {self._search.q}" + (f" in {field.title}" if field else "")

    @property
    def cautions(self) -> list[str]:
        tier = self.edits[0].tier
        if self.removes:
            return ["Its values go with it. If you untick anything, the tier stays."]
        if self.edits[0].action == "set" and tier.holder != "sentence" and not self._search:
            but = ", but no punctuation" * (tier.holder == "word")
            return [f"No search was given, so every {tier.holder} gets this value{but}."]
        return []

    @property
    def reminders(self) -> list[str]:
        tier, action, value, old = self.edits[0]
        if not self.removes and action != "replace":
            return []
        advice = "Change it or remove it." if self.removes else f"It may need “{value}” in place of “{old}”."
        return [
            f"The {one.noun} “{one.name}” asks for the tier “{tier.title}”, and does not change. {advice}"
            for one in patterns.kept(self.access)
            if one.asks_for(tier) and (self.removes or (value and one.names(old)))
        ]

    @property
    def reaches_further(self) -> bool:
        return self.removes

    @property
    def document_id(self) -> int | None:
        return self.params.get("document")

    @property
    def form(self) -> Link:
        tier, action, value, old = self.edits[0]
        if self.removes:
            return Link("Back to the tier", "tiers.edit", {"tier": tier.id})
        given = {"tier": tier.id, "action": action, "value": value, "old": old, "document": self.document_id}
        return Link("Alter this change", "tiers.change", given | self.params.get("search", {}))

    @property
    def logged(self) -> Json:
        return {"tiers": [edit.tier.id for edit in self.edits]}

    def check(self) -> None:
        if self._search:
            finding.check(self.access, self._search)

    @property
    def patterns(self) -> list[str]:
        return [self._search.q] if self._search and self._search.field == finding.PATTERN else []

    def reached(self) -> Select:
        """A sentence that nobody has glossed yet has tiers too."""
        return subjects.revisable(self.access).where(subjects.in_document(self.document_id), self._between())

    def covers(self, session: Session, sentence: Item) -> bool:
        inside = select(Item.id).where(Item.id == sentence.id, self._between())
        return super().covers(session, sentence) and bool(session.scalar(inside))

    def _between(self) -> ColumnElement[bool]:
        end, ids = aliased(Item), self.params.get("between", ())
        ends = [select(end.position).where(end.id == id).scalar_subquery() for id in ids]
        return Item.position.between(ends[0], ends[1]) if ends else true()

    def outcomes(self, analyses: Sequence[Json]) -> list[Outcome | None]:
        old = {n: self._task.value(one) for n, one in enumerate(analyses) if self._may_change(one)}
        new = dict(zip(old, self._edited(list(old.values())), strict=True))
        return [
            Outcome(self._task.stored(new[n])) if new.get(n) is not old.get(n) else None
            for n in range(len(analyses))
        ]

    def draft(self, data: Json) -> Json:
        def edited(value: Any) -> Any:
            return self._edited([value])[0] if self._may_change(self._task.stored(value)) else value

        return self._task.redrafted(data, edited)

    def reverted_draft(self, before: Json, after: Json, current: Json) -> Json:
        shown = learning_task(self.access.project.task).shown
        old, new = (self._task.value(shown({"draft": one})) for one in (before, after))

        def restored(value: Any) -> Any:
            for edit in self.edits:
                value = edit.reverted(self._task.tiered, old, new, value)
            return value

        return self._task.redrafted(current, restored)

    def _may_change(self, analysis: Json) -> bool:
        """A test that is much quicker than making a value of the analysis."""
        if (text := self.params.get("text")) and text_of(analysis, list(text)) != text:
            return False
        if any(edit.action in ("set", "fill") for edit in self.edits):
            return True
        keys = {edit.tier.key for edit in self.edits}
        return any((cell.holder, cell.name) in keys for cell in stored.cells(analysis))

    def _edited(self, values: list[Any]) -> list[Any]:
        chosen: Sequence[set[str] | None] = [None] * len(values)
        if self._search and values:
            parts, holder = list(map(self._task.searchable.parts, values)), self.edits[0].tier.holder
            found = zip(values, parts, finding.hits_among(self.access, self._search, parts), strict=True)
            chosen = [_meant(set(self._task.tiered.refs(v, holder)), p, hits) for v, p, hits in found]
        elif self.edits[0].tier.holder == "word" and self.edits[0].action in ("set", "fill"):
            words = (self._task.tiered.bases(value, "word") for value in values)
            chosen = [{word.ref for word in some if not is_punctuation(word.form)} for some in words]
        for edit in self.edits:
            values = [edit.applied(self._task.tiered, *pair) for pair in zip(values, chosen, strict=True)]
        return values

    def finish(self, session: Session, applying: Applying) -> Json:
        with declarations.edited(session, self.access) as declared:
            if self.removes:
                return self._remove_or_restore(session, applying, declared)
            # A tier may have been removed since the preview, or since the change that is now undone.
            filled = (edit.tier for edit in self.edits if edit.action != "clear" or self.params.get("back"))
            keys = {tier.key for tier in declared}
            declared[:] = joined(declared, (tier for tier in filled if tier.key not in keys))
        return {}

    def _remove_or_restore(self, session: Session, applying: Applying, declared: list[Tier]) -> Json:
        """Take the declaration away, or bring it back in its place."""
        tier, earlier = self.edits[0].tier, (applying.undone and applying.undone.result) or {}
        if applying.undone and "place" not in earlier:
            return {}
        is_back = self.params.get("back")
        if not is_back and self._leaves_values(session, applying.preview, earlier):
            return {"more": f"The tier “{tier.title}” stays, because some of its values may be left."}
        present = next((one for one in declared if one.key == tier.key), None)
        place = declared.index(present) if present else earlier.get("place", len(declared))
        if not is_back:
            declared[:] = [one for one in declared if one is not present]
            tier = present or tier
        elif not present:
            declared.insert(place, tier := Tier.from_json(earlier["declaration"]))
        now = previews.blank(session, self.access, KIND, self.params)
        return {
            "place": place,
            "declaration": tier._asdict(),
            "since": [now.newest, now.last_item],
            "more": f"The tier “{tier.title}” is {'back' if is_back else 'removed'}.",
        }

    def _leaves_values(self, session: Session, preview: Preview, earlier: Json) -> bool:
        """Something has no tick or, if a removal is redone, has been saved or imported since its undoing."""
        if not earlier:
            spared = select(Proposal.id).where(proposals.shown(preview), ~Proposal.is_ticked)
            return not preview.with_hidden or bool(session.scalar(spared.limit(1)))
        newest, last_item = earlier["since"]
        saved = select(Revision.item_id).where(
            Revision.id > newest, Revision.job_id.is_distinct_from(preview.job_id)
        )
        later = select(Item.id).filter_by(project_id=self.access.project.id)
        return bool(session.scalar(later.where((Item.id > last_item) | Item.id.in_(saved)).limit(1)))


def _described(edit: Edit) -> str:
    value, old = (f"“{text if len(text) <= 40 else text[:39] + '…'}”" for text in (edit.value, edit.old))
    return {
        "set": f"Set {edit.tier.title} to {value}",
        "fill": f"Set {edit.tier.title} to {value} where it is empty",
        "replace": f"Replace {old} by {value if edit.value else 'nothing'} on {edit.tier.title}",
        "substitute": f"Replace {old} by {value if edit.value else 'nothing'} inside {edit.tier.title}",
        "clear": f"Clear {edit.tier.title}",
    }[edit.action]


def _meant(holders: set[str], parts: list[Part], hits: set[str]) -> set[str]:
    """Of these parts, those that hits stand for: each hit itself, the nearest above it, or else all below."""
    if holders == {""}:
        return holders if hits else set()
    nearest: list[str | None] = []
    is_covered: list[bool] = []
    found = set()
    for part in parts:
        has_parent = part.parent >= 0
        nearest.append(part.ref if part.ref in holders else nearest[part.parent] if has_parent else None)
        is_hit = part.ref in hits
        is_covered.append((is_hit and nearest[-1] is None) or (has_parent and is_covered[part.parent]))
        if nearest[-1] is not None and (is_hit or is_covered[-1]):
            found.add(nearest[-1])
    return found

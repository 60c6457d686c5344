"""Suggested and stale values on the tiers: what an editor is told of them, and what accepting keeps."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field
from sqlalchemy.orm import Session

from treegloss.server.adjudication import review
from treegloss.server.corpus import revisions
from treegloss.server.corpus.lifecycle import blind, copies, plans
from treegloss.server.corpus.tables import Status
from treegloss.server.learning.interface import Live
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer
from treegloss.server.projects import assistance, stale_values, tiers
from treegloss.server.projects.tasks import task_named
from treegloss.tiers import staleness
from treegloss.tiers.staleness import Bases


class TierHint(Answer):
    """What follows for one part on a tier that depends on its form or its gloss."""

    ref: str
    name: str
    basis: str = Field(description="The form or the gloss that the value depends on")
    suggested: list[str]
    is_stale: bool = Field(description="Whether its value was given for another basis")


def hints(access: Access, item_id: int, live: Live, shown: Any) -> Callable[[], list[TierHint]]:
    """The function that gives the hints for what is on the screen, once the model is free for others."""
    task, declared = task_named(access.project.task), tiers.declared(access.project)
    if not (watched := staleness.watched(declared, shown.meta)):
        return list
    bases, may_suggest = Bases(task.tiered, shown), assistance.allowed(access.project).suggestions
    suggested = {
        (tier.key, part.ref): live.model.tiers.suggest(tier, part)
        for tier in staleness.following(declared) * may_suggest
        for part in bases[tier.holder]
    }

    def found() -> list[TierHint]:
        earlier = []
        if {tier.key for tier in watched} & {cell[:2] for cell in task.tiered.cells(shown)}:
            with access.read() as session:
                stored = _starting_points(session, access, item_id)
            earlier = [Bases(task.tiered, task.value(one)) for one in stored]
        return [
            TierHint(
                ref=one.part.ref,
                name=tier.name,
                basis=one.basis,
                suggested=list(suggested.get((tier.key, one.part.ref), ())),
                is_stale=one.is_stale,
            )
            for tier in watched
            for one in staleness.standings(bases, tier, earlier)
        ]

    return found


def marked(access: Access, item_ids: Sequence[int], analysis: Json) -> Json:
    """What somebody has made of these sentences, with marks on the values that it has left stale."""
    if not staleness.watched(tiers.declared(access.project), analysis.get("meta", ())):
        return analysis
    with access.read() as session:
        stored = [one for item_id in item_ids for one in _starting_points(session, access, item_id)]
    return stale_values.marked(access.project, analysis, stored)


def _starting_points(session: Session, access: Access, item_id: int) -> list[Json]:
    """The stored analyses that this person's work may have begun as. None is hidden from them."""
    item = blind.item(session, access, item_id)
    if compared := review.find(session, access, item):
        own = revisions.newest(session, item)
        return [one.analysis for one in (*compared.versions, *filter(None, [own]))]
    is_shared = item.status == Status.BLIND or plans.people_for(session, access.project, item) > 1
    if is_shared or blind.is_answer_hidden(session, access, item):
        source, _, revision = copies.start(session, access, item)
    else:
        source, revision = item.source, revisions.newest(session, item)
    return [revision.analysis if revision else source]

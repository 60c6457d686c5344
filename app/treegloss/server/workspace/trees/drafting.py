"""What the tree workspace asks about a draft. None of it changes anything."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import select

from treegloss.combining.leaves import miscounted
from treegloss.errors import UserError
from treegloss.formats.base import Malformed
from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.parser import Screen
from treegloss.parser.decisions import Step, decision_tree, gains
from treegloss.server.corpus import drafts
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning import personal
from treegloss.server.learning.interface import Live, Models, Opened
from treegloss.server.platform import Access
from treegloss.server.projects import assistance
from treegloss.server.scheme import schemes, unlearned
from treegloss.server.scheme.rules import checks
from treegloss.server.workspace.hints import hints
from treegloss.server.workspace.trees import prediction
from treegloss.server.workspace.trees.answers import (
    BestTrees,
    Candidate,
    Constraint,
    Conventions,
    Decision,
    Fragment,
    PartRating,
    TreeDraft,
    TreeView,
    UncertainLink,
)
from treegloss.server.workspace.trees.prediction import Rated
from treegloss.tiers import arcs
from treegloss.trees import flaws
from treegloss.trees.constraints import Conflict
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.editing.matching import changed
from treegloss.trees.editing.retyping import retyped
from treegloss.trees.scheme import Scheme, Violation
from treegloss.trees.tree import Tree

RANKED = 12
MAX_CANDIDATES = 200
QUICK_CANDIDATES, QUICK_TOKENS = 50, 40
"""A list of more trees, or of longer ones, is made on the spare model."""


class Refusal(UserError):
    """An error with the place of the fault, for the editor to mark."""

    def __init__(self, message: str, **detail: object) -> None:
        super().__init__(message)
        self.detail = detail


def present(access: Access, opened: Opened, live: Live) -> Callable[[], TreeView]:
    """The first view of a sentence. If it has no tree yet, this has the tags that it came with as well."""
    view = _view(access, opened.item_id, live, start(access, opened, live))
    given = Tree.from_json(opened.source)
    if opened.analysis is None and not given.nodes and any(token.pos for token in given.tokens):
        return lambda: view().model_copy(update={"given": given})
    return view


def start(access: Access, opened: Opened, live: Live) -> Rated:
    """The user's draft, or else the sentence's tree with all locked, or else a suggestion."""
    if draft := drafts.readable(Draft.from_json, opened.draft):
        same_words = list(draft.tree.words) == opened.words
        return _rated(access, live if same_words else live._replace(encoding=None), draft, opened.is_partial)
    if opened.analysis is not None:
        return _rated(access, live, Draft(Tree.from_json(opened.analysis)).locked())
    return _rated(access, live, Draft.given(Tree.from_json(opened.source)), predict=True)


def _rated(
    access: Access, live: Live, draft: Draft, predict: bool = False, screen: Screen | None = None
) -> Rated:
    """A draft with as much of the parser's opinion as the project allows."""
    allowed, renamings = assistance.allowed(access.project), unlearned.renamings(access)
    if not allowed.navigation:
        removed = tuple(mark for mark in draft.blocked if mark.kind in ("gap", "edge"))
        draft = replace(draft, required=(), blocked=removed)
    if not allowed.suggestions:
        return Rated(draft, {}, 0.0, renamings)
    result = prediction.repredicted(live, draft, screen) if predict else prediction.rated(live, draft)
    return prediction.renamed(result, renamings, predict)


def check(access: Access, models: Models, item_id: int, tree: Tree) -> None:
    """Refuse a tree that has a new flaw, or breaks a rule whose severity is "error"."""
    violations = _flaws(access, item_id, tree)
    edited = access.project.scheme or {}
    if any(rule.get("severity") == "error" for part in ("rules", "checks") for rule in edited.get(part, ())):
        with models.use(access.project.id) as live:
            scheme = schemes.current(access, live, unlearned.renamings(access))
        violations += scheme.violations(tree, checks.head_rules(access.project))
    checks.refuse_errors(violations)


def _flaws(access: Access, item_id: int, tree: Tree) -> list[Violation]:
    """A tree's flaws. One that it was imported or stored with is only a warning: it may be meant."""
    new = flaws.added(tree, _stored_trees(access, item_id))
    return [
        Violation(one.ref, "error" if one in new else "warning", one.message) for one in flaws.flaws(tree)
    ]


def _stored_trees(access: Access, item_id: int) -> Iterator[Tree]:
    rows = (Item.id == item_id) | (Item.original_id == item_id)
    with access.read() as session:
        revised = select(Revision.analysis).join(Item, Item.id == Revision.item_id).where(rows)
        analyses = [*session.scalars(select(Item.source).where(rows)), *session.scalars(revised)]
    yield from map(Tree.from_json, analyses)


def analyse(
    access: Access, models: Models, item_id: int, draft: Draft, repredict: bool, screen: Screen | None = None
) -> TreeView:
    repredict = repredict and assistance.allowed(access.project).reprediction
    with model(access, models, item_id, draft.tree.words) as live:
        result = _rated(access, live, draft, repredict, screen)
        checked = _view(access, item_id, live, result, draft)
    return checked()


def nbest(
    access: Access, models: Models, item_id: int, draft: Draft, node: int, limit: int, release: bool
) -> BestTrees:
    assistance.require_navigation(access.project)
    is_slow = limit > QUICK_CANDIDATES or len(draft.tree.words) > QUICK_TOKENS
    with model(access, models, item_id, draft.tree.words, is_slow) as live:
        renamings = unlearned.renamings(access)
        candidates, released = prediction.choices(live, draft, node, limit, release, renamings)
    steps = decision_tree([(candidate.tree, candidate.probability) for candidate in candidates])
    return BestTrees(
        candidates=[
            Candidate(tree=c.tree, probability=c.probability, changed=changed(draft.tree, c.tree))
            for c in candidates
        ],
        released=released,
        decisions=_decisions(steps, 0) if steps else None,
    )


def pick(access: Access, models: Models, item_id: int, draft: Draft, tree: Tree, node: int) -> TreeView:
    assistance.require_navigation(access.project)
    with model(access, models, item_id, draft.tree.words) as live:
        renamings = unlearned.renamings(access)
        result = prediction.rated(live, prediction.picked(live, draft, tree, node, renamings))
        result = prediction.renamed(result, renamings, is_predicted=False)
        checked = _view(access, item_id, live, result, draft)
    return checked()


def fragments(access: Access, models: Models, item_id: int, tree: Tree) -> list[Fragment]:
    assistance.require_navigation(access.project)
    with model(access, models, item_id, tree.words) as live:
        found = live.model.parser.fragments(tree)
    return [
        Fragment(
            text=fragment.text,
            count=fragment.count,
            refs=[f"n{id}" for id in sorted(fragment.nodes)] + [f"t{t}" for t in sorted(fragment.tokens)],
        )
        for fragment in found
    ]


def parse_text(access: Access, models: Models, item_id: int, draft: Draft, text: str) -> TreeView:
    try:
        tree = from_text(text)
        with model(access, models, item_id, tree.words) as live:
            scheme = schemes.current(access, live, unlearned.renamings(access))
            typed = retyped(
                draft, tree, live.model.conventions(draft.tree), {*scheme.categories, *scheme.tags}
            )
            _refuse_typed_flaws(draft.tree, typed.tree, text)
            typed = typed.with_tree(flaws.mended(typed.tree, draft.tree))
            checked = _view(access, item_id, live, _rated(access, live, typed), draft)
        return checked()
    except Malformed as error:
        offset = len(text[: error.offset].encode("utf-16-le", "replace")) // 2
        raise Refusal(str(error), offset=offset) from error


def _refuse_typed_flaws(before: Tree, tree: Tree, text: str) -> None:
    """Refuse a flaw that could be mended only by dropping what somebody typed."""
    for flaw in flaws.unmendable(tree, before):
        written = rf"[-=@]{re.escape(flaw.name)}(?![^\s()=])" if flaw.name else r"\(\s*(?:--|\()"
        found = re.compile(written).search(text, 1)
        advice = (
            "Give it to the partner too, or leave it out." if flaw.name else "Write one after its bracket."
        )
        raise Malformed(found.start() if found else 0, f"{flaw.message} {advice}")


@contextmanager
def model(
    access: Access, models: Models, item_id: int, words: Sequence[str] = (), is_slow: bool = False
) -> Iterator[Live]:
    """The model that serves this user on this sentence."""
    with access.read() as session:
        blind.item(session, access, item_id)
    try:
        with personal.model(access, models, words, is_slow) as live:
            yield live
    except Conflict as error:
        raise Refusal(str(error), spans=[sorted(span) for span in error.spans]) from error


def _view(
    access: Access, item_id: int, live: Live, result: Rated, sent: Draft | None = None
) -> Callable[[], TreeView]:
    """The function that checks a tree and gives its view, once the model is free for others."""

    def ranked(labels: Sequence[tuple[str, float]]) -> list[tuple[str, float]]:
        if not len(live.model.parser) and not any(label and probability for label, probability in labels):
            return []  # A parser without trees has no opinion, unless a sentence's arcs give it one.
        # Quicker than rounding to four places, and there are a thousand of these.
        return [(label, round(probability * 1e4) / 1e4) for label, probability in labels[:RANKED]]

    tree, scheme = result.draft.tree, schemes.current(access, live, result.renamings)
    gain = gains(tree, result.ratings, result.draft.locks)
    ratings = {
        ref: PartRating(
            p=round(float(r.probability), 4),
            labels=ranked(r.labels),
            functions=ranked(r.functions),
            gain=round(gain[ref], 3),
        )
        for ref, r in result.ratings.items()
    }
    for ref, rating in result.ratings.items():
        if rating.lemma is not None:
            ratings[ref].lemma = round(rating.lemma, 4)
        if rating.morph is not None:
            ratings[ref].morph = round(rating.morph, 4)
    conventions = live.model.conventions(tree)
    view = TreeView(
        draft=TreeDraft.model_validate(result.draft.to_json() | {"tree": tree}),
        changed=changed(sent.tree, tree) if sent else [],
        ratings=ratings,
        links=[
            UncertainLink(p=round(float(link.probability), 4), **link._asdict())
            for link in result.links
            if link.is_uncertain
        ],
        violations=[],
        entropy=float(result.entropy),
        text=to_text(conventions.written(tree)),
        conventions=Conventions(**conventions.to_json()),
    )
    hinted = hints(access, item_id, live, tree)
    return lambda: view.model_copy(
        update={"violations": _violations(access, item_id, scheme, tree), "hints": hinted()}
    )


def _violations(access: Access, item_id: int, scheme: Scheme, tree: Tree) -> list[Violation]:
    broken = scheme.violations(tree, checks.head_rules(access.project))
    misfits = arcs.misfits(arcs.heads(token.extra for token in tree.tokens))
    broken += [Violation(f"t{position}", "warning", reason) for position, reason in misfits.items()]
    violations = [*_flaws(access, item_id, tree), *broken, *miscounted(tree)]
    violations.sort(key=lambda violation: violation.severity != "error")
    if not assistance.allowed(access.project).suggestions:
        # Every token starts without a tag, and is drawn so.
        untagged = {f"t{position}" for position, token in enumerate(tree.tokens) if not token.pos}
        violations = [one for one in violations if one.severity == "error" or one.ref not in untagged]
    return violations


def _decisions(steps: Sequence[Step], number: int | None) -> Decision | None:
    if number is None:
        return None
    step = steps[number]
    return Decision(
        candidates=sorted(step.candidates),
        question=Constraint.model_validate(step.question) if step.question else None,
        yes=_decisions(steps, step.yes),
        no=_decisions(steps, step.no),
    )

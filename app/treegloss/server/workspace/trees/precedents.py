"""A project's precedents for one part of a tree, with example sentences."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import func, select

from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Answer
from treegloss.server.workspace.trees import drafting
from treegloss.trees.editing.drafts import InvalidDraft
from treegloss.trees.parts import quoted
from treegloss.trees.scheme import precedents
from treegloss.trees.scheme.precedents import Analysis, Observation, Subject, Tally
from treegloss.trees.tree import Span, Tree

ANALYSES = 8
EXAMPLES = 3

_Example = tuple[int, str, Tree]


class PrecedentExample(Answer):
    item: int
    name: str
    words: Sequence[str]
    tokens: list[int]
    url: str = ""


class Precedent(Answer):
    label: str | None
    function: str
    detail: str
    count: int
    current: bool
    examples: list[PrecedentExample]


class PrecedentGroup(Answer):
    text: str
    total: int
    analyses: list[Precedent]


class Precedents(Answer):
    words: PrecedentGroup | None = None
    construction: PrecedentGroup | None = None
    role: PrecedentGroup | None = None


def find(
    access: Access, models: Models, item_id: int, tree: Tree, ref: str | None, tokens: Span = frozenset()
) -> Precedents:
    """The precedents of a node or token or, without ``ref``, of any set of tokens."""
    asked = _asked(tree, ref, tokens)
    rows = {
        name: precedents.Wording(tree).row(seen.tokens) if seen.subject.kind == "phrase" else []
        for name, seen in asked.items()
    }
    with drafting.model(access, models, item_id) as live:
        index = live.model.usage.precedents
        tallies = {name: index.find(seen.subject, EXAMPLES, rows[name]) for name, seen in asked.items()}
    keys = {key for found in tallies.values() for tally in found[:ANALYSES] for key in tally.trees}
    query = select(Revision.id, func.coalesce(Item.original_id, Item.id), Item.name, Revision.analysis)
    query = query.join(Item, Item.id == Revision.item_id)
    stored = access.db.rows(query.where(Revision.id.in_(keys), Item.project_id == access.project.id))
    examples = {key: (id, name, Tree.from_json(analysis)) for key, id, name, analysis in stored}
    groups = {
        name: PrecedentGroup(
            text=quoted(tree.words, seen.tokens) if name == "words" else seen.subject.text,
            total=sum(tally.times for tally in tallies[name]),
            analyses=[
                described
                for tally in tallies[name][:ANALYSES]
                if (described := _described(seen, tally, rows[name], examples))
            ],
        )
        for name, seen in asked.items()
    }
    return Precedents(**groups)


def _asked(tree: Tree, ref: str | None, tokens: Span) -> dict[str, Observation]:
    """The draft's own analysis of the words, of the construction and of a node's role in its parent."""
    seen = list(precedents.observations(tree))
    if ref is not None:
        own = {one.subject.kind: one for one in seen if one.ref == ref}
        if "word" in own:
            is_tagged = bool(tree.tokens[int(ref[1:])].pos)
            return {"words": own["word"]} | ({"construction": own["tag"]} if is_tagged else {})
        if not own:
            return {}
        return _asked(tree, None, own["children"].tokens) | {
            "construction": own["children"],
            "role": own["role"],
        }
    if not tokens or not tokens <= set(range(len(tree.tokens))):
        raise InvalidDraft("Name a node, a token, or tokens that the sentence has.")
    wording = precedents.Wording(tree)
    if not (tokens := wording.within(tokens)):
        return {}
    subject = wording.phrase(tokens)
    bracketed = (one for one in seen if (one.subject, one.tokens) == (subject, tokens))
    return {"words": next(bracketed, Observation(subject, Analysis(), tokens, ""))}


def _described(
    own: Observation, tally: Tally, row: Sequence[str], trees: Mapping[int, _Example]
) -> Precedent | None:
    """A tally with its examples, or None if those show it to be of another subject with the same hash."""
    analysis, examples = Analysis(), []
    for id, name, tree in (trees[key] for key in tally.trees):
        found = next(_places(tree, own.subject, tally, row), None)
        if found:
            analysis, span = found
            examples.append(PrecedentExample(item=id, name=name, words=tree.words, tokens=sorted(span)))
    is_current = analysis == own.analysis
    described = Precedent(**analysis._asdict(), count=tally.times, current=is_current, examples=examples)
    return described if examples else None


def _places(
    tree: Tree, subject: Subject, tally: Tally, row: Sequence[str]
) -> Iterator[tuple[Analysis, Span]]:
    if tally.code is None:
        return ((Analysis(), span) for span in precedents.unbracketed(tree, row))
    same = (seen for seen in precedents.observations(tree) if seen.subject == subject)
    return (
        (seen.analysis, seen.tokens) for seen in same if precedents.code(subject, seen.analysis) == tally.code
    )

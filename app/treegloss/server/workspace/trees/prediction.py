"""What the parser has to say about a draft. Nothing here reads or writes the database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from treegloss.parser import Candidate, Parse, Rating, Screen, given_tiers
from treegloss.parser.completion.linking import LinkRating
from treegloss.parser.ratings import Ratings
from treegloss.server.learning.interface import Live
from treegloss.trees.constraints import Conflict, Constraints, Required
from treegloss.trees.editing.carry import carry
from treegloss.trees.editing.drafts import Draft, InvalidDraft, Mark
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.parts import parts, without_links
from treegloss.trees.scheme.renaming import Renaming
from treegloss.trees.tree import ROOT, Span, Tree

_LABEL_LOCKS = {"category", "pos", "function"}


class Rated(NamedTuple):
    draft: Draft
    ratings: dict[str, Rating]
    entropy: float
    renamings: Sequence[Renaming] = ()
    """Those that the model has yet to learn."""
    links: Sequence[LinkRating] = ()


def repredicted(live: Live, draft: Draft, screen: Screen | None = None) -> Rated:
    """The draft with all that is not held predicted again, close to any screen. Raises ``Conflict``."""
    closure = LockClosure(draft)
    parse = _parse(live, closure)
    retagged = {n for mark in (*draft.required, *draft.blocked) if mark.kind == "pos" for n in mark.tokens}
    tree = parse.steady(screen) if screen and screen.tree.nodes else parse.tree
    return _rated(live, _inflected_anew(live, draft.tree, carry(closure, tree), retagged), parse)


def _inflected_anew(live: Live, before: Tree, draft: Draft, positions: Iterable[int]) -> Draft:
    """The draft with a guess for each locked morphology that went with a tag which has been given up."""
    tokens, locks = list(draft.tree.tokens), dict(draft.locks)
    for n in positions:
        was, token, ref = before.tokens[n], tokens[n], f"t{n}"
        is_affected = was.pos != token.pos and draft.has(ref, "morph")
        if is_affected and live.model.conventions(before).outdates(was, token):
            tokens[n] = token._replace(morph=live.model.parser.inflector.morphology(token.form, token.pos))
            locks[ref] -= {"morph"}
    locks = {ref: on for ref, on in locks.items() if on}
    return replace(draft, tree=draft.tree._replace(tokens=tuple(tokens)), locks=locks)


def rated(live: Live, draft: Draft) -> Rated:
    """The draft as it is. Locks that contradict each other do not keep it from being shown."""
    try:
        parse = _parse(live, LockClosure(draft))
    except Conflict:
        parse = _parse(live, LockClosure(replace(draft, required=(), blocked=())))
    return _rated(live, draft, parse)


def renamed(result: Rated, renamings: Sequence[Renaming], is_predicted: bool) -> Rated:
    """What a parser that has yet to learn of some renamings should have said."""
    ratings, links = dict(result.ratings), result.links
    for renaming in renamings:
        links = [link._replace(edge=link.edge and renaming.edge(link.edge)) for link in links]
        for ref, rating in ratings.items():
            if renaming.kind == "functions":
                ratings[ref] = rating._replace(functions=renaming.ranking(rating.functions))
            elif (ref[0] == "n") == (renaming.kind == "categories"):
                ratings[ref] = rating._replace(labels=renaming.ranking(rating.labels))
    draft = _renamed_guesses(result.draft, renamings) if is_predicted else result.draft
    return Rated(draft, ratings, result.entropy, renamings, links)


def _renamed_guesses(draft: Draft, renamings: Sequence[Renaming]) -> Draft:
    for renaming in renamings:
        draft = renaming.guesses(draft)
    return draft


def _parse(live: Live, closure: LockClosure, wide: bool = False) -> Parse:
    return _parse_under(live, closure.draft, closure.constraints(live.model.usage.stacked), wide)


def _parse_under(live: Live, draft: Draft, constraints: Constraints, wide: bool = False) -> Parse:
    """Parse a draft's words, with its given tiers and locked tags as inputs whatever the constraints."""
    if given := given_tiers(draft.tree):
        given = given.tagged(
            (n, token) for n, token in enumerate(draft.tree.tokens) if draft.has(f"t{n}", "pos")
        )
    return live.model.parser.parse(draft.tree.words, constraints, live.encoding, wide, given)


def _rated(live: Live, draft: Draft, parse: Parse) -> Rated:
    """A draft with ratings. A locked label's rivals come from a parse that holds only the brackets."""
    found = parse.ratings(draft.tree)
    ratings = _by_ref(draft.tree, found)
    unranked = [
        ref
        for ref, rating in ratings.items()
        if not rating.labels or not _LABEL_LOCKS.isdisjoint(draft.locks.get(ref, ()))
    ]
    if unranked:
        spans = draft.tree.spans()
        brackets = tuple(Required(spans[node.id]) for node in draft.tree.top_down() if spans[node.id])
        free = _parse_under(live, draft, Constraints(brackets))
        rivals = _by_ref(draft.tree, free.ratings(draft.tree, functions=False))
        ratings |= {ref: ratings[ref]._replace(labels=rivals[ref].labels) for ref in unranked}
    return Rated(draft, ratings | _of_gaps(live, draft.tree), parse.entropy, links=found.links)


def _of_gaps(live: Live, tree: Tree) -> dict[str, Rating]:
    """The ratings of gaps, which are not in the chart: how common their function is under such a parent."""
    categories = {node.id: node.category for node in tree.nodes}
    ratings = {}
    for gap in tree.gaps:
        functions = live.model.usage.gap_functions(categories.get(gap.parent, ""))
        ratings[f"g{gap.id}"] = Rating(dict(functions).get(gap.function, 0.0), [], functions)
    return ratings


def _by_ref(tree: Tree, ratings: Ratings) -> dict[str, Rating]:
    spans = tree.spans()
    chains: dict[Span, set[str]] = defaultdict(set)
    for node in tree.nodes:
        chains[spans[node.id]].add(node.category)
    nodes = {
        f"n{node.id}": _without(ratings.nodes[node.id], chains[spans[node.id]] - {node.category})
        for node in tree.nodes
        if spans[node.id]
    }
    return nodes | {f"t{position}": rating for position, rating in enumerate(ratings.tokens)}


def _without(rating: Rating, stacked: set[str]) -> Rating:
    """A rating without the other categories of its node's unary chain, which are no rivals of its own."""
    labels = [(label, share) for label, share in rating.labels if label not in stacked]
    total = sum(share for _, share in labels) if stacked else 0
    return rating._replace(labels=[(label, share / total) for label, share in labels]) if total else rating


def choices(
    live: Live, draft: Draft, node: int, limit: int, release: bool = False, renamings: Sequence[Renaming] = ()
) -> tuple[list[Candidate], bool]:
    """The best trees that differ from the draft only in one subtree, and whether its locks were set aside."""
    inside = draft.subtree(node)
    if not draft.tree.spans()[node]:
        raise InvalidDraft("This node has no words to parse.")
    released = release or all(_is_settled(draft, ref) for ref in inside)
    closure = LockClosure(_around(_unlocked(draft, inside) if released else draft, node))
    found: dict[Tree, Candidate] = {}
    candidates = _parse(live, closure).nbest(limit)
    # Whoever opens the list distrusts the suggestion, however sure the parser is.
    if 2 * len(candidates) <= limit:
        candidates = _parse(live, closure, wide=True).nbest(limit)
    for candidate in candidates:
        tree = _renamed_guesses(carry(closure, candidate.tree), renamings).tree
        first = found.setdefault(key := tree.canonical(), Candidate(tree, 0.0))
        found[key] = Candidate(first.tree, first.probability + candidate.probability)
    total = sum(candidate.probability for candidate in found.values())
    shares = (Candidate(c.tree, c.probability / total if total else 1 / len(found)) for c in found.values())
    return sorted(shares, key=lambda candidate: -candidate.probability), released


def picked(live: Live, draft: Draft, tree: Tree, node: int, renamings: Sequence[Renaming] = ()) -> Draft:
    """The draft with one of its ``choices``, which gets its gaps and is locked."""
    if tree.words != draft.tree.words:
        raise InvalidDraft("The chosen tree has other tokens than the draft. Parse again.")
    chosen = draft.with_tree(tree)
    locks = {}
    for ref in chosen.subtree(node):
        settled = {"n": {"category", "function"}, "t": {"pos", "function"}, "g": {"gap"}}[ref[0]]
        locks[ref] = chosen.locks.get(ref, frozenset()) & {"lemma", "morph"} | settled
    locks |= {
        ref: locks[ref] | {"coindex"} for ref, part in parts(tree).items() if part.coindex and ref in locks
    }
    closure = LockClosure(_around(replace(chosen, locks=locks), node))
    parse = _parse_under(live, draft, replace(Constraints.fixing(tree), tokens=(), links=closure.links()))
    completed = carry(closure, parse.complete(without_links(tree)))
    chosen = replace(chosen, guessed=draft.guessed | completed.guessed)
    complete = chosen.with_tree(_renamed_guesses(completed, renamings).tree)
    complete = _inflected_anew(live, draft.tree, complete, range(len(tree.tokens)))
    return complete.locked(complete.subtree(node))


def _is_settled(draft: Draft, ref: str) -> bool:
    needed = {"n": ("category", "parent"), "t": ("pos", "parent"), "g": ()}[ref[0]]
    return all(draft.has(ref, lock) for lock in needed)


def _unlocked(draft: Draft, refs: Iterable[str]) -> Draft:
    """The draft without these parts' locks. Lemmas and morphology are no part of a parse, and stay."""
    kept = {ref: draft.locks.get(ref, frozenset()) & {"lemma", "morph"} for ref in refs}
    return replace(draft, locks={ref: on for ref, on in {**draft.locks, **kept}.items() if on})


def _around(draft: Draft, node: int) -> Draft:
    """The draft with all locked that lies outside a subtree, and the subtree held in its place."""
    if node == ROOT:
        return draft
    inside = set(draft.subtree(node))
    outside = draft.locked(ref for ref in parts(draft.tree) if ref not in inside)
    top, spans = f"n{node}", draft.tree.spans()
    above = {Mark(spans[n.id], n.category) for n in draft.tree.nodes if f"n{n.id}" not in inside}

    def within(marks: Iterable[Mark]) -> tuple[Mark, ...]:
        return tuple(
            m for m in marks if m.kind in ("gap", "edge") or (m.tokens <= spans[node] and m not in above)
        )

    locks = {**outside.locks, top: draft.locks.get(top, frozenset()) | {"parent"}}
    return replace(outside, locks=locks, required=within(draft.required), blocked=within(draft.blocked))

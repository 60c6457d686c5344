"""The arcs that CoNLL-U gets of a tree with phrases: one rooted tree, which says what in it was derived."""

from collections.abc import Set

from treegloss.formats.base import STATUS
from treegloss.tiers import arcs
from treegloss.tiers.cells import Attributes, values_in, with_values
from treegloss.trees.dependencies import ROOT_RELATION, UNSPECIFIED, dependencies
from treegloss.trees.heads import HeadRules
from treegloss.trees.tree import Tree

GIVEN, DERIVED = "given", "derived"
ARCS = {GIVEN: "Derive only those that are missing", DERIVED: "Derive all from the phrases"}
_ALL = "all"


def derived_words(meta: Attributes) -> set[str]:
    """The numbers of the words whose arcs an export has derived, or ``all``."""
    return set(" ".join(values_in(meta, arcs.DERIVED_NOTE)).split())


def without_derived(tree: Tree, further: Set[str] = frozenset()) -> Tree:
    """The tree without the arcs that an export has derived, and without those of some further words."""
    if not (numbers := derived_words(tree.meta) | further):
        return tree
    tokens = list(tree.tokens)
    names = (arcs.HEAD, arcs.RELATION, *[arcs.NUMBER] * (_ALL in numbers))
    for at, token in enumerate(tokens):
        if numbers & {_ALL, str(at + 1)}:
            tokens[at] = token._replace(extra=tuple(pair for pair in token.extra if pair[0] not in names))
    return tree._replace(tokens=tuple(tokens), meta=with_values(tree.meta, arcs.DERIVED_NOTE, ()))


def _kept(tree: Tree, which: str) -> list[int | None]:
    """The given heads, less those that would make a cycle or a second root. The relation root decides."""
    heads: list[int | None] = [None] * len(tree.tokens)
    given = enumerate(arcs.heads(token.extra for token in tree.tokens) if which == GIVEN else ())
    is_root = [(arcs.RELATION, ROOT_RELATION) in token.extra for token in tree.tokens]
    for at, head in sorted(given, key=lambda arc: not is_root[arc[0]]):
        if head is not None and (arcs.TOP not in heads if head == arcs.TOP else _is_free(heads, at, head)):
            heads[at] = head
    return heads


def _is_free(heads: arcs.Heads, word: int, head: int) -> bool:
    return word != head and word not in arcs.ancestors(heads, head)


def with_arcs(tree: Tree, rules: HeadRules | None = None, which: str = GIVEN) -> Tree:
    """The tree with an arc for each word. A sentence that has no phrases stays as it is."""
    return _completed(tree, rules, which) if tree.nodes else tree


def among_trees(tree: Tree) -> Tree:
    """In a treebank, a finished sentence that is tagged but has no phrase is a tree too, as one word is."""
    is_finished = dict(tree.meta).get(STATUS, "accepted") == "accepted"
    is_tagged = all(token.pos and arcs.HEAD not in dict(token.extra) for token in tree.tokens)
    return _completed(tree, None, GIVEN) if is_finished and is_tagged else tree


def _completed(tree: Tree, rules: HeadRules | None, which: str) -> Tree:
    """An arc that an earlier export derived is kept like any other, since it may have been corrected."""
    heads = _kept(tree, which)
    if not (lacking := [at for at, head in enumerate(heads) if head is None]):
        return tree
    derived, tokens = dependencies(tree, rules), list(tree.tokens)
    root = derived.heads.index(arcs.TOP)
    root = heads.index(arcs.TOP) if arcs.TOP in heads else [root, *arcs.ancestors(heads, root)][-1]
    for at in lacking:
        head, relation = derived.heads[at], derived.relations[at]
        if at == root:
            head, relation = arcs.TOP, ROOT_RELATION
        elif head == arcs.TOP or not _is_free(heads, at, head):
            head, relation = root, UNSPECIFIED
        heads[at] = head
        extra = with_values(tokens[at].extra, arcs.RELATION, ["_".join(relation.split())])
        tokens[at] = tokens[at]._replace(extra=with_values(extra, arcs.ENHANCED, ()))
    named = derived_words(tree.meta) | {str(at + 1) for at in lacking}
    numbers = [str(at + 1) for at in range(len(tokens)) if named & {_ALL, str(at + 1)}]
    note = _ALL if len(numbers) == len(tokens) else " ".join(numbers)
    for at, (token, head_at) in enumerate(zip(tokens, heads, strict=True)):
        extra = with_values(token.extra, arcs.HEAD, [str((head_at or 0) + 1)])
        tokens[at] = token._replace(extra=with_values(extra, arcs.NUMBER, [str(at + 1)]))
    return tree._replace(tokens=tuple(tokens), meta=with_values(tree.meta, arcs.DERIVED_NOTE, [note]))


def caution(tree: Tree, rules: HeadRules | None = None, which: str = GIVEN) -> str:
    if (which == GIVEN or not tree.nodes) and arcs.misfits(arcs.heads(token.extra for token in tree.tokens)):
        then = "so derived ones replace some" if tree.nodes else "which other tools refuse"
        return f"The arcs have a second root or a cycle, {then}. Correct the heads"
    if tree.nodes and None in _kept(tree, which) and dependencies(tree, rules).unruled:
        return "No function and no head rule tells the head of a phrase, so it is guessed. Give head rules"
    return ""

"""The dependencies that a tree's phrases imply: each word depends on the head word of the lowest phrase
that it does not head itself.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treegloss.comparison import shared_start
from treegloss.tiers import arcs
from treegloss.trees.heads import HeadRules, marks_head
from treegloss.trees.shape import PUNCTUATION, children
from treegloss.trees.tree import ROOT, Node, Tree

ROOT_RELATION, PUNCTUATION_RELATION, UNSPECIFIED = "root", "punct", "dep"


class Dependencies(NamedTuple):
    """One rooted tree over all the words."""

    heads: list[int]
    relations: list[str]
    unruled: list[str]
    """The categories of the phrases whose head no function and no rule told."""


class _Child(NamedTuple):
    label: str
    function: str
    word: int
    """Its head word."""
    is_word: bool
    is_punctuation: bool


def dependencies(tree: Tree, rules: HeadRules | None = None) -> Dependencies:
    """A relation is the function of the highest phrase that a word heads. Empty elements take no part.

    >>> from treegloss.trees.tree import Token
    >>> words = Token("Dogs", "N", "su", 1), Token("bark", "V", "hd", 1), Token(".", "PUNCT")
    >>> dependencies(Tree(words, (Node(1, "S"),)))[:2]
    ([1, -1, 1], ['su', 'root', 'punct'])
    """
    found = Dependencies([arcs.TOP] * len(tree.tokens), [ROOT_RELATION] * len(tree.tokens), [])
    below, phrases = children(tree), dict[int, _Child]()

    def row(id: int) -> Iterator[_Child]:
        for child in below[id]:
            if isinstance(child, int):
                token = tree.tokens[child]
                is_mark = token.pos in PUNCTUATION or not any(map(str.isalnum, token.form))
                yield _Child(token.pos.upper(), token.function, child, True, is_mark)
            elif isinstance(child, Node) and child.id in phrases:
                yield phrases[child.id]

    def attach(child: _Child, head: int) -> None:
        found.heads[child.word] = head
        unnamed = PUNCTUATION_RELATION if child.is_punctuation else UNSPECIFIED
        found.relations[child.word] = child.function or unnamed

    for node in reversed(tree.top_down()):
        if not (sisters := list(row(node.id))):
            continue
        if not (head := _told(node.category, sisters, rules or {})):
            head = _likeliest(node.category, sisters)
            found.unruled.append(node.category)
        for child in sisters:
            if child is not head:
                attach(child, head.word)
        is_mark = all(child.is_punctuation for child in sisters)
        phrases[node.id] = _Child(node.category.upper(), node.function, head.word, False, is_mark)

    # What hangs from the root depends on the largest part there, and punctuation on the phrase around it.
    spans, tops = tree.spans(), list(row(ROOT))
    sizes = {phrase.word: len(spans[id]) for id, phrase in phrases.items()}
    main = max(tops, key=lambda c: (marks_head(c.function), not c.is_punctuation, sizes.get(c.word, 0)))
    loose = {child.word for child in tops if child.is_punctuation and child.is_word}
    words = [position for position in range(len(tree.tokens)) if position not in loose]
    parents = {node.id: node.parent for node in tree.nodes}
    for child in (child for child in tops if child is not main):
        after = bisect(words, child.word)
        around = tree.tokens[words[after]].parent if child.word in loose and 0 < after < len(words) else ROOT
        while around != ROOT and words[after - 1] not in spans[around]:
            around = parents[around]
        attach(child, main.word if around == ROOT else phrases[around].word)
    return found


def _told(category: str, sisters: Sequence[_Child], rules: HeadRules) -> _Child | None:
    """The head by its function, by a rule, or as the only child that is no punctuation."""
    wordy = [child for child in sisters if not child.is_punctuation] or sisters
    if marked := next((child for child in sisters if marks_head(child.function)), None):
        return marked
    for labels, from_right in rules.get(category.upper(), ()):
        if fitting := ([child for child in sisters if child.label in labels] if labels else wordy):
            return fitting[-from_right]
    return wordy[0] if len(wordy) == 1 else None


def _likeliest(category: str, sisters: Sequence[_Child]) -> _Child:
    """The first word named like the phrase, as N is like NP; else a child with no function; else a word."""

    def merit(child: _Child) -> tuple[bool, int, bool, bool]:
        likeness = shared_start(category.upper(), child.label) * child.is_word
        return not child.is_punctuation, likeness, not child.function, child.is_word

    return max(sisters, key=merit)

"""The tiers of one tokenisation, as those of another."""

from collections.abc import Sequence

from more_itertools import map_reduce

from treegloss.combining.alignment import Alignment, aligned
from treegloss.tiers import arcs
from treegloss.tiers.cells import values_in, with_values
from treegloss.tiers.regrouping import regrouped
from treegloss.trees.tree import Token, Tree

_TAGS = ("upos", "xpos", "feats")


def projected(tree: Tree, words: Sequence[str], alignment: Alignment | None = None) -> Tree:
    """These words with the tree's tags and tiers, and no phrases.

    Of a word that was split, the largest piece has them. Words that were joined have the tag and the arc of
    the one that heads the others, and their other values in a row.
    """
    if tuple(words) == tree.words:
        mains, extras = list(tree.tokens), [token.extra for token in tree.tokens]
    else:
        targets, origins = alignment or aligned(tree.words, words)
        heads = arcs.heads(token.extra for token in tree.tokens)
        groups = map_reduce(targets, targets.__getitem__)
        sources = [groups.get(position, []) for position in range(len(words))]
        mains, extras = [], regrouped([token.extra for token in tree.tokens], sources)
        for position, group in enumerate(sources):
            main = min(group, key=lambda at: (heads[at] in group, at != origins[position]), default=None)
            mains.append(Token("") if main is None else tree.tokens[main])
            for name in _TAGS * (len(group) > 1):
                extras[position] = with_values(extras[position], name, values_in(mains[-1].extra, name))
    tokens = (
        Token(form, main.pos, lemma=main.lemma, morph=main.morph, extra=extra)
        for form, main, extra in zip(words, mains, extras, strict=True)
    )
    return Tree(tuple(tokens), id=tree.id, meta=tree.meta)

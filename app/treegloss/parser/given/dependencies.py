"""The arcs of a sentence, the phrases that they suggest, and the atoms by which a classifier knows them.

A *projection* is a word with the subtrees of some of its dependents. Most phrases of a treebank are
projections, whichever words it takes for heads. The phrases that the arcs *imply* are the whole subtrees of
several words, and the nodes are as flat as that leaves them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.chart.options import mask_of
from treegloss.parser.completion.functions import (
    HEAD_SYMBOL,
    OWN_SYMBOL,
    OWN_WORD,
    PARENT_SYMBOL,
    PARENT_WORD,
)
from treegloss.parser.given.classifier import Templates, atom
from treegloss.parser.given.tiers import NO_HEAD, Given
from treegloss.parser.grammar.outline import stretches

HEAD_FUNCTION = "head"
_CATEGORIES = {"NOUN": "NP", "PROPN": "NP", "PRON": "NP", "NUM": "QP", "VERB": "VP", "AUX": "VP"}
_CATEGORIES |= {"ADJ": "AP", "ADV": "AdvP", "ADP": "PP", "DET": "DP"}
_CHOICES = 4  # on one side of a head, the nearest few dependents are taken, or all but the farthest few
_FEW = 7  # dependents, of which any one or two may be left out

_SPAN = """
    + kind kind+gaps size+kind tag+kind rel+kind tag+rel+kind xpos+kind word+kind fine+kind above+rel+kind
    in_left+out_left in_right+out_right out_left+out_right+kind in_left+in_right+kind
    tag+in_left+out_left tag+in_right+out_right tag+out_left+out_right tag+in_left+in_right
    in_left+out_right in_right+out_left in_left+out_left+in_right+out_right
    tag+inside tag+outside inside+outside rel+outside tag+rel+out_left+out_right
    first+in_left first_xpos+in_left first_xpos+in_left+out_left before+out_left before_xpos+out_left
    in_left+kind in_right+kind out_left out_right xpos+in_left+out_left rel+in_left+out_left
"""
_NODE, _CHAIN = Templates("node", _SPAN), Templates("chain", _SPAN)
_TAG = Templates(
    "tag",
    """
    + tag xpos rel fine word suffix feats
    tag+rel xpos+rel word+rel word+tag tag+governs tag+xpos tag+rel+above
    """,
)
_FUNCTION = Templates(
    "function",
    """
    + path path+own path+parent path+own+parent path+own+parent+head path+own+side path+is_head rel+is_head
    rel+own+parent fine+is_head path+word path+governor path+tag path+governor+word is_head+own+parent
    path+governor_tag+own path+governs+is_head
    """,
)


class Projection(NamedTuple):
    head: int
    taken: tuple[int, ...]  # dependents
    is_trimmed: bool = False  # to the stretch around its head, as a treebank without crossings has it


class Dependencies:
    """The arcs between the words of a sentence, without the punctuation that the parser sets aside."""

    def __init__(self, given: Given, forms: Sequence[str], content: Sequence[int]) -> None:
        self.words = words = [given.words[position] for position in content]
        places = {position: word for word, position in enumerate(content)} | {NO_HEAD: NO_HEAD}
        self.heads = []
        self.dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]  # the last has the roots
        for word, (head, *_) in enumerate(words):
            while head not in places:
                head = given.words[head].head
            self.heads.append(places[head])
            self.dependents[places[head]].append(word)
        self._top_down = list(self.dependents[NO_HEAD])
        for word in self._top_down:
            self._top_down += self.dependents[word]
        self.subtrees = [1 << word for word in range(len(words))]
        for word in reversed(self._top_down):
            self.subtrees[word] += sum(self.subtrees[other] for other in self.dependents[word])
        self.relations = [word.deprel.partition(":")[0] for word in words]
        lower = [forms[position].lower() for position in content]
        texts = {
            "word": lower,
            "suffix": [form[-3:] for form in lower],
            "tag": [word.upos for word in words],
            "xpos": [word.xpos for word in words],
            "feats": [word.feats for word in words],
            "fine": [word.deprel for word in words],
            "rel": self.relations,
            "above": [words[head].upos if head != NO_HEAD else "" for head in self.heads],
            "governs": [self._relations(self.dependents[word]) for word in range(len(words))],
        }
        # The last row stands for no word.
        self._atoms = {name: np.array([*map(atom, column), 1]) for name, column in texts.items()}
        self.projections: dict[int, Projection] = {}
        """By the mask of their words."""
        for mask, projection in self._project():
            self.projections.setdefault(mask, projection)
        self.rows = {mask: row for row, mask in enumerate(self.projections)}

    def _relations(self, words: Sequence[int]) -> str:
        return " ".join(sorted({self.relations[word] for word in words}))

    def _project(self) -> Iterator[tuple[int, Projection]]:
        crossed = []
        for head, dependents in enumerate(self.dependents[:-1]):
            count, left = len(dependents), sum(word < head for word in dependents)
            choices = [
                tuple(dependents[left - before : left + after])
                for before, after in product(_numbers(left), _numbers(count - left))
            ]
            if 2 <= count <= _FEW:
                choices += [*combinations(dependents, count - 1), *combinations(dependents, count - 2)]
            for number, taken in enumerate(dict.fromkeys(choices)):
                mask = sum((self.subtrees[word] for word in taken), 1 << head)
                yield mask, Projection(head, taken)
                if len(parts := stretches(mask)) > 1 and (number or not taken):
                    crossed.append((next(part for part in parts if part[1] > head), head))
        for (start, end), head in crossed:
            taken = tuple(word for word in self.dependents[head] if start <= word < end)
            yield mask_of([start, end]), Projection(head, taken, True)

    @cached_property
    def is_implied(self) -> Array:
        """For each projection, whether the arcs imply it."""
        return np.array(
            [mask == self.subtrees[p.head] and bool(p.taken) for mask, p in self.projections.items()]
        )

    def matched(self, constituents: Iterable[tuple[int, int]]) -> dict[int, int]:
        """The chains of a tree's constituents, by the rows of their projections.

        Punctuation counts for nothing. It is among the words until a refit has found its convention.
        """
        words = sum(1 << word for word, relation in enumerate(self.relations) if relation != "punct")
        best_last = sorted(
            self.rows.items(), key=lambda pair: (self.is_implied[pair[1]], -pair[0].bit_count())
        )
        rows = {mask & words or mask: row for mask, row in best_last}
        return {rows[key]: chain for mask, chain in constituents if (key := mask & words or mask) in rows}

    @cached_property
    def categories(self) -> list[str]:
        """The category that the arcs imply for each projection."""
        found = []
        for head, taken, _ in self.projections.values():
            relations, tag = {self.relations[word] for word in taken}, self.words[head].upos
            if relations & {"nsubj", "csubj", "expl"} or (tag == "VERB" and self.heads[head] == NO_HEAD):
                found.append("S")
            elif "cop" in relations:
                found.append("VP")
            elif any(self.relations[word] == "case" and self.words[word].upos == "ADP" for word in taken):
                found.append("PP")
            else:
                found.append(_CATEGORIES.get(tag, "XP"))
        return found

    @cached_property
    def span_features(self) -> tuple[Array, Array]:
        """The features of each projection: for whether it is a node, and for its categories."""
        rows = []
        for mask, (head, taken, is_trimmed) in self.projections.items():
            omitted = [word for word in self.dependents[head] if word not in taken]
            left = [word for word in omitted if word < head]
            right = omitted[len(left) :]
            skips = bool(taken) and any(min(head, taken[0]) < word < max(head, taken[-1]) for word in omitted)
            first = (mask & -mask).bit_length() - 1
            rows.append((
                head, first, first - 1,
                taken[0] if taken and taken[0] < head else -1,
                taken[-1] if taken and taken[-1] > head else -1,
                left[-1] if left else -1, right[0] if right else -1,
                atom(self._relations(taken)), atom(self._relations(omitted)),
                bool(taken) + 2 * bool(omitted) + 4 * skips + 8 * is_trimmed,
                mask.bit_length() - first > mask.bit_count(), mask.bit_count().bit_length(),
            ))  # fmt: skip
        heads, firsts, befores, *others = np.array(rows).T
        own = self._atoms
        atoms = {name: column[heads] for name, column in own.items()}
        sides = (own["fine"][words] for words in others[:4])
        atoms |= zip(("in_left", "in_right", "out_left", "out_right"), sides, strict=True)
        atoms |= zip(("inside", "outside", "kind", "gaps", "size"), others[4:], strict=True)
        atoms |= {"first": own["word"][firsts], "first_xpos": own["xpos"][firsts]}
        atoms |= {"before": own["word"][befores], "before_xpos": own["xpos"][befores]}
        return _NODE.features(atoms), _CHAIN.features(atoms)

    @cached_property
    def tag_features(self) -> Array:
        return _TAG.features(self._atoms)[:-1]

    @cached_property
    def _lines(self) -> Array:
        """For each word, the words on the way down to it from its root, and then -1."""
        lines, depths = np.full((len(self.words), len(self.words) + 1), -1), [0] * len(self.words)
        for word in self._top_down:
            if (head := self.heads[word]) != NO_HEAD:
                lines[word], depths[word] = lines[head], depths[head] + 1
            lines[word, depths[word]] = word
        return lines[:, : max(depths) + 2]

    def function_features(self, arcs: Array, starts: Array) -> tuple[Array, list[str]]:
        """The features of each child of some phrases (see ``Contexts``), and its implied function.

        Treebanks differ in their heads, so a child is known by the arc that leads to it from the lowest word
        that is above all its siblings.
        """
        own, governor = arcs[:, OWN_WORD], arcs[:, PARENT_WORD]
        lines, others = self._lines[own], self._lines[governor]
        shared = ((lines == others) & (lines >= 0)).sum(axis=1)
        depth = np.repeat(np.minimum.reduceat(shared, starts[:-1]), np.diff(starts))
        rows = np.arange(len(arcs))
        top, other_top = lines[rows, depth], others[rows, depth]
        known = self._atoms
        atoms = {"rel": known["rel"][top], "fine": known["fine"][top], "governs": known["governs"][top]}
        atoms |= {"path": atoms["rel"] + 3 * known["rel"][other_top]}
        atoms |= {"is_head": own == governor, "side": np.sign(own - governor)}
        atoms |= {"own": arcs[:, OWN_SYMBOL] >> 1, "parent": arcs[:, PARENT_SYMBOL] >> 1}
        atoms |= {"head": arcs[:, HEAD_SYMBOL] >> 1, "word": known["word"][own], "tag": known["tag"][own]}
        atoms |= {"governor": known["word"][governor], "governor_tag": known["tag"][governor]}
        names = [*(word.deprel for word in self.words), HEAD_FUNCTION]
        is_top = arcs[:, PARENT_SYMBOL] >> 2 == 0
        implied = [
            "" if top else names[word] for top, word in zip(is_top.tolist(), top.tolist(), strict=True)
        ]
        return _FUNCTION.features(atoms), implied


def _numbers(dependents: int) -> list[int]:
    return [number for number in range(dependents + 1) if min(number, dependents - number) < _CHOICES]


dependencies = lru_cache(maxsize=64)(Dependencies)
"""``Dependencies`` from tuples, kept for re-prediction."""

"""How the same words, and the same construction, have been analysed before.

The index holds only hashes and the keys of trees. What a hash stands for is read off an example tree.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from treegloss.trees.parts import Part, children, label, parts, quoted
from treegloss.trees.shape import PUNCTUATION
from treegloss.trees.tree import ROOT, Node, Span, Token, Tree, runs

_ANALYSIS_BITS = 24


class Subject(NamedTuple):
    """What is analysed: a ``word``, ``phrase``, ``tag`` in context, row of ``children`` or ``role``."""

    kind: str
    text: str


class Analysis(NamedTuple):
    """How a subject is analysed. ``label`` is ``None`` for words that form no constituent."""

    label: str | None = None
    function: str = ""
    detail: str = ""


class Observation(NamedTuple):
    subject: Subject
    analysis: Analysis
    tokens: Span
    ref: str


class Tally(NamedTuple):
    """One analysis of a subject: its hash (``None`` for no constituent), and its newest trees."""

    code: int | None
    times: int
    trees: list[int]


class Wording:
    """A sentence's words in one case and, within phrases, without punctuation, which may hang anywhere."""

    def __init__(self, tree: Tree) -> None:
        self.folded = [unicodedata.normalize("NFC", word).casefold() for word in tree.words]
        self.positions = [
            position for position, token in enumerate(tree.tokens) if not _is_punctuation(token)
        ]
        self.words = [self.folded[position] for position in self.positions]
        self._places = {position: place for place, position in enumerate(self.positions)}

    def within(self, span: Span) -> Span:
        """The tokens of a span that are words."""
        return span.intersection(self._places)

    def phrase(self, span: Span) -> Subject:
        return Subject("phrase", quoted(self.words, self._placed(span)))

    def row(self, span: Span) -> list[str]:
        """The words of a continuous span, and none for a discontinuous one."""
        stretches = runs(self._placed(span))
        return self.words[slice(*stretches[0])] if len(stretches) == 1 else []

    def _placed(self, span: Span) -> Span:
        return frozenset(self._places[position] for position in span if position in self._places)


def _is_punctuation(part: Part) -> bool:
    if not isinstance(part, Token) or part.function:
        return False
    return part.pos in PUNCTUATION or all(unicodedata.category(sign)[0] == "P" for sign in part.form)


def observations(tree: Tree) -> Iterator[Observation]:
    """Every analysis in a tree. A unary chain is one analysis of its words, under its top node."""
    wording, table, below, spans = Wording(tree), parts(tree), children(tree), tree.spans()
    tags = ["#", *(token.pos for token in tree.tokens), "#"]
    for position, token in enumerate(tree.tokens):
        parent = "" if token.parent == ROOT else label(table[f"n{token.parent}"])
        seen = Analysis(token.pos, token.function, parent), frozenset([position]), f"t{position}"
        yield Observation(Subject("word", wording.folded[position]), *seen)
        yield Observation(Subject("tag", "{} [{}] {}".format(*tags[position : position + 3])), *seen)
    chains: dict[Span, list[Node]] = defaultdict(list)
    details = {}
    for node in tree.top_down():
        if span := wording.within(spans[node.id]):
            chains[span].append(node)
            family = (table[ref] for ref in below[node.id])
            row = [(part.function, label(part) or "∅") for part in family if not _is_punctuation(part)]
            details[node.id] = " ".join(f"{function}:{name}" if function else name for function, name in row)
            subject = Subject("children", " ".join(name for _, name in row))
            yield Observation(subject, Analysis(node.category, "", details[node.id]), span, f"n{node.id}")
            opening = wording.folded[min(span)] + " …" * (len(span) > 1)
            place = "" if node.parent == ROOT else f" in {label(table[f'n{node.parent}'])}"
            subject = Subject("role", f"{node.category} “{opening}”{place}")
            yield Observation(subject, Analysis(node.category, node.function), span, f"n{node.id}")
    for span, chain in chains.items():
        analysis = Analysis(" › ".join(n.category for n in chain), chain[0].function, details[chain[-1].id])
        yield Observation(wording.phrase(span), analysis, span, f"n{chain[0].id}")


def unbracketed(tree: Tree, row: Sequence[str]) -> Iterator[Span]:
    """The places where a row of words stands without being a constituent."""
    wording, spans = Wording(tree), tree.spans()
    bracketed = {wording.within(spans[node.id]) for node in tree.nodes}
    for start in range(len(wording.words)):
        place = slice(start, start + len(row))
        if wording.words[place] == row and (span := frozenset(wording.positions[place])) not in bracketed:
            yield span


def code(subject: Subject, analysis: Analysis) -> int:
    """A hash by which the analyses of one subject sort together."""
    own = _hash(f"{analysis.label}\0{analysis.function}\0{analysis.detail}", _ANALYSIS_BITS)
    return _lowest(subject) | own


def _lowest(subject: Subject) -> int:
    return _hash(f"{subject.kind}\0{subject.text}", 63 - _ANALYSIS_BITS) << _ANALYSIS_BITS


def _hash(text: str, bits: int = 63) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> (64 - bits)


class _Rows(NamedTuple):
    """Hashes, each with the key of the tree that it comes from."""

    values: np.ndarray
    trees: np.ndarray

    @classmethod
    def from_hashes(cls, key: int, values: list[int]) -> "_Rows":
        return cls(np.array(values, np.int64), np.full(len(values), key, np.int32))

    @classmethod
    def joined(cls, *pieces: "_Rows") -> "_Rows":
        return cls(*map(np.concatenate, zip(cls.from_hashes(0, []), *pieces, strict=True)))

    def where(self, chosen: np.ndarray | slice) -> "_Rows":
        return _Rows(self.values[chosen], self.trees[chosen])

    def without(self, keys: Sequence[int]) -> "_Rows":
        return self.where(~np.isin(self.trees, keys)) if keys else self

    def in_order(self) -> "_Rows":
        return self.where(np.argsort(self.values, kind="stable"))


class _Table(NamedTuple):
    """The codes of all observations, and the running text with a 0 after each sentence."""

    codes: _Rows
    text: _Rows

    @classmethod
    def from_tree(cls, key: int, tree: Tree) -> "_Table":
        codes = [code(seen.subject, seen.analysis) for seen in observations(tree)]
        return cls(
            _Rows.from_hashes(key, codes), _Rows.from_hashes(key, [*map(_hash, Wording(tree).words), 0])
        )

    @classmethod
    def joined(cls, *tables: "_Table") -> "_Table":
        return cls(_Rows.joined(*(t.codes for t in tables)), _Rows.joined(*(t.text for t in tables)))

    def without(self, keys: Sequence[int]) -> "_Table":
        return _Table(self.codes.without(keys), self.text.without(keys))

    def occurrences(self, words: Sequence[str]) -> _Rows:
        starts = np.flatnonzero(self.text.values == _hash(words[0]))
        for offset, word in enumerate(words[1:], 1):
            starts = starts[self.text.values[starts + offset] == _hash(word)]
        return self.text.where(starts)


class Precedents:
    """The index: a large sorted table, read-only so that it can be mapped, and a small recent one."""

    def __init__(self, base: _Table) -> None:
        self._base = base
        self._recent = _Table.joined()
        self._waiting: list[tuple[int, Tree]] = []
        self._forgotten: list[int] = []

    @classmethod
    def from_trees(cls, trees: Mapping[int, Tree]) -> "Precedents":
        table = _Table.joined(*(_Table.from_tree(key, tree) for key, tree in trees.items()))
        return cls(table._replace(codes=table.codes.in_order()))

    def learn(self, key: int, tree: Tree) -> None:
        self._waiting.append((key, tree))

    def prepare(self) -> None:
        """Index the trees that have been learned. No suggestion needs them, so this waits for a question."""
        if self._waiting:
            self._recent = _Table.joined(self._recent, *(_Table.from_tree(*one) for one in self._waiting))
            self._waiting = []

    def forget(self, key: int) -> None:
        self.prepare()
        self._recent = self._recent.without([key])
        self._forgotten.append(key)

    def arrays(self) -> list[np.ndarray]:
        self.prepare()
        table = _Table.joined(self._base.without(self._forgotten), self._recent)
        return [*table.codes.in_order(), *table.text]

    @classmethod
    def from_arrays(cls, arrays: Sequence[np.ndarray]) -> "Precedents":
        return cls(_Table(_Rows(*arrays[:2]), _Rows(*arrays[2:])))

    def find(self, subject: Subject, examples: int, row: Sequence[str] = ()) -> list[Tally]:
        """The analyses of a subject, most frequent first.

        With ``row``, the words of a continuous phrase, also the times that they formed no constituent.
        """
        self.prepare()
        low = _lowest(subject)
        start, end = np.searchsorted(self._base.codes.values, [low, low + (1 << _ANALYSIS_BITS)])
        recent = self._recent.codes
        rows = _Rows.joined(
            self._base.codes.where(slice(start, end)).without(self._forgotten),
            recent.where(recent.values >> _ANALYSIS_BITS == low >> _ANALYSIS_BITS),
        ).in_order()
        codes, starts = np.unique(rows.values, return_index=True)
        groups = list(zip(codes.tolist(), np.split(rows.trees, starts[1:]), strict=False))
        if row:
            found = self._base.occurrences(row).without(self._forgotten), self._recent.occurrences(row)
            keys, times = np.unique(_Rows.joined(*found).trees, return_counts=True)
            bracketed = rows.trees[np.isin(rows.trees, keys)]
            times -= np.bincount(np.searchsorted(keys, bracketed), minlength=len(keys))
            groups.append((None, np.repeat(keys, times.clip(0))))
        tallies = (Tally(c, len(t), np.unique(t)[::-1][:examples].tolist()) for c, t in groups if len(t))
        return sorted(tallies, key=lambda tally: (-tally.times, -tally.trees[0]))

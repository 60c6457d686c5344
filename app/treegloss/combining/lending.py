"""Giving sentences the tiers that the same sentences have in another file."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from more_itertools import map_reduce

from treegloss.combining.alignment import aligned, letters
from treegloss.combining.leaves import GLOSSED, WORDS, leaves
from treegloss.combining.projection import projected
from treegloss.glosses import tiers as glossed
from treegloss.glosses.sentence import Sentence, Word
from treegloss.tiers import arcs
from treegloss.tiers.cells import Attributes, values_in
from treegloss.tiers.naming import declared
from treegloss.trees.tree import Token, Tree

ALIKE = 0.8
"""Two sentences are the same if this share of their letters is."""
RARE = 20
"""A word in at most so many sentences leads to those that a respelled sentence may be."""
_OF_THE_FILE = ("newdoc", "newpar", "comment", "annotat", "guessed", "discussion", arcs.DERIVED_NOTE, "_")
"""How the names begin of metadata that tell of a file or of the work on it, and not of the sentence."""
_OF_ARCS = (arcs.NUMBER, arcs.HEAD, arcs.RELATION, arcs.ENHANCED)

Value = Tree | Sentence


class Lender:
    """The sentences of one file, which lend their tiers. A value that a sentence has already stays."""

    def __init__(self, values: Sequence[Value], kind: str = WORDS) -> None:
        """``kind`` says what the leaves of the trees are, if these values are glossed."""
        self._values = values
        self._trees = [leaves(one, kind) if isinstance(one, Sentence) else one for one in values]
        self._texts = [letters(tree.words) for tree in self._trees]
        self.missed: list[str] = []
        """The ids or numbers of the sentences that the file lacks."""
        self.inexact: list[str] = []
        """Those of the sentences that it has with other letters."""
        self.differing = Counter[str]()
        """For each tier, in how many places the file has another value."""

    def lend(self, borrowers: Sequence[Any]) -> list[Any]:
        """The trees or glossed sentences, with the tiers of their partners."""
        own = [leaves(one) if isinstance(one, Sentence) else one for one in borrowers]
        partners, found = self._partners(own), list(borrowers)
        for number, value in enumerate(borrowers):
            if (place := partners.get(number)) is None:
                self.missed.append(value.id or str(number + 1))
                continue
            if letters(own[number].words) != self._texts[place]:
                self.inexact.append(value.id or str(number + 1))
            if isinstance(value, Tree):
                found[number] = self._to_tree(value, self._trees[place])
            else:
                found[number] = self._to_glossed(value, self._values[place])
        return found

    def _partners(self, own: Sequence[Tree]) -> dict[int, int]:
        """By letters, and then by nearly the same letters; each first with the same id, and then without.

        Equal letters come before an equal id, since two files may well number a paradigm differently.
        """
        places, texts = range(len(self._trees)), [letters(tree.words) for tree in own]
        named = {(self._trees[place].id, self._texts[place]): place for place in reversed(places)}
        keys = ((tree.id, text) for tree, text in zip(own, texts, strict=True))
        found = {number: named[key] for number, key in enumerate(keys) if key[0] and key in named}
        left = set(places) - set(found.values())
        free = map_reduce(sorted(left, reverse=True), self._texts.__getitem__)
        for number, text in enumerate(texts):
            if number not in found and free.get(text):
                found[number] = free[text].pop()
                left.remove(found[number])
        by_id, known = map_reduce(sorted(left), lambda place: self._trees[place].id), set(self._texts)
        # A sentence that the file has less often is no respelling of another.
        waiting = [number for number, text in enumerate(texts) if number not in found and text not in known]
        for number in (number for number in waiting if own[number].id):
            namesakes = [place for place in by_id.get(own[number].id, [])[:RARE] if place in left]
            if (place := self._closest(texts[number], namesakes)) is not None:
                found[number] = place
                left.remove(place)
        uses = ((letters([word]), place) for place in sorted(left) for word in set(self._trees[place].words))
        by_word = map_reduce(uses, lambda use: use[0], lambda use: use[1])
        for number in (number for number in waiting if number not in found):
            lists = (by_word.get(letters([word]), ()) for word in own[number].words)
            votes = Counter(place for some in lists if len(some) <= RARE for place in some if place in left)
            if (place := self._closest(texts[number], [p for p, _ in votes.most_common(3)])) is not None:
                found[number] = place
                left.remove(place)
        return found

    def _closest(self, text: str, places: Sequence[int]) -> int | None:
        ratios = {place: _likeness(text, self._texts[place]) for place in places}
        return max((p for p in ratios if ratios[p] >= ALIKE), key=ratios.__getitem__, default=None)

    def _added(self, own: Attributes, offered: Attributes) -> Attributes:
        """The offered pairs under names that are still free."""
        names = {name for name, _ in own}
        differing = {
            name for name, _ in offered if name in names and values_in(own, name) != values_in(offered, name)
        }
        self.differing.update(differing - {"text", "title"})
        return tuple(pair for pair in offered if pair[0] not in names)

    def _about_sentence(self, own: Attributes, lender: Tree) -> Attributes:
        return self._added(own, tuple(pair for pair in lender.meta if not pair[0].startswith(_OF_THE_FILE)))

    def _about_words(self, own: Tree, lender: Tree) -> list[Token]:
        """The lender's tokens, as ours. Two sets of arcs are never mixed."""
        left_out = ("before", "after", *_OF_ARCS * _has_arcs(own))
        return [
            token._replace(extra=tuple(p for p in token.extra if p[0] not in left_out and p[0][:1] != "_"))
            for token in projected(lender, own.words).tokens
        ]

    def _to_tree(self, tree: Tree, lender: Tree) -> Tree:
        """A sentence with tags of its own gets the lender's as tiers."""
        is_tagged = bool(tree.nodes) or any(token.pos for token in tree.tokens)
        has_lemmas, tokens = any(token.lemma for token in tree.tokens), []
        name = "tag" if _is_glossed(lender) and not _has_arcs(lender) else "upos"
        for token, other in zip(tree.tokens, self._about_words(tree, lender), strict=True):
            offered = other.extra
            if is_tagged:
                offered += tuple(pair for pair in ((name, other.pos), ("feats", other.morph)) if pair[1])
            else:
                token = token._replace(pos=other.pos, morph=token.morph or other.morph)
            lemma = token.lemma if has_lemmas else other.lemma
            tokens.append(token._replace(lemma=lemma, extra=token.extra + self._added(token.extra, offered)))
        return tree._replace(tokens=tuple(tokens), meta=tree.meta + self._about_sentence(tree.meta, lender))

    def _to_glossed(self, sentence: Sentence, value: Value) -> Sentence:
        """Glosses themselves are the sentence's analysis, and no tier of it."""
        own = leaves(sentence)
        if isinstance(value, Sentence):
            words = list(sentence.words)
            for old, new in aligned(value.forms, sentence.forms).targets.items():
                words[new] = self._to_morphemes(words[new], value.words[old])
            sentence = sentence._replace(words=tuple(words))
            bare = (word._replace(morphemes=(), gloss="") for word in value.words)
            lender, not_lent = leaves(value._replace(words=tuple(bare), unaligned=())), ["id"]
        else:
            lender, not_lent = value, ["id", *GLOSSED[:-1]]
        words = []
        for word, other in zip(sentence.words, self._about_words(own, lender), strict=True):
            pairs = (("lemma", other.lemma), ("feats", other.morph), *other.extra)
            offered = tuple(pair for pair in pairs if pair[1] and pair[0] not in not_lent)
            words.append(
                word._replace(pos=word.pos or other.pos, extra=word.extra + self._added(word.extra, offered))
            )
        sentence = sentence._replace(words=tuple(words))
        added = self._about_sentence((*own.meta, ("text", "")), lender)
        for name in dict(added):
            is_metadata = bool(values_in(value.meta, name)) and not name.startswith(("translation", "note"))
            sentence = glossed.filled(
                sentence, declared("sentence", name, is_metadata), {"": values_in(added, name)}
            )
        return sentence

    def _to_morphemes(self, word: Word, other: Word) -> Word:
        if [m.form for m in word.morphemes] != [m.form for m in other.morphemes]:
            return word
        morphemes = (
            m._replace(extra=m.extra + self._added(m.extra, tuple(p for p in o.extra if p[0][:1] != "_")))
            for m, o in zip(word.morphemes, other.morphemes, strict=True)
        )
        return word._replace(morphemes=tuple(morphemes))


def _has_arcs(tree: Tree) -> bool:
    return any(head is not None for head in arcs.heads(token.extra for token in tree.tokens))


def _is_glossed(tree: Tree) -> bool:
    return any(name in GLOSSED for token in tree.tokens for name, _ in token.extra)


def _likeness(first: str, second: str) -> float:
    if first == second:
        return 1.0
    matcher = SequenceMatcher(None, first[:600], second[:600], autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= ALIKE else 0.0

"""Respelling a glossed sentence or a tree. Its labels, its structure and its translations stay."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import pairwise

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.usage import HEADWORD, HOMOGRAPH, typed_form, usages
from treegloss.glosses.sentence import INFIX, Morpheme, Sentence, Word
from treegloss.glosses.spelling import nfc
from treegloss.respelling import words
from treegloss.respelling.speller import Speller
from treegloss.respelling.words import Doubt
from treegloss.tiers.cells import GIVEN_FOR, Attributes, values_in, with_values
from treegloss.tiers.declaration import Holder
from treegloss.tiers.staleness import plain
from treegloss.trees.tree import Token, Tree

_OF_WORDS = ("morphemes", "word", "subt", "correct", "lemma", "cf", "morpheme cf", "before")
SPELLING = frozenset(("sentence:text", "morpheme:cf", *(f"word:{name}" for name in _OF_WORDS)))
"""The ids of the tiers that are known to be written in the language."""

_BOUNDARY = re.compile(r"([-=~<>])")
_CONTRACTION = re.compile(r"^([0-9]+-[0-9]+\t)([^\t]+)", re.MULTILINE)
"""CoNLL-U's line for several words that are written as one."""


class Respelling:
    def __init__(
        self,
        speller: Speller,
        tiers: Collection[str] = SPELLING,
        homographs: Sequence[tuple[LexicalEntry, int]] = (),
        kept: Collection[str] = (),
    ) -> None:
        """``tiers`` are the ids of those that change too.

        A morpheme that names one of the ``homographs`` gets its new number, if it has any. One that names a
        ``kept`` headword goes on naming that.
        """
        self.speller, self.tiers, self.kept = speller, tiers, kept
        self._homographs = Linker(dict(enumerate(entry for entry, _ in homographs)))
        self._numbers = {id: number for id, (_, number) in enumerate(homographs) if number}
        self._spelled = lru_cache(maxsize=2**16)(partial(words.word, speller))

    def analysis(self, analysis: Sentence | Tree) -> tuple[Sentence | Tree, set[Doubt]]:
        doubts: set[Doubt] = set()
        if isinstance(analysis, Tree):
            return self._tree(analysis, doubts), doubts
        return self._sentence(analysis, doubts), doubts

    def _sentence(self, sentence: Sentence, doubts: set[Doubt]) -> Sentence:
        new = sentence._replace(words=tuple(self.word(word, doubts) for word in sentence.words))
        line = partial(words.line, self.speller, old=sentence.forms, new=new.forms)
        text = sentence.text and line(sentence.text)
        return new._replace(
            text=text * (text == sentence.text or text != " ".join(new.forms)),
            tiers=self._values("sentence", sentence.tiers, line),
            meta=self._of_sentence(sentence.meta, line),
        )

    def _of_sentence(self, meta: Attributes, line: Callable[[str], str]) -> Attributes:
        """A half of a split sentence remembers the line that its translation was given for."""
        pairs = self._values("sentence", meta, line)
        return tuple((name, nfc(line(one)) if name.startswith(GIVEN_FOR) else one) for name, one in pairs)

    def word(self, word: Word, doubts: set[Doubt]) -> Word:
        if word.punctuation:
            return word
        pieces, hosts = _pieces(word.morphemes)
        new = self._spelled(word.form, pieces, hosts)
        doubts |= new.doubts
        morphemes = []
        for number, m in enumerate(self._renumbered(word)):
            form = "".join(piece for piece, host in zip(new.pieces, hosts, strict=True) if host == number)
            if m.boundary == INFIX:
                before = hosts.index(number)
                own = zip(new.pieces[:before], hosts, strict=False)
                m = m._replace(at=sum(len(piece) for piece, host in own if host == hosts[before - 1]))
            morphemes.append(m._replace(form=form, extra=self._of_morpheme(m, form)))
        extra = self._of_word(word.extra, word.form, new.form, doubts)
        return word._replace(form=new.form, morphemes=tuple(morphemes), extra=extra)

    def _of_morpheme(self, morpheme: Morpheme, form: str) -> Attributes:
        if not morpheme.extra:
            return ()
        pairs = self._noted(
            self._values("morpheme", morpheme.extra, self.speller.marked), morpheme.form, form
        )
        named = values_in(morpheme.extra, HEADWORD)
        if self.kept and named and nfc(typed_form(named[0])[0]) in self.kept:
            return with_values(pairs, HEADWORD, named)
        return pairs

    def _renumbered(self, word: Word) -> tuple[Morpheme, ...]:
        """Its morphemes, with the new numbers of the entries that they name."""
        if not (self._numbers and any(values_in(m.extra, HEADWORD) for m in word.morphemes)):
            return word.morphemes
        links = (usage.headword and self._homographs.link(usage) for usage in usages(word.morphemes))
        numbers = (link and self._numbers.get(link[0]) for link in links)
        return tuple(
            m._replace(extra=with_values(m.extra, HOMOGRAPH, [str(number)])) if number else m
            for m, number in zip(word.morphemes, numbers, strict=True)
        )

    def _tree(self, tree: Tree, doubts: set[Doubt]) -> Tree:
        new = tree._replace(tokens=tuple(self._token(token, doubts) for token in tree.tokens))
        nodes = (
            node._replace(extra=self._values("node", node.extra, self.speller.marked)) for node in tree.nodes
        )
        line = partial(words.line, self.speller, old=tree.words, new=new.words)
        return new._replace(
            nodes=tuple(nodes) if any(node.extra for node in tree.nodes) else tree.nodes,
            meta=self._of_sentence(tree.meta, line),
        )

    def _token(self, token: Token, doubts: set[Doubt]) -> Token:
        if _BOUNDARY.match(token.form) or _BOUNDARY.match(token.form[-1]) or token.form == "Ø":
            form = self.speller.marked(token.form)
        else:
            segmented = "".join(values_in(token.extra, "morphemes"))
            new = self._spelled(token.form, tuple(_BOUNDARY.split(segmented)[::2]) if segmented else ())
            form = new.form
            doubts |= new.doubts
        lemma = form if token.lemma == token.form else self.speller.marked(token.lemma)
        return token._replace(
            form=form, lemma=lemma, extra=self._of_word(token.extra, token.form, form, doubts)
        )

    def _of_word(self, pairs: Attributes, old: str, new: str, doubts: set[Doubt]) -> Attributes:
        """Some tiers hold pieces of the word, and change as those do."""
        if not pairs:
            return ()
        found = self._noted(self._values("word", pairs, self.speller.marked), old, new)
        for name in dict(pairs):
            if f"word:{name}" not in self.tiers:
                continue
            values = values_in(pairs, name)
            if name == "subt":
                spelled = self._spelled(old, values)
                doubts |= spelled.doubts
                found = with_values(found, name, spelled.pieces)
            elif name == "morphemes":
                found = with_values(found, name, [self._segmented(one, old) for one in values])
            elif name in ("cf", "morpheme cf") and _BOUNDARY.search(values[0][1:-1]):
                found = with_values(found, name, [self._segmented(one, "") for one in values])
            elif name == "before":
                lines = (
                    _CONTRACTION.sub(lambda one: one[1] + self.speller.marked(one[2]), text)
                    for text in values
                )
                found = with_values(found, name, [*lines])
        return found

    def _segmented(self, text: str, form: str) -> str:
        parts = _BOUNDARY.split(text)
        parts[::2] = self._spelled(form or text, tuple(parts[::2])).pieces
        return "".join(parts)

    def _values(self, holder: Holder, pairs: Attributes, respelled: Callable[[str], str]) -> Attributes:
        return tuple(
            (name, respelled(one) if f"{holder}:{name}" in self.tiers else one) for name, one in pairs
        )

    def _noted(self, pairs: Attributes, old: str, new: str) -> Attributes:
        """What a value was given for is respelled too, so that it is no more stale than it was."""

        def basis(text: str) -> str:
            form, quote, gloss = text.partition(" ‘")
            known = {plain(nfc(old)): plain(new)} | ({} if quote else {nfc(old): new})
            return nfc(known.get(form) or self.speller.marked(form)) + quote + gloss

        return tuple((name, basis(one) if name.startswith(GIVEN_FOR) else one) for name, one in pairs)


def _pieces(morphemes: tuple[Morpheme, ...]) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The stretches of morphemes in the order in which they are written, and the morpheme of each."""
    found: list[tuple[str, int]] = []
    starts = [number for number, m in enumerate(morphemes) if m.boundary != INFIX]
    for host, end in pairwise([*starts, len(morphemes)]):
        form, reached = morphemes[host].form, 0
        for number, infix in enumerate(morphemes[host + 1 : end], host + 1):
            found += [(form[reached : infix.at], host), (infix.form, number)]
            reached = infix.at
        found.append((form[reached:], host))
    return tuple(piece for piece, _ in found), tuple(number for _, number in found)

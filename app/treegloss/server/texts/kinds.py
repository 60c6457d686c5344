"""What the texts of a treebank and of a glossing project do differently."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from treegloss.formats import TREES
from treegloss.formats.glosses.eaf import segments
from treegloss.formats.glosses.eaf.segments import Stretch
from treegloss.glosses.editing import boundaries as of_glosses
from treegloss.glosses.notation import MISSING, labels, segmented, unescaped
from treegloss.glosses.scheme.labelling import LABELLINGS
from treegloss.glosses.sentence import Attributes, LabelTier, Sentence, Word
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects.settings import GlossSettings
from treegloss.tiers.cells import SEPARATOR, by_name
from treegloss.trees.editing import boundaries as of_trees
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.tree import Tree


class Line(NamedTuple):
    """A line that can stand under the words, or under the sentence."""

    id: str
    title: str
    is_shown: bool


class Kind(Hashable, Protocol):
    @property
    def format(self) -> str:
        """The one that holds all of a sentence."""

    @property
    def unanalysed(self) -> str:
        """What the sentences are called of which ``is_unanalysed`` is true."""

    @property
    def lines(self) -> list[Line]:
        """Those that are no declared tiers."""

    def is_unanalysed(self, analysis: Json) -> bool: ...

    def typed(self, words: Sequence[str], line: str, meta: Attributes) -> Any:
        """A new sentence. ``line`` is how it was typed."""

    def stretch(self, meta: Attributes) -> Stretch | None:
        """The time that a sentence or a segment of an ELAN file takes, which no other can have."""

    def columns(self, analysis: Json) -> list[dict[str, str]]:
        """For each word its ``form``, and its values by the id of their line or tier. None is a guess."""

    @property
    def stays_accepted(self) -> bool:
        """Whether splitting and joining leave every decision of an analysis as it was."""

    def work(self, analysis: Json) -> Json:
        """An analysis in the shape of a draft, which is what is split and joined."""

    def analysis(self, work: Json) -> Json: ...

    def split(self, work: Json, position: int) -> list[Json]: ...

    def join(self, first: Json, second: Json) -> Json: ...


def _values(holder: str, pairs: Attributes) -> dict[str, str]:
    return {f"{holder}:{name}": SEPARATOR.join(values) for name, values in by_name(pairs).items()}


@dataclass(frozen=True)
class Trees:
    format: str = "jsonl"
    unanalysed: str = "Without a tree"
    stays_accepted: bool = False

    @property
    def lines(self) -> list[Line]:
        return [Line("pos", "Tag", False), Line("lemma", "Lemma", False), Line("morph", "Morphology", False)]

    def is_unanalysed(self, analysis: Json) -> bool:
        return not analysis.get("nodes")

    def typed(self, words: Sequence[str], line: str, meta: Attributes) -> Tree:
        return Tree.flat(words)._replace(meta=(*[("text", line)] * (line != " ".join(words)), *meta))

    def stretch(self, meta: Attributes) -> Stretch | None:
        """A tree has no ELAN tier, so its speaker stands for one, hashed like all that is remembered."""
        times = Sentence(meta=meta).times()
        return Stretch(str(hash(dict(meta).get("speaker", ""))), *times) if times else None

    def columns(self, analysis: Json) -> list[dict[str, str]]:
        return [
            {name: token.get(name, "") for name in ("form", "pos", "lemma", "morph")}
            | _values("word", token.get("extra", ()))
            for token in analysis["tokens"]
        ]

    def work(self, analysis: Json) -> Json:
        return Draft(Tree.from_json(analysis)).to_json()

    def analysis(self, work: Json) -> Json:
        return Draft.from_json(work).tree.to_json()

    def split(self, work: Json, position: int) -> list[Json]:
        return [half.to_json() for half in of_trees.split(Draft.from_json(work), position)]

    def join(self, first: Json, second: Json) -> Json:
        return of_trees.join(Draft.from_json(first), Draft.from_json(second)).to_json()


@dataclass(frozen=True)
class Glosses:
    main: LabelTier
    """The label that every word is to have."""
    format: str = "gloss-jsonl"
    unanalysed: str = "Not fully glossed"
    stays_accepted: bool = True

    @property
    def lines(self) -> list[Line]:
        is_glossed = self.main == "gloss"
        return [
            Line("morphemes", "Morphemes", is_glossed),
            Line("gloss", "Gloss", is_glossed),
            Line("pos", "Part of speech", not is_glossed),
        ]

    def is_unanalysed(self, analysis: Json) -> bool:
        def has_label(word: Json) -> bool:
            parts = [one for one in word.get("morphemes", ()) if one["form"]]
            return bool(word.get(self.main) or (parts and all(one.get(self.main) for one in parts)))

        words = analysis["words"]
        return not words or not all(word.get("punctuation") or has_label(word) for word in words)

    def typed(self, words: Sequence[str], line: str, meta: Attributes) -> Sentence:
        return Sentence.plain(words)._replace(text=line * (line != " ".join(words)), meta=meta)

    def stretch(self, meta: Attributes) -> Stretch | None:
        return segments.stretch(meta)

    def columns(self, analysis: Json) -> list[dict[str, str]]:
        return [self._column(word) for word in Sentence.from_json(analysis).confirmed().words]

    def work(self, analysis: Json) -> Json:
        return self._work(Sentence.from_json(analysis))

    def analysis(self, work: Json) -> Json:
        return self._sentence(work).to_json(compact=True)

    def split(self, work: Json, position: int) -> list[Json]:
        halves = of_glosses.split(self._sentence(work), position)
        return [
            self._work(half, _blanks(work, shift, len(half.words)))
            for half, shift in zip(halves, (0, -position), strict=True)
        ]

    def join(self, first: Json, second: Json) -> Json:
        one, two = self._sentence(first), self._sentence(second)
        size = len(one.words) + len(two.words)
        blanks = _blanks(first, 0, len(one.words)) + _blanks(second, len(one.words), size)
        return self._work(of_glosses.join(one, two), blanks)

    def _work(self, sentence: Sentence, blanks: Sequence[str] = ()) -> Json:
        return {"sentence": sentence.to_json(), "blanks": list(blanks)}

    def _sentence(self, work: Json) -> Sentence:
        return Sentence.from_json(work.get("sentence", {}))

    def _column(self, word: Word) -> dict[str, str]:
        if word.punctuation:
            return {"form": word.form}
        found = {"morphemes": segmented(word.morphemes), "gloss": labels(word), "pos": labels(word, "pos")}
        found = {name: unescaped(text) for name, text in found.items() if text != MISSING}
        parts = [_values("morpheme", one.extra) for one in word.morphemes]
        for name in {name for part in parts for name in part}:
            found[name] = " · ".join(part.get(name, "–") for part in parts)
        return {"form": word.form} | found | _values("word", word.extra)


def _blanks(work: Json, shift: int, size: int) -> list[str]:
    """The cells that a draft leaves blank on purpose, once its words have moved in a sentence of this size.

    >>> _blanks({"blanks": ["0:0:gloss", "2:1:pos"]}, -1, 2)
    ['1:1:pos']
    """
    keys = work.get("blanks")
    cells = (re.fullmatch(r"(\d{1,9})(:.*)", str(key)) for key in (keys if isinstance(keys, list) else ()))
    return [f"{word}{cell[2]}" for cell in cells if cell and 0 <= (word := int(cell[1]) + shift) < size]


def kind_of(project: Project) -> Kind:
    if project.task == TREES:
        return Trees()
    return Glosses(LABELLINGS[GlossSettings.from_project(project).labels].main)

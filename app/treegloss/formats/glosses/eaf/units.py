"""From an annotation, with those under it, to a sentence, a word or a morpheme."""

from collections.abc import Iterator

from treegloss.formats.glosses.eaf.document import Annotation, Tier
from treegloss.formats.glosses.eaf.layout import (
    ID,
    STYLE,
    Layout,
    Memory,
    Remembered,
    is_frozen,
    joined,
    memo,
)
from treegloss.formats.glosses.interlinear import morphs
from treegloss.formats.glosses.interlinear.lines import ROWS, aligned, with_line, with_text
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.glosses.notation import MISSING, surface, unescaped, with_labels
from treegloss.glosses.sentence import AFFIX, LABEL_TIERS, Attributes, Sentence, Word


class Unit:
    """A sentence, a word or a morpheme, with the annotations that speak of it."""

    def __init__(self, annotation: Annotation, layout: Layout) -> None:
        self.annotation, self.layout = annotation, layout
        self.own: dict[Tier, list[Annotation]] = {}
        self.parts: list[Annotation] = []
        self._gather(annotation)
        self.values = [
            (
                tier.slot,
                joined(tier, [a.value for a in own], layout) if len(own) > 1 else own[0].value.strip(),
            )
            for tier in layout.members[annotation.tier]
            if (own := self.own.get(tier))
        ]

    def _gather(self, annotation: Annotation, everything: bool = False) -> None:
        self.own.setdefault(annotation.tier, []).append(annotation)
        for child in annotation.children:
            if everything or child.tier not in self.layout.members:
                self._gather(child, everything)
            else:
                self.parts.append(child)

    def __call__(self, role: str) -> str:
        return next((value for where, value in self.values if where.role == role and value), "")

    def entries(self, bare: Word | None = None) -> list[tuple[int, Remembered]]:
        """What to remember of its annotations and, if it is a ``bare`` word, of all those under it."""
        for part in self.parts if bare else ():
            self._gather(part, everything=True)
        found = []
        for tier, own in self.own.items():
            has_value = len(own) > 1 or (bare and is_frozen(tier, self.layout, bare.punctuation))
            for a in own:
                is_first = a is self.annotation and tier is self.layout.anchor
                times = [time.value for time in a.times] if a.times else [None, None]
                has_slots = is_first and a.times and (tier.above or None in times)
                entry = Remembered(
                    a.id,
                    a.value.strip() if has_value else None,
                    (None, None) if not a.times or (is_first and not has_slots) else times,
                    a.parent.id
                    if a.parent and (is_first or len(self.own.get(a.parent.tier, ())) > 1)
                    else "",
                    [time.id for time in a.times] if a.times and has_slots else (),
                    list(a.attributes.items()) if a.attributes else (),
                )
                found += [(tier.number, entry)] * bool(ID.fullmatch(a.id))
        return sorted(found, key=lambda pair: (pair[0] != self.annotation.tier.number, pair[0]))

    def extra(self, bare: Word | None = None) -> Attributes:
        kept = ((where.key, value) for where, value in self.values if where.role == "keep" and value)
        return (*kept, *memo(self.entries(bare)))

    def cell(self) -> Cell:
        return Cell(self("morphemes"), self("gloss"), self("pos"), self.extra())

    def cells(self) -> list[Cell]:
        return [Unit(part, self.layout).cell() for part in self.parts]

    def word(self) -> Word | None:
        form, cells, layout = self("words"), self.cells(), self.layout
        whole = Cell(self("morphemes"), self("gloss"), self("pos"))
        if morphs.is_bare_punctuation(form, [*cells, whole]):
            mark = Word(form, punctuation=True, pos=whole.pos)
            return mark._replace(extra=self.extra(mark))
        if not layout.morphemes:
            word = morphs.joined(form or whole.form, whole)
        else:
            divided = [tier for tier in LABEL_TIERS if is_divided(layout, tier)]
            word = morphs.built(
                form, cells, STYLE, *(self(tier) * (tier not in divided) for tier in LABEL_TIERS)
            )
            for tier in divided:
                word = with_labels(word, self(tier) or MISSING, tier)
        if not form and not (any(value for _, value in self.values) or any(any(c[:3]) for c in cells)):
            return None
        extra = word.extra + self.extra(None if word.morphemes else word)
        return word._replace(form=form or surface(word.morphemes) or MISSING, extra=extra)

    def sentence(self) -> Sentence:
        text = self("text")
        if not self.parts:
            return aligned(text, *map(self, ROWS))
        if self.layout.words:
            words = list(filter(None, (Unit(part, self.layout).word() for part in self.parts)))
        else:
            words = list(_grouped(self.cells(), text.split()))
        if not words:
            return aligned(text, *map(self, ROWS))
        sentence = with_text(Sentence(tuple(words)), text)
        for tier in LABEL_TIERS:
            if self(tier) and any(getattr(m, tier) for m in sentence.morphemes()):
                sentence = sentence._replace(unaligned=(*sentence.unaligned, (tier, self(tier))))
            else:
                sentence = with_line(sentence, tier, self(tier))
        return sentence


def is_divided(layout: Layout, role: str) -> bool:
    """Whether the labels of morphemes stand on a tier that divides the word, beside that of their forms."""
    tier = layout.find(layout.words, role)
    return bool(tier and tier.divides and not layout.find(layout.morphemes, role))


def frozen_label(memory: Memory, layout: Layout, role: str) -> str:
    """The gloss or tag that a word took from the annotations under it, because none of them has a form."""
    tier = layout.find(layout.morphemes, role)
    bodies = (morphs.edges(entry.value or "")[1] for entry in (memory.get(tier.number, ()) if tier else ()))
    return AFFIX.join(unescaped(body) for body in bodies if body not in ("", MISSING))


def _grouped(cells: list[Cell], forms: list[str]) -> Iterator[Word]:
    """Words from cells, by their marks. ``***`` stands before one that is not segmented."""
    groups = morphs.grouped([cell for cell in cells if any(cell[:3])])
    for n, group in enumerate(groups):
        form, first = forms[n] if len(forms) == len(groups) else "", group[0]
        if len(group) == 1 and morphs.is_bare_punctuation(form or first.form, group):
            yield morphs.punctuation(form or first.form, first)
        elif len(group) == 1 and (first.form.startswith(MISSING) or not first.form):
            yield Word(
                form or first.form.removeprefix(MISSING) or MISSING,
                gloss=first.gloss,
                pos=first.pos,
                extra=first.extra,
            )
        else:
            word = morphs.built(form, group, STYLE)
            yield word._replace(form=form or surface(word.morphemes) or MISSING)

r"""Segmented and glossed words as the Leipzig Glossing Rules write them.

``-`` joins affixes, ``=`` clitics and ``~`` reduplicated parts, and ``<>`` encloses an infix. A backslash
makes the mark after it a letter, as in ``vis\-à\-vis``. ``***`` stands for a missing value.

Notation is what people type and files hold. What a page or a message shows goes through ``unescaped``.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from treegloss.glosses.sentence import AFTER, BEFORE, INFIX, LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import nfc

MISSING = "***"

_PIECE = re.compile(r"\\([-=~<>\\])|<((?:\\[-=~<>\\]|[^<>])*+)>|([-=~])|(.)", re.DOTALL)
_ESCAPED = re.compile(r"\\([-=~<>\\])")
# A lone > or backslash is no mark, since Leipzig glosses have them: 2DU>3SG, father\PL.
_SPECIAL = re.compile(r"[-=~<]|\\(?=[-=~<>\\]|\Z)")


def _escape(text: str, infix: bool = False) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", text)
    return text.replace(">", r"\>") if infix else text


def unescaped(notation: str) -> str:
    """The notation as it is printed, for people to read."""
    return _ESCAPED.sub(r"\1", notation)


@lru_cache(maxsize=2**16)
def parse(text: str) -> tuple[Morpheme, ...]:
    """The morphemes of a segmented word.

    >>> [(m.boundary, m.form) for m in parse("s<um>ulat=ka")]
    [('', 'sulat'), ('<>', 'um'), ('=', 'ka')]
    """
    morphemes: list[Morpheme] = []
    boundary, letters, infixes = "", list[str](), list[Morpheme]()
    for piece in _PIECE.finditer(text):
        escaped, infix, mark, letter = piece.groups()
        if infix is not None:
            infixes.append(Morpheme(_ESCAPED.sub(r"\1", infix), boundary=INFIX, at=len(letters)))
        elif mark:
            morphemes += [Morpheme("".join(letters), boundary=boundary), *infixes]
            boundary, letters, infixes = mark, [], []
        else:
            letters.append(escaped or letter)
    return (*morphemes, Morpheme("".join(letters), boundary=boundary), *infixes)


def with_infixes(morphemes: Sequence[Morpheme]) -> list[list[Morpheme]]:
    """Each morpheme that is no infix, with its infixes."""
    groups: list[list[Morpheme]] = []
    for morpheme in morphemes:
        if morpheme.boundary == INFIX:
            groups[-1].append(morpheme)
        else:
            groups.append([morpheme])
    return groups


def segmented(morphemes: Sequence[Morpheme]) -> str:
    """The inverse of ``parse``."""
    text = ""
    for host, *infixes in with_infixes(morphemes):
        text, start = text + host.boundary, 0
        for infix in infixes:
            text += f"{_escape(host.form[start : infix.at])}<{_escape(infix.form, True)}>"
            start = infix.at
        text += _escape(host.form[start:])
    return text


def surface(morphemes: Sequence[Morpheme]) -> str:
    """The forms run together, with infixes in their places."""
    text = ""
    for host, *infixes in with_infixes(morphemes):
        form = host.form
        for infix in reversed(infixes):
            form = form[: infix.at] + infix.form + form[infix.at :]
        text += form
    return text


def _usual_side(host: Morpheme, infix: Morpheme) -> str:
    return BEFORE if 2 * infix.at <= len(host.form) else AFTER


def labels(word: Word, tier: LabelTier = "gloss") -> str:
    """A word's item on the gloss or the POS line.

    >>> labels(with_labels(Word("sumulat", parse("s<um>ulat")), "<AV>write"))
    '<AV>write'
    """
    if not any(getattr(m, tier) for m in word.morphemes):
        return getattr(word, tier) or (word.form if word.punctuation else MISSING)

    def written(m: Morpheme) -> str:
        value = getattr(m, tier)
        if not value:
            return MISSING if m.form else ""
        return _escape(value, m.boundary == INFIX)

    text = ""
    for host, *infixes in with_infixes(word.morphemes):
        sides = {BEFORE: "", AFTER: ""}
        for infix in infixes:
            sides[infix.gloss_boundary or _usual_side(host, infix)] += f"<{written(infix)}>"
        mark = host.gloss_boundary if tier == "gloss" and host.gloss_boundary else host.boundary
        text += mark + sides[BEFORE] + written(host) + sides[AFTER]
    return text


def with_labels(word: Word, text: str, tier: LabelTier = "gloss") -> Word:
    """The inverse of ``labels``. An item that does not fit the morphemes stays with the word, undivided."""
    if any(getattr(part, tier) for part in (word, *word.morphemes)):
        word = word.labelled(tier, "")._replace(morphemes=tuple(m.labelled(tier, "") for m in word.morphemes))
    if text == MISSING or (word.punctuation and text == word.form):
        return word
    own, given = with_infixes(word.morphemes), with_infixes(parse(text))
    if list(map(len, own)) != list(map(len, given)) or any(
        0 < infix.at < len(host.form) for host, *infixes in given for infix in infixes
    ):
        return word.labelled(tier, text)
    morphemes = []
    for group, values in zip(own, given, strict=True):
        for morpheme, value in zip(group, values, strict=True):
            morpheme = morpheme.labelled(tier, "" if value.form == MISSING else value.form)
            mark, usual = value.boundary, morpheme.boundary
            if mark == INFIX:
                mark, usual = AFTER if value.at else BEFORE, _usual_side(group[0], morpheme)
            if tier == "gloss" and (mark != usual or morpheme.gloss_boundary):
                morpheme = morpheme._replace(gloss_boundary=mark if mark != usual else "")
            morphemes.append(morpheme)
    return word._replace(morphemes=tuple(morphemes))


def items(sentence: Sentence, tier: LabelTier = "gloss") -> list[str]:
    """The gloss or POS line, word by word; an unaligned line as it was written."""
    kept = dict(sentence.unaligned).get(tier)
    if kept is not None and not any(getattr(m, tier) for m in sentence.morphemes()):
        return kept.split()
    return [labels(word, tier) for word in sentence.words]


def survivors(old: Sequence[Morpheme], new: Sequence[Morpheme]) -> dict[int, int]:
    """The old place of each new morpheme that was there before: a longest common subsequence of forms."""
    a, b = ([nfc(m.form) for m in side] for side in (old, new))
    best = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in reversed(range(len(a))):
        for j in reversed(range(len(b))):
            best[i][j] = best[i + 1][j + 1] + 1 if a[i] == b[j] else max(best[i + 1][j], best[i][j + 1])
    found, i = {}, 0
    for j, form in enumerate(b):
        while i < len(a) and a[i] != form and best[i + 1][j] > best[i][j + 1]:
            i += 1
        if i < len(a) and a[i] == form:
            found[j], i = i, i + 1
    return found


def resegmented(word: Word, text: str) -> Word:
    """The word with a confirmed new segmentation.

    Morphemes that are still there keep their values. So do those between them, if there are as many as
    before: these were respelled.
    """
    old, new = word.morphemes, list(parse(text))
    sources = survivors(old, new)
    for (j, i), (end_j, end_i) in pairwise([(-1, -1), *sources.items(), (len(new), len(old))]):
        if end_j - j == end_i - i:
            sources.update(zip(range(j + 1, end_j), range(i + 1, end_i), strict=True))
    for at, source in sources.items():
        form, boundary, place = new[at].form, new[at].boundary, new[at].at
        new[at] = old[source]._replace(form=form, boundary=boundary, at=place, gloss_boundary="")
    word = word._replace(morphemes=tuple(new), guessed=False, punctuation=False)
    return with_labels(word, word.gloss) if word.is_undivided("gloss") else word

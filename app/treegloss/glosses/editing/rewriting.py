"""The edits of a sentence that move analyses between its words."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from treegloss.comparison import columns, heirs, is_single, shared_start
from treegloss.errors import UserError
from treegloss.glosses.notation import MISSING, parse, surface, with_labels
from treegloss.glosses.scheme.labelling import whole
from treegloss.glosses.sentence import AFFIX, INFIX, LabelTier, Sentence, Word
from treegloss.glosses.spelling import core, folded, is_punctuation, nfc, uncapitalised
from treegloss.tiers.regrouping import regrouped

ALIKE, NEARBY = 0.6, 10
"""The share of letters by which a new word respells an old one, and how many old ones are tried."""


def _labelled(word: Word, tier: LabelTier, text: str) -> Word:
    """The word with a label. One that is not segmented yet is one morpheme, if its label is one."""
    if text == MISSING:
        return word
    return with_labels(whole(word) if len(parse(text)) == 1 else word, text, tier)


def align(sentence: Sentence, tier: LabelTier, line: str) -> Sentence:
    """Spread a line over the words, in place of the unaligned one. It may leave out the punctuation."""
    items, words = line.split(), list(sentence.words)
    places = [at for at, word in enumerate(words) if len(items) == len(words) or not word.punctuation]
    if len(items) != len(places):
        raise UserError(
            f"The line needs one item for each of the {len(places)} words, but has {len(items)}. "
            "Write *** for a missing one."
        )
    for at, item in zip(places, items, strict=True):
        words[at] = _labelled(words[at], tier, item)
    return sentence._replace(
        words=tuple(words), unaligned=tuple(u for u in sentence.unaligned if u[0] != tier)
    )


def _key(form: str) -> str:
    return uncapitalised(core(form))


def paired(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each new text that is an old one, that one's place: the same start and end, then the rest in order.

    >>> paired("abab", "abcb")
    {0: 0, 1: 1, 3: 3}
    """
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    sources = {n: n for n in range(start)} | {len(new) - n: len(old) - n for n in range(end, 0, -1)}
    spare: dict[str, deque[int]] = defaultdict(deque)
    for source in range(start, len(old) - end):
        spare[old[source]].append(source)
    for target in range(start, len(new) - end):
        if spare[new[target]]:
            sources[target] = spare[new[target]].popleft()
    return sources


def _respelled(word: Word, form: str) -> Word:
    """The word with its analysis under another form. A lone morpheme that was the word itself follows it."""
    if not word.morphemes and is_punctuation(form) != is_punctuation(word.form):
        word = word._replace(punctuation=is_punctuation(form))
    if [m.form for m in word.morphemes] == [core(word.form)] and _key(form) != _key(word.form):
        word = word._replace(morphemes=(word.morphemes[0]._replace(form=core(form)),))
    return word._replace(form=form)


def _regrouped(old: Sequence[Word], forms: Sequence[str]) -> list[Word]:
    """Words that were joined or split, with their morphemes. There are none if a space cuts a morpheme."""
    if folded(core("".join(word.form for word in old))) != folded(core("".join(forms))):
        return []
    if any(word.punctuation for word in old) or not any(word.morphemes for word in old):
        return []
    words = (
        with_labels(whole(word), word.gloss) if word.is_undivided("gloss") else whole(word) for word in old
    )
    morphemes = [m._replace(boundary=m.boundary or AFFIX) for word in words for m in word.morphemes]
    cuts = []
    if len(forms) > 1:
        hosts = [n for n, m in enumerate(morphemes) if m.boundary != INFIX]
        starts = {folded(surface(morphemes[:n])): n for n in hosts}
        cuts = [starts.get(folded(head), 0) for head in accumulate(map(core, forms[:-1]))]
    ends = list(pairwise([0, *cuts, len(morphemes)]))
    if any(start >= end for start, end in ends):
        return []
    return [
        Word(form, (morphemes[start]._replace(boundary="", gloss_boundary=""), *morphemes[start + 1 : end]))
        for form, (start, end) in zip(forms, ends, strict=True)
    ]


def _likeness(word: Word, form: str) -> float:
    """A form's likeness to a word, as that was written or as its morphemes spell it."""
    spellings = {folded(core(word.form))[:100], folded(surface(word.morphemes))[:100]}
    return max(SequenceMatcher(None, spelling, folded(core(form))[:100]).ratio() for spelling in spellings)


def _is_near(old: str, new: str) -> bool:
    """Whether one letter has become another, or two others. Short forms that differ so are not ``ALIKE``."""
    short, long = sorted((folded(core(form))[:100] for form in (old, new)), key=len)
    shared = sum(block.size for block in SequenceMatcher(None, short, long).get_matching_blocks())
    is_same_kind = is_punctuation(old) == is_punctuation(new)
    return is_same_kind and len(short) - shared <= 1 and len(long) - shared <= min(2, shared + 1)


def _carried(old: Sequence[Word], forms: Sequence[str]) -> tuple[list[Word], list[list[int]]]:
    """Words with these forms, each with the analysis that it had: in place, moved, regrouped or respelled.

    With them come the places of the old words whose tiers each is to take.
    """
    keys = [_key(word.form) for word in old], list(map(_key, forms))
    sources = paired(*keys)
    found = {at: _respelled(old[source], forms[at]) for at, source in sources.items()}
    spare = set(range(len(old))) - set(sources.values())
    grid = columns(*keys)
    for before, after in grid:
        is_free = spare >= set(before) and found.keys().isdisjoint(after) and not is_single((before, after))
        if is_free and (words := _regrouped([old[n] for n in before], [forms[n] for n in after])):
            found.update(zip(after, words, strict=True))
            spare -= set(before)
    pairs = [
        (-_likeness(old[source], form), abs(source - at), source, at)
        for at, form in enumerate(forms)
        if at not in found
        for source in sorted(spare, key=lambda source: abs(source - at))[:NEARBY]
    ]
    alike = [(source, at) for unlikeness, _, source, at in sorted(pairs) if -unlikeness >= ALIKE]
    in_place = [(source, at) for (source,), (at,) in filter(is_single, grid) if at not in found]
    near = [(source, at) for source, at in in_place if _is_near(old[source].form, forms[at])]
    for source, at in alike + near:
        if source in spare and at not in found:
            found[at] = _respelled(old[source], forms[at])
            sources[at] = source
            spare.remove(source)
    taken = heirs([word.form for word in old], forms, {source: at for at, source in sources.items()})
    return [found.get(at) or Word.plain(form) for at, form in enumerate(forms)], taken


def _with_tiers(old: Sequence[Word], new: Sequence[Word], taken: Sequence[Sequence[int]]) -> tuple[Word, ...]:
    """The new words with the tiers of the old ones, and with their tags where words were joined or split."""
    pairs = regrouped([word.extra for word in old], taken)
    tags = (next((old[at].pos for at in group if old[at].pos), "") for group in taken)
    return tuple(
        word._replace(extra=extra, pos=word.pos or tag * bool(word.morphemes))
        for word, extra, tag in zip(new, pairs, tags, strict=True)
    )


def _apart(token: str) -> list[str]:
    """A word, and the punctuation that clings to it on either side."""
    return [token] if nfc(token) == core(token) else [*filter(None, nfc(token).partition(core(token)))]


def _forms_for(sentence: Sentence, tokens: list[str]) -> Iterator[str]:
    """The words under a new text line, where the old line was not just the words.

    Only those change that the line spelled, and in which it has changed. Others, such as zeros, stay.
    """
    versions = [sentence.text.split(), tokens, list(sentence.forms)]
    if any(core(token) != token and core(token) in sentence.forms for token in versions[0]):
        versions[:2] = ([piece for token in line for piece in _apart(token)] for line in versions[:2])
    for column in columns(*versions):
        old, new, forms = (version[at.start : at.stop] for version, at in zip(versions, column, strict=True))
        if old != new and folded("".join(old)) == folded("".join(forms)):
            yield from new
        elif new or not old:
            yield from forms
            yield from (token for token in new if not old and token not in forms)


def transcribe(sentence: Sentence, text: str) -> Sentence:
    """The sentence with a new text line."""
    tokens = text.split()
    forms = list(_forms_for(sentence, tokens)) if sentence.text and sentence.words else tokens
    line = "" if forms == tokens else " ".join(tokens)
    return sentence._replace(words=_with_tiers(sentence.words, *_carried(sentence.words, forms)), text=line)


def respell(sentence: Sentence, position: int, text: str) -> Sentence:
    """The sentence with other words, or none, for one. A single word keeps the analysis."""
    if not 0 <= position < len(sentence.words):
        raise UserError(f"The sentence has no word {position + 1}.")
    words, forms = list(sentence.words), text.split()
    old = words[position]
    new, own = ([_respelled(old, forms[0])], [[0]]) if len(forms) == 1 else _carried([old], forms)
    heir = next((at for at, group in enumerate(own) if group), 0)
    taken = [[at] for at in range(len(words))]
    taken[position : position + 1] = ([position] * (at == heir) for at in range(len(new)))
    words[position : position + 1] = new
    line = _in_line(sentence, position, " ".join(forms))
    line *= line != " ".join(word.form for word in words)
    return sentence._replace(words=_with_tiers(sentence.words, words, taken), text=line)


def _in_line(sentence: Sentence, position: int, text: str) -> str:
    """The sentence's own text line with a word replaced. If the line does not spell the word, it stays."""
    line, forms = nfc(sentence.text), ["".join(nfc(form).split()) for form in sentence.forms]
    pieces = [piece for token in line.split() for piece in _apart(token)]
    spelling, words = next(
        column
        for column in columns(list(map(folded, pieces)), list(map(folded, forms)))
        if position in column[1]
    )
    spelled, at = "".join(pieces[spelling.start : spelling.stop]), len("".join(forms[words.start : position]))
    if not forms[position] or spelled[at : at + len(forms[position])].lower() != forms[position].lower():
        return sentence.text
    letters = [place for place, letter in enumerate(line) if not letter.isspace()]
    at += len("".join(pieces[: spelling.start]))
    start, end = letters[at], letters[at + len(forms[position]) - 1] + 1
    if line[start].isupper() and forms[position][0].islower():
        text = text[:1].upper() + text[1:]
    return " ".join(f"{line[:start]}{text}{line[end:]}".split())

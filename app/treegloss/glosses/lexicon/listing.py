"""Entries as the lines of a word list: one for each sense."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from treegloss.glosses.dictionary import LexicalEntry, Sense, marked, unmarked
from treegloss.glosses.lexicon.linking import Linker, gloss_key
from treegloss.glosses.lexicon.merging import is_same
from treegloss.glosses.lexicon.usage import typed_form
from treegloss.glosses.sentence import Entry
from treegloss.tiers.cells import with_values

NOTE = "note"
"""The name under which a sense keeps the note of its line."""
FORM = "_listed"
"""Likewise its form, if that had other marks than a dictionary prints, as ``<um>`` or ``ta~`` have."""


def line_of(entry: LexicalEntry, sense: Sense) -> Entry:
    kept = dict(sense.extra)
    is_spelled_so = FORM in kept and typed_form(kept[FORM]) == (entry.headword, entry.morph_type)
    form = kept[FORM] if is_spelled_so else entry.marked
    return Entry(form, sense.gloss, sense.pos, note=kept.get(NOTE) or entry.note)


def lines_of(entry: LexicalEntry) -> Iterator[Entry]:
    return (line_of(entry, sense) for sense in entry.senses or (Sense(),))


def _sense(line: Entry) -> Sense:
    return Sense((("", line.gloss),) if line.gloss else (), line.pos)


def with_line(entry: LexicalEntry, line: Entry) -> LexicalEntry:
    """The entry with a line's sense. If that has no note, the old note stays."""
    senses = list(entry.senses)
    at = next((at for at, one in enumerate(senses) if (one.gloss, one.pos) == line[1:3]), len(senses))
    senses += [_sense(line)] * (at == len(senses))
    for name, value, usual in ((NOTE, line.note, entry.note), (FORM, line.form, entry.marked)):
        if value not in ("", usual):
            senses[at] = senses[at]._replace(extra=with_values(senses[at].extra, name, [value]))
    return entry._replace(senses=tuple(senses))


def _with_allomorph(entry: LexicalEntry, line: Entry) -> LexicalEntry:
    """The entry with a line's form and sense. The line's note joins that of the sense, after its form."""
    if line.form not in _marked_allomorphs(entry):
        entry = entry._replace(allomorphs=(*entry.allomorphs, typed_form(line.form)[0]))
    sense = next((one for one in entry.senses if is_same(one, _sense(line))), _sense(line))
    own = line_of(entry, sense)
    if line.note and (said := f"{line.form}: {line.note}") not in own.note:
        own = own._replace(note="; ".join(filter(None, (own.note, said))))
    return with_line(entry, own)


def _marked_allomorphs(entry: LexicalEntry) -> set[str]:
    return {marked(unmarked(form)[0], entry.morph_type) for form in entry.allomorphs}


def with_lines(
    written: Mapping[int, LexicalEntry], unwritten: Mapping[int, LexicalEntry], lines: Sequence[Entry]
) -> tuple[dict[int, LexicalEntry], list[int]]:
    """What is written once these lines are added, and the id of each line's entry. New ids are negative.

    A line joins the entry of its form that has its sense, also if only the sentences have that entry, or
    else one that has the sense and the form as an allomorph, or else a written one with its part of speech.
    """
    every, by_form, by_allomorph = {**written, **unwritten}, defaultdict(list), defaultdict(list)
    for id, entry in every.items():
        by_form[entry.marked].append(id)
        for form in _marked_allomorphs(entry):
            by_allomorph[form].append(id)

    def home(line: Entry) -> int:
        senses = [(one, id) for id in by_form[marked(*typed_form(line.form))] for one in every[id].senses]
        same = (id for one, id in senses if id in written and (one.gloss, one.pos) == line[1:3])
        alike = (id for one, id in senses if id in unwritten and is_same(one, _sense(line)))
        return next(same, 0) or next(alike, 0)

    def host(line: Entry) -> int:
        senses = ((one, id) for id in by_allomorph.get(line.form, ()) for one in every[id].senses)
        return next((id for one, id in senses if line.gloss and is_same(one, _sense(line))), 0)

    homes = {line: home(line) for line in lines}
    hosts = {line: id for line in lines if not homes[line] and (id := host(line))}
    joined = (*homes.values(), *hosts.values())
    new = dict(written) | {id: LexicalEntry(*unwritten[id][:3]) for id in joined if id in unwritten}
    # A new entry must not take a number by which the sentences may name another.
    numbered = Linker({id: entry for id, entry in every.items() if entry.homograph or id in new})
    ids = []
    for line in lines:
        if line in hosts:
            ids.append(hosts[line])
            continue
        form, morph_type = typed_form(line.form)
        rivals = by_form[marked(form, morph_type)]
        tagged = (id for id in rivals if id in new and any(one.pos == line.pos for one in new[id].senses))
        if not (id := homes[line] or next(tagged, 0)):
            rivals.append(id := -1 - len(new))
            entry = LexicalEntry(form, 0, morph_type)
            new[id] = entry._replace(homograph=numbered.free_number(entry))
            numbered.put(id, new[id])
        new[id] = with_line(new[id], line)
        ids.append(id)
    for line, id in hosts.items():  # These come last, because any other line's note replaces the sense's.
        new[id] = _with_allomorph(new[id], line)
    return new, ids


def without_lines(entry: LexicalEntry, goes: Callable[[Entry], bool]) -> LexicalEntry | None:
    """The entry without some lines, or None if none is left."""
    if all(map(goes, lines_of(entry))):
        return None
    return entry._replace(senses=tuple(one for one in entry.senses if not goes(line_of(entry, one))))


def reconciled(
    written: Mapping[int, LexicalEntry], lines: Sequence[Entry]
) -> tuple[dict[int, LexicalEntry], list[Entry]]:
    """The entries and the lines, made to agree where a line is a written sense in other words.

    That is a sense with its form and gloss, where one of the two has no part of speech, or where the
    line's is unknown to the dictionary that the sense came from, as ``n`` is to one that writes ``Noun``.
    """
    new, senses = dict(written), defaultdict(list)
    for id, entry in written.items():
        for at, sense in enumerate(entry.senses):
            senses[entry.marked, gloss_key(sense.gloss)].append((id, at))
    known = {sense.pos for entry in written.values() if entry.extra for sense in entry.senses}
    listed = {(marked(*typed_form(line.form)), gloss_key(line.gloss), line.pos) for line in lines}
    agreed, tags = {}, {}
    for line in lines:
        key = marked(*typed_form(line.form)), gloss_key(line.gloss)
        found = [(id, at, new[id].senses[at]) for id, at in senses.get(key, ()) if line.gloss]
        if any((sense.gloss, sense.pos) == line[1:3] for _, _, sense in found):
            continue
        alike = [one for one in found if one[2].pos == line.pos]
        # A sense that has a line of its own is no other line's.
        for id, at, sense in alike or [one for one in found if (*key, one[2].pos) not in listed]:
            if not sense.pos:
                new[id] = _with_sense(new[id], at, sense := sense._replace(pos=line.pos))
            elif line.pos not in ("", sense.pos):
                if line.pos in known or not new[id].extra:
                    continue
                tags[line.form, line.pos] = sense.pos
            agreed[line] = line._replace(gloss=sense.gloss, pos=sense.pos)
            break
    return new, [agreed.get(one) or one._replace(pos=tags.get((one.form, one.pos), one.pos)) for one in lines]


def _with_sense(entry: LexicalEntry, at: int, sense: Sense) -> LexicalEntry:
    return entry._replace(senses=(*entry.senses[:at], sense, *entry.senses[at + 1 :]))

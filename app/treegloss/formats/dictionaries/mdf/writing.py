"""Entries as a Toolbox dictionary: each in its original lines, changed only where the entry differs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from treegloss.formats.base import STYLE, Header
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.mdf import markers, records
from treegloss.formats.dictionaries.mdf.markers import NOTE, NUMBER, POS, Field, text_kind, text_marker
from treegloss.formats.dictionaries.mdf.reading import NAME
from treegloss.formats.dictionaries.mdf.records import BEFORE, PARENT, RECORD, Outline, own_fields
from treegloss.glosses.dictionary import LexicalEntry, Sense, marked, unmarked
from treegloss.glosses.sentence import Attributes

_START = "\\_sh v3.0  400  MDF 4.0\n\n"
_LEADING = ("lc", "ph")
"""The further fields that MDF has above the senses."""
_MARKERS = {title: marker for marker, title in markers.TITLES.items()}


def _further(extra: Attributes, held: Attributes) -> Iterator[Field]:
    """The fields that another format or entry brought, as far as MDF has markers for them."""
    for name, text in fields.further(extra, held):
        if marker := _MARKERS.get(name) or (name[0] == "\\" and name[1:].isalnum() and name[1:]):
            yield Field.new(marker, text)


def _edit_items(
    record: list,
    places: Sequence[int],
    new: Sequence[str],
    plain: Callable[[str], str] = str,
    printed: Callable[[str, str], str] = lambda text, old: text,
) -> list[str]:
    """Change the items that some fields list, and return those to add. An emptied field stays, as a blank."""
    items = {at: record[at].items for at in places}
    old = [(at, n) for at in places for n in range(len(items[at]))]
    added = []
    for position, text in fields.edits([plain(items[at][n]) for at, n in old], new):
        if position is None:
            added.append(printed(text, ""))
        else:
            at, n = old[position]
            items[at][n] = text and printed(text, items[at][n])
            record[at] = record[at].saying(" ; ".join(filter(None, items[at])))
    return added


def _insert(record: list, at: int, new: Iterable[Field]) -> None:
    """Add fields before a position, and before the empty lines that stand there."""
    new = list(new)
    if new and at and isinstance(before := record[at - 1], Field) and (gap := before.gap):
        record[at - 1] = Field.parse(before.lines.removesuffix(gap))
        new[-1] = Field.parse(new[-1].lines + gap)
    record[at:at] = new


def _places(record: Sequence[Field | int], *wanted: str) -> list[int]:
    return [at for at, item in enumerate(record) if isinstance(item, Field) and item.marker in wanted]


def _set(record: list, marker: str, text: str, at: int) -> None:
    if places := _places(record, marker):
        record[places[0]] = record[places[0]].saying(text)
    else:
        _insert(record, at, [Field.new(marker, text)])


def _said(entry: LexicalEntry) -> object:
    """What must be read back from a record's senses, and its note."""
    return entry.note, [(s.pos, dict(s.glosses), dict(s.definitions), set(s.reversals)) for s in entry.senses]


class _Writer:
    def __init__(self, marker: str, languages: Mapping[str, str]) -> None:
        self.marker, self.languages = marker, languages

    def texts(self, record: list[Field], kind: str, old: Attributes, new: Attributes) -> None:
        for language in dict.fromkeys(code for code, _ in (*new, *old)):
            before, after = ([text for code, text in texts if code == language] for texts in (old, new))
            if set(before) == set(after):
                continue
            kinds = [text_kind(field.marker, self.languages) for field in record]
            places = [at for at, found in enumerate(kinds) if found == (kind, language)]
            if not places:
                earlier = [at for at, f in enumerate(record) if kinds[at][0] or f.marker in (POS, NUMBER)]
                places = [earlier[-1] + 1 if earlier else 0]
                _insert(record, places[0], [Field.new(text_marker(kind, language, self.languages), "")])
            at = next((at for at in places if record[at].items), places[0])
            if kind == markers.REVERSAL:
                after = _edit_items(record, places, after)
                after = record[at].items + after if after else []
                record[at] = record[at].saying(" ; ".join(after)) if after else record[at]
            elif kind == markers.GLOSS and after:
                record[at] = record[at].saying(" ; ".join([after[0], *record[at].items[1:]]))
            else:
                record[at] = record[at].saying("".join(after[:1]))

    def sense(self, sense: Sense, pos: str) -> list[Field]:
        """The fields of a sense that follows one with this part of speech."""
        record = own_fields(records.unpacked(fields.kept(sense.extra, RECORD)))
        is_new, old = not record, records.sense_of(record, self.languages, pos)
        if sense.pos != old.pos or is_new:
            _set(record, POS, sense.pos, 0)
        self.texts(record, markers.GLOSS, old.glosses, sense.glosses)
        self.texts(record, markers.REVERSAL, old.reversals, sense.reversals)
        self.texts(record, markers.DEFINITION, old.definitions, sense.definitions)
        _insert(record, len(record), _further(sense.extra, old.extra))
        return record

    def outline(self, entry: LexicalEntry) -> Outline:
        outline: list = records.unpacked(fields.kept(entry.extra, RECORD))
        outline = outline or [Field.new(self.marker, entry.marked), 0]
        old = records.entry_of(own_fields(outline))
        if entry.marked != old.marked:
            outline[0] = outline[0].saying(entry.marked)
        if entry.morph_type != records.entry_of(own_fields(outline)).morph_type:
            _set(outline, markers.MORPH_TYPE, entry.morph_type, 1)
        if entry.homograph != old.homograph:
            _set(outline, markers.HOMOGRAPH, str(entry.homograph or ""), 1)
        own = [at for at, item in enumerate(outline) if isinstance(item, Field)]
        places = [own[at] for at in records.allomorph_places(own_fields(outline))]
        added = _edit_items(
            outline,
            places,
            entry.allomorphs,
            lambda item: unmarked(item, old.morph_type)[0],
            lambda text, item: marked(text, unmarked(item)[1] or entry.morph_type),
        )
        top = 1 + max([0, *(at for at in _places(outline, markers.HOMOGRAPH, markers.MORPH_TYPE) if at < 3)])
        _insert(outline, top, (Field.new(markers.ALLOMORPHS[0], text) for text in added))
        if entry.note != old.note:
            lines, places = entry.note.splitlines(), _places(outline, NOTE)
            for at in places:
                outline[at] = outline[at].saying(lines.pop(0) if lines else "")
            _insert(outline, places[-1] + 1 if places else top, (Field.new(NOTE, line) for line in lines))
        further = list(_further(entry.extra, old.extra))
        _insert(outline, len(outline), (field for field in further if field.marker not in _LEADING))
        _insert(outline, top, (field for field in further if field.marker in _LEADING))
        return outline

    def record(self, entry: LexicalEntry) -> list[Field]:
        outline = self.outline(entry)
        senses = [self.sense(s, entry.senses[n - 1].pos if n else "") for n, s in enumerate(entry.senses)]
        left = Counter(item for item in outline if isinstance(item, int))
        if len(left) == len(senses):
            record, rest = [], [list(sense) for sense in senses]
            for item in outline:
                if isinstance(item, Field):
                    record.append(item)
                    continue
                left[item] -= 1
                taken = 1 if left[item] else len(rest[item])
                record += rest[item][:taken]
                del rest[item][:taken]
            is_plain = len(senses) < 2 and not _places(record, NOTE)
            if is_plain or _said(records.whole_entry(record, self.languages)) == _said(entry):
                return record
        return self.renumbered(outline, entry, senses)

    def begun(self, record: list[Field]) -> list[Field]:
        """The fields as a record of their own, even if they were a subentry's."""
        is_main = record[0].marker == self.marker
        return record if is_main else [Field.new(self.marker, record[0].value), *record[1:]]

    def with_subentries(self, entry: LexicalEntry, subentries: Sequence[LexicalEntry]) -> list[Field]:
        """A whole record. Subentries leave their places only where a reader would mix up the senses."""
        main = self.begun(self.record(entry))
        if not subentries:
            return main
        parts = list(map(self.record, subentries))
        numbers = {field.value: at for at, field in enumerate(main) if field.marker == NUMBER and field.value}
        places = [numbers.get(fields.kept(subentry.extra, BEFORE), len(main)) for subentry in subentries]
        in_place = list(main)
        for at, part in zip(reversed(places), reversed(parts), strict=True):
            in_place[at:at] = part
        wanted = [len(one.senses) for one in (entry, *subentries)]
        for record in [in_place] * (places == sorted(places)) + [[*main, *chain(*parts)]]:
            if [len(one.senses) for one in records.entries_of(record, self.languages)] == wanted:
                return record
        return [*main, *chain(*map(self.begun, parts))]

    def renumbered(self, outline: Outline, entry: LexicalEntry, senses: list[list[Field]]) -> list[Field]:
        """A record whose senses have changed, laid out so that a reader finds where each begins."""
        at = next((at for at, item in enumerate(outline) if isinstance(item, int)), len(outline))
        record, end = own_fields(outline[:at]), own_fields(outline[at:])
        record += [field for field in end if field.marker == NOTE]
        for number, (sense, own) in enumerate(zip(entry.senses, senses, strict=True), 1):
            record.append(Field.new(POS, sense.pos))
            record += [Field.new(NUMBER, str(number))] * (len(senses) > 1 or bool(_places(own, NOTE)))
            record += [field for field in own if field.marker not in (POS, NUMBER)]
        record += [field for field in end if field.marker != NOTE]
        ends = ["\n"] * (len(record) - 1) + ["\n\n"]
        return [Field.parse(field.lines.rstrip() + gap) for field, gap in zip(record, ends, strict=True)]


def _in_order(entries: Sequence[LexicalEntry]) -> list[tuple[LexicalEntry, list[LexicalEntry]]]:
    """The entries that begin a record, each with its subentries."""
    keys = [fields.key_of(entry.extra, RECORD) for entry in entries]
    parents = [fields.kept(entry.extra, PARENT) for entry in entries]
    places = {key: at for at, key in reversed(list(enumerate(keys))) if not parents[at]}
    below: dict[int, list[LexicalEntry]] = {at: [] for at, key in enumerate(parents) if key not in places}
    for at, parent in enumerate(parents):
        if not parent:
            places[keys[at]] = at
        elif parent in places:
            below[places[parent]].append(entries[at])
    return [(entries[at], subentries) for at, subentries in below.items()]


def _letters(entries: Iterable[LexicalEntry], own: Mapping[str, str]) -> dict[str, str]:
    """The languages of the markers. The national and the regional one go to further languages, if free."""
    used = Counter(code for entry in entries for code in _codes(entry))
    free = [letter for letter in "nr" if own[letter] == markers.LANGUAGES[letter] and own[letter] not in used]
    others = [code for code, _ in used.most_common() if code not in own.values()]
    return dict(own) | dict(zip(free, others, strict=False))


def _codes(entry: LexicalEntry) -> list[str]:
    return [code for s in entry.senses for code, _ in (*s.glosses, *s.definitions, *s.reversals)]


def caution(entry: LexicalEntry) -> str:
    named = set(_codes(entry)) - {"", *markers.LANGUAGES.values()}
    return "A language besides English is only “national” or “regional”, with no code" if named else ""


def _encoded(text: str, style: Mapping[str, str]) -> bytes:
    """The text as its file had it, or in UTF-8 if that encoding lacks a letter."""
    text = "\ufeff" * bool(style.get("mark")) + text.replace("\n", style.get("line end", "\n"))
    try:
        return text.encode(style.get("encoding", "utf_8"))
    except UnicodeError:
        return text.encode(errors="replace")


def write(entries: Collection[LexicalEntry], header: Header) -> Iterator[bytes]:
    own, language = header.get(NAME, {}), fields.gloss_language(header)
    whole = [fields.completed(entry, language) for entry in entries]
    writer = _Writer(own.get("marker", "lx"), _letters(whole, own.get("languages", markers.LANGUAGES)))
    parts, aside = [own.get("start", _START)], list(reversed(own.get("set aside", ())))
    for number, (entry, subentries) in enumerate(_in_order(whole)):
        while aside and aside[-1][0] <= number:
            parts.append(aside.pop()[1])
        if not fields.kept(entry.extra, RECORD) and parts[-1]:
            parts[-1] = parts[-1].rstrip("\n") + "\n\n"
        parts += (field.lines for field in writer.with_subentries(entry, subentries))
    parts += (lines for _, lines in reversed(aside))
    # A file's last line may have had no end, and may now be followed.
    text = "".join(part if part[-1:] in "\n" else part + "\n" for part in parts[:-1]) + parts[-1]
    yield _encoded(text, own.get(STYLE, {}))

"""Entries as a Toolbox dictionary: each in its original lines, changed only where the entry differs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from treegloss.formats.base import STYLE, Header
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.mdf import markers, records
from treegloss.formats.dictionaries.mdf.markers import NOTE, NUMBER, POS, Field, text_kind, text_marker
from treegloss.formats.dictionaries.mdf.reading import NAME
from treegloss.formats.dictionaries.mdf.records import PARENT, RECORD, Outline, own_fields
from treegloss.glosses.dictionary import LexicalEntry, Sense, marked, unmarked
from treegloss.glosses.sentence import Attributes

_START = "\\_sh v3.0  400  MDF 4.0\n\n"
_MARKERS = {title: marker for marker, title in markers.TITLES.items()}


def _further(extra: Attributes) -> Iterator[Field]:
    """The fields that another format brought, as far as MDF has markers for them."""
    for name, text in fields.further(extra):
        if marker := _MARKERS.get(name) or (name[0] == "\\" and name[1:].isalnum() and name[1:]):
            yield from (Field.new(marker, part) for part in text.split(fields.JOINT))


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
        if sense.pos != old.pos or (is_new and sense.pos):
            _set(record, POS, sense.pos, 0)
        self.texts(record, markers.GLOSS, old.glosses, sense.glosses)
        self.texts(record, markers.REVERSAL, old.reversals, sense.reversals)
        self.texts(record, markers.DEFINITION, old.definitions, sense.definitions)
        return [*(record or [Field.new(POS, "")]), *_further(sense.extra * is_new)]

    def outline(self, entry: LexicalEntry) -> Outline:
        outline: list = records.unpacked(fields.kept(entry.extra, RECORD))
        if not outline:
            outline = [Field.new(self.marker, entry.marked), 0, *_further(entry.extra)]
        old = records.entry_of(own_fields(outline))
        if entry.marked != old.marked:
            outline[0] = outline[0].saying(entry.marked)
        if entry.morph_type and entry.morph_type != records.entry_of(own_fields(outline)).morph_type:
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
            if len(senses) < 2 or _said(records.whole_entry(record, self.languages)) == _said(entry):
                return record
        return self.renumbered(outline, entry, senses)

    def renumbered(self, outline: Outline, entry: LexicalEntry, senses: list[list[Field]]) -> list[Field]:
        """A record whose senses have changed, laid out so that a reader finds where each begins."""
        at = next((at for at, item in enumerate(outline) if isinstance(item, int)), len(outline))
        record, end = own_fields(outline[:at]), own_fields(outline[at:])
        record += [field for field in end if field.marker == NOTE]
        for number, (sense, own) in enumerate(zip(entry.senses, senses, strict=True), 1):
            record.append(Field.new(POS, sense.pos))
            record += [Field.new(NUMBER, str(number))] * (len(senses) > 1)
            record += [field for field in own if field.marker not in (POS, NUMBER)]
        return record + [field for field in end if field.marker != NOTE]


def _in_order(entries: Sequence[LexicalEntry]) -> Iterator[tuple[LexicalEntry, bool]]:
    """The entries, each before its subentries, and whether each is one."""
    keys = [fields.key_of(entry.extra, RECORD) for entry in entries]
    parents = [fields.kept(entry.extra, PARENT) for entry in entries]
    places = {key: at for at, key in reversed(list(enumerate(keys))) if not parents[at]}
    below: dict[int, list[LexicalEntry]] = {at: [] for at, key in enumerate(parents) if key not in places}
    for at, parent in enumerate(parents):
        if not parent:
            places[keys[at]] = at
        elif parent in places:
            below[places[parent]].append(entries[at])
    for at, subentries in below.items():
        yield entries[at], False
        yield from ((entry, True) for entry in subentries)


def _encoded(text: str, style: Mapping[str, str]) -> bytes:
    """The text as its file had it, or in UTF-8 if that encoding lacks a letter."""
    text = "\ufeff" * bool(style.get("mark")) + text.replace("\n", style.get("line end", "\n"))
    try:
        return text.encode(style.get("encoding", "utf_8"))
    except UnicodeError:
        return text.encode(errors="replace")


def write(entries: Collection[LexicalEntry], header: Header) -> Iterator[bytes]:
    own, language = header.get(NAME, {}), fields.gloss_language(header)
    writer = _Writer(own.get("marker", "lx"), own.get("languages", markers.LANGUAGES))
    parts, aside = [own.get("start", _START)], list(reversed(own.get("set aside", ())))

    def append(lines: str, is_new: bool = False) -> None:
        if parts[-1] and not parts[-1].endswith("\n"):
            parts.append("\n")
        if is_new and not "".join(parts[-2:]).endswith("\n\n") and parts != [""]:
            parts.append("\n")
        parts.append(lines)

    for number, (entry, is_subentry) in enumerate(_in_order(list(entries))):
        while aside and aside[-1][0] <= number:
            append(aside.pop()[1])
        first, *rest = writer.record(fields.in_languages(entry, language))
        if not is_subentry and first.marker != writer.marker:
            first = Field.new(writer.marker, first.value)
        append(first.lines, not fields.kept(entry.extra, RECORD))
        for field in rest:
            append(field.lines)
    for _, lines in reversed(aside):
        append(lines)
    yield _encoded("".join(parts), own.get(STYLE, {}))

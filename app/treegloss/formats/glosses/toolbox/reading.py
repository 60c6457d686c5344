"""From the fields of a Toolbox file to sentences."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from treegloss.formats.base import MAX_SENTENCE_PARTS, Located, Malformed, one_line
from treegloss.formats.glosses.interlinear.fields import Slot, kept, slot, with_fields
from treegloss.formats.glosses.interlinear.lines import with_text
from treegloss.formats.glosses.interlinear.roles import SINGLE
from treegloss.formats.glosses.toolbox import guessing, markers
from treegloss.formats.glosses.toolbox.bundles import MORPHEMES, TEXT, Interlinear, bundles
from treegloss.formats.glosses.toolbox.columns import Field, likeliest
from treegloss.formats.glosses.toolbox.markers import ALIGNED, HEAD_KEY, JOINED, JOININGS, KEY, ROLES
from treegloss.formats.io import source as sources
from treegloss.formats.io.questions import which_has_text
from treegloss.formats.io.source import Source
from treegloss.glosses.sentence import Sentence

_SURVEYED = 3000
_MAX_MARKERS = 500


def _is_outside(field: Field) -> bool:
    """Whether a field is in Toolbox's own header, or in the footer in which ELAN names the recordings."""
    return field.marker[:1] in ("", "_") or field.marker.startswith("ELANMedia")


def _survey(source: Source) -> tuple[list[Field], dict[str, list[str]], list[Field]]:
    """The first fields, samples of every marker, and the fields that belong to no record."""
    sample, outside = list[Field](), list[Field]()
    samples: dict[str, list[str]] = {}
    for field in markers.fields(source.text):
        if _is_outside(field):
            outside += [field] * (len(outside) < _MAX_MARKERS)
            continue
        own = samples.setdefault(field.marker, [])
        if len(sample) < _SURVEYED or (not own and field.text):
            sample.append(field)
        if field.text and len(own) < 3:
            own.append(" ".join(field.text[:300].split()))
        if len(samples) > _MAX_MARKERS:
            raise Malformed(field.place, f"The file has over {_MAX_MARKERS} different markers.")
    return sample, samples, outside


def _roles(source: Source, sample: list[Field], samples: dict[str, list[str]]) -> dict[str, str]:
    guesses = guessing.guessed(sample)
    if len(rivals := guessing.rivals(guesses, samples)) > 1:
        shown = {f"\\{marker}": samples[marker][0] for marker in rivals}
        source.ask(which_has_text("No marker is known to be that of the text.", shown, "text", "keep"))
    fields = (
        sources.Field(f"\\{m}", guesses.get(m, "keep"), ROLES, tuple(own)) for m, own in samples.items()
    )
    chosen = {name[1:]: role for name, role in source.map(fields).items()}
    for role in SINGLE:
        if len(having := [marker for marker in chosen if chosen[marker] == role]) > 1:
            raise Malformed(
                -1, f"\\{having[0]} and \\{having[1]} cannot both be “{role}”. Choose “keep” for one."
            )
    if chosen and {"text", "morphemes", "translation"}.isdisjoint(chosen.values()):
        raise Malformed(-1, "No marker holds the text. Call one \\tx, or give it the role “text”.")
    return chosen


def _records(
    fields: Iterable[Field], roles: dict[str, str]
) -> Iterator[tuple[list[Field] | None, list[Field]]]:
    """The fields of each sentence, after the head of its text if it is the first of that.

    A sentence starts at its id. Without one, it starts where a text line follows a head or a finished one.
    """
    has_ids, has_ends = "id" in roles.values(), "translation" in roles.values()
    first = next(iter(roles), "")
    openers = {m for m in (first, "id", "name", "title") if roles.get(m) == "keep"}
    lead = "text" if "text" in roles.values() else "morphemes"
    head: list[Field] | None = None
    record: list[Field] = []
    has_text = has_id = is_finished = is_left = False
    for field in fields:
        role = roles[field.marker]
        is_new = is_left or (not has_id and (not has_text or is_finished or not (has_ends or has_ids)))
        if role == "id" or (role == lead and is_new):
            last = max(
                (n for n, own in enumerate(record) if roles[own.marker] in (*ALIGNED, "id")), default=-1
            )
            end = next((n for n in range(last + 1, len(record)) if record[n].marker in openers), len(record))
            end = end if last >= 0 else 0
            if end:
                yield head, record[:end]
            head, record = record[end:] or None, []
            has_text = has_id = is_finished = is_left = False
        record.append(field)
        has_text, is_finished = has_text or role == lead, is_finished or role == "translation"
        has_id, is_left = has_id or role == "id", is_left or (has_text and field.marker in openers)
        if len(record) > MAX_SENTENCE_PARTS:
            raise Malformed(
                record[0].place, f"The record has over {MAX_SENTENCE_PARTS:,} fields. Split it up."
            )
    if record:
        yield head, record


def outline(source: Source, roles: dict[str, str]) -> tuple[list[int], int]:
    """Where the heads of the texts begin, and where the footer does."""
    fields = list(markers.fields(source.text))
    heads = [head[0].place for head, _ in _records((f for f in fields if not _is_outside(f)), roles) if head]
    footer = [field.place for field in takewhile(_is_outside, reversed(fields))]
    return heads, min(footer, default=len(source.text))


def _order(fields: Iterable[Field], roles: dict[str, str]) -> str:
    """The markers of some fields in order, with ``*`` for the interlinear lines."""
    marks = ["*" if roles.get(f.marker) in ALIGNED else "-+"[bool(f.text)] + f.marker for f in fields]
    first = marks.index("*") if "*" in marks else -1
    return " ".join(mark for n, mark in enumerate(marks) if mark != "*" or n == first)


def _value(where: Slot, field: Field) -> tuple[Slot, str]:
    if where == Slot("meta"):
        name, mark, value = field.text.partition("=")
        return (
            (Slot("meta", name.strip()), value.strip())
            if mark
            else (Slot("meta", field.marker), name.strip())
        )
    return where, one_line(field.text)


def read(source: Source) -> Located:
    sample, samples, outside = _survey(source)
    roles = _roles(source, sample, samples)
    joining = source.option(JOINED, guessing.joining(sample, roles), JOININGS)
    slots = {marker: markers.slot_of(marker, role) for marker, role in roles.items()}
    early = bundles([(slots[f.marker], f) for f in sample if roles[f.marker] in ALIGNED])
    pairs = [(b[TEXT], b[row]) for b in early for row in (MORPHEMES, Slot("gloss")) if TEXT in b and row in b]
    measure = likeliest(list(islice((p for p in pairs if len(p[0].text) + len(p[1].text) < 2000), 200)))
    # Toolbox counts bytes, and a file in a legacy encoding is written as UTF-8.
    is_wide = len(source.data) > len(source.text) + source.text.count("\n") + 3
    widths = (len(field.text) + 10 for field in sample if roles[field.marker] == "morphemes")
    source.header[markers.NAME] = {
        "roles": {f"\\{marker}": role for marker, role in roles.items()} | {JOINED: joining},
        "width": measure.width if measure and is_wide else "bytes",
        "wrap": max(widths, default=0),
        "outside": [[field.marker, field.text.strip()] for field in outside],
    }
    recordings = [field.text.strip() for field in outside if field.marker == "ELANMediaURL"]
    interlinear = Interlinear(measure, joining == "joined", source.warn)
    described: list[tuple[Slot, str]] = []
    order = ""
    for head, record in _records((f for f in markers.fields(source.text) if not _is_outside(f)), roles):
        if head:
            order = _order(head, {})
            described = [
                (Slot("meta", f.marker if n else "title"), f.text.strip()) for n, f in enumerate(head)
            ]
        sentence: Sentence = interlinear.sentence(
            bundles([(slots[f.marker], f) for f in record if roles[f.marker] in ALIGNED])
        )
        values = [_value(slots[f.marker], f) for f in record if roles[f.marker] not in ALIGNED]
        if line := dict(values).get(Slot("line")):
            sentence = with_text(sentence._replace(text=""), line)
        implied = markers.sound(values) + [(slot("media"), url) for url in recordings[:1]]
        known = {where for where, value in values if value}
        values += [pair for pair in dict(implied[::-1]).items() if pair[0] not in known][::-1]
        values += kept(sentence.tiers)
        place = next((f.place for f in record if roles[f.marker] == "guesses"), 0)
        sentence = with_fields(sentence, [*described, *values], place)
        memos = [(KEY, _order(record, roles)), (HEAD_KEY, "! " * bool(head) + order)]
        yield record[0].place, sentence._replace(meta=(*sentence.meta, *(memo for memo in memos if memo[1])))

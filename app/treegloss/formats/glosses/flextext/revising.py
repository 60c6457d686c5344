"""Edits to a FLEx file. Texts and paragraphs come and go with their phrases."""

from collections.abc import Iterable, Sequence

from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.xml.files import File, gathered, note_unread
from treegloss.formats.verbatim.xml.merging import Merger
from treegloss.formats.verbatim.xml.tags import Tag, parse
from treegloss.glosses.sentence import Sentence

_AROUND = '<document version="2">'
_KEYS = {"item": ("type", "lang"), "language": ("lang",), "media": ("guid",)}


def _written(edition: Edition, sentences: Sequence[tuple[Sentence, bool]]) -> tuple[Tag, list[Tag]]:
    """The root and the phrases. Only those that are marked have content."""
    data = edition.write([one if is_whole else Sentence(meta=one.meta) for one, is_whole in sentences])
    root = parse(data.decode(), ["phrase"]).children[0]
    phrases = list(root.all("phrase"))
    for phrase, (_, is_whole) in zip(phrases, sentences, strict=True):
        if is_whole:
            phrase.opened()
        else:
            phrase.start, phrase.rest = "<phrase>", ""
    return root, phrases


def _holders(pairs: Sequence[tuple[Tag, Tag]]) -> dict[Tag, Tag]:
    """For the texts and paragraphs around the first of each pair of phrases, those around the second."""
    found: dict[Tag, Tag] = {}
    taken = set[Tag]()
    for one, other in pairs:
        while one.parent and other.parent and "interlinear-text" not in (one.name, other.name):
            one, other = one.parent, other.parent
            if one not in found and other not in taken:
                found[one] = other
                taken.add(other)
    return found


def join(sources: Iterable[Source]) -> bytes | None:
    return gathered(sources, "interlinear-text", _AROUND)


def revise(edition: Edition) -> bytes:
    file, pieces = File(edition.scan.source, "phrase", "word"), edition.pieces
    if file.root.name != "document":
        file.wrap(_AROUND)
    own, edited = file.records(edition), {piece.record for piece in pieces if piece.is_edited}
    records = [(record.value, number in edited) for number, record in enumerate(edition.scan.records)]
    old_root, old = _written(edition, records)
    new_root, new = _written(edition, [(piece.value, piece.is_edited) for piece in pieces])
    for phrase in (*old, *new):
        phrase.rename(own[0].name)
    later: dict[Tag, Tag] = {}
    for at, (piece, phrase) in enumerate(zip(pieces, new, strict=True)):
        if piece.record is not None and piece.is_afresh:
            note_unread(edition, at, own[piece.record], phrase)
        elif piece.record is not None:
            later[old[piece.record]] = phrase
            if piece.is_edited:
                own[piece.record].opened()
    merger, kept = Merger(file.habits, _KEYS), dict(zip(old, own, strict=True))
    kept, later = kept | _holders([*kept.items()]), later | _holders([*later.items()])
    for tag in kept:
        merger.link(kept[tag], tag, later.get(tag))
    merger.merge(file.root, old_root, new_root)
    return file.encoded()

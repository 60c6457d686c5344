"""A release's notes, statistics and changes as plain text, to be shipped with it. It has no analyses."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from treegloss.formats.base import one_line
from treegloss.server.platform import Access
from treegloss.server.releases import differences, statistics
from treegloss.server.releases.splits import ASIDE, TITLES
from treegloss.server.releases.statistics import Statistics

NAME = "README.txt"
ABOUT_ASIDE = (
    "A sentence is set aside, in none of the three splits, if it was joined across two of them, "
    "or has come to have the same words as a sentence of another."
)


def written(access: Access, release_id: int) -> Iterator[str]:
    """Its lines, with their ends. A release that is not there is refused at once."""
    return (f"{line}\n" for line in _lines(access, statistics.of_release(access, release_id)))


def _lines(access: Access, release: Statistics) -> Iterator[str]:
    nouns = release.nouns()
    headings, titles = (
        [f"{noun.capitalize()}s" for noun in nouns],
        [TITLES[split] for split in release.counts],
    )
    title = f"{access.project.name}, release {release.name}"
    yield from (title, "=" * len(title), "", f"Made on {release.created_at:%Y-%m-%d at %H:%M} UTC.")
    if release.amended_at:
        yield f"On {release.amended_at:%Y-%m-%d}, a person's name was replaced by [erased], at their request."
    if release.notes:
        yield from ("", release.notes)
    yield from _heading("Splits")
    rows = [(TITLES[split], [counts[noun] for noun in nouns]) for split, counts in release.counts.items()]
    yield from _table(["", *headings], [*rows, ("Whole", [release.total(noun) for noun in nouns])])
    if ASIDE in release.counts:
        yield from ("", ABOUT_ASIDE)
    if release.previous:
        yield from _heading(f"Changes since release {release.previous.name}")
        rows = [(kind.capitalize(), [release.differences.get(kind, 0)]) for kind in differences.KINDS]
        yield from _table(["", "Sentences"], rows)
    yield from _heading("Documents")
    rows = [
        (
            one.name,
            [*map(one.total, nouns), *(one.counts.get(s, {}).get("sentence", 0) for s in release.counts)],
        )
        for one in release.documents
    ]
    yield from _table(["", *headings, *titles], rows)
    for tier in release.tiers:
        yield from _heading(f"Labels: {tier.title}")
        rows = [
            (one.label, [one.total, *(one.counts.get(s, 0) for s in release.counts)]) for one in tier.labels
        ]
        yield from _table(["", "Whole", *titles], rows)
    for kind in differences.KINDS:
        if release.previous and release.differences.get(kind):
            yield from _heading(f"{kind.capitalize()} since release {release.previous.name}")
            for row, words in differences.with_words(access, release.id, kind):
                name = row.name + f", was {row.old_name}" * (row.old_name not in (None, row.name))
                split = row.split + f", was {row.old_split}" * (row.old_split not in (None, row.split))
                yield one_line(f"{name} ({row.document}; {split})  {words}")


def _heading(text: str) -> tuple[str, ...]:
    return "", text, "-" * len(text), ""


def _table(headings: Sequence[str], rows: Iterable[tuple[str, Sequence[int]]]) -> Iterator[str]:
    cells = [list(headings), *([one_line(name), *(f"{n:,}" for n in counts)] for name, counts in rows)]
    first, *widths = (max(map(_width, column)) for column in zip(*cells, strict=True))
    for name, *numbers in cells:
        padded = name + " " * (first - _width(name))
        yield "  ".join([padded, *map(str.rjust, numbers, widths)])


def _width(text: str) -> int:
    """The columns that it takes in a font of fixed width."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))

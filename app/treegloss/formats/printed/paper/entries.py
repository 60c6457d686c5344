"""The entries of a lexicon as the paragraphs of a printed dictionary."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from treegloss.formats.printed.articles import Article, Meaning
from treegloss.formats.printed.paper.blocks import Paragraph, Span, named
from treegloss.tiers.cells import Attributes

_SPACE = Span(" ")


def dictionary(articles: Iterable[Article]) -> Iterator[Paragraph]:
    """The entries under their first letters."""
    for letter, some in groupby(articles, lambda article: article.letter):
        if letter:
            yield Paragraph("letter", [Span(" ".join(dict.fromkeys((letter.title(), letter))))])
        yield from (Paragraph("entry", list(_entry(article))) for article in some)


def _entry(article: Article) -> Iterator[Span]:
    yield Span(article.headword, "headword")
    if article.homograph:
        yield Span(str(article.homograph), "homograph")
    if sound := article.pronunciation:
        yield from (_SPACE, Span(sound if sound[0] in "[/" else f"[{sound}]"))
    for at, form in enumerate(article.allomorphs):
        yield from (Span(", " if at else " (also "), Span(form, "form"))
    if article.allomorphs:
        yield Span(")")
    category = ""
    for number, meaning in enumerate(article.meanings, 1):
        if len(article.meanings) > 1:
            yield from (_SPACE, Span(f"{number}.", "sense"))
        if meaning.pos not in ("", category):
            yield from (_SPACE, Span(meaning.pos, "category"))
        category = meaning.pos
        yield from _meaning(meaning)
    yield from _fields(article.fields)


def _meaning(meaning: Meaning) -> Iterator[Span]:
    said = [Span(text, "gloss") for _, text in meaning.glosses]
    said += [Span(text) for _, text in meaning.definitions]
    for at, span in enumerate(said):
        yield from (Span("; " if at else " "), span)
    if said:
        yield _stop(said[-1].text)
    yield from _fields(meaning.fields)


def _fields(fields: Attributes) -> Iterator[Span]:
    for title, text in fields:
        yield from (_SPACE, *named(title, text), _stop(text))


def _stop(before: str) -> Span:
    return Span("" if before.rstrip("’”").endswith((*".!?…。؟",)) else ".")

"""The pages of a site: texts in parts, the dictionary, abbreviations, search and contents."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from statistics import fmean
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from more_itertools import constrained_batches, map_reduce

from treegloss.formats.base import TREES
from treegloss.formats.printed.drawing import EM, Drawing
from treegloss.formats.printed.interlinear import (
    GUESSED_WHOLE,
    Interlinear,
    Row,
    interlinear,
    quoted,
    small_capitals,
    under_tree,
)
from treegloss.formats.printed.publication import Clip, Publication, Text
from treegloss.formats.printed.site.lexicon import Lexicon, Quotation
from treegloss.formats.printed.site.sentences import FEATURES, Column, glossed_columns, linked, tree_columns
from treegloss.formats.printed.site.sound import clips_of
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import closed_up
from treegloss.resources import TEMPLATES
from treegloss.tiers.languages import is_named
from treegloss.wording import counted

PAGE_WORDS = 3_000
"""At most about as many words as one page has. A sentence counts as a few more."""
_SENTENCE_WORDS = 4
_LONG_TAGS = 12
_ROUND = 2, 5, 10, 20, 50, 100, 200, 500
INDEX, SEARCH, ABBREVIATIONS = "index", "search", "abbreviations"


class Switch(NamedTuple):
    title: str
    is_on: bool = True


class Page(NamedTuple):
    name: str
    title: str
    body: Markup
    switches: Mapping[str, Switch] = {}
    """What can be shown or hidden, by its class."""
    is_wide: bool = False


class Shown(NamedTuple):
    id: str
    number: int
    lines: Interlinear
    text: str
    columns: list[Column]
    drawing: Drawing | None
    sound: str
    has_guesses: bool


class Listed(NamedTuple):
    """A text on the contents page."""

    title: str
    page: str
    count: int  # type: ignore[assignment]
    has_sound: bool


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(TEMPLATES / "printed"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"quoted": quoted, "counted": counted, "em": lambda length: f"{length / EM:g}em"}
    made.globals["guessed_whole"] = GUESSED_WHOLE
    made.tests["named"] = is_named
    return made


def _dictionary_page(number: int) -> str:
    return f"dictionary-{number + 1}"


def _divided(text: Text) -> list[Sequence[tuple[int, tuple[int, Any]]]]:
    """A text's sentences, counted from 1, in pages. If possible each has the same round number of them."""

    def size(numbered: tuple[int, tuple[int, Any]]) -> int:
        _, (_, sentence) = numbered
        return len(sentence.words) + _SENTENCE_WORDS

    numbered = list(enumerate(text.sentences, 1))
    if (total := sum(map(size, numbered))) <= PAGE_WORDS:
        return [numbered]
    count = max((n for n in _ROUND if n * total <= PAGE_WORDS * len(numbered)), default=1)
    return [*filter(None, constrained_batches(numbered, 2 * PAGE_WORDS, count, size, strict=False))]


class Site:
    """Makes the pages in an order in which each can link to what it needs.

    ``address`` takes the name of a page and an id on it, and ``sound`` a clip and the id of its sentence.
    """

    def __init__(
        self, publication: Publication, address: Callable[[str, str], str], sound: Callable[[Clip, str], str]
    ) -> None:
        self.publication, self.address, self._sound = publication, address, sound
        self.lexicon = Lexicon(publication)
        self.contents: list[Listed] = []
        self._classes = {"form": "t0", FEATURES: FEATURES}
        self._found: list[list[Any]] = []
        self._meanings = dict(publication.abbreviations)
        self.gloss = lru_cache(maxsize=2**14)(self._gloss)

    def _gloss(self, gloss: str) -> Markup:
        def label(piece: str) -> Markup:
            meaning = self._meanings.get(piece) or self._meanings.get(piece.lstrip("123"))
            return (Markup('<abbr title="{1}">{0}</abbr>') if meaning else Markup("<abbr>{0}</abbr>")).format(
                piece, meaning
            )

        return Markup().join(
            label(one) if is_label else escape(one) for one, is_label in small_capitals(gloss)
        )

    def class_of(self, key: str) -> str:
        """The class of a row or a line. A tier's name may be any text, so it is not used."""
        return self._classes.setdefault(key, f"t{len(self._classes)}")

    def classes_of(self, rows: list[Row]) -> list[str]:
        return [self.class_of(row.key) for row in rows]

    def dictionary_page(self, entry: int) -> str:
        return _dictionary_page(self.lexicon.page_of(entry))

    def entry_address(self, number: int) -> str:
        return self.address(self.dictionary_page(number), f"e{number}")

    def menu(self) -> list[tuple[str, str]]:
        """The names and titles of the pages to which every page leads."""
        found = [(_dictionary_page(0), self.lexicon.title)] * bool(self.lexicon.pages)
        return [*found, *[(ABBREVIATIONS, "Abbreviations")] * bool(self._meanings), (SEARCH, "Search")]

    def render(self, template: str, **values: Any) -> Markup:
        return Markup(environment().get_template(template).render(site=self, **values))

    def pages(self) -> Iterator[Page]:
        """All but the contents, which can be made after these."""
        for number, text in enumerate(self.publication.texts(), 1):
            yield from self._text(number, text)
        names = list(map(_dictionary_page, range(len(self.lexicon.pages))))
        for at, name in enumerate(names):
            yield Page(name, self.lexicon.title, self.render("dictionary.html", names=names, at=at))
        if self._meanings:
            yield Page(ABBREVIATIONS, "Abbreviations", self.render("abbreviations.html"))
        yield Page(SEARCH, "Search", self.render("search.html"))

    def index(self) -> dict[str, Any]:
        """What the search goes through, once the pages are made. ``search.js`` describes it."""
        entries = [
            [
                self.entry_address(number),
                article.headword + "".join(chr(0x2080 + int(d)) for d in str(article.homograph or "")),
                "",
                [
                    ", ".join(article.allomorphs),
                    "; ".join(
                        text for one in article.meanings for _, text in (*one.glosses, *one.definitions)
                    ),
                    *(text for title, text in article.fields if title in ("Citation form", "Also written")),
                ],
                [],
                2,
            ]
            for number, article in enumerate(self.lexicon.articles)
        ]
        return {"entries": entries, "sentences": self._found}

    def _text(self, number: int, text: Text) -> Iterator[Page]:
        parts = _divided(text)
        names = [f"text-{number}" + f"-{at + 1}" * bool(at) for at in range(len(parts))]
        ranges = [f"{part[0][1][0]}–{part[-1][1][0]}" for part in parts]
        shared, clips = clips_of(self.publication, text)
        whole = self._sound(shared, names[0]) if shared else ""
        has_sound = bool(whole)
        for at, (name, part) in enumerate(zip(names, parts, strict=True)):
            shown = []
            for count, (own, sentence) in part:
                id, clip = f"s{number}.{count}", clips[count - 1]
                shown.append(self._shown(sentence, id, own, name, text.title, clip))
            has_sound = has_sound or any(one.sound for one in shown)
            values = {"text": text, "sentences": shown, "names": names, "ranges": ranges, "at": at}
            body = self.render("text.html", recording=whole, **values)
            yield Page(name, text.title, body, self._switches(shown), self.publication.kind == TREES)
        self.contents.append(Listed(text.title, names[0], len(text.sentences), has_sound))

    def _shown(self, sentence: Any, id: str, number: int, page: str, title: str, clip: Clip | None) -> Shown:
        address, source = self.address(page, id), f"{title} {number}"
        drawing, entries = None, list[int]()
        if self.publication.kind == TREES:
            lines = under_tree(sentence, self.publication.tiers)
            columns, drawing = tree_columns(sentence, lines)
            text = lines.text
        else:
            lines = interlinear(sentence, self.publication.tiers)
            columns, entries = self._glossed(sentence, lines, source, address)
            text = lines.text or sentence.text or closed_up(sentence.line)
        translations = [line.text for line in lines.lines if line.is_translation]
        rows = [" ".join(filter(None, row.cells)) for row in lines.rows if row.key != FEATURES]
        further = [*translations, *(line.text for line in lines.lines if not line.is_translation), *rows]
        self._found.append(
            [address, text, source, [one for one in further if one != text], entries, len(translations)]
        )
        sound = self._sound(clip, id) if clip else ""
        return Shown(id, number, lines, text, columns, drawing, sound, not drawing and sentence.has_guesses)

    def _glossed(
        self, sentence: Sentence, lines: Interlinear, source: str, address: str
    ) -> tuple[list[Column], list[int]]:
        """A sentence's columns, and its entries, which are told of it."""
        found = [self.lexicon.entries_of(word) for word in sentence.words]
        positions = {number: at for at, some in enumerate(found) for number in some if number is not None}
        translation = next((line.text for line in lines.lines if line.is_translation), "")
        spoken = sentence.line.split()
        words = spoken if len(spoken) == len(found) else list(sentence.forms)
        for number, position in positions.items():
            self.lexicon.note(number, Quotation(words, position, translation, source, address))

        def pieces(cell: str, word: int) -> list[tuple[str, str]]:
            addresses = ["" if number is None else self.entry_address(number) for number in found[word]]
            return linked(cell, sentence.words[word].morphemes, addresses)

        return glossed_columns(lines, pieces), list(positions)

    def _switches(self, sentences: list[Shown]) -> dict[str, Switch]:
        """A row that would take over the page, as FLEx's grammatical information does, is off at first."""
        found = {"text": Switch("Text")}
        if any(one.drawing and one.drawing.height for one in sentences):
            found["tree"] = Switch("Tree")
        rows = (row for one in sentences for row in one.lines.rows[bool(one.drawing) :])
        for key, some in map_reduce(rows, lambda row: row.key).items():
            length = fmean(len(cell) for row in some for cell in row.cells or [""])
            is_off = key == FEATURES or (key == "pos" and length > _LONG_TAGS)
            found[self.class_of(key)] = Switch(some[0].title, not is_off)
        lines = (line for one in sentences for line in one.lines.lines)
        return found | {self.class_of(line.key): Switch(line.title) for line in lines}

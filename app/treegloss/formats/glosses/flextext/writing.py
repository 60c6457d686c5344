"""From sentences to a FLEx file. Items come back in their order, and new ones follow."""

import re
import uuid
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby

from treegloss.formats.base import TIERS, Header, Malformed, language_of
from treegloss.formats.glosses.flextext import items
from treegloss.formats.glosses.flextext.items import (
    STATUS,
    STYLE,
    TIMES,
    TYPES,
    UNKNOWN,
    Memory,
    public,
    recalled,
)
from treegloss.formats.glosses.interlinear import marking, morphs
from treegloss.formats.glosses.interlinear.fields import Slot, Value, fields, hidden, kept, shown
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.formats.io import markup
from treegloss.formats.io.markup import escaped, tag
from treegloss.glosses.sentence import INFIX, LABEL_TIERS, Attributes, Sentence, Word, seconds

_TAG = re.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]{1,8})*")
_SPOKEN = ("text", "words", "morphemes")
_USUAL = {level: {role: kind for kind, role in reversed(kinds.items())} for level, kinds in TYPES.items()}
_MORPH_TYPES = {
    "-|": "suffix",
    "~|": "suffix",
    "=|": "enclitic",
    "|-": "prefix",
    "|~": "prefix",
    "|=": "proclitic",
}


def _markup(text: str) -> list[markup.Element]:
    """Remembered markup, if it is well formed."""
    with suppress(Malformed):
        return list(markup.parse(f"<x>{text}</x>")) if text else []
    return []


def _described(sentence: Sentence, of_texts: Sequence[str]) -> tuple[Memory, list[Value]]:
    """The memory of a sentence's text, and those of its metadata that are the text's items."""
    memory = recalled(sentence.meta, items.TEXT_KEY)
    names = [entry.get("=", "").removeprefix("keep:") for entry in memory[1:]] if memory else ["title"]
    names += [name for name in of_texts if name not in names]
    values = []
    for name, value in shown(sentence.meta):
        if name in names:
            names.remove(name)
            values.append((Slot("keep", name), value))
    return memory, values


class Text:
    """The writer of one text."""

    def __init__(self, first: Sentence, described: tuple[Memory, list[Value]], header: Header) -> None:
        (self.memory, self.values), self.header = described, header
        own = self.memory[0] if self.memory else {}
        language = hidden(first.meta, "language") or ""
        self.vernacular = own.get("#vernacular", language if _TAG.fullmatch(language) else items.UNLISTED)
        self.analysis = own.get("#analysis", UNKNOWN)
        self.translation = own.get("#translation", self.analysis)
        self.rest = _markup(own.get("<", ""))
        self.media = {m.get("location"): m.get("guid", "") for part in self.rest for m in part.iter("media")}
        self.new_media: dict[str, str] = {}
        self.languages = {self.vernacular: True}
        self.lists_languages = "<" not in own

    def items(
        self, level: str, memory: Memory, values: Iterable[Value], inner: str = "", statuses: Attributes = ()
    ) -> list[str]:
        """The items as XML. ``inner`` stands where the words or the morphemes stood."""
        waiting: dict[str, deque[Value]] = {}
        for where, value in values:
            if value:
                waiting.setdefault(f"{where.role}:{where.key}" if where.key else where.role, deque()).append(
                    (where, value)
                )
        entries = [
            (entry, waiting.get(entry.get("=", "")) if "type" in entry else None) for entry in memory[1:]
        ]
        filled = [(entry, queue.popleft()[1] if queue else "") for entry, queue in entries]
        before, after = list[tuple[dict[str, str], str]](), list[tuple[dict[str, str], str]]()
        for where, value in chain.from_iterable(waiting.values()):
            (before if where.role in (*_SPOKEN, "id") else after).append((self._entry(level, where), value))
        if not any("type" not in entry for entry, _ in filled):
            filled.append(({}, ""))
        found = []
        for entry, value in (*before, *filled, *after):
            if "type" not in entry:
                found += [inner] * bool(inner)
                inner = ""
            elif value or entry.get("=") != "words":
                status = hidden(statuses, entry.get("=", "")) if value else None
                found.append(self.item(entry | {STATUS: status} if status else entry, value))
        return found

    def _entry(self, level: str, where: Slot) -> dict[str, str]:
        role, key = where
        kind = _USUAL[level].get(role, key)
        own = language_of(self.header, items.HOLDERS[level], key) if role in ("keep", "meta") else ""
        if role in ("meta", "unaligned"):
            kind = f"{role}:{key}"
        elif level in ("word", "morph") and (twin := self._twin(key)):
            kind, own = twin
        elif role == "keep" and (
            key in ("", items.POSITION, *TYPES[level]) or key.startswith((items.META, items.UNALIGNED))
        ):
            kind = f"x-{key}"
        usual = (key or self.translation) if role == "translation" else self.analysis
        language = own or (self.vernacular if role in _SPOKEN else usual)
        self.languages.setdefault(language, False)
        return {"type": kind, "lang": language, "=": role}

    def _twin(self, name: str) -> tuple[str, str] | None:
        """The type and the language of a tier that is FLEx's form or gloss in another writing system."""
        kind, _, language = name.partition("-")
        main = {"txt": self.vernacular, "gls": self.analysis}.get(kind)
        is_other = main and language != main and _TAG.fullmatch(language) and not name.endswith("-guess")
        return (kind, language) if is_other else None

    def item(self, entry: dict[str, str], value: str) -> str:
        content = escaped(value)
        if "<" in entry and "".join(run.text or "" for run in _markup(entry["<"])).strip() == value:
            content = "".join(map(markup.serialised, _markup(entry["<"])))
        return f"{tag('item', public(entry), '>')}{content}</item>"

    def morph(self, cell: Cell, guessed: bool) -> str:
        memory, m = recalled(cell.extra), cell.source
        own = dict(memory[0]) if memory else {}
        marks = "{0}|{2}".format(*morphs.edges(cell.form))
        if own.get("#") != marks:
            kind = "infix" if m and m.boundary == INFIX else _MORPH_TYPES.get(marks, "stem")
            own = {"type": kind if marks == "|" or kind != "stem" else "suffix"}
        statuses = tuple(
            (tier, "humanApproved" if m.known(tier) else "guess")
            for tier in LABEL_TIERS
            if m and (guessed or not m.known(tier))
        )
        values = zip(
            map(Slot, ("morphemes", *LABEL_TIERS)), (own.get("*", "") + cell.form, *cell[1:3]), strict=True
        )
        found = self.items("morph", memory, (*values, *kept(shown(cell.extra))), statuses=statuses)
        if cell.at is not None:
            found.append(self.item({"type": items.POSITION, "lang": self.analysis}, str(cell.at)))
        return f"{tag('morph', public(own), '>')}{''.join(found)}</morph>"

    def word(self, word: Word) -> str:
        memory = recalled(word.extra) or [{}]
        form = next((entry for entry in memory[1:] if entry.get("=") == "words"), {})
        if word.punctuation != (form.get("type") == "punct"):
            kind = {"type": "punct" if word.punctuation else "txt", "lang": self.vernacular, "=": "words"}
            memory = [memory[0], kind, *(entry for entry in memory[1:] if entry is not form)]
        inner = "".join(f"\n      {self.morph(cell, word.guessed)}" for cell in marking.cells(word, STYLE))
        if inner or {"=": "morphemes"} in memory:
            inner = f"{tag('morphemes', [(STATUS, 'guess')] * word.guessed, '>')}{inner}</morphemes>"
        values = [
            (Slot("words"), word.form),
            (Slot("gloss"), morphs.whole_gloss(word)),
            (Slot("pos"), word.pos),
        ]
        found = self.items("word", memory, (*values, *kept(morphs.further(word))), inner)
        return f"\n    {tag('word', public(memory[0]), '>')}{''.join(found)}</word>"

    def phrase(self, sentence: Sentence) -> str:
        memory = recalled(sentence.meta) or [{}]
        own, of_text = dict(memory[0]), list(self.values)
        is_bare = "#bare" in own and sentence.words == tuple(map(Word.plain, sentence.line.split()))
        has_text = is_bare or any(entry.get("=") == "text" for entry in memory)
        values = [(Slot("id"), sentence.id), (Slot("text"), sentence.line if has_text else sentence.text)]
        values += [(Slot("unaligned", tier), line) for tier, line in sentence.unaligned]
        for where, value in fields(sentence):
            name = where.key if where.role == "meta" else ""
            if (Slot("keep", name), value) in of_text:
                of_text.remove((Slot("keep", name), value))
            elif name == "speaker" and name not in own:
                own[name] = value
            elif name in TIMES and TIMES[name] not in own and (time := seconds(value)) is not None:
                own[TIMES[name]] = str(round(1000 * time))
            elif name == "media" and "media-file" not in own:
                own["media-file"] = self.media.get(value) or self.new_media.setdefault(
                    value, str(uuid.uuid5(uuid.NAMESPACE_URL, markup.clean(value)))
                )
            elif where.role != "guesses":
                values.append((where, value))
        words = "".join(map(markup.serialised, _markup(own.get("<", ""))))
        words += "" if is_bare else "".join(map(self.word, sentence.words))
        found = self.items("phrase", memory, values, f"<words>{words}\n   </words>")
        return "\n   ".join([f"  {tag('phrase', public(own), '>')}", *found]) + "\n  </phrase>\n"

    def written(self, sentences: Iterable[Sentence]) -> Iterator[str]:
        yield tag("interlinear-text", public(self.memory[0] if self.memory else {}), ">\n")
        yield from (f"{item}\n" for item in self.items("text", self.memory, self.values))
        yield "<paragraphs>\n"
        numbered = enumerate(sentences)
        for _, group in groupby(numbered, lambda pair: hidden(pair[1].meta, items.PARAGRAPH_KEY) or pair[0]):
            first = next(group)[1]
            own, *empty = recalled(first.meta, items.PARAGRAPH_KEY) or [{}]
            yield from (f" {tag('paragraph', public(other), '>')}<phrases/></paragraph>\n" for other in empty)
            yield f" {tag('paragraph', public(own), '>')}<phrases>\n{self.phrase(first)}"
            yield from (self.phrase(sentence) for _, sentence in group)  # noqa: B031
            yield " </phrases></paragraph>\n"
        yield "</paragraphs>\n"
        yield from (f"{markup.serialised(part)}\n" for part in self.rest)
        if self.lists_languages:
            languages = (
                tag("language", [("lang", language), *[("vernacular", "true")] * is_spoken])
                for language, is_spoken in self.languages.items()
            )
            yield f"<languages>{''.join(languages)}</languages>\n"
        if self.new_media:
            media = (tag("media", [("guid", guid), ("location", at)]) for at, guid in self.new_media.items())
            yield f'<media-files offset-type="milliseconds">{"".join(media)}</media-files>\n'
        yield "</interlinear-text>\n"


def write(sentences: Collection[Sentence], header: Header, text: Callable[..., Text] = Text) -> Iterator[str]:
    own = header.get(items.NAME, {})
    yield markup.DECLARATION + tag("document", public(own.get("document", {"version": "2"})), ">\n")
    of_texts = [tier.name for tier in header.get(TIERS, {}).values() if tier.level == "text"]
    for described, group in groupby(sentences, lambda sentence: _described(sentence, of_texts)):
        first = next(group)
        yield from text(first, described, header).written(chain([first], group))  # noqa: B031
    yield from (f"{markup.serialised(markup.parse(empty))}\n" for empty in own.get("empty", ()))
    if not sentences and not own.get("empty"):
        yield "<interlinear-text><paragraphs/></interlinear-text>\n"
    yield "</document>\n"

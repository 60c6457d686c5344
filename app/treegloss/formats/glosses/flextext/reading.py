"""From the elements of a FLEx file to sentences."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from treegloss.formats.base import MAX_SENTENCE_TOKENS, Located, Malformed, note_language
from treegloss.formats.glosses.flextext import items
from treegloss.formats.glosses.flextext.items import (
    KEY,
    META,
    STATUS,
    STYLE,
    TIMES,
    TYPES,
    UNKNOWN,
    Memory,
    memo,
)
from treegloss.formats.glosses.interlinear import morphs
from treegloss.formats.glosses.interlinear.fields import Slot, stamp, with_fields
from treegloss.formats.glosses.interlinear.lines import with_text
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.formats.glosses.interlinear.roles import SINGLE, titles
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.formats.io.source import Field, Source
from treegloss.glosses.notation import surface
from treegloss.glosses.sentence import LABEL_TIERS, Attributes, Sentence, Word
from treegloss.tiers.languages import listed

_SURVEYED = 50_000
"""How many items are looked at to guess the roles."""
_TEXT_SIZE = 2**31


def _value(item: Element) -> str:
    return ("".join(item.itertext()) if len(item) else item.text or "").strip()


def _is_guess(element: Element, otherwise: bool = False) -> bool:
    status = element.get(STATUS)
    return status.startswith("guess") if status else otherwise


def _level(element: Element) -> str:
    """An element's level. Some exports call a phrase ``word``."""
    return "phrase" if element.tag == "word" and element.getparent().tag == "phrases" else element.tag


def _name(level: str, item: Element) -> str:
    return f"{level} {item.get('type', '')} ({item.get('lang', '')})"


def _fields(source: Source) -> list[Field]:
    """The kinds of item. Of the glosses that suit the Gloss line, the fullest is edited. Others are kept."""
    wanted, foreign = source.notes.languages, set[str]()
    kinds: dict[str, tuple[str, str, list[str]]] = {}
    filled: Counter[str] = Counter()
    together: set[frozenset[str]] = set()
    units = markup.elements(source, "phrase", "word", limit=10 * markup.MAX_ELEMENTS)
    for unit in (inner for outer in units for inner in outer.iter("phrase", "word", "morph")):
        level, present = _level(unit), []
        for item in unit.iterchildren("item"):
            name, kind = _name(level, item), item.get("type", "")
            if kind not in ("punct", items.POSITION) and not kind.startswith((META, items.UNALIGNED)):
                samples = kinds.setdefault(name, (level, kind, []))[2]
                if kind == "gls" and level != "phrase" and not wanted.suits_gloss_line(item.get("lang", "")):
                    foreign.add(name)
                if value := _value(item):
                    present.append(name)
                    samples += [value[:200]] * (len(samples) < 3)
        filled.update(present)
        together.add(frozenset(present))
        if filled.total() > _SURVEYED:
            break
    glosses = [name for name, kind in kinds.items() if kind[:2] == ("morph", "gls") and name not in foreign]
    main = max(glosses, key=filled.__getitem__, default="")
    has_forms = any(kind[:2] == ("morph", "txt") for kind in kinds.values())
    found = []
    for name, (level, kind, samples) in kinds.items():
        role = TYPES[level].get(
            kind, "morphemes" if (level, kind, has_forms) == ("morph", "cf", False) else "keep"
        )
        if name in glosses and name != main and (not samples or any({name, main} <= t for t in together)):
            role = "keep"
        found.append(Field(name, role, titles(*TYPES[level].values(), "keep"), tuple(samples)))
    # A word's gloss in a language in which no morpheme is glossed is a tier of its own.
    edited = {
        "word" + one.name[5:] for one in found if one.name in glosses and one.role == "gloss" and one.samples
    }
    others = {name for name, kind in kinds.items() if edited and kind[:2] == ("word", "gls")} - edited
    return [one._replace(role="keep") if one.name in others | foreign else one for one in found]


def _warn_of_other_languages(source: Source, fields: list[Field], roles: dict[str, str]) -> None:
    glosses = [one.name for one in fields if one.samples and one.name.startswith(("morph gls", "word gls"))]
    if glosses and (ours := source.notes.languages.gloss) and all(roles[one] == "keep" for one in glosses):
        source.warn(
            -1,
            f"The file has no glosses in {listed([ours])}, the language of this project's Gloss line. "
            "That line stays empty, and the file's glosses get lines of their own.",
        )


class _Items(NamedTuple):
    """The items of one element."""

    values: list[tuple[Slot, str]]
    chosen: dict[str, Element]
    """The item for each role that only one can have."""
    memory: Memory

    def __call__(self, role: str) -> str:
        return _value(self.chosen[role]) if role in self.chosen else ""

    def kept(self) -> Attributes:
        return tuple((where.key, value) for where, value in self.values if where.role == "keep" and value)


class _Text:
    def __init__(self, element: Element, number: int, roles: dict[str, str], source: Source) -> None:
        self.roles, self.header = roles, source.header
        self._noted: set[tuple[str, str]] = set()
        self.media = {media.get("guid"): media.get("location", "") for media in element.iter("media")}
        own = self.items(element, "text")
        spoken = element.find(".//word/item[@type='txt']")
        glosses = (i for i in element.iterfind(".//morph/item") if roles.get(_name("morph", i)) == "gloss")
        others = (i for i in element.iterfind("languages/language") if i.get("vernacular") != "true")
        vernacular = element.find("languages/language[@vernacular='true']") if spoken is None else spoken
        free = (i for i in element.iterfind(".//phrase/item[@type='gls']") if i.text)
        glossed = next(glosses, None)
        analysis = next(chain(free, others), None) if glossed is None else glossed
        self.vernacular = UNKNOWN if vernacular is None else vernacular.get("lang", UNKNOWN)
        own.memory[0] |= {
            "#": str(number),
            "#vernacular": self.vernacular,
            "#analysis": UNKNOWN if analysis is None else analysis.get("lang", UNKNOWN),
            "<": "".join(_compact(child) for child in element if child.tag not in ("item", "paragraphs")),
        }
        told, wanted = own.memory[0]["#analysis"], source.notes.languages
        if glossed is None and not wanted.suits_gloss_line(told):  # Its glosses will be written here.
            own.memory[0] |= {"#analysis": wanted.gloss, "#translation": wanted.translation or told}
        self.meta = own.kept()
        self.memo = items.TEXT_KEY, memo(own.memory)

    def items(self, element: Element, level: str, inner: str = "") -> _Items:
        """An element's items. ``inner`` is the child whose place among the items is remembered."""
        children = [child for child in element if child.tag in ("item", inner)]
        roles, chosen = {}, dict[str, Element]()
        for item in (child for child in children if child.tag == "item"):
            role = self.roles.get(_name(level, item)) or TYPES[level].get(item.get("type"), "keep")
            roles[item] = role = "keep" if level == "word" and role != "words" and _is_guess(item) else role
            if role in SINGLE and (role not in chosen or (_value(item) and not _value(chosen[role]))):
                chosen[role] = item
        values, memory = [], [dict(element.attrib)]
        languages: dict[str, str] = {}
        for item in children:
            if item.tag != "item":
                memory.append({"=": inner})
                continue
            kind, language, entry = item.get("type", ""), item.get("lang", ""), dict(item.attrib)
            role, key = roles[item], ""
            if kind == items.POSITION:
                continue
            if level == "phrase" and kind.startswith((META, items.UNALIGNED)):
                role, _, key = kind.partition(":")
            elif role == "translation":
                key = "" if language == UNKNOWN else language
            elif role == "keep" or chosen.get(role, item) is not item:
                is_plain = kind not in TYPES[level] and languages.setdefault(kind, language) == language
                role, key = "keep", kind.lstrip("_") if is_plain else f"{kind.lstrip('_')}-{language}"
                key += "-guess" * _is_guess(item)
            elif level == "morph":
                entry.pop(STATUS, None)
            if role in ("keep", "meta") and (level, key) not in self._noted:
                self._noted.add((level, key))
                note_language(self.header, items.HOLDERS[level], key, language)
            if len(item):
                entry["<"] = "".join(map(markup.serialised, item))
            memory.append(entry | {"=": f"{role}:{key}" if key else role})
            values.append((Slot(role, key), _value(item)))
        return _Items(values, chosen, memory)

    def cell(self, morph: Element, guessed: bool) -> Cell:
        """A morph's cell. Until the word is built, its attribute ``_guessed`` names the guessed tiers."""
        own = self.items(morph, "morph")
        form = own("morphemes")
        if morph.get("type") in items.BOUND and form.startswith("*") and form.strip("*"):
            form, own.memory[0]["*"] = form[1:], "*"
        own.memory[0]["#"] = "{0}|{2}".format(*morphs.edges(form))
        at = morph.findtext(f"item[@type='{items.POSITION}']") or ""
        tiers = [tier for tier in LABEL_TIERS if tier in own.chosen and _is_guess(own.chosen[tier], guessed)]
        extra = (*own.kept(), (KEY, memo(own.memory)), *(("_guessed", tier) for tier in tiers))
        return Cell(
            form, own("gloss"), own("pos"), extra, int(at) if at.isdecimal() and len(at) < 6 else None
        )

    def word(self, element: Element) -> Word | None:
        own = self.items(element, "word", "morphemes")
        parts = element.find("morphemes")
        guessed = parts is not None and _is_guess(parts)
        cells = [self.cell(morph, guessed) for morph in element.iterfind("morphemes/morph")]
        word = morphs.built(own("words"), cells, STYLE, own("gloss"), own("pos"))
        if not (form := word.form or surface(word.morphemes)):
            return None
        if "words" not in own.chosen:
            own.memory.insert(1, {"type": "txt", "lang": self.vernacular, "=": "words"})
        morphemes = []
        for m in word.morphemes:
            for tier in LABEL_TIERS:
                if ("_guessed", tier) in m.extra:
                    extra = tuple(pair for pair in m.extra if pair != ("_guessed", tier))
                    m = m.labelled(tier, getattr(m, tier), True)._replace(extra=extra)
            morphemes.append(m)
        is_mark = "words" in own.chosen and own.chosen["words"].get("type") == "punct" and not morphemes
        return word._replace(
            form=form,
            morphemes=tuple(morphemes),
            guessed=guessed and bool(morphemes),
            punctuation=is_mark,
            extra=(*word.extra, *own.kept(), (KEY, memo(own.memory))),
        )

    def sentence(self, phrase: Element, paragraph: str) -> Sentence:
        own = self.items(phrase, "phrase", "words")
        words = tuple(filter(None, map(self.word, phrase.iterfind("words/word"))))
        attributes = own.memory[0]
        if not words:
            attributes["#bare"] = "yes"
            words = tuple(map(Word.plain, own("text").split(maxsplit=MAX_SENTENCE_TOKENS)))
        if milestones := "".join(map(_compact, phrase.iterfind("words/scrMilestone"))):
            attributes["<"] = milestones
        if {"=": "words"} not in own.memory:
            own.memory.append({"=": "words"})
        meta = [("speaker", attributes.pop("speaker", "").strip())]
        for name, attribute in TIMES.items():
            time = attributes.pop(attribute, "").strip()
            meta.append((name, stamp(int(time)) if time.isdecimal() and len(time) < 12 else time))
        if media := self.media.get(attributes.get("media-file")):
            meta.append(("media", media))
            del attributes["media-file"]
        memos = (KEY, memo(own.memory)), (items.PARAGRAPH_KEY, paragraph), self.memo
        values = [*((Slot("meta", name), value) for name, value in (*self.meta, *meta)), *own.values]
        sentence = with_fields(with_text(Sentence(words), own("text")), values, markup.line(phrase))
        unaligned = ((tier, value) for (role, tier), value in values if role == "unaligned" and value)
        return sentence._replace(meta=sentence.meta + memos, unaligned=tuple(unaligned))


def _compact(element: Element) -> str:
    """An element as text, without indentation or namespace declarations."""
    start = markup.tag(element.tag, items.public(dict(element.attrib)), ">")
    content = markup.escaped((element.text or "").strip()) + "".join(map(_compact, element))
    return f"{start}{content}</{element.tag}>"


def _phrases(text: Element) -> Iterator[tuple[Element, str]]:
    """A text's phrases, each with the memory of its paragraph, and of the empty ones before that."""
    empty: Memory = []
    for number, paragraph in enumerate(text.iterfind("paragraphs/paragraph")):
        phrases = [child for child in paragraph.iterfind("phrases/*") if child.tag in ("phrase", "word")]
        if not phrases:
            empty.append(dict(paragraph.attrib))
            continue
        size = sum(
            any(map(_value, phrase.xpath(".//item[@type='txt' or @type='punct']"))) for phrase in phrases
        )
        memory, empty = memo([{**paragraph.attrib, "#": str(number), items.SIZE: str(size)}, *empty]), []
        yield from ((phrase, memory) for phrase in phrases)


def read(source: Source) -> Located:
    roles = source.map(fields := _fields(source))
    _warn_of_other_languages(source, fields, roles)
    header = source.header[items.NAME] = {"roles": roles, "document": {}, "empty": []}
    number = -1
    for number, element in enumerate(markup.elements(source, "interlinear-text", limit=_TEXT_SIZE)):
        if (root := element.getparent()) is not None:
            header["document"] = dict(items.public(dict(root.attrib)))
        text, count = _Text(element, number - len(header["empty"]), roles, source), 0
        for phrase, paragraph in _phrases(element):
            count += 1
            yield markup.line(phrase), text.sentence(phrase, paragraph)
        if count < sum(1 for _ in element.iter("phrase")):
            cause = "A <phrase> stands outside <paragraphs>, <paragraph> and <phrases>."
            raise Malformed(markup.line(element), f"{cause} Export the text from FLEx again.")
        if not count:
            header["empty"] = [*header["empty"], _compact(element)]
    if number < 0:
        raise Malformed(-1, "The file has no <interlinear-text>. In FLEx, export the text as FLEXTEXT.")

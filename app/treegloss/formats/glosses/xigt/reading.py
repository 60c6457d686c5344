"""From Xigt's examples to sentences.

An item has its text, or takes it from others by an expression such as ``w1[0:3]+w2``.
"""

import re
from collections.abc import Iterator

from treegloss.formats.base import MAX_TOKEN_LENGTH, Located, Malformed, excerpt
from treegloss.formats.glosses.interlinear import morphs
from treegloss.formats.glosses.interlinear.fields import Slot, with_fields
from treegloss.formats.glosses.interlinear.lines import aligned, with_line, with_text
from treegloss.formats.glosses.interlinear.morphs import Cell, Style
from treegloss.formats.glosses.interlinear.roles import titles
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.formats.io.source import Field, Source
from treegloss.glosses.notation import surface
from treegloss.glosses.sentence import LABEL_TIERS, Attributes, Sentence, Word

STYLE = Style("xigt")
TYPES = {"phrases": "text", "words": "words", "morphemes": "morphemes", "glosses": "gloss", "pos": "pos"}
TYPES |= {"translations": "translation", "notes": "note"}
_ROLES = titles(*TYPES.values(), "keep")
TERM = re.compile(r"([+,]?)\s*([^\W\d][-.\w]*+)(?:\[([^\]]*+)\])?")
_SPAN = re.compile(r"([+,]?)\s*(-?[0-9]{1,9}):(-?[0-9]{1,9})")
LINKS = ("alignment", "segmentation")
_MAX_DEPTH = 30


class Example:
    def __init__(self, igt: Element, source: Source) -> None:
        self.source, self.translation = source, ""
        self.tiers = [tier for tier in igt.iterchildren("tier") if tier.find("item") is not None]
        self.items = {item.get("id"): item for tier in self.tiers for item in tier.iterchildren("item")}
        self._values: dict[Element, str] = {}
        fields = [
            Field(_name(tier), self._guess(tier), _ROLES, (self.line(tier)[:200],)) for tier in self.tiers
        ]
        chosen = source.map(fields)
        self.roles = {tier: chosen[_name(tier)] for tier in self.tiers}

    def _guess(self, tier: Element) -> str:
        """A tier's role. The words of the translation, and their tags, are not those of the sentence."""
        above = tier
        for _ in range(_MAX_DEPTH):
            link = next(filter(None, map(above.get, LINKS)), None)
            if (above := next((t for t in self.tiers if link and t.get("id") == link), None)) is None:
                break
            if above.get("type") == "translations":
                return "keep"
        return TYPES.get(tier.get("type"), "keep")

    def value(self, item: Element, depth: int = 0) -> str:
        if item not in self._values:
            if depth > _MAX_DEPTH:
                raise Malformed(markup.line(item), "The item's references go round in a circle, or too deep.")
            text = item.text if (item.text or "").strip() else ""
            expression = "" if text else item.get("content") or item.get("segmentation") or ""
            for joint, id, spans in TERM.findall(expression):
                if id not in self.items:
                    raise Malformed(
                        markup.line(item), f"The item refers to {excerpt(id)}, which is not there."
                    )
                whole = self.value(self.items[id], depth + 1)
                text += " " * (joint == ",")
                for mark, start, end in _SPAN.findall(spans) if spans else [("", 0, len(whole))]:
                    text += " " * (mark == ",") + whole[int(start) : int(end)]
                    if len(text) > 10 * MAX_TOKEN_LENGTH:
                        raise Malformed(
                            markup.line(item), f"The item has over {10 * MAX_TOKEN_LENGTH:,} characters."
                        )
            self._values[item] = text
        return self._values[item]

    def line(self, tier: Element | None) -> str:
        values = () if tier is None else (self.value(item).strip() for item in tier.iterchildren("item"))
        return " ".join(filter(None, values))

    def take(self, role: str, above: Element | None = None) -> Element | None:
        """The first tier left with a role or, if given, the first whose items all lie under that tier."""
        for tier, own in self.roles.items():
            if own == role and (above is None or self.under(tier, above) is not None):
                del self.roles[tier]
                return tier
        return None

    def under(self, tier: Element | None, above: Element) -> dict[Element, list[Element]] | None:
        found: dict[Element, list[Element]] = {}
        for item in () if tier is None else tier.iterchildren("item"):
            terms = (TERM.match(item.get(link, "")) for link in LINKS)
            targets = (self.items.get(term[2]) for term in terms if term)
            target = next((t for t in targets if t is not None and t.getparent() is above), None)
            if target is None:
                return None
            found.setdefault(target, []).append(item)
        return found

    def labels(self, role: str, above: Element, joint: str = ".") -> dict[Element, str]:
        found = self.under(self.take(role, above), above) or {}
        return {
            unit: joint.join(filter(None, (self.value(i).strip() for i in own)))
            for unit, own in found.items()
        }

    def extras(self, above: Element) -> dict[Element, Attributes]:
        found: dict[Element, Attributes] = {}
        while (tier := self.take("keep", above)) is not None:
            for unit, own in (self.under(tier, above) or {}).items():
                value = " ".join(self.value(item).strip() for item in own).strip()
                found[unit] = found.get(unit, ()) + ((key_of(tier), value),) * bool(value)
        return found

    def cells(self, tier: Element) -> dict[Element, Cell]:
        glosses, tags, extras = self.labels("gloss", tier), self.labels("pos", tier), self.extras(tier)
        return {
            item: Cell(
                self.value(item).strip(), glosses.get(item, ""), tags.get(item, ""), extras.get(item, ())
            )
            for item in tier.iterchildren("item")
        }

    def words(self, tier: Element) -> Iterator[Word]:
        parts = self.take("morphemes", tier)
        cells, under = ({}, {}) if parts is None else (self.cells(parts), self.under(parts, tier) or {})
        glosses, tags, extras = self.labels("gloss", tier, "-"), self.labels("pos", tier), self.extras(tier)
        for item in tier.iterchildren("item"):
            form, own = self.value(item).strip(), [cells[part] for part in under.get(item, ())]
            whole = Cell("", glosses.get(item, ""), tags.get(item, ""))
            if not own or morphs.is_bare_punctuation(form, own):
                word = morphs.joined(form, whole)
            else:
                word = morphs.built(form, own, STYLE, *whole[1:3])
            if form:
                yield word._replace(extra=word.extra + extras.get(item, ()))

    def _from_odin(self) -> Sentence | None:
        """The sentence of an example that has only ODIN's lines. The last of those tiers is the cleanest."""
        tiers = [tier for tier in self.roles if tier.get("type", "").startswith("odin")]
        if not tiers or not {"text", "words", "morphemes"}.isdisjoint(self.roles.values()):
            return None
        lines: dict[str, list[str]] = {"L": [], "G": [], "T": []}
        for item in tiers[-1].iterchildren("item"):
            lines.setdefault(re.split("[-+]", item.get("tag", ""))[0], []).append(self.value(item).strip())
        spoken, glosses, translation = lines.pop("L"), lines.pop("G"), " ".join(lines.pop("T"))
        if not spoken:
            return None
        if not lines:
            del self.roles[tiers[-1]]
        # Two lines over one of glosses are the text and its morphemes. More are one line that was wrapped.
        text = spoken.pop(0) if (len(spoken), len(glosses)) == (2, 1) else ""
        line, gloss = " ".join(spoken), " ".join(glosses)
        sentence = aligned(text, "", line, gloss) if gloss else aligned(line)
        self.translation = "" if "translation" in self.roles.values() else translation
        return sentence

    def sentence(self) -> Sentence:
        if sentence := self._from_odin():
            return sentence
        text, words = self.line(self.take("text")), self.take("words")
        if words is not None:
            sentence = with_text(Sentence(tuple(self.words(words))), text)
        elif (parts := self.take("morphemes")) is not None and len(parts) > 1:
            found = [
                morphs.built("", group, STYLE) for group in morphs.grouped([*self.cells(parts).values()])
            ]
            spelled = (word._replace(form=surface(word.morphemes)) for word in found if word.morphemes)
            sentence = with_text(Sentence(tuple(spelled)), text)
        else:
            gloss, pos = (self.line(self.take(tier)) for tier in LABEL_TIERS)
            return aligned(text, "", self.line(parts), gloss, pos)
        for tier in LABEL_TIERS:
            if not any(getattr(part, tier) for part in (*sentence.words, *sentence.morphemes())):
                sentence = with_line(sentence, tier, self.line(self.take(tier)))
        return sentence

    def fields(self) -> Iterator[tuple[Slot, str]]:
        """The values of the tiers that are left."""
        if self.translation:
            yield Slot("translation"), self.translation
        for tier, role in self.roles.items():
            if role == "translation":
                language = tier.get("{http://www.w3.org/XML/1998/namespace}lang") or tier.get("lang", "")
                yield from ((Slot(role, language), self.value(i).strip()) for i in tier.iterchildren("item"))
                continue
            if any(item.get(name) for item in tier for name in ("children", "head", "target")):
                self.source.warn(markup.line(tier), "Of trees and alignments, only the labels were kept.")
            yield Slot(role) if role == "note" else Slot("keep", key_of(tier)), self.line(tier)


def _name(tier: Element) -> str:
    return f"{tier.get('type', '')} ({tier.get('id', '')})"


def key_of(tier: Element) -> str:
    return f"{tier.get('type', '')}-{tier.get('id', '')}".strip("-_") or "tier"


def _metadata(parent: Element) -> Iterator[tuple[str, str]]:
    for meta in parent.iterfind("metadata/meta"):
        attributes = [f"{name}={value}" for name, value in meta.attrib.items() if name != "type"]
        text = " ".join(" ".join(meta.itertext()).split())
        yield meta.get("type", "").lstrip("_") or "meta", "; ".join(filter(None, [text, *attributes]))


def read(source: Source) -> Located:
    for igt in markup.elements(source, "igt"):
        if (corpus := igt.getparent()) is not None and not source.header and (about := [*_metadata(corpus)]):
            source.header["xigt"] = list(map(list, about))
        if len(igt) > 500:
            raise Malformed(markup.line(igt), "The example has over 500 tiers.")
        example = Example(igt, source)
        sentence = example.sentence()
        meta = [(name.rpartition("}")[2], value) for name, value in igt.attrib.items() if name != "id"]
        values = [(Slot("id"), igt.get("id", "")), *example.fields()]
        for name, value in (*meta, *_metadata(igt)):
            values.append((Slot("note") if name == "comment" else Slot("meta", name), value))
        yield markup.line(igt), with_fields(sentence, values, markup.line(igt))

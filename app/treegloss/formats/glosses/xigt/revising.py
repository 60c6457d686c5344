"""Edits to a Xigt file. An item that took its text from one that changes gets that text as its own."""

from collections.abc import Iterable, Sequence
from itertools import count, zip_longest

from treegloss.formats.glosses.interlinear import marking, morphs
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.formats.glosses.xigt.reading import LINKS, STYLE, TERM, TYPES, Example, key_of
from treegloss.formats.io import markup
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.xml.files import File
from treegloss.formats.verbatim.xml.matching import matched
from treegloss.formats.verbatim.xml.tags import Tag, parse
from treegloss.glosses.sentence import Attributes, Sentence

UNLINKED = "Items of further tiers lose their links to words or morphemes that have gone"
_KINDS = {role: kind for kind, role in TYPES.items()}
_SOURCES = ("content", "segmentation")


def _named(item: Tag, links: Iterable[str]) -> list[str]:
    """The ids to which some attributes refer."""
    return [term[1] for link in links for term in TERM.findall(item.get(link))]


class _Igt:
    def __init__(self, igt: Tag, file: File, edition: Edition) -> None:
        self.igt, self.habits, self.tiers = igt, file.habits, [*igt.opened().all("tier")]
        example = Example(element := markup.parse(str(igt)), edition.scan.source)
        pairs = list(zip(self.tiers, element.iterchildren("tier"), strict=True))
        self.roles = {tag: example.roles.get(tier, "") for tag, tier in pairs}
        self.values = {item: example.value(example.items[item.get("id")]) for item in igt.all("item")}
        example.sentence()
        self.read = {
            tag: key_of(tier) for tag, tier in pairs if self.roles[tag] and tier not in example.roles
        }
        """The tiers that make up the words, with their names."""
        self.has_odins_translation = bool(example.translation)
        """Whether that is one of ODIN's lines, which are read only while there are no words."""
        self.ids = {tag.get("id") for tag in igt.all()}
        self.changed: set[str] = set()

    def _add(self, parent: Tag, at: int, name: str, stem: str, **attributes: str) -> Tag:
        ids = (f"{stem}{n or ''}" for n in count(int(name == "item")))
        id = next(id for id in ids if id not in self.ids)
        self.ids.add(id)
        pairs = [pair for pair in {"id": id, **attributes}.items() if pair[1]]
        self.habits.insert(parent, at, tag := Tag(name, markup.tag(name, pairs)))
        return tag

    def tier(self, role: str) -> Tag | None:
        return next((tier for tier in self.read if self.roles[tier] == role), None)

    def new_tier(self, role: str, above: Tag | None = None, lang: str = "") -> Tag:
        kind, link = _KINDS[role], above.get("id") if above else ""
        return self._add(
            self.igt, len(self.igt.children), "tier", kind[0], type=kind, alignment=link, lang=lang
        )

    def fill(self, tier: Tag, wanted: Sequence[tuple[Tag | None, str, Tag | None]]) -> list[Tag]:
        """Give a tier its items: each the one that it was, its text, and the one that it lies under."""
        found = []
        for item, text, above in wanted:
            item = item or self._add(tier, len(tier.children), "item", tier.get("id"))
            if self.values.get(item, "").strip() != text:
                self.changed.add(item.get("id"))
                self._spell_out(item, text)
            if above and above.parent and above.get("id") not in _named(item, LINKS):
                item.set("alignment", above.get("id"))
                tier.set("alignment", above.parent.get("id"))
            found.append(item)
        tier.children = [*(child for child in tier.children if child.name != "item"), *found]
        return found

    def _spell_out(self, item: Tag, text: str) -> None:
        if item.parent and not item.get("alignment") and (parts := _named(item, ["segmentation"])):
            item.set("alignment", parts[0])
            item.parent.set(
                "alignment", item.parent.get("alignment") or item.parent.get("segmentation") or None
            )
        for name in _SOURCES:
            item.set(name, None)
        item.set_text(text)

    def label(
        self, tier: Tag | None, role: str, units: Sequence[Tag], texts: Sequence[str], joint: str
    ) -> None:
        """Put a value on each word or morpheme. One that is as it was keeps all its items."""
        if not (tier := tier or (self.new_tier(role, units[0].parent) if any(texts) else None)):
            return
        wanted = list[tuple[Tag | None, str, Tag | None]]()
        for unit, text in zip(units, texts, strict=True):
            own = [item for item in tier.all("item") if unit.get("id") in _named(item, LINKS)[:1]]
            old = [self.values[item].strip() for item in own]
            if joint.join(filter(None, old)) == text:
                wanted += [(item, value, unit) for item, value in zip(own, old, strict=True)]
            elif text:
                wanted.append((next(iter(own), None), text, unit))
        self.fill(tier, wanted)

    def _paired(self, items: Sequence[Tag], texts: Sequence[str]) -> list[Tag | None]:
        if len(items) == len(texts):
            return list(items)
        new = {Tag("item", ""): text for text in texts}
        found = matched(
            items, [*new], lambda tag: None, lambda tag: (new.get(tag) or self.values.get(tag),), least=1
        )
        return list(map(found.get, new))

    def _further(self, tiers: Iterable[Tag], units: Sequence[Tag], extras: Sequence[Attributes]) -> None:
        for tier in tiers:
            self.label(tier, "keep", units, [hidden(extra, self.read[tier]) or "" for extra in extras], " ")

    def _under(self, above: Tag | None) -> dict[str, Tag]:
        """By their roles or, for further ones, their names, the tiers under another."""
        ids = {item.get("id") for item in above.children} if above else set()
        below = (t for t in self.read if all(ids.intersection(_named(i, LINKS)) for i in t.all("item")))
        return {self.read[t] if self.roles[t] == "keep" else self.roles[t]: t for t in below}

    def words(self, sentence: Sentence) -> None:
        text, words = self.tier("text"), self.tier("words")
        of_words = self._under(words)
        of_parts = self._under(parts := of_words.pop("morphemes", None))
        for tier in self.read.keys() - {text, words, parts, *of_words.values(), *of_parts.values()}:
            if self.roles[tier] != "keep":  # A whole line gives way to items.
                tier.remove()
        if (
            not text
            or " ".join(self.values[item] for item in text.all("item")).split() != sentence.line.split()
        ):
            text = text or self.new_tier("text")
            self.fill(text, [(text.find("item"), sentence.line, None)])
        words = words or self.new_tier("words", text)
        earlier = self._paired([*words.all("item")], sentence.forms)
        line = text.find("item")
        units = self.fill(
            words,
            [(one, form, None if one else line) for one, form in zip(earlier, sentence.forms, strict=True)],
        )
        cells, wanted = [marking.cells(word, STYLE) for word in sentence.words], []
        for unit, own in zip(units, cells, strict=True):
            old = (
                [item for item in parts.all("item") if unit.get("id") in _named(item, LINKS)] if parts else []
            )
            forms = [cell.form for cell in own]
            wanted += [(*pair, unit) for pair in zip(self._paired(old, forms), forms, strict=True)]
        if parts or wanted:
            flat = [cell for own in cells for cell in own]
            morphemes = self.fill(parts or self.new_tier("morphemes", words), wanted)
            self.label(of_parts.pop("gloss", None), "gloss", morphemes, [cell.gloss for cell in flat], ".")
            self.label(of_parts.pop("pos", None), "pos", morphemes, [cell.pos for cell in flat], ".")
            self._further(of_parts.values(), morphemes, [cell.extra for cell in flat])
        self.label(
            of_words.pop("gloss", None), "gloss", units, [*map(morphs.whole_gloss, sentence.words)], "-"
        )
        self.label(of_words.pop("pos", None), "pos", units, [word.pos for word in sentence.words], ".")
        self._further(of_words.values(), units, [word.extra for word in sentence.words])
        for role, whole in sentence.unaligned:
            self.fill(self.new_tier(role), [(None, whole, None)])

    def translations(self, translations: Attributes) -> None:
        tiers = (tier for tier in self.tiers if self.roles[tier] == "translation")
        own = [item for tier in tiers for item in tier.all("item") if self.values[item].strip()]
        for item, given in zip_longest(own, translations):
            if not given:
                item.remove()
            elif not item:
                self.fill(self.new_tier("translation", lang=given[0]), [(None, given[1], None)])
            elif self.values[item].strip() != given[1]:
                self.changed.add(item.get("id"))
                self._spell_out(item, given[1])

    def notes(self, old: Sequence[str], new: Sequence[str]) -> None:
        holders = {
            tier: " ".join(map(self.values.__getitem__, tier.all("item")))
            for tier in self.tiers
            if self.roles[tier] == "note"
        }
        holders |= {meta: meta.text for meta in self.igt.all("meta") if meta.get("type") == "comment"}
        for tag, text in holders.items():
            if text.split() not in map(str.split, new):
                tag.remove()
        for note in (note for note in new if note not in old):
            self.fill(self.new_tier("note"), [(None, note, None)])

    def mend(self) -> bool:
        """Leave no reference to what has changed or gone, and say whether a link is lost by that."""
        items, is_lost = [*self.igt.all("item")], False
        gone = {item.get("id") for item in self.values.keys() - set(items)}
        for item in items:
            if not item.text.strip() and not (gone | self.changed).isdisjoint(_named(item, _SOURCES)):
                self._spell_out(item, self.values[item])
            for name in (name for name in item.attributes if name != "id"):
                if name in (*LINKS, "head", "source", "target") and not gone.isdisjoint(_named(item, [name])):
                    item.set(name, None)
                    is_lost = True
        for tier in [
            tier for tier in self.igt.all("tier") if not tier.children and self.roles.get(tier) != ""
        ]:
            tier.remove()
        return is_lost


def revise(edition: Edition) -> bytes:
    file = File(edition.scan.source, "igt")
    if file.root.name == "igt" and len(edition.pieces) > 1:
        file.wrap("<xigt-corpus>")
    old, ids = file.records(edition), {entry.get("id") for entry in file.entries}
    new = [parse("<igt></igt>").children[0] if p.record is None else old[p.record] for p in edition.pieces]
    file.arrange(old, new)
    for at, (tag, (after, record, is_edited, _)) in enumerate(zip(new, edition.pieces, strict=True)):
        if not is_edited:
            continue
        before, igt = (
            Sentence() if record is None else edition.scan.records[record].value,
            _Igt(tag, file, edition),
        )
        if after.id != before.id or record is None:
            tag.set("id", after.id or next(f"i{n}" for n in count(1) if f"i{n}" not in ids))
            ids.add(tag.get("id"))
        if (after.words, after.text, after.unaligned) != (before.words, before.text, before.unaligned):
            igt.words(after)
        if after.translations != before.translations or (igt.changed and igt.has_odins_translation):
            igt.translations(after.translations)
        if after.notes != before.notes:
            igt.notes(before.notes, after.notes)
        if igt.mend():
            edition.losses.setdefault(UNLINKED, []).append(at)
    return file.encoded()

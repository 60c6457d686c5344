"""Edits to an ELAN file, in which a sentence is scattered over the tiers and the time slots.

The file is written as it was read and as it is now, and the annotations of both are compared by their ids.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, count, pairwise

from treegloss.formats.glosses.eaf.building import ORDER_OF_PARTS
from treegloss.formats.glosses.eaf.document import TIME_SUBDIVISION, Annotation, Tier, Time, parsed
from treegloss.formats.glosses.eaf.layout import NAME, PROPERTY, recalled
from treegloss.formats.io import markup
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.xml.files import File
from treegloss.formats.verbatim.xml.tags import Tag, parse
from treegloss.glosses.sentence import Sentence

UNSHOWN = "Annotations that were not shown are left out with the words that they belonged to"
BESIDE = "Annotations that lie in no sentence are left out with the sentences at their time"
_ID = re.compile(r"""\sANNOTATION_ID\s*=\s*(["'])(.*?)\1""")
_SLOTS = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_DECLARED = {"TIER": "TIER_ID", "LINGUISTIC_TYPE": "LINGUISTIC_TYPE_ID", "LANGUAGE": "LANG_ID"}
_DECLARED |= {"CONSTRAINT": "STEREOTYPE"}


class _Version:
    def __init__(self, source: Source) -> None:
        self.root, tiers = parsed(source)
        self.tiers = [tier for top in tiers if not top.above for tier in top.tree()]
        self.index()

    def index(self) -> None:
        self.annotations = {a.id: a for tier in self.tiers for a in tier.annotations}
        """Parents first."""
        self.groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for a in self.annotations.values():
            self.groups[_group(a)].append(a.id)

    def recall(self, own: "_Version", known: Collection[str]) -> None:
        """Give annotations that no sentence remembers, such as lone hyphens, the ids that they have."""
        ids: dict[str, str] = {}
        taken = {*known, *self.annotations}
        for id, a in self.annotations.items():
            a.links = ids.get(a.links[0], a.links[0]), ids.get(a.links[1], a.links[1])
            if id not in own.annotations and a.parent:
                free = (own.annotations[one] for one in own.groups.get(_group(a), ()) if one not in taken)
                alike = [one for one in free if one.value.strip() == a.value or not a.tier.divides]
                if alike:
                    a.id = ids[id] = min(alike, key=lambda one: one.links != a.links).id
                    taken.add(a.id)
        self.index()


class _Speech:
    """The time that a version's sentences take."""

    def __init__(self, version: _Version, loose: Collection[str]) -> None:
        self.tops = {_top(a) for id, a in version.annotations.items() if id not in loose}
        spans = sorted([*map(_estimate, top.times)] for top in self.tops if top.times)
        self._starts = [start for start, _ in spans]
        self._ends = [0.0, *accumulate((end for _, end in spans), max)]

    def overlaps(self, start: float, end: float) -> bool:
        return self._ends[bisect_left(self._starts, end)] > start

    def around(self, start: float, end: float) -> tuple[float, float]:
        """A stretch that lies in a pause, widened until it reaches into the sentences on both sides."""
        if self.overlaps(start, end):
            return start, end
        at = bisect_left(self._starts, end)
        return self._ends[at] - 1, (self._starts[at : at + 1] or [end])[0] + 1


def _group(annotation: Annotation) -> tuple[str, str]:
    return annotation.tier.name, annotation.parent.id if annotation.parent else ""


def _written(edition: Edition, sentences: Iterable[tuple[Sentence, bool]]) -> _Version:
    """A sentence that is not marked only holds its place."""
    data = edition.write(
        [one if is_whole else Sentence(id=one.id, meta=one.meta) for one, is_whole in sentences]
    )
    return _Version(Source(data.decode(), ""))


def _estimate(time: Time) -> float:
    return time.estimate


def _start(annotation: Annotation) -> float:
    return next((a.times[0].estimate for a in annotation.ancestors() if a.times), 0)


def _top(annotation: Annotation) -> Annotation:
    return [*annotation.ancestors()][-1]


def _inner(tag: Tag) -> Tag:
    return tag.opened().children[0]


def _id(tag: Tag) -> str:
    return match[2] if (match := _ID.search(tag.rest)) else ""


class _Reviser:
    def __init__(self, edition: Edition) -> None:
        self.edition, pieces, records = edition, edition.pieces, edition.scan.records
        same = {piece.record for piece in pieces if not piece.is_edited}
        self.file, self.own = File(edition.scan.source, "ANNOTATION"), _Version(edition.scan.source)
        self.old = _written(edition, ((record.value, n not in same) for n, record in enumerate(records)))
        self.new = _written(edition, ((piece.value, piece.is_edited) for piece in pieces))
        remembered = set(self.old.annotations)
        self.old.recall(self.own, ())
        self.new.recall(self.own, remembered)
        self._drop_unasked()
        if len(records) > sum(piece.record is not None for piece in pieces):
            self._drop_beside()
        self.tags = {_id(tag): tag for tag in self.file.entries}
        self.pieces = {_anchor(p.value): at for at, p in enumerate(pieces) if p.record is not None}
        """By the id of its annotation, the number of each piece."""
        self.anchors = {_anchor(record.value) for record in records}
        self.slots: dict[Time, str] = {}
        """The file's slot for each one that was written."""

    def _drop_unasked(self) -> None:
        """What the writer adds in both versions, and the file does without, is no edit."""
        own = self.own.annotations
        added = {(_group(a), a.value) for id, a in self.old.annotations.items() if id not in own}
        for version in (self.old, self.new) if added else ():
            for tier in (tier for tier in version.tiers if not tier.divides):
                tier.annotations = [
                    a
                    for a in tier.annotations
                    if a.id in own or a.children or (_group(a), a.value) not in added
                ]
            version.index()

    def _drop_beside(self) -> None:
        """What lies in no sentence goes when all sentences at its time have, or else those next to it."""
        rows = self.edition.scan.source.header[NAME]["loose"]
        loose = {id: value.strip() for _, id, value, *_ in rows}
        before, after = _Speech(self.own, loose), _Speech(self.new, loose)
        said = {_top(a) for id, a in self.new.annotations.items() if loose.get(id)} - after.tops
        gone = {a for a in said if a.times and not after.overlaps(*before.around(*map(_estimate, a.times)))}
        if gone:
            self.edition.losses[BESIDE] = []
            for tier in self.new.tiers:
                tier.annotations = [a for a in tier.annotations if _top(a) not in gone]
            self.new.index()

    def _piece(self, annotation: Annotation) -> int | None:
        return next((self.pieces[a.id] for a in annotation.ancestors() if a.id in self.pieces), None)

    def _earlier(self, annotation: Annotation) -> Annotation:
        """What an annotation that the file has is compared with."""
        at, own = self._piece(annotation), self.own.annotations[annotation.id]
        is_afresh = at is not None and self.edition.pieces[at].is_afresh
        return own if is_afresh else self.old.annotations.get(annotation.id, own)

    def _is_regrouped(self, group: tuple[str, str]) -> bool:
        return bool(group[1]) and self.old.groups.get(group) != self.new.groups.get(group)

    def _leaves_gap(self, a: Annotation) -> bool:
        """Whether none takes the time of an annotation that has gone from a tier that can have no gaps."""
        if a.tier.constraint != TIME_SUBDIVISION or a.id in self.new.annotations or not a.times:
            return False
        others = (self.new.annotations[id].times for id in self.new.groups.get(_group(a), ()))
        start, end = (time.estimate for time in a.times)
        is_taken = any(one and one[0].estimate < end and start < one[1].estimate for one in others)
        return a.id in self.anchors and not is_taken

    def remove(self) -> None:
        """Take out what has gone, and what hung from that or stood in a chain that has changed."""
        gone: set[str] = set()
        for id, a in self.own.annotations.items():
            is_orphan = a.parent and a.parent.id in gone
            is_loose = is_orphan or self._is_regrouped(_group(a))
            if id in self.old.annotations and not is_orphan and self._leaves_gap(a):
                _inner(self.tags[id]).children[0].set_text("")
            elif id not in self.new.annotations and (id in self.old.annotations or is_loose):
                gone.add(id)
                if id not in self.old.annotations and a.value.strip() and (at := self._piece(a)) is not None:
                    self.edition.losses.setdefault(UNSHOWN, []).append(at)
        tags = {self.tags[id] for id in gone}
        for tier in self.file.root.all("TIER") if gone else ():
            tier.children = [tag for tag in tier.children if tag not in tags]
        links = [link for links in self.file.root.all("REF_LINK_SET") for link in links.children]
        while dead := [link for link in links if not gone.isdisjoint(_targets(link))]:
            for link in dead:
                link.remove()
                links.remove(link)
                gone.add(link.get("REF_LINK_ID"))

    def declare(self) -> None:
        """Add the new tiers with what they need, and then the roles of all, so that none is guessed."""
        root, habits = self.file.root, self.file.habits
        known = {(tag.name, tag.get(_DECLARED[tag.name])) for tag in root.children if tag.name in _DECLARED}
        filled = {a.tier for id, a in self.new.annotations.items() if id not in self.own.annotations}
        needed = {above.name for tier in filled for above in tier.path()} - {t.name for t in self.own.tiers}
        for element in self.new.root if needed else ():
            if element.tag in _DECLARED and (element.tag, element.get(_DECLARED[element.tag])) not in known:
                earlier = ORDER_OF_PARTS[: ORDER_OF_PARTS.index(element.tag) + 1]
                at = max((n + 1 for n, tag in enumerate(root.children) if tag.name in earlier), default=0)
                habits.insert(root, at, Tag(element.tag, markup.tag(element.tag, element.items())))
        header = root.find("HEADER")
        properties = {tag.get("NAME"): tag for tag in header.all("PROPERTY")} if header else {}
        if header and (needed or any(piece.is_afresh for piece in self.edition.pieces)):
            if not (roles := properties.get(PROPERTY)):
                roles = Tag("PROPERTY", markup.tag("PROPERTY", [("NAME", PROPERTY)]))
                habits.insert(header, len(header.children), roles)
            roles.set_text(self.new.root.findtext(f"HEADER/PROPERTY[@NAME='{PROPERTY}']"))
        added = (id[1:] for id in self.new.annotations.keys() - self.own.annotations.keys())
        highest = max((int(number) for number in added if number.isdecimal()), default=0)
        last = properties.get("lastUsedAnnotationId")
        if last and last.text.strip().isdecimal() and highest > int(last.text):
            last.set_text(str(highest))

    def time(self) -> None:
        """Find the slots whose times are as they were, and add the others."""
        unaligned: set[str] = set()
        for tier in (tier for tier in self.new.tiers if not tier.above):
            for first, second in pairwise(tier.annotations):
                # The translation of a sentence that was split makes room for that of the second half.
                if first.times and second.times and second.id not in self.own.annotations:
                    first.times = first.times[0], min(first.times[1], second.times[0], key=_estimate)
        for id, a in self.new.annotations.items():
            if (own := self.own.annotations.get(id)) and a.times and own.times:
                for new, old, slot in zip(a.times, self._earlier(a).times or (), own.times, strict=False):
                    if new.value == old.value and new not in self.slots and slot.id not in unaligned:
                        self.slots[new] = slot.id
                        unaligned.update([slot.id] * (new.value is None))
        wanted = {time: None for a in self.new.annotations.values() for time in a.times or ()}
        order = self.file.root.find("TIME_ORDER")
        if not order or not (missing := [time for time in wanted if time not in self.slots]):
            return
        known = {time.id: time.estimate for a in self.own.annotations.values() for time in a.times or ()}
        known |= {id: time.estimate for time, id in self.slots.items() if time.value is None}
        places, taken = [0.0], {tag.get("TIME_SLOT_ID") for tag in order.children}
        for tag in order.children:
            places.append(max(places[-1], known.get(tag.get("TIME_SLOT_ID"), 0)))
        free = (f"ts{n}" for n in count(len(taken) + 1) if f"ts{n}" not in taken)
        for n, time in enumerate(sorted(missing, key=_estimate)):
            self.slots[time] = next(free)
            pairs = [
                ("TIME_SLOT_ID", self.slots[time]),
                *[("TIME_VALUE", str(time.value))] * (time.value is not None),
            ]
            at = bisect_right(places, time.estimate) - 1 + n
            self.file.habits.insert(order, at, Tag("TIME_SLOT", markup.tag("TIME_SLOT", pairs)))

    def release_slots(self) -> None:
        """Take out the slots that were in use, and are no longer."""
        used = set(self.slots.values())
        staying = {tag for tier in self.file.root.all("TIER") for tag in tier.children}
        timed = [a for a in self.own.annotations.values() if a.times]
        for a in (a for a in timed if a.id not in self.new.annotations and self.tags[a.id] in staying):
            used.update(time.id for time in a.times or ())
        idle = {time.id for a in timed for time in a.times or ()} - used
        if idle and (order := self.file.root.find("TIME_ORDER")):
            order.children = [tag for tag in order.children if tag.get("TIME_SLOT_ID") not in idle]

    def _links(self, a: Annotation) -> dict[str, str | None]:
        if a.times:
            return {name: self.slots[time] for name, time in zip(_SLOTS, a.times, strict=True)}
        return {"ANNOTATION_REF": a.links[0], "PREVIOUS_ANNOTATION": a.links[1] or None}

    def change(self) -> None:
        for id, a in self.new.annotations.items():
            if not (own := self.own.annotations.get(id)):
                continue
            earlier, links = self._earlier(a), self._links(a)
            if a.times and own.times:
                is_moved = list(links.values()) != [time.id for time in own.times]
            else:
                is_moved = a.links != earlier.links or self._is_regrouped(_group(a))
            for name in links if is_moved else ():
                _inner(self.tags[id]).set(name, links[name])
            # A sentence that only holds its place has no values in either version.
            if a.value != earlier.value and a.value != own.value.strip():
                inner = _inner(self.tags[id])
                if not inner.children:
                    self.file.habits.insert(inner, 0, Tag("ANNOTATION_VALUE", "<ANNOTATION_VALUE/>"))
                inner.children[0].set_text(a.value)

    def _tag(self, a: Annotation) -> Tag:
        kind = "ALIGNABLE_ANNOTATION" if a.times else "REF_ANNOTATION"
        pairs = {"ANNOTATION_ID": a.id, **self._links(a), **(a.attributes or {})}
        start = markup.tag(kind, [(name, value) for name, value in pairs.items() if value], ">")
        value = f"<ANNOTATION_VALUE>{markup.escaped(a.value)}</ANNOTATION_VALUE>"
        return parse(f"<ANNOTATION>{start}{value}</{kind}></ANNOTATION>").children[0]

    def add(self, tier: Tier, holder: Tag) -> None:
        """Put new annotations beside those of their sentence, or else in the order of time."""
        runs = list(_runs(tier.annotations, self.own.annotations))
        if not runs:
            return
        places = {tag: at for at, tag in enumerate(holder.children)}
        present = [a for a in self.own.annotations.values() if self.tags[a.id] in places]
        starts = sorted((_start(a), places[self.tags[a.id]]) for a in present)
        placed = []
        for before, run, after in runs:
            if before and _top(before) is _top(run[0]):
                at = places[self.tags[before.id]] + 1
            elif after and _top(after) is _top(run[0]):
                at = places[self.tags[after.id]]
            else:
                earlier = bisect_right(starts, (_start(run[0]), len(places)))
                at = starts[earlier - 1][1] + 1 if earlier else 0
            placed += [(at, a) for a in run]
        for n, (at, a) in enumerate(sorted(placed, key=lambda pair: pair[0])):
            self.file.habits.insert(holder, at + n, self._tag(a))


def _runs(
    annotations: Sequence[Annotation], known: Collection[str]
) -> Iterator[tuple[Annotation | None, list[Annotation], Annotation | None]]:
    """The new annotations that follow each other in a sentence, with the known ones around them."""
    before, run = None, list[Annotation]()
    for a in (*annotations, None):
        is_new = a is not None and a.id not in known
        if run and not (a and is_new and _top(a) is _top(run[0])):
            yield before, run, None if is_new else a
            run = []
        if a and is_new:
            run.append(a)
        else:
            before = a


def _anchor(sentence: Sentence) -> str:
    return next((entries[0].id for entries in recalled(sentence.meta).values()), "")


def _targets(link: Tag) -> list[str]:
    return " ".join(map(link.get, ("REF1", "REF2", "REFS"))).split()


def revise(edition: Edition) -> bytes | None:
    reviser = _Reviser(edition)
    own, new = reviser.own.annotations, reviser.new.annotations
    if any(a.tier.name != own[id].tier.name for id, a in new.items() if id in own):
        return None
    reviser.remove()
    reviser.declare()
    reviser.time()
    reviser.change()
    holders = {tag.get("TIER_ID"): tag for tag in reviser.file.root.all("TIER")}
    for tier in (tier for tier in reviser.new.tiers if tier.name in holders):
        reviser.add(tier, holders[tier.name])
    reviser.release_slots()
    return reviser.file.encoded()

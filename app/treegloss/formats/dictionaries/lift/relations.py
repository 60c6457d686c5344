"""Keeping LIFT's references whole when entries and senses are merged or deleted. FLEx drops a broken one."""

from collections.abc import Collection

from treegloss.formats.dictionaries.lift.reading import RECORD, ids_in
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.glosses.sentence import Attributes
from treegloss.tiers.cells import values_in


def _key(relation: Element) -> tuple[str, str]:
    return relation.get("type"), relation.get("ref")


class Relations:
    def __init__(self, targets: Collection[str]) -> None:
        """``targets`` are the ids that the file both had and referred to. Other references are left alone."""
        self._gone = set(targets)
        self._written: set[str] = set()
        self._heirs: dict[str, str] = {}

    def inherit(self, element: Element, extra: Attributes) -> bool:
        """Give an entry or a sense the relations of those that were merged into it. Say if there were any."""
        merged = [*map(markup.parse, values_in(extra, RECORD)[1:])]
        heir = element.get("id") or element.get("guid", "")
        for other in merged:
            ids = filter(None, (heir, other.get("id"), other.get("guid")))
            self._heirs |= dict.fromkeys(ids, heir)
            own = set(map(_key, element.iterchildren("relation")))
            element.extend([one for one in other.iterchildren("relation") if _key(one) not in own])
        return bool(merged)

    def note(self, entry: Element) -> None:
        self._written.update(ids_in(entry))

    def mend(self, entry: Element) -> bool:
        """Once all entries are noted, make references follow merges, and remove those that lead nowhere."""
        is_changed = False
        for element in entry.xpath(".//relation[@ref] | variant[@ref]"):
            ref, parent = element.get("ref"), element.getparent()
            heir = self._heirs.get(ref, "")
            is_inward = heir and heir == parent.get("id")
            if not is_inward and (ref in self._written or not (heir or ref in self._gone)):
                continue
            is_changed, others = True, map(_key, parent.iterchildren("relation"))
            if heir and not is_inward and (element.get("type"), heir) not in others:
                element.set("ref", heir)
            elif element.tag == "relation":
                parent.remove(element)
            else:
                del element.attrib["ref"]
        return is_changed

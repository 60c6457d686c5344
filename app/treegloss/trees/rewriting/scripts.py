"""The operations that make one tree of another, written as a person would write them."""

import re
from collections.abc import Iterator
from itertools import count

from treegloss.search.conditions import TIER
from treegloss.search.values import shown
from treegloss.trees.flaws import mended
from treegloss.trees.labels import split_label
from treegloss.trees.parts import Part, children, descendants, label, leaves, parts, sharing
from treegloss.trees.rewriting.applying import GAP_TAGS, Application
from treegloss.trees.rewriting.labelling import FIELDS, Named, attribute
from treegloss.trees.rewriting.surgery import Branch, Surgery
from treegloss.trees.rewriting.syntax import read_operations
from treegloss.trees.tree import ROOT, Gap, Node, Tree

TOP = f"n{ROOT}"


def quoted(text: str) -> str:
    """A value as both patterns and operations read it."""
    if re.fullmatch(r"[\w-]+", text) and text not in ("__", "_ROOT_"):
        return text
    return '"' + re.sub(r'["“”\\%]', r"\\\g<0>", text) + '"'


def keyed(attribute: str) -> str:
    return TIER + quoted(attribute.removeprefix(TIER)) if attribute.startswith(TIER) else attribute


def written(name: str | None, values: dict[str, str]) -> str:
    """A label that sets a category or tag, if one is given, and these attributes."""
    text = "" if name is None else quoted(name)
    if name and text == name and split_label(name)[0] != name:
        text = f'"{name}"'
    text += f":{quoted(values['function'])}" if "function" in values else ""
    others = [f"{keyed(key)}={quoted(value)}" for key, value in values.items() if key != "function"]
    return text + (f"{{{' '.join(others)}}}" if others else "")


def differing(old: Part, new: Part) -> list[str]:
    """The attributes that differ, apart from the label and the index."""
    names = dict.fromkeys([*FIELDS[type(old)], *(TIER + name for name, _ in shown(old.extra + new.extra))])
    return [
        n for n in names if n not in ("category", "pos", "index") and attribute(old, n) != attribute(new, n)
    ]


class Script:
    """The operations, each of which is done as it is written. Parts with the same reference are the same."""

    def __init__(self, before: Tree, after: Tree) -> None:
        self.before, self.old, self.new = before, parts(before), parts(after)
        self.below = {f"n{id}": refs for id, refs in children(after).items()}
        self.lines: list[str] = []
        self.names: dict[str, str] = {}
        """The name of each part that the operations speak of."""
        self.added: list[tuple[str, str, str]] = []
        """Each new part that has been put beside or under an old one, the position, and the old one."""
        self._surgery = Surgery(before)
        self._branches = dict(self._surgery.by_ref)
        self._application = Application(self._surgery, {}, {}, "function")
        self._after, self._order = after, leaves(after)
        self._relabel()
        self._remove()
        for ref in descendants(children(after), [TOP])[1:]:
            self._hang(ref)
        self._slide()
        self._reindex()
        self._relink()
        self.result = mended(self._surgery.tree().check(), before)
        used = set(re.findall(r"\w+", re.sub(r"=\w+", "", "\n".join(self.lines))))
        for name in (name for ref, name in self.names.items() if ref not in self.old and name not in used):
            self.lines = [re.sub(rf"={name}(?=[ )])", "", line) for line in self.lines]

    def _name(self, ref: str) -> str:
        if ref not in self.names:
            part = self.old.get(ref) or self.new.get(ref)
            stem = re.sub(r"[\W\d_]", "", label(part)).lower() if part and ref[0] != "g" else ""
            stem = stem or {"n": "node" if part else "root", "t": "word", "g": "gap"}[ref[0]]
            free = (f"{stem}{n}" if n > 1 else stem for n in count(1))
            self.names[ref] = next(name for name in free if name not in self.names.values())
            if ref in self._branches:
                self._application.names[self.names[ref]] = Named(self._branches[ref])
        return self.names[ref]

    def _do(self, line: str) -> None:
        self.lines.append(line)
        self._application.run(read_operations(line, self._application.names))
        self._branches |= {ref: self._application.names[name].branch for ref, name in self.names.items()}

    def _relabel(self) -> None:
        for ref, old in self.old.items():
            new = self.new.get(ref, old)
            values = {name: attribute(new, name) for name in differing(old, new)}
            if text := written(label(new) if label(new) != label(old) else None, values):
                self._do(f"relabel {self._name(ref)} {text}")

    def _remove(self) -> None:
        below = children(self.before)
        for ref in descendants(below, [TOP])[1:]:
            if ref not in self.new and self._surgery.has(self._branches[ref]):
                name, is_kept = self._name(ref), any(one in self.new for one in descendants(below, [ref]))
                self._do(f"excise {name} {name}" if is_kept else f"delete {name}")

    def _label(self, ref: str) -> str:
        part = self.new[ref]
        blank = Node(1, "") if isinstance(part, Node) else Gap(1, 0)
        values = {name: attribute(part, name) for name in differing(blank, part)}
        if isinstance(part, Gap) and (part.pos not in GAP_TAGS or quoted(part.pos) != part.pos):
            values["gap"] = part.form
        word = ""
        if part is not blank and label(part) in GAP_TAGS and re.fullmatch(r"[\w*]+", values.get("gap", "")):
            word = f" {values.pop('gap')}"
        return f"{written(label(part) or None, values)}={self._name(ref)}{word}"

    def _bracket(self, ref: str) -> str:
        return f"({' '.join([self._label(ref), *map(self._bracket, self.below.get(ref, ()))])})"

    def _known(self, ref: str) -> Iterator[str]:
        """The highest parts under a new one that are in the tree already."""
        for child in self.below.get(ref, ()):
            yield from [child] if child in self._branches else self._known(child)

    def _hang(self, ref: str) -> None:
        """Bring a part under its parent, which is in its own place by now."""
        above = f"n{self.new[ref].parent}"
        parent = self._branches[above]
        if ref not in self._branches:
            members = {self._branches[one]: one for one in self._known(ref)}
            if not members:
                self.added.append((ref, *(position := self._position(ref, above))))
                self._do(f"insert {self._bracket(ref)} {position[0]} {self._name(position[1])}")
                return
            row = _row(next((one for one in members if one.parent is parent), next(iter(members))), members)
            names = [self._name(members[one]) for one in row]
            self.added.append((ref, "over", members[row[0]]))
            self._do(f"createSubtree {self._label(ref)} {' '.join(dict.fromkeys([names[0], names[-1]]))}")
        if self._branches[ref].parent is not parent:
            self._move(ref, *self._position(ref, above))

    def _move(self, ref: str, relation: str, other: str) -> None:
        self._do(f"move {self._name(ref)} {relation} {self._name(other)}")

    def _position(self, ref: str, above: str) -> tuple[str, str]:
        sisters = self.below[above]
        at = sisters.index(ref)
        if at in (0, len(sisters) - 1):
            return ">-1" if at else ">1", above
        return "$-", sisters[at - 1]

    def _slide(self) -> None:
        """Move what has no words and is not yet where it belongs, if that brings the leaves nearer."""
        spans = self._after.spans()
        for ref in descendants(children(self._after), [TOP])[1:]:
            above = f"n{self.new[ref].parent}"
            if ref[0] != "t" and not spans.get(int(ref[1:])) and self._is_astray(ref):
                sisters = [one for one in self.below[above] if one != ref]
                first, last = self._ends(ref)
                ways = [("$-", one) for one in sisters if self._ends(one)[1] == first - 1]
                ways += [("$+", one) for one in sisters if self._ends(one)[0] == last + 1]
                if ways:
                    self._move(ref, *ways[0])

    def _ends(self, ref: str) -> tuple[int, int]:
        """The places of a part's first and last leaf in the corrected tree."""
        ends = [self._ends(child) for child in self.below.get(ref, ())] or [(self._order.index(ref),) * 2]
        return min(first for first, _ in ends), max(last for _, last in ends)

    def _is_astray(self, ref: str) -> bool:
        first = self._ends(ref)[0]
        now = self._surgery.leaves
        earlier = now[: now.index(self._branches[self._order[first]])]
        return set(earlier) != {self._branches[one] for one in self._order[:first]}

    def _groups(self) -> list[set[str]]:
        """The parts that share each index now."""
        table = parts(mended(self._surgery.tree(), self.before))
        refs = {branch: ref for ref, branch in self._branches.items()}
        return [{refs[self._surgery.by_ref[ref]] for ref in group} for group in sharing(table).values()]

    def _reindex(self) -> None:
        wanted = [set(group) for group in sharing(self.new).values()]
        for group in self._groups():
            stays = max([group & other for other in wanted], key=len, default=set())
            stays = stays if len(stays) > 1 or group in wanted else set()
            for ref in sorted(group - stays)[: None if stays else max(len(group) - 1, 1)]:
                self._do(f'relabel {self._name(ref)} {{index=""}}')
        held = self._groups()
        for group in (group for group in wanted if group not in held):
            joined = sorted(next((other for other in held if other & group), set()))
            self._do(f"coindex {' '.join(map(self._name, [*joined[:1], *sorted(group - set(joined))]))}")

    def _relink(self) -> None:
        old, new = self.before.secondary, self._after.secondary
        for child, parent, _ in (edge for edge in old if edge[:2] not in [other[:2] for other in new]):
            is_left = all(ref in self.new or ref == TOP for ref in (child, parent))
            if is_left and parent != f"n{self.new[child].parent}":
                self._do(f"unlink {self._name(child)} {self._name(parent)}")
        for child, parent, function in (edge for edge in new if edge not in old):
            self._do(
                f"link {self._name(child)} {self._name(parent)} {quoted(function) * bool(function)}".strip()
            )


def _row(start: Branch, members: dict[Branch, str]) -> list[Branch]:
    """A member, and the sisters after it as far as they are members too."""
    assert start.parent
    sisters = start.parent.children
    later = sisters[sisters.index(start) :]
    return list(later[: next((n for n, one in enumerate(later) if one not in members), None)])

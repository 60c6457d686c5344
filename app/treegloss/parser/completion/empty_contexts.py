"""The contexts in which decisions about empty elements are counted, and those that a gold tree shows.

Every list of contexts runs from the general to the particular, and each backs off to the one before it. Those
that start with ``CLUE`` stand apart: they scale the odds by how much they differ from the first.
"""

from collections.abc import Iterator

from treegloss.parser.completion import holders
from treegloss.parser.completion.empty_parts import Part, Template, link_up
from treegloss.trees.tree import Tree

YES = "1"
CLUE = "~"
STYLE = "N"
"""The context that counts whether co-indices are digits."""
OVERT, EMPTY, REPEATED = "\n", "\r", "+"
"""Marks within the keys of counts. A context, one of the first two and a role count the hosts with such a
child. The third precedes the template of an empty whose role an overt sister has too."""


def _word(host: Part | None) -> str:
    return host.anchor.word if host and host.anchor else ""


def valency(host: Part) -> list[str]:
    """The two ``local`` contexts for the roles that the children of a host with this word have."""
    return [f"L{host.category}", f"~W{host.category}\t{_word(host)}"]


def local(host: Part) -> list[str]:
    """The contexts for the empties that the host holds."""
    above = host.parent or host
    first = host.overt[0] if host.overt else host
    inner = first.overt[0].category if first.overt else ""
    labels = f"{host.label}\t{above.category}"
    return [
        f"L{host.category}",
        f"L{labels}",
        f"L{labels}\t{first.category}",
        f"L{labels}\t{first.category}\t{inner}\t{above.function}\t{host.left.role if host.left else ''}",
        f"~M{host.category}\t{first.label}\t{inner}",
        f"~O{host.label}\t{first.category}\t{_word(host.parent)}",
        f"~W{host.category}\t{_word(host)}",
    ]


def filler(part: Part, host: Part) -> list[str]:
    """The contexts for whether the part is the antecedent of a trace."""
    right = part.right
    following = f"{right.label}\t{right.overt[0].role if right.overt else ''}" if right else ""
    return [
        f"F{part.role}",
        f"F{part.role}\t{host.category}\t{following}",
        f"G{part.label}\t{host.category}",
        f"G{part.label}\t{host.label}\t{part.left.role if part.left else ''}\t{following}",
    ]


def stop(antecedent: Part, host: Part) -> list[str]:
    """The contexts for the empty that stands for the antecedent in this host, if the way leads here."""
    word = antecedent.word or _word(antecedent.parent and antecedent.parent.parent)
    start = f"S{host.category}\t{antecedent.parent is host}"
    return [
        start,
        f"{start}\t{antecedent.category}",
        f"{start}\t{antecedent.label}\t{host.function}",
        f"{start}\t{antecedent.label}\t{host.function}\t{host.signature}",
        f"~{start}\t{host.signature}",
        f"~T{start}\t{word}",
    ]


def beside(left: Part, node: Part) -> list[str]:
    """The contexts for whether a node lacks a holder for a trace of its left sister."""
    start = f"H{left.category}\t{node.category}"
    return [start, f"{start}\t{left.word}"]


def step(antecedent: Part, host: Part, to: Part) -> list[str]:
    """The contexts for whether the way goes on to this child or parent, if it does not stop in the host."""
    if to is host.parent:
        return ["U", f"U{antecedent.role}\t{host.category}", f"U{antecedent.label}\t{host.label}\t{to.label}"]
    side = bool(antecedent.right and to.first >= antecedent.right.first)
    last = not any(sister.category == to.category and sister.first > to.first for sister in host.overt)
    start = f"D{to.category}\t{side}\t{antecedent.parent is host}"
    return [
        start,
        f"{start}\t{to.function}\t{host.category}",
        f"{start}\t{to.function}\t{host.category}\t{antecedent.label}\t{last}",
        f"~{start}\t{antecedent.category}\t{last}",
        f"~E{start}\t{to.signature}",
    ]


def fork(host: Part, taken: Part, other: Part) -> list[str]:
    """The contexts for whether a second way, as in a coordination, leads into another child."""
    return [
        f"A{host.category}\t{taken.role}\t{other.role}",
        f"A{host.category}\t{taken.label}\t{other.label}\t",
    ]


def controller(empty: Part, part: Part, distance: int) -> list[str]:
    """The contexts for whether the part is the empty's antecedent, given that no nearer one is."""
    start = f"C{empty.template}\t{part.role}"
    above = empty.parent or empty
    return [start, f"{start}\t{above.label}\t{above.parent.category if above.parent else ''}\t{distance < 4}"]


def linked(template: Template) -> list[str]:
    """The contexts for whether an empty has an antecedent."""
    return [f"I{template}"]


def place(empty: Part, left: Part | None, right: Part | None) -> tuple[list[str], list[str]]:
    """The contexts for whether the empty stands after this sister, and for whether before that one."""

    def side(name: str, sister: Part | None) -> list[str]:
        role, label = (sister.role, sister.label) if sister else ("", "")
        start = f"P{name}{empty.role}\t{role}"
        return [start, f"{start}\t{label}\t{empty.template}\t{empty.parent.category if empty.parent else ''}"]

    return side("<", left), side(">", right)


def slots(sisters: list[Part]) -> Iterator[tuple[Part | None, Part | None]]:
    return zip([None, *sisters], [*sisters, None], strict=True)


def onward(host: Part, came_from: Part) -> list[Part]:
    """Where a way can go from a host. Once it has turned down, it never goes up."""
    below = [child for child in host.overt if child.ref > 0 and child is not came_from]
    return [*below, host.parent] if host.parent and came_from is not host.parent else below


def candidates(empty: Part) -> Iterator[tuple[Part, int]]:
    """The sisters of the empty and of its ancestors, nearest first, with their distances."""
    below = empty
    for distance, host in enumerate(empty.ancestors()):
        for part in reversed(host.children):
            if part is not below:
                yield part, distance
        below = host


def _way(antecedent: Part, empty: Part) -> list[Part]:
    """The hosts from the antecedent's parent to the empty's; none if the empty is inside the antecedent."""
    up, down = list(antecedent.ancestors()), list(empty.ancestors())
    if antecedent in down:
        return []
    turn = next(host for host in up if host in down)
    return up[: up.index(turn) + 1] + down[: down.index(turn)][::-1]


def _nearest(hosts: list[Part], empty: Part) -> tuple[list[Part], Part | None]:
    """The shortest way to an empty from a part with its index, and that part."""
    indexed = (p for host in hosts for p in host.children if p.index == empty.link and p is not empty)
    options = [(_way(part, empty), part) for part in indexed] if empty.link else []
    return min(options, key=lambda option: len(option[0]) or len(hosts) + 1, default=([], None))


class Observations:
    """The contexts that a gold tree visits, and the outcomes in them."""

    def __init__(self, tree: Tree) -> None:
        hosts = link_up(tree)
        self.seen: list[str] = []
        self.hits: list[tuple[str, str]] = []
        parts = [part for host in hosts for part in host.children]
        ways: dict[Part, list[tuple[list[Part], Part]]] = {}
        for empty in (part for part in parts if part.template):
            way, antecedent = _nearest(hosts, empty)
            if way and antecedent:
                ways.setdefault(antecedent, []).append((way, empty))
                self._choice([STYLE], empty.link.isdecimal())
            self._empty(empty, antecedent if way else None)
        for host in hosts:
            empties = [part for part in host.children if part.template]
            self._host(local(host), host, empties)
            for part in (*host.overt, *empties):
                self._choice(filler(part, host), part in ways)
        for antecedent, its_ways in ways.items():
            self._ways(antecedent, its_ways)
        self._holders(tree, hosts)

    def _holders(self, tree: Tree, hosts: list[Part]) -> None:
        """What the tree would show without each holder. A chain of two categories is seen from beside."""
        self.seen += [context for host in hosts[1:] if host.left for context in beside(host.left, host)]
        for chain, trace in holders.chains(hosts):
            if chain[0].category == chain[-1].category:
                others, moved = holders.without_holder(tree, chain, trace)
                way, antecedent = _nearest(others, moved)
                if way and antecedent:
                    self._host(stop(antecedent, way[-1]), way[-1], [moved])
            elif (left := chain[0].left) and left.index == trace.link:
                self.seen += (contexts := beside(left, chain[-1]))
                self.hits += [(context, holders.template(chain, trace, left)) for context in contexts]

    def _choice(self, contexts: list[str], yes: bool) -> None:
        self.seen += contexts
        if yes:
            self.hits += [(context, YES) for context in contexts]

    def _host(self, contexts: list[str], host: Part, empties: list[Part]) -> None:
        self.seen += contexts
        self.seen += [f"{context}{OVERT}{role}" for role in host.roles for context in contexts]
        for template, role in {empty.template: empty.role for empty in empties}.items():
            repeated = role in host.roles
            self.hits += [(context, REPEATED * repeated + template) for context in contexts]
            self.seen += [] if repeated else [f"{context}{EMPTY}{role}" for context in contexts]

    def _empty(self, empty: Part, antecedent: Part | None) -> None:
        sisters = empty.parent.children if empty.parent else [empty]
        for n, (left, right) in enumerate(slots([part for part in sisters if part is not empty])):
            for contexts in place(empty, left, right):
                self._choice(contexts, sisters[n] is empty)
        self._choice(linked(empty.template), antecedent is not None)
        for part, distance in candidates(empty):
            self._choice(controller(empty, part, distance), part is antecedent)
            if part is antecedent:
                break

    def _ways(self, antecedent: Part, ways: list[tuple[list[Part], Part]]) -> None:
        visited = {
            host: previous for way, _ in ways for previous, host in zip([antecedent, *way], way, strict=False)
        }
        for host, previous in visited.items():
            ends = [empty for _, empty in ways if empty.parent is host]
            self._host(stop(antecedent, host), host, ends)
            options = onward(host, previous)
            taken = [to for to in options if visited.get(to) is host]
            for to in options if taken else ():
                if to is taken[0] or to not in taken:
                    self._choice(step(antecedent, host, to), to is taken[0])
                if to is not taken[0]:
                    self._choice(fork(host, taken[0], to), to in taken)

"""The scheme that a collection of trees follows. Its rules are guesses, so they only warn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from treegloss.trees.parts import label, parts
from treegloss.trees.scheme import LABEL_KINDS, Rule, Scheme, empties
from treegloss.trees.tree import ROOT, Node, Tree

Fact = tuple[str, ...]
"""A kind of fact and its labels:

- ``categories``, ``functions`` or ``tags``, and a label: one use of it
- ``sentences``, one of those three and a label: a tree that uses it
- ``child``, a category and the category or tag of a child
- ``once`` or ``often``, a category and a function that one, or several, of a node's children have
- ``gap``, the tag and the form of an empty element
- ``gap role``, a category and the function, even an empty one, of a gap among its children
- ``empty`` and the fields of an ``empties.Use``
- ``stacked``, a category and one that stands below it over the same tokens
"""

MIN_CASES = 30
"""The fewest cases that a rule about one function needs."""

TOLERANCE = 0.005
"""The share of cases in which a rule may be expected to warn of a correct tree."""


def facts_of(tree: Tree) -> Iterator[Fact]:
    nodes, spans = {node.id: node for node in tree.nodes}, tree.spans()
    uses = [("functions", edge.function) for edge in tree.secondary]
    functions: dict[int, Counter[str]] = defaultdict(Counter)
    for part in parts(tree).values():
        uses += (
            ("categories" if isinstance(part, Node) else "tags", label(part)),
            ("functions", part.function),
        )
        if part.parent != ROOT:
            yield "child", nodes[part.parent].category, label(part)
            functions[part.parent][part.function] += 1
    yield from (use for use in uses if use[1])
    yield from (("sentences", *use) for use in dict.fromkeys(uses) if use[1])
    for gap in tree.gaps:
        yield "gap", gap.pos, gap.form
        if gap.parent != ROOT:
            yield "gap role", nodes[gap.parent].category, gap.function
    yield from (("empty", *use.flat()) for use in empties.uses(tree))
    for node in tree.nodes:
        for function, times in functions[node.id].items():
            if function:
                yield "once" if times == 1 else "often", node.category, function
        above = nodes.get(node.parent)
        while above and spans[above.id] == spans[node.id]:
            yield "stacked", above.category, node.category
            above = nodes.get(above.parent)


def induced(facts: Mapping[Fact, int]) -> Scheme:
    """The scheme that fits the facts. Labels, also those of rules, come most frequent first."""
    table: dict[Fact, Counter[str]] = defaultdict(Counter)
    for fact, times in sorted(facts.items(), key=lambda item: (-item[1], item[0])):
        table[fact[:-1]][fact[-1]] = times
    categories, functions, tags = (dict.fromkeys(table[kind,], "") for kind in LABEL_KINDS)
    return Scheme(categories, functions, tags, tuple(_rules(table)))


def _rules(table: Mapping[Fact, Counter[str]]) -> Iterator[Rule]:
    yield Rule("listed")
    categories = table["categories",]
    for function in table["functions",]:
        once = {category: table["once", category][function] for category in categories}
        if parents := [name for name, nodes in categories.items() if _holds(once[name], nodes)]:
            yield Rule("exactly_one", (function,), tuple(parents))
    single, repeated = (sum((table[how, c] for c in categories), Counter[str]()) for how in ("once", "often"))
    if unique := [name for name, times in single.most_common() if _holds(times, times + repeated[name])]:
        yield Rule("at_most_one", tuple(unique))
    for category in categories:
        functions = table["once", category] + table["often", category]
        for kind, seen in (("functions", functions), ("children", table["child", category])):
            if (labels := tuple(name for name, _ in seen.most_common() if name)) and _is_complete(seen):
                yield Rule(kind, labels, (category,))


def _holds(cases: int, total: int) -> bool:
    return total >= MIN_CASES and total - cases <= TOLERANCE * total


def _is_complete(seen: Counter[str]) -> bool:
    """Whether a new label is unlikely, by the Good-Turing estimate with one more label seen once."""
    return sum(times == 1 for times in seen.values()) + 1 <= TOLERANCE * seen.total()

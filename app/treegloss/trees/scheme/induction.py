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
    table: dict[Fact, dict[str, int]] = defaultdict(dict)
    for fact, times in facts.items():
        table[fact[:-1]][fact[-1]] = times
    categories, functions, tags = (dict.fromkeys(_ranked(table[kind,]), "") for kind in LABEL_KINDS)
    return Scheme(categories, functions, tags, tuple(_rules(table)))


def _ranked(seen: Mapping[str, int]) -> list[str]:
    return sorted(sorted(seen), key=seen.__getitem__, reverse=True)


def _rules(table: Mapping[Fact, dict[str, int]]) -> Iterator[Rule]:
    yield Rule("listed")
    nodes = table["categories",]
    categories, parents = _ranked(nodes), defaultdict(list)
    single, repeated = defaultdict[str, int](int), defaultdict[str, int](int)
    below = {category: dict(table["once", category]) for category in categories}
    for category, functions in below.items():
        for function, times in functions.items():
            single[function] += times
            if _holds(times, nodes[category]):
                parents[function].append(category)
        for function, times in table["often", category].items():
            repeated[function] += times
            functions[function] = functions.get(function, 0) + times
    for function in _ranked(table["functions",]):
        if function in parents:
            yield Rule("exactly_one", (function,), tuple(parents[function]))
    if unique := [name for name in _ranked(single) if _holds(single[name], single[name] + repeated[name])]:
        yield Rule("at_most_one", tuple(unique))
    for category in categories:
        for kind, seen in (("functions", below[category]), ("children", table["child", category])):
            if _is_complete(list(seen.values())) and (labels := tuple(filter(None, _ranked(seen)))):
                yield Rule(kind, labels, (category,))


def _holds(cases: int, total: int) -> bool:
    return total >= MIN_CASES and total - cases <= TOLERANCE * total


def _is_complete(counts: list[int]) -> bool:
    """Whether a new label is unlikely, by the Good-Turing estimate with one more label seen once."""
    return counts.count(1) + 1 <= TOLERANCE * sum(counts)

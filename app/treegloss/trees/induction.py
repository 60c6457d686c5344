"""The scheme that a collection of trees follows. Its rules are guesses, so they only warn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from treegloss.trees.scheme import LABEL_KINDS, Rule, Scheme
from treegloss.trees.usage import Fact

MIN_CASES = 30
"""A rule about one function needs this many cases."""

TOLERANCE = 0.005
"""The share of cases in which a rule may be expected to warn of a correct tree."""


def induced(facts: Mapping[Fact, int]) -> Scheme:
    """Labels and the labels of rules come most frequent first."""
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

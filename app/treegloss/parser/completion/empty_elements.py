"""Empty elements and co-indices for a tree that has none, as the treebank's own trees would have them.

There are three passes, each a set of relative frequencies with back-off (see ``empty_contexts``):

1. Each node gets the empties that nodes like it have: a missing subject, a null complementiser.
2. Each likely antecedent, such as a fronted phrase, finds the likeliest way to its trace.
3. An empty that is still unbound looks up the tree for its antecedent.

No label is built in, so this serves CGEL, Penn and CorpusSearch trees alike.
"""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import chain, count
from typing import Any, NamedTuple

from treegloss.numerics.tallies import NOTHING, Tally, add
from treegloss.parser.completion import empty_contexts as contexts
from treegloss.parser.completion.empty_contexts import CLUE, EMPTY, OVERT, REPEATED, YES, Observations
from treegloss.parser.completion.empty_parts import Part, Template, role_of
from treegloss.parser.completion.holders import is_holder
from treegloss.trees.parts import index_names
from treegloss.trees.shape import COMMENT
from treegloss.trees.tree import Tree

PRIOR = 1.0
"""How many observations a more general context is worth."""
CLUE_PRIOR = 1.0
CLUE_WEIGHT = 0.4
"""The weight of a clue, which is under 1 because clues overlap with each other and the other contexts."""
EVEN = 0.5
MIN_FILLER = 0.45
MIN_CONTROLLER = 0.02
MIN_WAY = 0.02
MIN_SHARE = 0.01
"""The least share of the eligible hosts that must have an empty, for the first pass to consider it."""
ALWAYS_BOUND = 0.8
VALENCY_PRIOR = 2.0
LISTED = 0.25
"""The least probability of an empty that is left out, and still rated."""


class Site(NamedTuple):
    host: Part
    template: Template
    share: float
    """Its share of the probability of all the sites that were tried."""


class Guess(NamedTuple):
    """An empty, which is not among its parent's children if it was left out."""

    empty: Part
    position: int
    probability: float
    antecedent: Part | None = None
    binding: float = 1.0
    """The probability of that antecedent, or of having none."""


def _has_gaps(tree: Tree) -> bool:
    return any(gap.pos != COMMENT for gap in tree.gaps)


def _fingerprint(tree: Tree) -> str:
    return (
        f"{zlib.crc32(repr(([t[:3] for t in tree.tokens], sorted(n[1:3] for n in tree.nodes))).encode()):x}"
    )


class EmptyElementModel:
    """Counts of empty elements. A tree with none counts only while some are known, which saves time."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()
        self._hits: Tally[str, str] = Tally()
        self._gapless: Counter[str] = Counter()  # Fingerprints of the counted trees that had none.
        self._likely: dict[str, list[tuple[str, Template, str]]] = {}

    @classmethod
    def train(cls, trees: Iterable[Tree]) -> "EmptyElementModel":
        """A model that does not depend on the order of the trees."""
        self = cls()
        for tree in sorted(trees, key=_has_gaps, reverse=True):
            self.learn(tree)
        return self

    def learn(self, tree: Tree) -> None:
        if not _has_gaps(tree):
            if not self._hits.rows:
                return
            self._gapless[_fingerprint(tree)] += 1
        observed = Observations(tree)
        self._seen.update(observed.seen)
        for context, outcome in observed.hits:
            self._hits.add(context, outcome, 1)
        self._likely.clear()

    def forget(self, tree: Tree) -> None:
        """The inverse of learning this tree."""
        if not _has_gaps(tree):
            if not self._gapless or _fingerprint(tree) not in self._gapless:
                return
            add(self._gapless, _fingerprint(tree), -1)
        observed = Observations(tree)
        for context in observed.seen:
            add(self._seen, context, -1)
        for context, outcome in observed.hits:
            self._hits.add(context, outcome, -1)
        self._likely.clear()

    def to_json(self) -> dict[str, Any]:
        return {"seen": dict(self._seen), "hits": self._hits.to_json(), "gapless": dict(self._gapless)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "EmptyElementModel":
        self = cls()
        self._seen, self._gapless = Counter(data["seen"]), Counter(data["gapless"])
        self._hits = Tally(data["hits"])
        return self

    def _rate(self, given: list[str], start: float = 0.0) -> float:
        """The probability of a yes."""
        return self._estimate(given, YES, "", start)

    def _estimate(self, given: list[str], outcome: str, role: str, start: float = 0.0) -> float:
        rate, general, factor = start, 0.0, 1.0
        for context in given:
            if context in self._seen and (seen := self._eligible(context, outcome, role)):
                hits = self._hits.rows.get(context, NOTHING).get(outcome, 0)
                if context[0] != CLUE:
                    rate = (hits + PRIOR * rate) / (seen + PRIOR)
                    general = general or rate
                elif general:
                    factor *= (hits / general + CLUE_PRIOR) / ((seen - hits) / (1 - general) + CLUE_PRIOR)
        odds = rate * factor**CLUE_WEIGHT
        return odds / (odds + 1 - rate + 1e-9)

    def _eligible(self, context: str, outcome: str, role: str) -> int:
        """The hosts seen in a context that could have had this outcome: those with, or without, its role."""
        filled = self._seen.get(f"{context}{OVERT}{role}", 0) if role else 0
        return filled if outcome[0] == REPEATED else self._seen.get(context, 0) - filled

    def _empties(self, given: list[str], host: Part) -> list[tuple[float, Template, str]]:
        """The probability and role of each empty that the host might hold."""
        found = []
        for outcome, template, role in self._outcomes(given[0]):
            if (outcome[0] == REPEATED) == (role in host.roles):
                found.append((self._estimate(given, outcome, role), template, role))
        return found

    def _outcomes(self, context: str) -> list[tuple[str, Template, str]]:
        if context not in self._hits.rows:
            return []
        if context not in self._likely:
            self._likely[context] = [
                (outcome, template, role)
                for outcome, hits in sorted(self._hits[context].items())
                if (role := role_of(template := outcome.lstrip(REPEATED))) is not None
                and hits >= MIN_SHARE * self._eligible(context, outcome, role)
            ]
        return self._likely[context]

    def _wanted(self, host: Part, role: str) -> float:
        """By what factor the host's word raises the odds that it has a child in this role."""
        if role in host.roles:
            return 1.0
        general, lexical = (
            (
                self._seen[f"{context}{OVERT}{role}"] + self._seen[f"{context}{EMPTY}{role}"],
                self._seen[context],
            )
            for context in contexts.valency(host)
        )
        usual = (general[0] + 1) / (general[1] + 2)
        here = (lexical[0] + VALENCY_PRIOR * usual) / (lexical[1] + VALENCY_PRIOR)
        return here / usual * (1 - usual) / max(1 - here, 0.05)

    def _sites(self, antecedent: Part, start: Part, came_from: Part, may_grow: bool) -> list[Site]:
        """The end of the likeliest way from ``start``, found best first, and of those that fork from it.

        If the tree ``may_grow``, a site may be a holder that it lacks.
        """
        best: tuple[float, Template, tuple[Part, ...]] = MIN_WAY, "", ()
        order, total = count(), MIN_WAY
        agenda: list[tuple[float, int, tuple[Part, ...]]] = [(-1.0, next(order), (came_from, start))]
        while agenda and -agenda[0][0] > best[0]:
            cost, _, way = heappop(agenda)
            host, passing = way[-1], 1.0
            taken = {part.role for part in host.children if part.link}
            for rate, template, role in self._empties(contexts.stop(antecedent, host), host):
                if role not in taken and rate > MIN_WAY and (may_grow or not is_holder(template)):
                    odds = rate / (1 - rate) * self._wanted(host, role)
                    passing /= 1 + odds
                    total += (score := -cost * odds / (1 + odds))
                    if score > best[0]:
                        best = score, template, way
            for to in contexts.onward(host, way[-2]):
                rate = self._rate(contexts.step(antecedent, host, to), 0.1)
                heappush(agenda, (cost * passing * rate, next(order), (*way, to)))
        score, template, way = best
        total -= sum(cost for cost, _, _ in agenda) / 2
        sites = [Site(way[-1], template, score / total)] if way else []
        for previous, host, to in zip(way, way[1:], way[2:], strict=False):
            for other in contexts.onward(host, previous):
                if other is not to and self._rate(contexts.fork(host, to, other)) > EVEN:
                    sites += self._sites(antecedent, other, host, may_grow)
        return sites

    def _insert(self, host: Part, template: Template) -> Part:
        """Put an empty in its likeliest place among the host's children."""
        empty = Part.empty(template, host)
        scores = [
            self._rate(after, 0.2) * self._rate(before, 0.2)
            for after, before in (contexts.place(empty, *slot) for slot in contexts.slots(host.children))
        ]
        host.insert(scores.index(max(scores)), empty)
        return empty

    def _guesses(self, host: Part) -> Iterator[list[tuple[float, Template, str]]]:
        """For each role that an empty may well fill in the host, the templates, best first."""
        if self._outcomes(f"L{host.category}"):
            by_role: dict[str, list[tuple[float, Template, str]]] = {}
            for guess in sorted(self._empties(contexts.local(host), host), reverse=True):
                # Null operators of different categories compete with each other, and with an overt one.
                if not self._is_operator(guess[2]):
                    by_role.setdefault(guess[2], []).append(guess)
                elif not any(map(self._is_operator, host.roles)):
                    by_role.setdefault("", []).append(guess)
            yield from (group for group in by_role.values() if sum(rate for rate, _, _ in group) > LISTED)

    def _is_operator(self, role: str) -> bool:
        return f"F{role}" in self._hits.rows and self._rate([f"F{role}"]) > ALWAYS_BOUND

    def _controller(self, empty: Part, unindexed: Collection[str]) -> tuple[Part | None, float]:
        """The nearest likely antecedent of an empty, if any, and the probability of that answer."""
        passed = 1.0
        for part, distance in contexts.candidates(empty):
            rate = self._rate(contexts.controller(empty, part, distance))
            if (
                rate > MIN_FILLER
                and _may_bind(part, unindexed)
                and not (part.index and self._is_operator(part.role))
                and self._rate(contexts.filler(part, part.parent or part)) > MIN_CONTROLLER
            ):
                return part, passed * rate
            passed *= 1 - rate
        return None, passed

    def _bound(self, template: Template) -> bool:
        return self._rate(contexts.linked(template)) > ALWAYS_BOUND

    @property
    def is_empty(self) -> bool:
        return not self._hits.rows

    def guess(
        self, hosts: list[Part], vacant: Collection[int], unindexed: Collection[str], may_grow: bool
    ) -> list[Guess]:
        """Give the hosts further empties and co-indices, and return these with the likely ones left out.

        None stands at a ``vacant`` position, and none has one of the ``unindexed`` parts as antecedent.
        If the tree ``may_grow``, the guesses have the holders that it lacks, which are not put in.
        """
        found, wanted = dict[Part, Guess](), list[Guess]()
        letters = chain("xyzwvutsrq", (f"x{n}" for n in count(1)))
        supply = map(str, count(1)) if self._rate([contexts.STYLE]) > EVEN / 2 else letters
        everything = [part for host in hosts for part in host.children]
        traced = {part.link for part in everything} - {""}
        used = traced.union(*(index_names(part.index) for part in everything if part.index))
        names = (name for name in supply if name not in used)

        def offer(host: Part, template: Template, probability: float, is_chosen: bool) -> Part | None:
            """Rate an empty, and return it if it is put in. It takes the place of an unbound guess."""
            rivals = [p for p in host.children if p.template and p.role == role_of(template) and not p.link]
            if any(p.gaps for p in host.children if p.role == role_of(template)):
                return None
            before, host.children = host.children, [p for p in host.children if p not in rivals]
            empty = self._insert(host, template)
            if (position := empty.position()) in vacant:
                is_chosen = False
            elif is_chosen or not rivals:
                agreeing = [
                    one.probability for one in map(found.pop, rivals) if one.empty.template == template
                ]
                found[empty] = Guess(empty, position, max([probability, *agreeing]))
            host.children = host.children if is_chosen else before
            return empty if is_chosen else None

        def bind(empty: Part, antecedent: Part, probability: float) -> None:
            empty.link = antecedent.index = antecedent.index or next(names)
            found[empty] = found[empty]._replace(antecedent=antecedent, binding=probability)

        for node in hosts[1:] if may_grow else ():
            if node.left and (given := contexts.beside(node.left, node))[0] in self._hits.rows:
                rates = {one: self._estimate(given, one, "") for one in sorted(self._hits[given[0]])}
                if (rate := sum(rates.values())) > EVEN:
                    wanted.append(Guess(Part.empty(max(rates, key=rates.__getitem__), node), 0, rate))
        local = [
            (offer(host, group[0][1], group[0][0], sum(rate for rate, _, _ in group) > EVEN), host, group)
            for host in hosts
            for group in self._guesses(host)
            if sum(rate for rate, _, _ in group) > EVEN or not self._bound(group[0][1])
        ]
        for host in hosts:
            for part in host.children:
                if f"F{part.role}" not in self._hits.rows or part.index in traced:
                    continue
                if (rate := self._rate(contexts.filler(part, host))) > LISTED and _may_bind(part, unindexed):
                    for site, template, share in self._sites(part, host, part, may_grow):
                        if is_holder(template):
                            wanted += [Guess(Part.empty(template, site), 0, rate * share)] * (
                                rate > MIN_FILLER
                            )
                        elif trace := offer(site, template, rate * share, rate > MIN_FILLER):
                            bind(trace, part, 1.0)
        for empty, host, group in local:
            if not empty or empty not in found or self._rate(contexts.linked(empty.template)) < MIN_SHARE:
                continue
            antecedent, probability = self._controller(empty, unindexed)
            found[empty] = found[empty]._replace(binding=probability)
            if antecedent:
                bind(empty, antecedent, probability)
            elif not empty.index and self._bound(empty.template):
                host.children.remove(empty)
                del found[empty]
                free = [(rate, template) for rate, template, _ in group if not self._bound(template)]
                if sum(rate for rate, _ in free) > max(1 - sum(rate for rate, _, _ in group), 0):
                    offer(host, free[0][1], free[0][0], True)
        return [*found.values(), *wanted]


def _may_bind(part: Part, unindexed: Collection[str]) -> bool:
    """An empty that was given keeps its index, or its lack of one."""
    return bool(part.index) or not (part.gaps or part.name in unindexed)

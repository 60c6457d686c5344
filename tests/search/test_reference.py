"""The index against a matcher that backtracks over every pair of nodes, on random trees and patterns."""

import re
from functools import cache
from random import Random

import pytest
from tests.support.small_trees import random_tree

from treegloss.search import matching, patterns, solving
from treegloss.search.matching import Match
from treegloss.trees.searching import SEARCHABLE, parts
from treegloss.trees.tree import Gap, SecondaryEdge


def random_analysis(random):
    """With crossing branches, empty elements, heads, indices, secondary edges and arcs."""
    words = random.choices("ab", k=random.randint(1, 6))
    tree = random_tree(random, words, crossing=0.4, functions=("f", "", "hd"))
    parents = [0, *(node.id for node in tree.nodes)]
    places = sorted(random.choices(range(len(words) + 1), k=random.randint(0, 2)))
    gaps = [Gap(90 + n, at, "a", "x", "", random.choice(parents)) for n, at in enumerate(places)]
    refs = (
        [f"t{n}" for n in range(len(words))] + [f"n{id}" for id in parents[1:]] + [f"g{g.id}" for g in gaps]
    )
    edges = [SecondaryEdge(random.choice(refs), f"n{random.choice(parents)}", f) for f in "ffg"]

    def indexed(some):
        return tuple(one._replace(coindex=random.choice(["", "", "1", "2", "=1", "2=1"])) for one in some)

    arcs = ((("head", str(random.randint(0, len(words)))), ("deprel", random.choice("fg"))) for _ in words)
    tree = tree._replace(tokens=tuple(token._replace(extra=next(arcs)) for token in tree.tokens))
    return tree._replace(nodes=indexed(tree.nodes), gaps=indexed(gaps), secondary=tuple(edges)).check()


class Plain:
    """A tree's parts, with each relation as its definition says."""

    def __init__(self, tree):
        self.tree, self.parts = tree, parts(tree)
        self.all = range(len(self.parts))
        self.children = [[b for b in self.all if self.parts[b].parent == a] for a in self.all]
        self.owners = {f"t{n}": token for n, token in enumerate(tree.tokens)}
        self.owners |= {f"n{node.id}": node for node in tree.nodes} | {f"g{gap.id}": gap for gap in tree.gaps}
        self.related = cache(self.related)

    def name(self, a):
        return self.parts[a].values["name"]

    def owner(self, a):
        """The node, token or gap whose function and index a part bears. A leaf bears no function."""
        return self.owners.get(self.parts[a].ref)

    def function(self, a):
        return self.owner(a).function if a and self.children[a] else ""

    def label(self, a):
        """In full. An empty element's index is written on its form."""
        is_bearer = a and (self.parts[a].ref[0] == "g") != bool(self.children[a])
        index = self.owner(a).coindex if is_bearer else ""
        return "-".join(filter(None, [self.name(a), self.function(a), index])).replace("-=", "=")

    def indices(self, a):
        return set(self.owner(a).coindex.split("=")) - {""} if a else set()

    def chain(self, step, a, b, through):
        """Whether steps lead from a to b, by way of nodes that may be gone through."""
        onward = [c for c in self.related(step, a) if through == "__" or self.name(c) in through]
        return b in self.related(step, a) or any(self.chain(step, c, b, through) for c in onward)

    def holds(self, relation, a, b):
        if relation[0] == ">":
            return self.holds(relation.replace(">", "<"), b, a)
        if relation[0] == ",":
            return self.holds(relation.replace(",", "."), b, a)
        if relation in ("$-", "$--"):
            return self.holds(relation.replace("-", "+"), b, a)
        one, other, children = self.parts[a], self.parts[b], self.children[a]
        if chained := re.fullmatch(r"(.)\+\((.*)\)", relation):
            return self.chain(chained[1], a, b, chained[2])
        if re.fullmatch(r"<<[-,:#]?", relation):
            return self.chain(relation[1:], a, b, "__")
        if relation.startswith("<<<"):
            children = [c for c in self.related("<<", a) if not self.children[c]]
        if numbered := re.fullmatch(r"<+(-?\d)", relation):
            number = int(numbered[1])
            return (children if number > 0 else children[::-1])[abs(number) - 1 :][:1] == [b]
        if relation.startswith("<^"):
            edges = [e for e in self.tree.secondary if relation[3:-1] in ("", e.function)]
            is_edge = (other.ref, one.ref or "n0") in [edge[:2] for edge in edges]
            return is_edge and bool(self.children[b])
        if relation.startswith("<%"):
            if not all(self.parts[c].ref[:1] == "t" and self.children[c] for c in (a, b)) or a == b:
                return False
            arc = dict(self.owner(b).extra)
            return f"t{int(arc['head']) - 1}" == one.ref and relation[3:-1] in ("", arc["deprel"])
        later = [c for c in self.children[one.parent] if c > a] if a else []
        are_placed = min(one.first, other.first) >= 0
        heads = [c for c in children if self.function(c) == "hd"] or children * (len(children) == 1)
        return {
            "<": b in children,
            "<<<": b in children,
            "<,": children[:1] == [b],
            "<-": children[-1:] == [b],
            "<:": children == [b],
            "<#": heads[:1] == [b],
            "<=": a == b or b in children,
            "==": a == b,
            ".": are_placed and one.last + 1 == other.first,
            "..": are_placed and one.last < other.first,
            "$": a != b and one.parent == other.parent,
            "$+": later[:1] == [b],
            "$++": b in later,
            "^": one.ref != other.ref
            and bool(self.indices(a) & self.indices(b))
            and all(self.children[c] or self.parts[c].ref[0] == "g" for c in (a, b)),
            ":": True,
        }[relation]

    def related(self, relation, a):
        """In the order in which they are tried."""
        found = [b for b in self.all if self.holds(relation, a, b)]
        if relation in ("..", ",,"):
            return sorted(
                found, key=lambda b: self.parts[b].first if relation == ".." else self.parts[b].last
            )
        return found[::-1] if relation.startswith((">>", ">+", ",+")) else found


RELATIONS = [name.replace("(C)", "(A|x)") for name in patterns.RELATIONS if name not in ("<...{A;B}", ":")]
RELATIONS += ["<+(__)", ".+(__)", ",+(B|y|a)", "<<<-1", "<<<1", "<^(f)", ">^(g)", "<1", "<", "<<", ">", "$"]
RELATIONS += ["<%(f)", ">%(g)"]


class Writer:
    """Makes a random pattern as its text and its matcher, which gives the ways to go on from a node."""

    def __init__(self, random):
        self.random, self.names, self.is_negated = random, [], False

    def pattern(self, depth):
        pieces = [
            self.node(),
            *(self.condition(depth) for _ in range(self.random.randint(1, 2) * (depth > 0))),
        ]
        if depth and self.random.random() < 0.1:
            pieces.append(self.related(":", 0))
        return self.each(pieces)

    def each(self, pieces):
        def ways(plain, a, known, rest=tuple(match for _, match in pieces)):
            if not rest:
                return [known]
            return [last for new in rest[0](plain, a, known) for last in ways(plain, a, new, rest[1:])]

        return " ".join(text for text, _ in pieces), ways

    def node(self):
        random, chance = self.random, self.random.random()
        if self.names and chance < 0.3:
            name, (sign, key) = (
                random.choice(self.names),
                random.choice([("=", None), ("~", Plain.label), ("@~", Plain.name)]),
            )
            same = key or (lambda plain, a: a)
            return (
                sign + name,
                lambda p, a, known: [known] * (name in known and same(p, known[name]) == same(p, a)),
            )
        if chance > 0.8:
            expression, variable = (
                random.choice([r"^(.)", r"([12])$", r"-(f|hd)"]),
                random.choice(["%v", "%w"]),
            )
            text = f"/{expression}/#1{variable}"

            def described(plain, a, known):
                found = re.search(expression, plain.label(a))
                return bind(known, variable, found[1]) if found else []
        else:
            text = random.choice(["A", "B", "x", "a", "__", "__", "__", "A|B", "x|y", "!A"])

            def described(plain, a, known):
                return [known] * (
                    text == "__" or (plain.name(a) in text.strip("!").split("|")) != (text[0] == "!")
                )

        if self.is_negated or random.random() < 0.5:
            return text, described
        self.names.append(name := random.choice("mnopq"))
        return f"{text}={name}", lambda p, a, known: [
            w for k in described(p, a, known) for w in bind(k, name, a)
        ]

    def related(self, relation, depth):
        text, match = self.pattern(depth)
        return f"{relation} ({text})", lambda p, a, known: [
            way for b in p.related(relation, a) for way in match(p, b, known)
        ]

    def condition(self, depth):
        kind = self.random.choices(["related", "!", "?", "|", "&", "..."], [12, 3, 3, 3, 1, 1])[0]
        if kind == "related":
            return self.related(self.random.choice(RELATIONS), self.random.randrange(depth))
        if kind == "...":
            children = [self.related(f"<{n + 1}", 0) for n in range(self.random.randint(1, 2))]
            listed, match = "; ".join(text[3:] for text, _ in children), self.each(children)[1]
            return (
                f"<... {{{listed}}}",
                lambda p, a, k: match(p, a, k) * (len(p.children[a]) == len(children)),
            )
        if kind in "|&":
            (text, match), (more, other) = pieces = [self.condition(depth), self.condition(depth)]
            either = lambda p, a, known: match(p, a, known) + other(p, a, known)  # noqa: E731
            return f"[{text} {kind} {more}]", either if kind == "|" else self.each(pieces)[1]
        before, self.is_negated = self.is_negated, self.is_negated or kind == "!"
        text, match = self.condition(depth)
        self.is_negated, text = before, f"[{text}]" if text[0] in "!?" else text
        if kind == "!":
            return f"!{text}", lambda p, a, known: [known] * (not match(p, a, known))
        return f"?{text}", lambda p, a, known: match(p, a, known) or [known]


def bind(known, name, value):
    return [known | {name: value}] * (known.get(name, value) == value)


def expected(plain, match):
    ways = dict.fromkeys((a, *sorted(way.items())) for a in plain.all for way in match(plain, a, {}))
    return [
        Match(a, {k: v for k, v in known if k[0] != "%"}, {k[1:]: v for k, v in known if k[0] == "%"})
        for a, *known in ways
    ]


def compare(seed, rounds, copies=1):
    """Returns the patterns that had a match."""
    random, fruitful = Random(seed), []
    corpus = [Plain(random_analysis(random)) for _ in range(5)]
    index = matching.indexed([plain.parts for plain in corpus] * copies)
    for _ in range(rounds):
        text, match = Writer(random).pattern(random.randint(1, 2))
        if len(re.findall(r" \(|[{;]", text)) > 7:
            continue
        pattern = patterns.parse(text, SEARCHABLE.attributes)
        wanted = [expected(plain, match) for plain in corpus] * copies
        firsts = [list({one.part: one for one in reversed(own)}.values())[::-1] for own in wanted]
        assert matching.matches(pattern, index) == wanted, text
        assert matching.matches(pattern, index, first_only=True) == firsts, text
        assert matching.matches(pattern, [corpus[0].parts]) == wanted[:1], text
        hits = [(n, one.part) for n, own in enumerate(firsts) for one in own]
        assert list(zip(*index.find(pattern), strict=True)) == hits, text
        fruitful += [text] * bool(hits)
    return fruitful


def test_every_relation_with_names_and_variables_gives_the_same_matches_in_the_same_order():
    fruitful = " ".join(compare(0, 600))
    assert [relation for relation in [*RELATIONS, ":"] if f"{relation} (" not in fruitful] == []
    assert all(sign in fruitful for sign in ("(=", "(~", "(@~", "%v", "?", "!", " | ", "<..."))


@pytest.mark.parametrize("room", [solving.ROOM, 20_000])
def test_a_large_index_gives_them_too_even_in_little_memory(monkeypatch, room):
    monkeypatch.setattr(solving, "ROOM", room)
    assert len(compare(room, 50, copies=20)) > 10

"""Random rules on random trees, against a plain Tsurgeon on nested lists that shares no code with ours."""

import random
from collections import Counter

import pytest
from tests.support.small_trees import random_tree

from treegloss.trees.rewriting.descriptions import Descriptions
from treegloss.trees.rewriting.running import Stopped, rewrite
from treegloss.trees.rewriting.syntax import read_rules
from treegloss.trees.shape import children
from treegloss.trees.tree import ROOT, Gap, Node


class Broken(Exception):
    pass


class OutOfOrder(Exception):
    """Tsurgeon moves words, which on purpose we do not."""


class Plain:
    def __init__(self, label, function="", word=None, below=()):
        self.label, self.function, self.word, self.below, self.parent = label, function, word, [], None
        self.put(0, below)

    def put(self, at, parts):
        if parts and (self.word is not None or not 0 <= at <= len(self.below)):
            raise Broken
        self.below[at:at] = parts
        for part in parts:
            part.parent = self

    def take(self):
        parent, at = self.parent, self.parent.below.index(self)
        del parent.below[at]
        self.parent = None
        return parent, at

    def all(self):
        return [self, *(one for child in self.below for one in child.all())]

    def words(self):
        return [one.word for one in self.all() if one.word]

    def copy(self):
        return Plain(self.label, self.function, self.word, [child.copy() for child in self.below])

    def value(self):
        return self.label, self.function, self.word, [child.value() for child in self.below]


def nested(tree):
    below = children(tree)

    def plain(child):
        if isinstance(child, Node):
            return Plain(child.category, child.function, None, [*map(plain, below[child.id])])
        if isinstance(child, Gap):
            return Plain(child.pos, child.function, "")
        return Plain(tree.tokens[child].pos, tree.tokens[child].function, tree.tokens[child].form)

    return plain(Node(ROOT, "ROOT"))


def after(node):
    return node.parent.below[node.parent.below.index(node) + 1 :]


RELATIONS = {
    "<": lambda a: a.below,
    "<<": lambda a: a.all()[1:],
    "$.": lambda a: after(a)[:1],
    "$..": after,
    ">": lambda a: [a.parent],
}
POSITIONS = {
    "$+": lambda b: (b.parent, b.parent.below.index(b)),
    "$-": lambda b: (b.parent, b.parent.below.index(b) + 1),
    ">1": lambda b: (b, 0),
    ">2": lambda b: (b, 1),
    ">-1": lambda b: (b, len(b.below)),
    ">-2": lambda b: (b, len(b.below) - 1),
}


def prune(node):
    while node.parent and not node.below:
        node = node.take()[0]


def move(a, b, position, prunes):
    if b in a.all():
        raise Broken
    left = a.take()[0]
    Plain.put(*POSITIONS[position](b), [a])
    if prunes:
        prune(left)


def excise(a, b):
    if b not in a.all() or b.word is not None:
        raise Broken
    Plain.put(*a.take(), b.below)


def replace(a, b):
    copy = b.copy()
    Plain.put(*a.take(), [copy])


def subtree(a, b):
    if b not in (a, *after(a)):
        raise Broken
    parent, at = POSITIONS["$+"](a)
    members = parent.below[at : parent.below.index(b) + 1]
    for member in members:
        member.take()
    parent.put(at, [Plain("E", below=members)])


def adjoin(a, label):
    foot = Plain("E", below=a.below)
    a.label, a.below = label, []
    a.put(0, [foot])


def foot(a):
    parent, at = a.take()
    parent.put(at, [Plain("E", below=[a])])


def operations(position):
    """Each operation's text and what it does; first those that add no leaves."""
    return [
        ("relabel a D", lambda a, b: setattr(a, "label", "D")),
        ("relabel b B", lambda a, b: setattr(b, "label", "B")),
        ("excise a a", lambda a, b: excise(a, a)),
        ("excise a b", excise),
        ("delete b", lambda a, b: b.take()),
        ("prune b", lambda a, b: prune(b.take()[0])),
        (f"move a {position} b", lambda a, b: move(a, b, position, False)),
        (f"moveprune b {position} a", lambda a, b: move(b, a, position, True)),
        ("createSubtree E a b", subtree),
        ("adjoin (D E@) a", lambda a, b: adjoin(a, "D")),
        ("adjoinH (D E@) a", lambda a, b: adjoin(a, a.label)),
        ("adjoinF (E @) b", lambda a, b: foot(b)),
        ("replace a b", replace),
        (f"insert b {position} a", lambda a, b: Plain.put(*POSITIONS[position](a), [b.copy()])),
        (
            f"insert (E (GAP) (z new)) {position} b",
            lambda a, b: Plain.put(
                *POSITIONS[position](b), [Plain("E", below=[Plain("GAP", "", ""), Plain("z", "", "new")])]
            ),
        ),
    ]


def reference(tree, first, relation, second, steps, is_crossing):
    root = nested(tree)
    for _ in range(25):
        tops = (a for a in root.all() if a.label in first)
        match = next(((a, b) for a in tops for b in RELATIONS[relation](a) if b.label in second), None)
        if not match:
            return root.value()
        for text, step in steps:
            if any(one not in root.all() for one in match):
                raise OutOfOrder
            words = root.words()
            step(*match)
            for node in root.all() if is_crossing else ():
                if not node.word and not node.words() and node.parent:
                    raise OutOfOrder
                node.below.sort(key=lambda child: min(child.words(), default=""))
            if text.startswith("move") and not is_crossing and words != root.words():
                raise OutOfOrder
        if not root.words() or any(one.word is None and not one.below for one in root.all()):
            raise Broken
        if len(root.all()) > 200:
            break
    raise OutOfOrder


def with_gaps(chance, tree):
    places = sorted(chance.sample(range(len(tree.tokens)), 2))
    return tree._replace(gaps=tuple(Gap(50 + at, at, "", "GAP", "", tree.tokens[at].parent) for at in places))


@pytest.mark.parametrize("is_crossing", [False, True])
def test_rules_do_what_a_plain_tsurgeon_does(is_crossing):
    chance, seen = random.Random(1), Counter()
    for _ in range(150):
        first, relation = chance.choice(["A", "AB"]), chance.choice(list(RELATIONS))
        second = chance.choice([["B"], ["C"], ["C", "x"], ["GAP", "y"]])
        some = operations(chance.choice(list(POSITIONS)))
        steps = chance.sample(some[:12] if is_crossing else some, chance.choice([1, 1, 2]))
        steps += some[: chance.random() < 0.5]
        lines = "\n".join(text for text, _ in steps)
        text = f"{'|'.join(first)}=a {relation} {'|'.join(second)}=b\n\n{lines}"
        rules, trees, expected, broken = read_rules(text), [], [], []
        for _ in range(6):
            tree = random_tree(chance, "abcdefghi", "ABC", crossing=0.5 * is_crossing)
            tree = tree if is_crossing else with_gaps(chance, tree)
            try:
                expected.append(reference(tree, list(first), relation, second, steps, is_crossing))
                trees.append(tree)
            except Broken:
                broken.append(tree)
            except OutOfOrder:
                pass
        found = rewrite(rules, trees, drops_words=True)
        assert [nested(tree).value() for tree in found] == expected, text
        for tree in broken[:1]:
            with pytest.raises(Stopped):
                rewrite(rules, [tree], drops_words=True)
        seen.update([text.split()[0] for text, _ in steps if found != trees] + ["broken"] * bool(broken))
    assert len(seen) == (11 if is_crossing else 13), seen


def test_relabelling_several_matches_in_a_round_gives_what_one_at_a_time_does(monkeypatch):
    chance = random.Random(2)
    trees = [random_tree(chance, "abcdefg", "AB") for _ in range(8)]
    patterns = ["A=a", "A=a !> A", "A=a $ A", "A=a [> B | $, :g]", "A-f=a < !B", "x=a , x", "A:f=a ?< B=b"]
    labels = ["B", "C-g", "/A|x/B/"]
    files = [read_rules(f"{pattern}\n\nrelabel a {label}") for pattern in patterns for label in labels]
    together = [rewrite(rules, trees) for rules in files]
    monkeypatch.setattr(Descriptions, "effect", lambda *_: "unknown")
    assert together == [rewrite(rules, trees) for rules in files] and trees not in together

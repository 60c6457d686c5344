"""The decisions that settle most: which parts of a tree to check first, and questions about an n-best list.

A decision tree leads to one tree of the list by questions about labelled spans.
Each step asks the question with the highest information gain (van Cranenburgh 2018). As every tree gives a
definite answer, that is the question that parts the remaining probability most evenly.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from treegloss.parser.ratings import Rating
from treegloss.trees.parts import parts
from treegloss.trees.tree import Span, Tree, runs

_PASSED_ON = 0.5  # the share of its children's errors that go when a wrong node is put right


def gains(
    tree: Tree, ratings: Mapping[str, Rating], locks: Mapping[str, Collection[str]]
) -> dict[str, float]:
    """For each rated part, how many errors are expected to go if it is checked and the rest predicted again.

    Those are its own and, if it is a wrong node, some of its children's, whose labels depend on it.
    """
    table = {ref: part for ref, part in parts(tree).items() if ref in ratings}
    wrong, own = {}, {}
    for ref, part in table.items():
        rating, held = ratings[ref], set(locks.get(ref, ()))
        wrong[ref] = 0.0 if held & {"category", "pos", "gap"} else 1 - rating.probability
        is_settled = held & {"function", "gap"} or not rating.functions
        function = 1.0 if is_settled else dict(rating.functions).get(part.function, 0.0)
        own[ref] = 1 - (1 - wrong[ref]) * function
    # A gap is no part of the parse. It follows from the nodes around it, and settles none of them.
    found = {ref: 0.0 if ref[0] == "g" else errors for ref, errors in own.items()}
    for ref, part in table.items():
        if (parent := f"n{part.parent}") in found and ref[0] != "g":
            found[parent] += _PASSED_ON * wrong[parent] * own[ref]
    return found


class Question(NamedTuple):
    """A question: is there such a ``node`` over these tokens, or does this token have this ``pos``?"""

    kind: str
    label: str
    tokens: tuple[int, ...]


class Step(NamedTuple):
    """A step, whose ``candidates`` are the places in the list that fit the answers so far, best first.

    ``example`` is the first of them, and ``probability`` their share of the list. ``yes`` and ``no`` are
    positions among the steps. There is no question where the remaining trees agree on all labelled spans.
    """

    example: int
    candidates: tuple[int, ...]
    probability: float
    question: Question | None = None
    yes: int | None = None
    no: int | None = None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"question": self.question._asdict() if self.question else None}


def _questions(trees: Sequence[Tree]) -> tuple[list[Question], np.ndarray]:
    """The easiest question for each way to part the trees, and the answers (questions x trees)."""
    holders: dict[tuple[str, Span | int], set[int]] = {}
    for number, tree in enumerate(trees):
        spans = tree.spans()
        for node in tree.nodes:
            if spans[node.id]:
                holders.setdefault((node.category, spans[node.id]), set()).add(number)
        for position, token in enumerate(tree.tokens):
            holders.setdefault((token.pos, position), set()).add(number)
    asked = [
        (
            Question("pos", label, (at,))
            if isinstance(at, int)
            else Question("node", label, tuple(sorted(at))),
            yes,
        )
        for (label, at), yes in holders.items()
        if len(yes) < len(trees)
    ]
    asked.sort(key=lambda pair: (len(runs(frozenset(pair[0].tokens))), len(pair[0].tokens), pair[0]))
    distinct: dict[frozenset[int], Question] = {}
    for question, yes in asked:
        distinct.setdefault(frozenset(yes), question)
    answers = np.zeros((len(distinct), len(trees)), bool)
    for row, members in enumerate(distinct):
        answers[row, list(members)] = True
    return list(distinct.values()), answers


def decision_tree(candidates: Sequence[tuple[Tree, float]]) -> list[Step]:
    """The steps, of which the first is the start."""
    if not candidates:
        return []
    questions, answers = _questions([tree for tree, _ in candidates])
    weights = np.maximum([probability for _, probability in candidates], 1e-300)
    weights /= weights.sum()
    pending = [(np.argsort(-weights, kind="stable"), np.arange(len(questions)))]
    steps = []
    for members, rows in pending:
        mass, table = weights[members], answers[rows][:, members]
        step = Step(int(members[0]), tuple(members.tolist()), min(float(mass.sum()), 1.0))
        lighter_side = np.minimum(table @ mass, ~table @ mass)
        if lighter_side.any():
            # Of equally good questions, take the easiest that the example tree answers with yes.
            good = lighter_side >= lighter_side.max() * (1 - 1e-9)
            best = int(np.argmax(good * (1 + table[:, 0])))
            step = step._replace(question=questions[rows[best]], yes=len(pending), no=len(pending) + 1)
            pending += [(members[side], rows[lighter_side > 0]) for side in (table[best], ~table[best])]
        steps.append(step)
    return steps

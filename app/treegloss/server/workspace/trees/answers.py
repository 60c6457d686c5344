"""The answers that the tree editor gets about a draft."""

from typing import Literal

from pydantic import Field

from treegloss.server.learning.interface import View
from treegloss.server.platform.answers import OMITTED, Answer, Keyed
from treegloss.server.scheme.schemes import GapKind
from treegloss.server.workspace.hints import TierHint
from treegloss.trees.scheme import Violation
from treegloss.trees.tree import SecondaryEdge, Tree


class Constraint(Answer):
    tokens: list[int]
    label: str | None
    kind: Literal["node", "pos", "gap", "edge"]
    parent: list[int] | None = OMITTED


class TreeDraft(Answer):
    tree: Keyed[Tree]
    locks: dict[str, list[str]]
    required: list[Constraint]
    blocked: list[Constraint]
    guessed: list[list[str]] | None = OMITTED


class PartRating(Answer):
    p: float
    labels: list[tuple[str, float]]
    functions: list[tuple[str, float]]
    lemma: float | None = OMITTED
    morph: float | None = OMITTED
    gain: float = Field(description="How many errors are expected to go if this part is checked")


class UncertainLink(Answer):
    kind: Literal["empty", "antecedent", "edge"]
    ref: str = Field(description="A gap, an edge's child, or a node that may lack an empty element")
    p: float = Field(description="That the right tree has the link; of an antecedent, that it is right")
    is_present: bool
    edge: Keyed[SecondaryEdge] | None
    position: int | None = Field(description="Of an empty element")


class Conventions(Answer):
    suffix: Literal["morph", "function"] = Field(description="What follows a hyphen in a tag")
    tags: dict[str, list[str]] = Field(description="Those that each morphology has been seen with")
    gaps: list[GapKind]


class TreeView(View):
    draft: TreeDraft
    changed: list[str]
    ratings: dict[str, PartRating]
    links: list[UncertainLink]
    violations: list[Keyed[Violation]]
    entropy: float
    text: str
    conventions: Conventions
    given: Keyed[Tree] | None = OMITTED
    hints: list[TierHint] = []


class Candidate(Answer):
    tree: Keyed[Tree]
    probability: float
    changed: list[str]


class Decision(Answer):
    candidates: list[int]
    question: Constraint | None
    yes: "Decision | None"
    no: "Decision | None"


class BestTrees(Answer):
    candidates: list[Candidate]
    released: bool
    decisions: Decision | None


class Fragment(Answer):
    text: str
    count: int
    refs: list[str]

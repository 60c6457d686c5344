"""A Double-DOP parser for discontinuous trees that learns from every sentence. See docs/parser.md."""

from treegloss.parser.explain import Fragment
from treegloss.parser.given.tiers import Given, given_tiers
from treegloss.parser.model import Parser
from treegloss.parser.ratings import Rating, Ratings
from treegloss.parser.result import Candidate, Parse
from treegloss.parser.sentence import MAX_TOKENS
from treegloss.parser.steadiness import Screen
from treegloss.parser.warmup import warm_up

__all__ = [
    "MAX_TOKENS",
    "Candidate",
    "Fragment",
    "Given",
    "Parse",
    "Parser",
    "Rating",
    "Ratings",
    "Screen",
    "given_tiers",
    "warm_up",
]

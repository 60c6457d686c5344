"""A Double-DOP parser for discontinuous trees that learns from every sentence. See docs/parser.md."""

from treegloss.parser.explain import Fragment
from treegloss.parser.model import MAX_TOKENS, Parser
from treegloss.parser.ratings import Rating, Ratings
from treegloss.parser.result import Candidate, Parse
from treegloss.parser.warmup import warm_up

__all__ = ["MAX_TOKENS", "Candidate", "Fragment", "Parse", "Parser", "Rating", "Ratings", "warm_up"]

"""A glosser that segments words and labels morphemes, and learns from every sentence. See docs/glosser.md."""

from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.model import MODELS, Glosser, warm_up
from treegloss.glosser.result import Rating, Source, Suggestion, WordRating, shortlist

__all__ = [
    "MODELS",
    "Glosser",
    "Lexicon",
    "Rating",
    "Source",
    "Suggestion",
    "WordRating",
    "shortlist",
    "warm_up",
]

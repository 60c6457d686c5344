"""The answers that the gloss editor gets about its project and a sentence."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from treegloss.glosses.sentence import LabelTier, Sentence
from treegloss.server.learning.interface import View
from treegloss.server.platform.answers import OMITTED, Answer, Keyed
from treegloss.server.workspace.hints import TierHint


class TierOut(Answer):
    name: LabelTier
    title: str


class GlossSetup(Answer):
    abbreviations: dict[str, str]
    condition: Literal["suggest", "no-suggest"]
    model: str
    labels: str
    tiers: list[TierOut]
    segmenting: bool
    can_add_abbreviations: bool


# A sentence has a thousand options, and dicts are much quicker to make than models.
class Option(TypedDict):
    label: str
    p: float | None
    count: int


class CellRating(TypedDict):
    p: float | None
    options: list[Option]
    short: Annotated[int, Field(description="How many of the options to show unasked")]


class WordCells(Answer):
    notation: str
    segmentation: CellRating
    gloss: list[CellRating]
    pos: list[CellRating]


class Problem(Answer):
    kind: str = Field(description="For a check of the project, its severity")
    message: str
    word: int | None
    morpheme: int | None
    labels: list[str] | None = OMITTED


class GlossView(View):
    sentence: Keyed[Sentence]
    words: list[WordCells]
    problems: list[Problem]
    has_pos: bool
    entropy: float | None
    model: str
    blanks: list[str] | None = OMITTED
    hints: list[TierHint] = []


class CompletedLabel(Answer):
    label: str
    count: int
    own: bool
    meaning: str

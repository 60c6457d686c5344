"""The answers that the gloss editor gets about its project and a sentence."""

from typing import Annotated, Literal, NotRequired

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
    source: NotRequired[Literal["corpus", "dictionary", "translation", ""]]
    sense: NotRequired[Annotated[int, Field(description="Its place among the cell's senses")]]
    prefixes: NotRequired[Annotated[list[bool], Field(description="Of a segmentation, as of the word")]]


class OfferedSense(TypedDict):
    """A sense that a morpheme can have, with its entry."""

    entry: int
    number: Annotated[int, Field(description="Its place among the entry's senses, from 0")]
    headword: str
    homograph: int
    morph_type: str
    allomorphs: list[str]
    note: str
    gloss: str
    keys: Annotated[list[str], Field(description="The glosses that link to it, with dots between words")]
    pos: str
    tags: Annotated[list[str], Field(description="Its part of speech, and any other that it has had")]
    glosses: Annotated[dict[str, str], Field(description="Those in further languages, by tier")]
    names: Annotated[dict[str, str], Field(description="The values that name its entry, by tier")]
    needs_name: Annotated[bool, Field(description="Whether the morpheme links elsewhere without them")]
    definition: str
    count: int
    source: Literal["corpus", "dictionary"]


class CellRating(TypedDict):
    p: float | None
    options: list[Option]
    short: Annotated[int, Field(description="How many of the options to show unasked")]
    senses: NotRequired[list[OfferedSense]]


class WordCells(Answer):
    notation: str
    segmentation: CellRating
    gloss: list[CellRating]
    pos: list[CellRating]
    prefixes: list[bool] = Field(description="For each morpheme, whether it stands before its stem")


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

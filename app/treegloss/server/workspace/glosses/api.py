"""What the glossing workspace needs besides. Only adding an abbreviation changes anything."""

from typing import Annotated, Literal

from pydantic import Field

from treegloss.formats.base import MAX_TOKEN_LENGTH
from treegloss.formats.citation import cited
from treegloss.formats.glosses.examples import example
from treegloss.glosses.sentence import Entry, LabelTier
from treegloss.server.corpus.search.examples import WrittenExample
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import abbreviations, concordance
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.platform.web import Api, Body
from treegloss.server.workspace.glosses import drafting, texts
from treegloss.server.workspace.glosses.answers import CompletedLabel, GlossSetup, GlossView

api = Api("glosses", task="glosses")


Text = Annotated[str, Field(max_length=MAX_TOKEN_LENGTH)]


class GlossAnalyse(Body):
    sentence: Json
    edit: drafting.GlossEdit | None = None


class GlossExample(Body):
    sentence: Json
    pos: bool = Field(default=False, description="Add a line of tags")
    name: LongText = Field(default="", description="The sentence's, for its source and its label")
    document: LongText = ""


class Abbreviation(Body):
    label: Text
    meaning: Text = ""


class Completion(Body):
    tier: LabelTier | Literal["form"] = "gloss"
    prefix: Text = ""
    form: Text = Field(default="", description="The morpheme that is being labelled")


class Morpheme(Body):
    form: Text
    gloss: Text = Field(
        default="", description="Only with this gloss or, where only tags are given, this tag"
    )
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=20, ge=1, le=100)


class Passage(Body):
    around: RowId | None = None
    after: RowId | None = None
    before: RowId | None = None
    limit: int = Field(default=50, ge=1, le=200)


class ConcordanceOut(Answer):
    form: str
    total: int
    analyses: list[Keyed[Entry]]
    lines: list[concordance.LineOut]


@api.get("/glosses/setup", Permission.VIEW)
def setup(access: Access, models: Models) -> GlossSetup:
    """What is labelled, under which condition, and the project's abbreviations."""
    return drafting.setup(access, models)


@api.post("/glosses/abbreviations", Permission.ANNOTATE, key="abbreviations")
def add_abbreviation(access: Access, models: Models, body: Abbreviation) -> dict[str, str]:
    """Add an abbreviation to the project's list."""
    return abbreviations.add(access, models, body.label, body.meaning)


@api.post("/items/<int:item_id>/glosses/analyse", Permission.VIEW)
def analyse(access: Access, models: Models, item_id: int, body: GlossAnalyse) -> GlossView:
    """Apply an edit, guess again what is not confirmed, rate it and check it against the Leipzig rules."""
    return drafting.analyse(access, models, item_id, body.sentence, body.edit)


@api.get("/glosses/complete", Permission.VIEW, key="options")
def complete(access: Access, models: Models, query: Completion) -> list[CompletedLabel]:
    """The glosses, tags or morphemes in the lexicon that begin with some letters."""
    return drafting.complete(access, models, **query.model_dump())


@api.get("/glosses/concordance", Permission.VIEW)
def find_morpheme(access: Access, models: Models, query: Morpheme) -> ConcordanceOut:
    """The accepted sentences that have a morpheme."""
    wanted = {drafting.labelling(access).main: query.gloss or None}
    found = concordance.find(
        access, models, query.form, wanted.get("gloss"), wanted.get("pos"), query.offset, query.limit
    )
    return ConcordanceOut.model_validate(
        found._asdict() | {"lines": [line.describe() for line in found.lines]}
    )


@api.get("/glosses/texts", Permission.VIEW, key="texts")
def list_texts(access: Access) -> list[texts.TextOut]:
    """The project's files, and how far each has come."""
    return texts.listed(access)


@api.get("/glosses/texts/<int:document_id>", Permission.VIEW)
def passage(access: Access, document_id: int, query: Passage) -> texts.PassageOut:
    """Some sentences of a file, in order."""
    return texts.passage(access, document_id, **query.model_dump())


@api.post("/glosses/example", Permission.VIEW)
def write_example(access: Access, body: GlossExample) -> WrittenExample:
    """A sentence for gb4e, expex or a word processor."""
    labelling = drafting.labelling(access)
    tiers = list(labelling.tiers) if body.pos else [labelling.main]
    sentence = drafting.received(body.sentence)
    return WrittenExample(example(sentence, tiers, cited(sentence.meta, body.name, body.document)))

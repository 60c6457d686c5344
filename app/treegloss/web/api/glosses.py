"""What the glossing workspace needs besides. Only adding an abbreviation changes anything."""

from typing import Annotated, Literal

from apiflask import APIBlueprint
from pydantic import Field

from treegloss.formats.base import MAX_TOKEN_LENGTH
from treegloss.formats.glosses.examples import example
from treegloss.glosses.sentence import Tier
from treegloss.services.events import RowId
from treegloss.services.glosses import abbreviations, texts, workspace
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web.guard import only_for, requires
from treegloss.web.schemas import Body

bp = APIBlueprint("glosses", __name__, url_prefix="/api/projects/<int:project_id>")
only_for("glosses", bp)

MAX_TEXT = 100_000
Text = Annotated[str, Field(max_length=MAX_TOKEN_LENGTH)]


class GlossEdit(Body):
    type: Literal["transcribe", "respell", "align"]
    text: str = Field(max_length=MAX_TEXT)
    word: int = Field(default=0, description="Counted from 0")
    tier: Tier = "gloss"


class GlossAnalyse(Body):
    sentence: Json
    edit: GlossEdit | None = None


class GlossExample(Body):
    sentence: Json
    pos: bool = Field(default=False, description="Add a line of tags")


class Abbreviation(Body):
    label: Text
    meaning: Text = ""


class Completion(Body):
    tier: Tier | Literal["form"] = "gloss"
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


@bp.get("/glosses/setup")
@requires(Permission.VIEW)
def setup(access: Access) -> Json:
    """What is labelled, under which condition, and the project's abbreviations."""
    return workspace.setup(access)


@bp.post("/glosses/abbreviations")
@requires(Permission.ANNOTATE)
@bp.input(Abbreviation)
def add_abbreviation(access: Access, json_data: Abbreviation) -> Json:
    """Add an abbreviation to the project's list."""
    return {"abbreviations": abbreviations.add(access, json_data.label, json_data.meaning)}


@bp.post("/items/<int:item_id>/glosses/analyse")
@requires(Permission.VIEW)
@bp.input(GlossAnalyse)
def analyse(access: Access, item_id: int, json_data: GlossAnalyse) -> Json:
    """Apply an edit, guess again what is not confirmed, rate it and check it against the Leipzig rules."""
    edit = workspace.Edit(**json_data.edit.model_dump()) if json_data.edit else None
    return workspace.analyse(access, item_id, json_data.sentence, edit)


@bp.get("/glosses/complete")
@requires(Permission.VIEW)
@bp.input(Completion, location="query")
def complete(access: Access, query_data: Completion) -> Json:
    """The glosses, tags or morphemes in the lexicon that begin with some letters."""
    return {"options": workspace.complete(access, **query_data.model_dump())}


@bp.get("/glosses/concordance")
@requires(Permission.VIEW)
@bp.input(Morpheme, location="query")
def concordance(access: Access, query_data: Morpheme) -> Json:
    """The accepted sentences that have a morpheme."""
    asked, wanted = query_data, {workspace.labelling(access).main: query_data.gloss or None}
    found = texts.concordance(
        access, asked.form, wanted.get("gloss"), wanted.get("pos"), asked.offset, asked.limit
    )
    return found._asdict() | {
        "analyses": [entry._asdict() for entry in found.analyses],
        "lines": [line.to_json() for line in found.lines],
    }


@bp.get("/glosses/texts")
@requires(Permission.VIEW)
def list_texts(access: Access) -> Json:
    """The project's files, and how far each has come."""
    return {"texts": texts.listed(access)}


@bp.get("/glosses/texts/<int:document_id>")
@requires(Permission.VIEW)
@bp.input(Passage, location="query")
def passage(access: Access, document_id: int, query_data: Passage) -> Json:
    """Some sentences of a file, in order."""
    return texts.passage(access, document_id, **query_data.model_dump())


@bp.post("/glosses/example")
@requires(Permission.VIEW)
@bp.input(GlossExample)
def write_example(access: Access, json_data: GlossExample) -> Json:
    """A sentence for gb4e, expex or a word processor."""
    labelling = workspace.labelling(access)
    tiers = list(labelling.tiers) if json_data.pos else [labelling.main]
    return example(workspace.received(json_data.sentence), tiers)._asdict()

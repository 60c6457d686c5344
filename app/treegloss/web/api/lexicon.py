"""A glossing project's lexicon, word list and abbreviations, and changing an analysis throughout."""

from typing import Annotated

from apiflask import APIBlueprint
from flask import url_for
from pydantic import Field

from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.sentence import Entry
from treegloss.services import jobs, permissions
from treegloss.services.events import RowId
from treegloss.services.glosses import abbreviations, lexicon, reanalyses, texts
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Job, Json
from treegloss.web.guard import only_for, requires
from treegloss.web.schemas import Body, LongText, Name, Paged, Row
from treegloss.web.transfers import JobState, job_state

bp = APIBlueprint("lexicon_api", __name__, url_prefix="/api/projects/<int:project_id>/lexicon", tag="Lexicon")
only_for("glosses", bp)

Short = Annotated[str, Field(max_length=300)]
Keys = Annotated[list[LongText], Field(max_length=100_000)]


class LexiconSearch(Paged):
    text: Short = ""
    pos: Short = ""
    order: Short = Field(default="", description="form, gloss or rare; by default the most frequent first")


class ListedEntry(Row):
    form: Name
    gloss: Name = ""
    pos: Name = ""
    note: LongText = ""


class CountedEntry(ListedEntry):
    count: int


class LexiconMorpheme(Row):
    form: str
    uses: int
    analyses: list[CountedEntry]


class LexiconPage(Row):
    morphemes: list[LexiconMorpheme]
    total: int


class WordList(Row):
    entries: list[Json]


class WordListChange(Body):
    add: list[ListedEntry] = Field(default=[], description="Each replaces one with its form, gloss and tag")
    remove: list[ListedEntry] = Field(default=[], description="Matched by form, gloss and tag")
    replace: bool = Field(default=False, description="Remove all that the list had")


class AbbreviationChange(Body):
    meanings: dict[Name, Name] = Field(default={}, description="Labels to add or to describe anew")
    remove: list[Name] = Field(default=[], description="Labels")


class AbbreviationUse(Row):
    label: str
    meaning: str
    uses: int
    is_listed: bool


class AbbreviationList(Row):
    abbreviations: list[AbbreviationUse]


class GlossChange(Row):
    """An empty field matches anything or, among the new ones, keeps what is there. ``***`` is no value."""

    form: Short = ""
    gloss: Short = ""
    pos: Short = ""
    word: Short = ""
    entire: Short = Field(default="", description="Unless empty, the morphemes must be all of their word")
    translation: Short = ""
    new_form: Short = ""
    new_gloss: Short = ""
    new_pos: Short = ""


class GlossChangePage(GlossChange, Paged):
    pass


class ReanalysisPreview(Row):
    occurrences: list[Json] = Field(description="A hundred a page: key, item, and the old and new word")
    total: int
    changing: int
    newest: int = Field(description="To be sent with the reanalysis, which leaves later revisions alone")


class NewReanalysis(Body):
    changes: list[GlossChange] = Field(max_length=lexicon.PAGE)
    newest: RowId
    only: Keys | None = Field(default=None, description="Keys of occurrences; by default all")
    but: Keys = Field(default=[], description="Keys of occurrences to leave alone")
    blind: bool | None = Field(
        default=None,
        description="Change blind work too, which no preview shows; by default, unless `only` is given",
    )


class Reanalyses(Row):
    reanalyses: list[Json]


class Inconsistencies(Row):
    inconsistencies: list[Json] = Field(
        description="Fifty a page, each with the change that would mend it. For homophones it only finds"
    )
    total: int
    newest: int


class Dismissal(Body):
    keys: Keys
    dismissed: bool = True


def _state(job: Job) -> Json:
    return job_state(job, url_for("lexicon_api.reanalysis", project_id=job.project_id, job_id=job.id))


@bp.get("")
@requires(Permission.VIEW)
@bp.input(LexiconSearch, location="query")
@bp.output(LexiconPage)
def search(access: Access, query_data: LexiconSearch) -> Json:
    """Morphemes with their analyses, fifty a page."""
    found = lexicon.search(
        access, lexicon.Search(query_data.text, query_data.pos, query_data.order), query_data.page
    )
    return {"morphemes": [morpheme for morpheme, _ in found.rows], "total": found.total}


@bp.get("/word-list")
@requires(Permission.VIEW)
@bp.output(WordList)
def word_list(access: Access) -> Json:
    """What the glosser knows besides the accepted sentences."""
    fields = ListedEntry.model_fields
    return {
        "entries": [{name: getattr(entry, name) for name in fields} for entry in lexicon.word_list(access)]
    }


@bp.patch("/word-list")
@requires(Permission.MANAGE)
@bp.input(WordListChange)
@bp.doc(responses=[204])
def change_word_list(access: Access, json_data: WordListChange) -> tuple[str, int]:
    """Add entries to the word list, or remove some."""
    gone = {(one.form, one.gloss, one.pos) for one in json_data.remove}
    added = [Entry(**one.model_dump()) for one in json_data.add]
    lexicon.change_word_list(access, added, lambda entry: json_data.replace or entry[:3] in gone)
    return "", 204


@bp.get("/abbreviations")
@requires(Permission.VIEW)
@bp.output(AbbreviationList)
def list_abbreviations(access: Access) -> Json:
    """The listed abbreviations, and those that glosses use without being listed."""
    return {"abbreviations": abbreviations.usage(access)}


@bp.patch("/abbreviations")
@requires(Permission.MANAGE)
@bp.input(AbbreviationChange)
@bp.output(AbbreviationList)
def change_abbreviations(access: Access, json_data: AbbreviationChange) -> Json:
    """Add, describe or remove abbreviations."""
    abbreviations.edit(access, json_data.meanings, set(json_data.remove))
    return {
        "abbreviations": abbreviations.usage(permissions.enter(access.site, access.user, access.project.id))
    }


@bp.get("/inconsistencies")
@requires(Permission.VIEW)
@bp.input(Paged, location="query")
@bp.output(Inconsistencies)
def inconsistencies(access: Access, query_data: Paged) -> Json:
    """Rare analyses that look like slips, and then those that somebody has dismissed."""
    newest, (standing, dismissed) = reanalyses.newest_revision(access), lexicon.suspicions(access)
    start, rows = (query_data.page - 1) * lexicon.PAGE, []
    for number, one in enumerate((standing + dismissed)[start : start + lexicon.PAGE], start):
        row = {name: value for name, value in one._asdict().items() if name != "rank"}
        rows.append(
            row | {"key": one.key, "change": one.change._asdict(), "dismissed": number >= len(standing)}
        )
    return {"inconsistencies": rows, "total": len(standing) + len(dismissed), "newest": newest}


@bp.post("/inconsistencies/dismiss")
@requires(Permission.ANNOTATE)
@bp.input(Dismissal)
@bp.doc(responses=[204])
def dismiss(access: Access, json_data: Dismissal) -> tuple[str, int]:
    """Say that some are right as they are, or take that back."""
    lexicon.dismiss(access, json_data.keys, json_data.dismissed)
    return "", 204


@bp.get("/reanalyses/preview")
@requires(Permission.MANAGE)
@bp.input(GlossChangePage, location="query")
@bp.output(ReanalysisPreview)
def preview(access: Access, query_data: GlossChangePage) -> Json:
    """What a reanalysis would change."""
    found = reanalyses.preview(access, [Change(**query_data.model_dump(exclude={"page"}))], query_data.page)
    occurrences = [
        {"key": key, "item": line.item.address, "old": texts.written(old), "new": new and texts.written(new)}
        for key, line, old, new in found.occurrences
    ]
    return found._asdict() | {"occurrences": occurrences}


@bp.post("/reanalyses")
@requires(Permission.MANAGE)
@bp.input(NewReanalysis)
@bp.output(JobState)
def reanalyse(access: Access, json_data: NewReanalysis) -> Json:
    """Have an analysis changed in all accepted sentences."""
    changes = [Change(**one.model_dump()) for one in json_data.changes]
    job_id = reanalyses.start(
        access, changes, json_data.newest, json_data.only, json_data.but, json_data.blind
    )
    return _state(jobs.get(access, reanalyses.KIND, job_id))


@bp.get("/reanalyses")
@requires(Permission.VIEW)
@bp.output(Reanalyses)
def history(access: Access) -> Json:
    """The latest reanalyses."""
    return {
        "reanalyses": [
            _state(job) | {"user": user, "changes": job.params["changes"], "undone": is_undone}
            for job, user, is_undone in reanalyses.history(access)
        ]
    }


@bp.get("/reanalyses/<int:job_id>")
@requires(Permission.VIEW)
@bp.output(JobState)
def reanalysis(access: Access, job_id: int) -> Json:
    """How a reanalysis is doing."""
    return _state(jobs.get(access, reanalyses.KIND, job_id))


@bp.post("/reanalyses/<int:job_id>/undo")
@requires(Permission.MANAGE)
@bp.output(JobState)
def undo(access: Access, job_id: int) -> Json:
    """Have a reanalysis taken back."""
    return _state(jobs.get(access, reanalyses.KIND, reanalyses.undo(access, job_id)))

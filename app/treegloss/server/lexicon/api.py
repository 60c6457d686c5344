"""A glossing project's lexicon, word list and abbreviations, and changing an analysis throughout."""

from typing import Annotated

from flask import url_for
from pydantic import Field

from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.sentence import Entry
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import abbreviations, concordance, lexicon, reanalyses
from treegloss.server.lexicon.abbreviations import AbbreviationUse
from treegloss.server.lexicon.lexicon import Short
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Body, Name, Paged, Row
from treegloss.server.platform.web.schemas import JobState, job_state

api = Api("lexicon", task="glosses")


Keys = Annotated[list[LongText], Field(max_length=100_000)]


class LexiconSearch(lexicon.Search, Paged):
    pass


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
    return job_state(job, url_for("lexicon_api.reanalysis", job_id=job.id))


@api.get("/lexicon", Permission.VIEW, LexiconPage)
def search(access: Access, models: Models, query: LexiconSearch) -> Json:
    """Morphemes with their analyses, fifty a page."""
    found = lexicon.search(access, models, query, query.page)
    return {"morphemes": [morpheme for morpheme, _ in found.rows], "total": found.total}


@api.get("/lexicon/word-list", Permission.VIEW, WordList)
def word_list(access: Access) -> Json:
    """What the glosser knows besides the accepted sentences."""
    fields = ListedEntry.model_fields
    return {
        "entries": [{name: getattr(entry, name) for name in fields} for entry in lexicon.word_list(access)]
    }


@api.patch("/lexicon/word-list", Permission.MANAGE)
def change_word_list(access: Access, body: WordListChange) -> None:
    """Add entries to the word list, or remove some."""
    gone = {(one.form, one.gloss, one.pos) for one in body.remove}
    added = [Entry(**one.model_dump()) for one in body.add]
    lexicon.change_word_list(access, added, lambda entry: body.replace or entry[:3] in gone)


@api.get("/lexicon/abbreviations", Permission.VIEW, AbbreviationList)
def list_abbreviations(access: Access, models: Models) -> Json:
    """The listed abbreviations, and those that glosses use without being listed."""
    return {"abbreviations": abbreviations.usage(access, models)}


@api.patch("/lexicon/abbreviations", Permission.MANAGE, AbbreviationList)
def change_abbreviations(access: Access, models: Models, body: AbbreviationChange) -> Json:
    """Add, describe or remove abbreviations."""
    abbreviations.edit(access, models, body.meanings, set(body.remove))
    return {"abbreviations": abbreviations.usage(access.renewed(), models)}


@api.get("/lexicon/inconsistencies", Permission.VIEW, Inconsistencies)
def inconsistencies(access: Access, models: Models, query: Paged) -> Json:
    """Rare analyses that look like slips, and then those that somebody has dismissed."""
    newest, (standing, dismissed) = reanalyses.newest_revision(access), lexicon.suspicions(access, models)
    start, rows = (query.page - 1) * lexicon.PAGE, []
    for number, one in enumerate((standing + dismissed)[start : start + lexicon.PAGE], start):
        row = {name: value for name, value in one._asdict().items() if name != "rank"}
        rows.append(
            row | {"key": one.key, "change": one.change._asdict(), "dismissed": number >= len(standing)}
        )
    return {"inconsistencies": rows, "total": len(standing) + len(dismissed), "newest": newest}


@api.post("/lexicon/inconsistencies/dismiss", Permission.ANNOTATE)
def dismiss(access: Access, models: Models, body: Dismissal) -> None:
    """Say that some are right as they are, or take that back."""
    lexicon.dismiss(access, models, body.keys, body.dismissed)


@api.get("/lexicon/reanalyses/preview", Permission.MANAGE, ReanalysisPreview)
def preview(access: Access, models: Models, query: GlossChangePage) -> Json:
    """What a reanalysis would change."""
    found = reanalyses.preview(access, models, [Change(**query.model_dump(exclude={"page"}))], query.page)
    occurrences = [
        {
            "key": key,
            "item": line.item.address,
            "old": concordance.written(old),
            "new": new and concordance.written(new),
        }
        for key, line, old, new in found.occurrences
    ]
    return found._asdict() | {"occurrences": occurrences}


@api.post("/lexicon/reanalyses", Permission.MANAGE, JobState)
def reanalyse(access: Access, body: NewReanalysis) -> Json:
    """Have an analysis changed in all accepted sentences."""
    changes = [Change(**one.model_dump()) for one in body.changes]
    return _state(reanalyses.start(access, changes, body.newest, body.only, body.but, body.blind))


@api.get("/lexicon/reanalyses", Permission.VIEW, Reanalyses)
def history(access: Access) -> Json:
    """The latest reanalyses."""
    return {
        "reanalyses": [
            _state(job) | {"user": user, "changes": job.params["changes"], "undone": is_undone}
            for job, user, is_undone in reanalyses.history(access)
        ]
    }


@api.get("/lexicon/reanalyses/<int:job_id>", Permission.VIEW, JobState)
def reanalysis(access: Access, job_id: int) -> Json:
    """How a reanalysis is doing."""
    return _state(jobs.get(access, reanalyses.KIND, job_id))


@api.post("/lexicon/reanalyses/<int:job_id>/undo", Permission.MANAGE, JobState)
def undo(access: Access, job_id: int) -> Json:
    """Have a reanalysis taken back."""
    return _state(reanalyses.undo(access, job_id))

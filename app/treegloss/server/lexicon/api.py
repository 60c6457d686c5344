"""A glossing project's lexicon, word list and abbreviations, and changing an analysis throughout."""

from typing import Annotated

from pydantic import Field

from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.lexicon.listing import lines_of
from treegloss.glosses.sentence import Entry
from treegloss.server.changes import history
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import abbreviations, browsing, concordance, reanalyses, word_list
from treegloss.server.lexicon.abbreviations import AbbreviationUse
from treegloss.server.lexicon.browsing import Short
from treegloss.server.lexicon.inconsistencies import PAGE, mark, suspicions
from treegloss.server.platform import Access, Cache, Json, Permission, jobs
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Body, Name, Paged
from treegloss.server.platform.web.schemas import JobState

api = Api("lexicon", task="glosses")

HISTORY = 200
Outdated = Annotated[
    bool, Field(description="Whether this is from before a change to many sentences. Ask again")
]
Keys = Annotated[list[LongText], Field(max_length=100_000)]


class LexiconSearch(browsing.Search, Paged):
    pass


class ListedEntry(Body):
    form: Name
    gloss: Name = ""
    pos: Name = ""
    note: LongText = ""


class LexiconMorpheme(Answer):
    form: str
    uses: int
    analyses: list[Keyed[Entry]]


class LexiconPage(Answer):
    morphemes: list[LexiconMorpheme]
    total: int
    outdated: Outdated


class WordListChange(Body):
    add: list[ListedEntry] = Field(default=[], description="Each replaces one with its form, gloss and tag")
    remove: list[ListedEntry] = Field(default=[], description="Matched by form, gloss and tag")
    replace: bool = Field(default=False, description="Remove all that the list had")


class AbbreviationChange(Body):
    meanings: dict[Name, Name] = Field(default={}, description="Labels to add or to describe anew")
    remove: list[Name] = Field(default=[], description="Labels")


class GlossChange(Body):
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


class OccurrenceOut(Answer):
    key: str
    item: int
    old: concordance.WrittenWord
    new: concordance.WrittenWord | None


class ReanalysisPreview(Answer):
    occurrences: list[OccurrenceOut] = Field(description="A hundred a page")
    total: int
    changing: int
    newest: int = Field(description="To be sent with the reanalysis, which leaves later revisions alone")
    preview: int = Field(description="The same is at `/changes/previews/ID`, by sentence")


class NewReanalysis(Body):
    changes: list[GlossChange] = Field(max_length=PAGE)
    newest: RowId
    only: Keys | None = Field(default=None, description="Keys of occurrences; by default all")
    but: Keys = Field(default=[], description="Keys of occurrences to leave alone")
    blind: bool | None = Field(
        default=None,
        description="Change blind work too, which no preview shows; by default, unless `only` is given",
    )


class ReanalysisJob(JobState):
    user: str | None
    changes: list[Keyed[Change]]
    undone: bool


class Inconsistency(Answer):
    key: str
    kind: str
    subject: str
    rare: str
    rare_count: int
    rare_gloss: str
    usual: str
    usual_count: int
    usual_gloss: str
    change: Keyed[Change] = Field(description="What would mend it. For homophones it only finds")
    dismissed: bool


class Inconsistencies(Answer):
    inconsistencies: list[Inconsistency] = Field(description="Fifty a page")
    total: int
    newest: int
    outdated: Outdated


class Dismissal(Body):
    keys: Keys
    dismissed: bool = True


def _state(job: Job) -> JobState:
    return JobState.from_job(job, "lexicon_api.reanalysis")


@api.get("/lexicon", Permission.VIEW)
def search(access: Access, query: LexiconSearch) -> LexiconPage:
    """Headwords with their senses' uses, fifty a page. By default the most frequent come first."""
    outdated, wanted = (
        browsing.is_behind(access),
        query.model_copy(update={"order": query.order or "frequent"}),
    )
    found = browsing.search(access, wanted, query.page, with_examples=False)
    morphemes = [
        LexiconMorpheme(
            form=entry.headword,
            uses=uses.total(),
            analyses=[
                line._replace(form=entry.headword, count=uses[at]) for at, line in enumerate(lines_of(entry))
            ],
        )
        for _, entry, uses, _ in found.rows
    ]
    return LexiconPage(morphemes=morphemes, total=found.total, outdated=outdated)


@api.get("/lexicon/word-list", Permission.VIEW, key="entries")
def listed_entries(access: Access) -> list[ListedEntry]:
    """A line for each sense that a person or a dictionary has written."""
    # An imported entry may be longer than one that is sent.
    return [ListedEntry.model_construct(**e._asdict()) for e in word_list.lines(access)]


@api.patch("/lexicon/word-list", Permission.MANAGE)
def change_word_list(access: Access, body: WordListChange) -> None:
    """Add entries to the word list, or remove some."""
    gone = {(one.form, one.gloss, one.pos) for one in body.remove}
    added = [Entry(**one.model_dump()) for one in body.add]
    word_list.change(access, added, lambda entry: body.replace or entry[:3] in gone)


@api.get("/lexicon/abbreviations", Permission.VIEW, key="abbreviations")
def list_abbreviations(access: Access) -> list[AbbreviationUse]:
    """The listed abbreviations, and those that glosses use without being listed."""
    return abbreviations.usage(access)


@api.patch("/lexicon/abbreviations", Permission.MANAGE, key="abbreviations")
def change_abbreviations(access: Access, models: Models, body: AbbreviationChange) -> list[AbbreviationUse]:
    """Add, describe or remove abbreviations."""
    abbreviations.edit(access, models, body.meanings, set(body.remove))
    return abbreviations.usage(access.renewed())


@api.get("/lexicon/inconsistencies", Permission.VIEW)
def inconsistencies(access: Access, query: Paged) -> Inconsistencies:
    """Rare analyses that look like slips, and then those that somebody has dismissed."""
    outdated = browsing.is_behind(access)
    newest, (standing, dismissed) = reanalyses.newest_revision(access), suspicions(access)
    start, rows = (query.page - 1) * PAGE, []
    for number, one in enumerate((standing + dismissed)[start : start + PAGE], start):
        rows.append(Inconsistency(**one._asdict(), key=one.key, dismissed=number >= len(standing)))
    total = len(standing) + len(dismissed)
    return Inconsistencies(inconsistencies=rows, total=total, newest=newest, outdated=outdated)


@api.post("/lexicon/inconsistencies/dismiss", Permission.ANNOTATE)
def dismiss(access: Access, body: Dismissal) -> None:
    """Say that some are right as they are, or take that back."""
    mark(access, body.keys, body.dismissed)


@api.get("/lexicon/reanalyses/preview", Permission.MANAGE)
def preview(access: Access, cache: Cache, query: GlossChangePage) -> ReanalysisPreview:
    """What a reanalysis would change."""
    found = reanalyses.listed(access, cache, Change(**query.model_dump(exclude={"page"})), query.page)
    occurrences = [
        OccurrenceOut(
            key=f"{proposal.item_id}.{place}",
            item=proposal.sentence_id or 0,
            old=concordance.written(old),
            new=concordance.written(new) if new else None,
        )
        for proposal, (place, old, new) in found.occurrences
    ]
    return ReanalysisPreview.model_validate(found._asdict() | {"occurrences": occurrences})


@api.post("/lexicon/reanalyses", Permission.MANAGE)
def reanalyse(access: Access, body: NewReanalysis) -> JobState:
    """Have an analysis changed in all sentences."""
    changes = [Change(**one.model_dump()) for one in body.changes]
    return _state(reanalyses.start(access, changes, body.newest, body.only, body.but, body.blind))


@api.get("/lexicon/reanalyses", Permission.VIEW, key="reanalyses")
def listed(access: Access) -> list[ReanalysisJob]:
    """The latest reanalyses."""
    found = []
    for done in history.listed(access, kind=reanalyses.KIND, size=HISTORY)[0]:
        job = jobs.get(access, reanalyses.KIND, done.id)
        more: Json = {"user": done.user, "undone": bool(done.undone_by)}
        changes = [Change(**one) for one in job.params["changes"]]
        found.append(ReanalysisJob(**dict(_state(job)) | more, changes=changes))
    return found


@api.get("/lexicon/reanalyses/<int:job_id>", Permission.VIEW)
def reanalysis(access: Access, job_id: int) -> JobState:
    """How a reanalysis is doing."""
    return _state(jobs.get(access, reanalyses.KIND, job_id))


@api.post("/lexicon/reanalyses/<int:job_id>/undo", Permission.MANAGE)
def undo(access: Access, job_id: int) -> JobState:
    """Have a reanalysis taken back."""
    return _state(history.undo(access, jobs.get(access, reanalyses.KIND, job_id).id))

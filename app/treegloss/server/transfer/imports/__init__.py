"""Importing files, all or nothing, and showing beforehand what would come of it."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import IO, Any

from pydantic import Field
from sqlalchemy import select

from treegloss import progress
from treegloss.errors import UserError
from treegloss.formats import FORMATS, GLOSS_FORMATS, TREES, Format, over_glosses, read_word_list
from treegloss.formats.dictionaries import (
    Dictionary,
    is_dictionary,
    lone_word_list,
    read_dictionary,
    wordlist,
)
from treegloss.formats.io import source
from treegloss.formats.io.questions import Reply
from treegloss.formats.table import DICTIONARY_FORMATS
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import regrouping
from treegloss.glosses.sentence import Entry
from treegloss.progress import Progress
from treegloss.server.corpus import documents
from treegloss.server.corpus.tables import Document
from treegloss.server.lexicon import dictionaries, index, word_list
from treegloss.server.lexicon.importing import Plan
from treegloss.server.platform import Access, Cache, Json, Permission, jobs
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.database import blobs
from treegloss.server.platform.tables import Job
from treegloss.server.projects import members
from treegloss.server.projects.tasks import Choice, task_named
from treegloss.server.transfer import uploads
from treegloss.server.transfer.imports import matching, media, storing
from treegloss.server.transfer.imports.intake import SHOWN, UPDATE, Choices, FirstSentence, Intake
from treegloss.server.transfer.uploads import Given
from treegloss.wording import counted

KIND = "import"
MAX_WARNINGS = 50
PREVIEW_SECONDS = 1.0


def purposes(access: Access) -> Mapping[str, Choice]:
    return task_named(access.project.task).profile.purposes


def readable(access: Access) -> list[Format]:
    if access.project.task == TREES:
        return [*FORMATS.values(), *over_glosses.glossed_formats()]
    return list(GLOSS_FORMATS.values())


def submit(access: Access, file: IO[bytes], name: str, purpose: str, **more: Any) -> Job:
    """Keep a file, and ask for the job that imports it. ``more`` are further ``Choices``."""
    choices = _checked(access, Choices(purpose=purpose, **more))
    return jobs.submit(access, KIND, {"name": name, **choices.model_dump()}, blobs.put(access.db, file))


def submit_uploads(access: Access, upload_ids: Sequence[int], choices: Choices) -> Job:
    name = uploads.title(uploads.opened(access, upload_ids))
    return jobs.submit(
        access, KIND, {"name": name, "uploads": list(upload_ids), **_checked(access, choices).model_dump()}
    )


def run(access: Access, cache: Cache, job: Job, progress: Progress) -> Json:
    """The job of an import, safe to run again if cut off. Uploads stay after a refusal, for another try."""
    with access.read() as session:
        if session.scalar(documents.imported(access.project.id).filter_by(job_id=job.id).limit(1)):
            return {"message": f"Imported {job.params['name']}.", "warnings": []}
        begun = session.scalars(select(Document.id).filter_by(project_id=job.project_id, job_id=job.id)).all()
    for document_id in begun:
        storing.remove(access, document_id)
    if job.input_id:
        files = [Given(job.params["name"], blobs.opened(access.db, job.input_id))]
    else:
        files = uploads.opened(access, job.params["uploads"])
    result = load_all(access, cache, files, Choices.model_validate(job.params), progress, job.id)
    uploads.remove(access, job.params.get("uploads", ()))
    return result


def load(
    access: Access,
    cache: Cache,
    file: IO[bytes],
    name: str,
    purpose: str,
    format: str | None = None,
    progress: Progress = progress.quietly,
    **more: Any,
) -> Json:
    """Import one file now."""
    return load_all(
        access, cache, [Given(name, file)], Choices(purpose=purpose, format=format, **more), progress
    )


def load_all(
    access: Access,
    cache: Cache,
    files: Sequence[Given],
    choices: Choices,
    progress: Progress = progress.quietly,
    job_id: int | None = None,
) -> Json:
    """Import files now. The result has a message, warnings, the documents, and counts of what was added."""
    _checked(access, choices)
    progress("Reading", 0.0)
    if result := _load_entries(access, files, choices, progress):
        return result | {"sentences": 0, "versions": 0, "documents": [], "warnings": _few(result["warnings"])}
    with cache.file() as spool:
        intake = Intake(access, files, choices, spool)
        _refuse_same_bytes(intake)
        _, beside = intake.read_with_dictionary(progress)
        plans = matching.plans(intake)
        # The dictionary goes first: a job that is cut off runs again only until its sentences are stored.
        entries = dictionaries.load(access, *beside) if beside else {"message": "", "warnings": []}
        stored = storing.Storing(intake, plans, job_id, progress)
        stored.run()
    message = f"Imported {_outcome(intake, stored.sentences, len(stored.documents), stored.versions)}."
    if stored.documents and (empty := intake.reading.empty_segments):
        message += f" Under Texts, you can transcribe {counted(empty, 'empty segment')}."
    notes = [*(note for plan in plans for note in plan.notes), *stored.notes]
    return {
        "message": f"{message} {entries['message']}".rstrip(),
        "sentences": stored.sentences,
        "versions": stored.versions,
        "documents": [document.id for document in stored.documents],
        "warnings": _few([*notes, *intake.warnings, *entries["warnings"]]),
    }


class NewDocument(Answer):
    name: str
    sentences: int
    recordings: list[str] = []


class RoleQuestion(Answer):
    text: str
    replies: list[Keyed[Reply]]


class ImportPreview(Answer):
    problem: str | None = Field(default=None, description="Why the import would be refused")
    warnings: list[str] = []
    purpose: str | None = None
    format: str | None = None
    title: str | None = None
    is_analysed: bool = False
    mapping: list[Keyed[source.Field]] = []
    questions: list[RoleQuestion] = Field(default=[], description="Add one reply of each to the mapping")
    sentences: list[FirstSentence] = []
    counts: dict[str, int] = {}
    fraction: float = Field(default=0, description="How much of the files the counts and warnings cover")
    documents: list[NewDocument] = []
    versions: int = Field(default=0, description="Annotations of sentences that the project has")
    updates: list[str] = Field(default=[], description="The documents that the files could update")
    dictionary: str | None = Field(default=None, description="If the files have one, what comes of it")


def preview(
    access: Access,
    cache: Cache,
    files: Sequence[Given],
    choices: Choices,
    seconds: float | None = PREVIEW_SECONDS,
) -> ImportPreview:
    """What an import would give, as far as can be read in these seconds. A refusal is its ``problem``.

    Without a purpose, the likeliest is taken. Of an update, it only tells how the files are read.
    """
    purpose = "finished" if choices.purpose == UPDATE else choices.purpose or "sentences"
    _checked(access, choices.model_copy(update={"purpose": purpose}))
    with cache.file() as spool:
        try:
            if dictionary := _dictionary(files, choices):
                return _dictionary_preview(access, dictionary, uploads.title(files))
            if listed := _word_list(access, files, choices):
                return _word_list_preview(access, *listed[:2], uploads.title(files))
            intake = Intake(access, files, choices, spool)
        except UserError as error:
            return ImportPreview(problem=str(error))
        reading, intake.is_preview = intake.reading, True
        shown = ImportPreview(format=reading.format.name, title=reading.format.title)
        try:
            shown.mapping = list(reading.mapping)
            shown.is_analysed = is_analysed = intake.is_analysed()
            shown.purpose = choices.purpose = choices.purpose or ("seed" if is_analysed else "sentences")
            is_whole, beside = intake.read_with_dictionary(progress.quietly, seconds)
            shown.counts, shown.mapping = _counts(intake), list(reading.mapping)
            shown.fraction = 1.0 if is_whole else min(reading.progress, 0.99)
            shown.updates = matching.updated(intake)
            if choices.purpose != UPDATE:
                _refuse_same_bytes(intake)
                plans = matching.plans(intake)
                shown.documents, shown.warnings = _planned(intake, plans, is_whole)
                shown.versions = sum(len(plan.versions) for plan in plans)
            if beside:
                entries = _dictionary_preview(access, *beside)
                shown.dictionary, shown.warnings = entries.dictionary, shown.warnings + entries.warnings
            intake.check_answered()
        except UserError as error:
            shown.problem = str(error)
    shown.questions = [RoleQuestion(**question._asdict()) for question in reading.questions.values()]
    shown.sentences, shown.warnings = intake.first, _few([*shown.warnings, *intake.warnings])
    return shown


def _dictionary(files: Sequence[Given], choices: Choices) -> Dictionary | None:
    """The dictionary that the files are, whatever they were said to be for."""
    first, *others = files
    data: Any = files if others else first.content
    if choices.format or not is_dictionary(data, name := uploads.title(files)):
        return None
    return read_dictionary(data, name, mapping=choices.mapping, keeps=True)


def _word_list(
    access: Access, files: Sequence[Given], choices: Choices
) -> tuple[list[Entry], list[str], bytes] | None:
    """A word list's lines, warnings and file. It has no marks, so a choice of how to read it counts more."""
    is_open = not (choices.format or choices.mapping or files[1:] or choices.purpose in (UPDATE, "reference"))
    if (
        is_open
        and index.has_lexicon(access.project)
        and (found := lone_word_list(files[0].content, files[0].name))
    ):
        return *read_word_list(found.data, found.name), found.data
    return None


def _load_entries(
    access: Access, files: Sequence[Given], choices: Choices, progress: Progress
) -> Json | None:
    """If the files are a dictionary or a word list, import that."""
    if dictionary := _dictionary(files, choices):
        progress("Storing the entries", 0.5)
        return dictionaries.load(access, dictionary, uploads.title(files))
    if listed := _word_list(access, files, choices):
        progress("Storing the entries", 0.5)
        message = word_list.load(access, listed[0], uploads.title(files), data=listed[2])
        return {"message": message, "warnings": listed[1]}
    return None


def _cited(entry: LexicalEntry) -> str:
    meanings = (text for one in entry.senses for _, text in (one.glosses or one.definitions)[:1])
    return regrouping.name(entry) + "".join(
        f" ‘{shorten(text, 40, placeholder='…')}’" for text in [*meanings][:1]
    )


def _dictionary_preview(access: Access, dictionary: Dictionary, name: str) -> ImportPreview:
    return _entries_preview(dictionaries.preview(access, dictionary, name), dictionary, f"dictionary {name}")


def _word_list_preview(access: Access, lines: list[Entry], warnings: list[str], name: str) -> ImportPreview:
    plan = word_list.preview(access, lines)._replace(warnings=warnings)
    found = Dictionary([*map(LexicalEntry.from_row, lines)], {}, warnings, wordlist.FORMAT.name)
    shown = _entries_preview(plan, found, f"word list {name}")
    shown.counts["entries"] = len(plan.added) + len({*plan.matches.values()})
    return shown


def _entries_preview(plan: Plan, dictionary: Dictionary, what: str) -> ImportPreview:
    found = dictionary.entries
    first = ", ".join(map(_cited, found[:SHOWN]))
    return ImportPreview(
        purpose="sentences",
        format=dictionary.format,
        title=DICTIONARY_FORMATS[dictionary.format].title,
        counts={"entries": len(found), "senses": sum(len(entry.senses) for entry in found)},
        fraction=1,
        warnings=_few([*plan.warnings]),
        dictionary=f"The {what} goes into the lexicon: {plan.outcome}. It begins {first}.",
    )


def _counts(intake: Intake) -> dict[str, int]:
    counts = {name: getattr(intake, name) for name in ("tokens", "morphemes")} | {"doubtful": intake.flagged}
    counts.update(sentences=intake.count, files=len(intake.reading.files), recordings=len(intake.recordings))
    return counts


def _planned(
    intake: Intake, plans: list[matching.Plan], is_whole: bool
) -> tuple[list[NewDocument], list[str]]:
    new = [plan for plan in plans if plan.is_document]
    places = media.distributed(intake.recordings, [(plan.part.name, list(plan.part.media)) for plan in new])
    notes = [note for plan in plans for note in plan.notes]
    notes += [media.left_out(found) for found, owners in places if not owners and is_whole]
    made = [NewDocument(name=plan.part.name, sentences=plan.new) for plan in new]
    for found, owners in places:
        for number, _ in owners:
            made[number].recordings.append(found.name)
    return made, notes


def _checked(access: Access, choices: Choices) -> Choices:
    access.require(Permission.MANAGE)
    if choices.purpose not in purposes(access):
        raise UserError(f"Say what the file is for: {', '.join(purposes(access))}.")
    if choices.annotator is not None and choices.purpose != "finished":
        raise UserError("Only finished annotation can be credited to somebody.")
    check_annotator(access, choices.annotator)
    return choices


def check_annotator(access: Access, user_id: int | None) -> None:
    if user_id is not None and user_id not in {member.user_id for member in members.listed(access)}:
        raise UserError("Annotation can be credited only to a member of this project.")


def _refuse_same_bytes(intake: Intake) -> None:
    """Refuse a file that the project has, as far as is known without reading its sentences."""
    checksum = intake.checksum()
    with intake.access.read() as session:
        if twin := matching.twin(session, intake.access, intake.choices, checksum):
            raise matching.refusal(twin)


def _outcome(intake: Intake, sentences: int, documents: int, versions: int) -> str:
    profile = task_named(intake.access.project.task).profile
    unit = "sentence" if intake.choices.purpose == "sentences" else profile.unit
    new = counted(sentences, unit) if sentences or not versions else ""
    further = f"{counted(versions, 'annotation')} of the project's sentences" if versions else ""
    what = " and ".join(filter(None, (new, further)))
    return f"{what} from {intake.name}" + (f", as {documents:,} documents" if documents > 1 else "")


def _few(warnings: list[str]) -> list[str]:
    more = len(warnings) - MAX_WARNINGS
    return [*warnings[:MAX_WARNINGS], f"And {more:,} more warnings."] if more > 0 else warnings

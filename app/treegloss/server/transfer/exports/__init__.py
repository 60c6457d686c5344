"""Writing a project's sentences to a file. What it lacks is known before a byte is written."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field
from sqlalchemy import exists, select

from treegloss import formats
from treegloss.errors import UserError
from treegloss.formats import TREES, Format, Loss, Output
from treegloss.formats.glosses import eaf, flextext
from treegloss.formats.glosses.flextext.fitting import by_role
from treegloss.formats.glosses.flextext.package import Package
from treegloss.formats.io import packs
from treegloss.formats.trees import conll, conll_arcs
from treegloss.formats.trees.losses import METADATA
from treegloss.formats.writing import Ready, Writer
from treegloss.progress import Progress, quietly
from treegloss.server.corpus import documents, queries
from treegloss.server.corpus.tables import Document, KeptOriginal
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Json, Permission, jobs, now
from treegloss.server.platform.events import ShortText
from treegloss.server.platform.permissions import roles_with
from treegloss.server.platform.tables import Event, Job, Member, User
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer import departures, outputs
from treegloss.server.transfer.exports import collecting, flex, omissions, publishing, selections, verbatim
from treegloss.server.transfer.exports.collecting import Collector
from treegloss.server.transfer.exports.omissions import Omission
from treegloss.server.transfer.exports.publishing import ALONE, PrintedLexicon, PrintOptions, Publisher
from treegloss.server.transfer.exports.selections import ExportRow, Selection
from treegloss.server.transfer.exports.sources import Corpus, Source
from treegloss.wording import counted

KINDS = ("export", "analysis")
"""An export with guesses may take hours, and so is a job of the slow lane."""
KEPT = 10
"""How many finished files of a project stay available."""
MAX_NAMED = 10_000
"""A job's result names at most so many sentences for each loss."""


class FileOptions(PrintOptions):
    format: ShortText
    options: dict[ShortText, ShortText] = Field(
        default={},
        max_length=10,
        description=f"crossings: {', '.join(formats.CROSSINGS)}; arcs: {', '.join(conll_arcs.ARCS)}; "
        "layout: afresh, to write nothing as it came",
    )
    separate: bool = Field(default=False, description="A zip with a file for each document")


class Request(FileOptions, Selection):
    guess: bool = Field(default=False, description="Add the unfinished sentences, with the model's guesses")
    details: bool = Field(default=False, description="Add each sentence's status, annotator and discussion")


@dataclass
class Export:
    """A file that is ready to be written."""

    name: str
    is_zip: bool
    count: int
    guessed: int = 0
    hides_guesses: bool = False
    noun: str = "sentence"
    files: dict[str, Ready] = field(default_factory=dict)
    enclosures: dict[str, Iterable[str | bytes]] = field(default_factory=dict)
    """Further files in the zip, by their names."""
    losses: list[Loss] = field(default_factory=list)
    """What the format cannot hold."""
    omissions: list[Omission] = field(default_factory=list)
    """What it leaves out of the project."""

    @property
    def warnings(self) -> list[str]:
        return [str(loss) if loss.names else loss.what for loss in self.losses]

    @property
    def summary(self) -> str:
        guessed = f", {self.guessed:,} of them with guesses" if self.guessed else ""
        return f"{counted(self.count, self.noun)}{guessed}"

    def chunks(self) -> Iterator[bytes]:
        files = ((name, output.chunks()) for name, output in self.files.items())
        return packs.zipped(chain(self.enclosures.items(), files)) if self.is_zip else next(files)[1]


def format_named(access: Access, name: str | None, path: str = "") -> Format:
    """The format with this name or else with this path's extension: the project's own, if that fits."""
    if (name or "").lower() == flextext.PACKAGE.name and access.project.task == formats.GLOSSES:
        return flextext.PACKAGE
    if name and (copied := [one for one in _only_as_they_came(access) if one.name == name.lower()]):
        return copied[0]
    own = None if name else own_format(access)
    if own and verbatim.came_as(access, own, PurePosixPath(path).suffix):
        return own
    return formats.format_for(path, name, access.project.task, own)


def _only_as_they_came(access: Access) -> list[Format]:
    """The formats with no writer in which the project's documents can go back, with their edits."""
    found = [one for one in formats.GLOSS_FORMATS.values() if one.revise and not one.write]
    kept = queries.present_documents(access.project.id).join(KeptOriginal).with_only_columns(Document.format)
    used = set(access.db.scalars(kept)) if access.project.task == formats.GLOSSES else set()
    return [one for one in found if one.name in used]


def offered_formats(access: Access) -> list[Format]:
    task = access.project.task
    used = {one.format for one in documents.visible(access, references=True)}
    return [
        *[flextext.PACKAGE] * (task == formats.GLOSSES),
        *_only_as_they_came(access),
        *formats.offered(task, used),
    ]


def own_formats(access: Access) -> dict[int, Format]:
    """The format of each document that can go back in it with its analyses. Those that brought some lead."""
    offered = {format.name: format for format in offered_formats(access) if not format.for_print}
    found = sorted(documents.visible(access, references=True), key=lambda one: one.purpose == "sentences")
    return {
        one.id: format
        for one in found
        if (format := offered.get(one.format)) and (one.purpose != "sentences" or format.analysed)
    }


def own_format(access: Access) -> Format | None:
    """The first of the documents' own formats that can hold the project."""
    is_alone = len(documents.visible(access, references=True)) == 1
    return next((format for format in own_formats(access).values() if format.write or is_alone), None)


def usual_format(access: Access) -> Format:
    return format_named(access, {"trees": "export", "glosses": "markers"}[access.project.task])


def proposed_format(access: Access, own: Format | None = None) -> Format:
    """The one that a page begins with. FLEx takes glosses that were made here only with a lexicon."""
    own = own or own_format(access) or usual_format(access)
    return flextext.PACKAGE if own is flextext.FORMAT and not verbatim.is_untouched(access, own) else own


def annotators(access: Access) -> list[User]:
    """The members, and those who have left but whose work is here."""
    members = select(Member.user_id).filter_by(project_id=access.project.id)
    members = members.where(Member.role.in_(roles_with(Permission.VIEW)))
    worked = exists().where(
        Event.project_id == access.project.id, Event.user_id == User.id, Event.type == "accept"
    )
    return access.db.scalars(select(User).where(User.id.in_(members) | worked).order_by(User.key))


@contextmanager
def prepared(
    access: Access, models: Models, request: Request, progress: Progress = quietly
) -> Iterator[Export]:
    if request.lexicon == ALONE:
        yield _lexicon(access, request)
        return
    format = format_named(access, request.format)
    # With guesses, finished sentences are joined by the rest of the corpus.
    rest = ("skipped", "open") if request.guess and request.selection in ("accepted", "all") else ()
    moment, entries = now(), selections.entries(access, request, also=rest)
    if request.guess:
        collecting.require_model(access)
    with access.read() as session:
        source = Corpus(session, access.project.id)
    collector = Collector(
        access, models, source, entries, format.name, progress, request.guess, request.details
    )
    stem = _stem(
        source.documents[request.document].name if request.document else f"{access.project.name}.zip"
    )
    if request.text_id:
        stem = _stem(f"{selections.title(access, request.text_id)}.zip")
    files = by_document(source, entries) if request.separate else [(stem, entries)]
    with assembled(collector, format, request, stem, files, request.separate) as export:
        with access.read() as session:
            export.omissions += omissions.find(
                session, access.project.id, request, entries, collector.guessed, collector.bare
            )
        departures.record(access, moment, hides_guesses=export.hides_guesses)
        yield export


def _lexicon(access: Access, request: Request) -> Export:
    file = PrintedLexicon(access, request.format, request)
    name = _stem(f"{access.project.name} lexicon.zip") + file.format.extensions[0]
    return Export(
        name,
        False,
        file.count,
        noun="entry",
        files={name: file},
        losses=file.losses,
        omissions=file.omissions,
    )


def by_document(source: Source, entries: list[ExportRow]) -> list[tuple[str, list[ExportRow]]]:
    """The rows of each document, with a name for its file."""
    groups = groupby(sorted(entries, key=lambda entry: entry.document_id), lambda entry: entry.document_id)
    return [(_stem(source.documents[id].name), list(some)) for id, some in groups]


@contextmanager
def assembled(
    collector: Collector,
    format: Format,
    chosen: FileOptions,
    stem: str,
    files: list[tuple[str, list[ExportRow]]],
    is_zip: bool,
) -> Iterator[Export]:
    """One file or a zip of several, each given by its name without an extension, and its rows."""
    publisher = Publisher(collector.access, collector.source, format, chosen)
    files = publisher.screened(files)
    count = sum(len(entries) for _, entries in files)
    with collector.access.read() as session:
        systems = collector.source.writing_systems(session)
    package = Package(systems) if format is flextext.PACKAGE else None
    if package:
        format, is_zip = flextext.FORMAT._replace(write=package.flextext), True
    export = Export(stem + (".zip" if is_zip else format.extensions[0]), is_zip, count)
    export.losses, export.omissions = publisher.losses, publisher.omissions
    project = collector.access.project
    rules: Any = task_named(project.task).head_rules(project)
    format = conll.with_options(format, rules, chosen.options.get("arcs", conll_arcs.GIVEN))
    crossings, declared = chosen.options.get("crossings", "raise"), tiers.declared(project)
    writer = Writer(format, crossings, declared, by_role(systems))
    may_return = not (package or format.for_print) and verbatim.is_wanted(chosen.options)

    def anew(entries: list[ExportRow], found: list[Loss]) -> Output:
        if not format.write:
            raise UserError(
                f"{format.title} is written only into the file that a document came as, and that cannot hold "
                "these sentences. Choose one such document, or another format."
            )
        header = {} if format.for_print else _header(collector, entries, export)
        values = collector.values(entries)
        if format.name == flextext.NAME:
            values = flex.as_texts(collector.access, collector.source, entries, values, found, package)
        values, about = publisher.published(entries, values) if format.for_print else (values, None)
        return Output(values, format, crossings, header, not package, declared, by_role(systems), about)

    with ExitStack() as stack:
        for name, entries in files:
            returned = verbatim.returned(collector, writer, entries) if may_return else verbatim.Returned()
            found, extension = list(returned.losses), returned.extension or format.extensions[0]
            output = stack.enter_context(returned.output or anew(entries, found))
            export.files[_vacant(name, extension, export)] = output
            export.name = export.name if is_zip else stem + extension
            _add_losses(export, output, entries, collector.guessed, found)
        if package:
            export.enclosures |= flex.complete(collector.access, package, _stem(f"{stem}.zip"), export.losses)
        export.guessed = 0 if package else len(collector.guessed)
        yield export


def submit(access: Access, request: Request) -> Job:
    """Ask for the job that writes the file."""
    access.require(Permission.EXPORT)
    named = publishing.dictionary_format if request.lexicon == ALONE else format_named
    request.format = named(access, request.format).name
    selections.check(request)
    return jobs.submit(access, KINDS[request.guess], request.model_dump())


def run(access: Access, cache: Cache, models: Models, job: Job, progress: Progress) -> Json:
    with prepared(access, models, Request(**job.params), progress) as export:
        return keep(access, cache, job, export, progress)


def keep(access: Access, cache: Cache, job: Job, export: Export, progress: Progress) -> Json:
    """Write a job's file and store it, and return the job's result."""
    with cache.file() as file:
        progress("Writing the file", 0.0)
        file.writelines(export.chunks())
        outputs.keep(access, job, file, progress, KEPT)
    return {
        "message": f"{export.name} is ready, with {export.summary}.",
        "name": export.name,
        "sentences": export.count,
        "warnings": export.warnings,
        "losses": [
            {
                "what": loss.what,
                "example": loss.example,
                "count": len(loss.names),
                "sentences": loss.names[:MAX_NAMED],
            }
            for loss in export.losses
        ],
        "omissions": [
            {"what": str(one), "count": len(one.names), "sentences": one.names[:MAX_NAMED]}
            for one in export.omissions
        ],
    }


def _header(collector: Collector, entries: list[ExportRow], export: Export) -> Json:
    """The header of the first document that has one."""
    first: Json = {}
    for document_id in dict.fromkeys(entry.document_id for entry in entries):
        with collector.access.read() as session:
            header = collector.source.header(session, document_id)
        if header and collector.access.project.task == TREES:  # Empty segments are no part of a tree's file.
            header = {name: part for name, part in header.items() if name != eaf.NAME}
        if first and header and _written(header) != _written(first):
            cause = "The documents had different headers, and only the first is kept"
            export.losses.append(Loss(f"{cause}. A file for each document keeps them all", (), ()))
            break
        first = first or header or {}
    return first


def _written(header: Json) -> Json:
    """A header without FLEx's kinds of items: files differ in them, but each sentence has its own."""
    return header | {flextext.NAME: header.get(flextext.NAME, {}) | {"roles": None}}


def _add_losses(
    export: Export, output: Ready, entries: list[ExportRow], guessed: set[int], found: list[Loss]
) -> None:
    """Add a file's losses, after those ``found`` beforehand. They name sentences as the project does."""
    losses = [loss._replace(names=tuple(entries[at].name for at in loss.sentences)) for loss in output.losses]
    stripped = (entries[at] for loss in output.losses if loss.what == METADATA for at in loss.sentences)
    if output.format.kind == formats.TREES and (
        unmarked := [e.name for e in stripped if e.item_id in guessed]
    ):
        losses.insert(0, Loss("This format cannot mark the parser's trees as guesses", (), tuple(unmarked)))
        export.hides_guesses = True
    counts = Counter(entry.name for entry in entries if entry.status != "version")
    shared = [name for name, count in counts.items() if count > 1]
    if shared and not output.format.for_print and output.format.name != flextext.NAME:
        # FLEx numbers the sentences of each text from 1.
        losses.append(Loss(f"Sentences share an id, such as {shared[0]}. Some programs refuse that", (), ()))
    known = {loss.what: number for number, loss in enumerate(export.losses)}
    for loss in (*found, *losses):
        if loss.what in known:
            old = export.losses[known[loss.what]]
            export.losses[known[loss.what]] = old._replace(names=old.names + loss.names)
        else:
            export.losses.append(loss)


def _stem(name: str) -> str:
    return PurePosixPath(name.replace("/", "-").replace("\\", "-")).stem.strip(".") or "document"


def _vacant(stem: str, extension: str, export: Export) -> str:
    name, number = stem + extension, 1
    while name.casefold() in map(str.casefold, export.files):
        number += 1
        name = f"{stem} ({number}){extension}"
    return name

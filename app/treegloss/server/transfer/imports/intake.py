"""Reading what is to be imported, to its end, before anything is stored."""

import hashlib
import pickle
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Annotated, Any, NamedTuple
from unicodedata import is_normalized, normalize

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import select

from treegloss import formats
from treegloss.errors import UserError
from treegloss.formats import over_glosses
from treegloss.formats.base import NOTES, with_language
from treegloss.formats.dictionaries import Dictionary, read_dictionary
from treegloss.formats.glosses import eaf, flextext
from treegloss.formats.glosses.eaf import segments
from treegloss.formats.glosses.flextext.fitting import named_languages
from treegloss.formats.plain import running
from treegloss.formats.trees import activedop
from treegloss.progress import Progress
from treegloss.server.corpus import items, originals, sound
from treegloss.server.corpus.tables import Document, Origin
from treegloss.server.lexicon import dictionaries, index
from treegloss.server.platform import Access, Json, names
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.projects.languages import languages_of
from treegloss.server.projects.tasks import FINISHED_PURPOSES, is_unfinished, task_named
from treegloss.server.transfer.imports import media
from treegloss.server.transfer.uploads import Given, title
from treegloss.tiers.declaration import Tier
from treegloss.tiers.languages import Languages, listed
from treegloss.tiers.stored import tiers_in

BATCH = 250
MAX_SENTENCES = 1_000_000
MAX_DOCUMENTS = 500
"""Of more files than this, each folder becomes one document."""
MAX_MEDIA = 10_000
SHOWN = 5
UPDATE = "update"
"""The purpose of files that are not imported, but compared with the sentences that a project has."""

Name = Annotated[str, Field(max_length=300)]


class Choices(BaseModel):
    purpose: ShortText = Field(
        description="sentences, seed, finished, reference, or trees or glosses to correct"
    )
    format: ShortText | None = Field(default=None, description="By default, recognised from the content")
    mapping: dict[Name, Name] = Field(
        default={},
        max_length=1000,
        description="Roles of tiers, markers and columns, where the guess is wrong",
    )
    annotator: RowId | None = Field(default=None, description="The member whose finished annotation it is")
    merge: bool = Field(default=False, description="Make one document of all files")


class Row(NamedTuple):
    """A sentence that is ready to be stored."""

    name: str
    words: list[str]
    caption: str
    source: Packed
    is_analysed: bool
    is_flagged: bool
    is_unfinished: bool
    annotator: str
    """Whose work the file says that it is."""


@dataclass
class Part:
    """What becomes one document."""

    file: str
    format: str
    name: str = ""
    checksum: str = ""
    header: Json = field(default_factory=dict)
    count: int = 0
    is_whole: bool = False
    digests: set[str] = field(default_factory=set)
    composed: set[str] = field(default_factory=set)
    """The digests in Unicode's NFC, of the sentences that are not in it."""
    media: dict[str, None] = field(default_factory=dict)
    content: Any = field(default_factory=hashlib.sha256)
    batches: list[int] = field(default_factory=list)
    """Where its rows stand in the spool."""
    files: dict[str, None] = field(default_factory=dict)
    is_faithful: bool = True
    """Whether its sentences are stored with all that they have in the files."""
    has_notes: bool = False
    """Whether they have any that a download adds."""

    @property
    def fingerprint(self) -> str:
        return self.content.hexdigest()


class FirstSentence(Answer):
    name: str
    analysis: Json


class Intake:
    """The reading of files. Sentences wait in ``spool``, so a fault in the last leaves nothing to undo."""

    def __init__(self, access: Access, files: Sequence[Given], choices: Choices, spool: IO[bytes]) -> None:
        self.access, self.choices, self._spool = access, choices, spool
        self._ours = languages_of(access.project)
        self._vernacular = _tokenised_as(access, self._ours.vernacular)
        self._files, self.recordings = media.sorted_out(files)
        if not self._files:
            raise UserError(
                f"{files[0].name} is a recording. Add the file with its sentences, "
                "or attach it to a document on the Documents page."
            )
        first, *others = self._files
        self.name = title(self._files)
        data: Any = self._files if others else first.content
        name = data.as_posix() if isinstance(data, Path) else self.name
        if (kind := access.project.task) == formats.TREES:
            usual = _usual_leaves(access)
            self.reading = over_glosses.for_treebank(data, name, choices.format, choices.mapping, usual)
            self.reading.expect(Languages(self._vernacular))
        else:
            self.reading = formats.Reading(data, name, choices.format, kind, choices.mapping)
            self.reading.expect(self._ours)
        self._data = data, name
        self.is_preview = False
        """Whether it reads on past a question about roles, at which an import stops."""
        self.parts: list[Part] = []
        self.first: list[FirstSentence] = []
        """The first few sentences, as they will be stored."""
        self.tokens = self.morphemes = self.flagged = self.unfinished = 0
        self.tiers: dict[Tier, None] = {}
        self.languages = Languages()
        """Those that the first sentence names."""
        self._notes: dict[str, None] = {}

    @property
    def count(self) -> int:
        return sum(part.count for part in self.parts)

    def read_with_dictionary(
        self, progress: Progress, seconds: float | None = None
    ) -> tuple[bool, tuple[Dictionary, str] | None]:
        """As ``read``, and also return a dictionary that is among the texts, with its name."""
        found: dict[str, None] = {}
        # The dictionary of a reference would tell its answers.
        if index.has_lexicon(self.access.project) and self.choices.purpose not in (UPDATE, "reference"):
            self.reading.dictionaries = found
        is_whole = self.read(progress, seconds)
        for name in (name.rpartition("/")[2] for name in [*found][:1]):
            try:
                dictionaries.check(self.access, dictionary := read_dictionary(*self._data, keeps=True), name)
                return is_whole, (dictionary, name)
            except UserError as error:
                self._notes[f"A dictionary was left out. {error}"] = None
        return is_whole, None

    @property
    def is_over_glosses(self) -> bool:
        """Whether a treebank is being given glossed text."""
        return isinstance(self.reading, over_glosses.GlossedLeaves)

    @property
    def warnings(self) -> list[str]:
        found = [warning for warning in self.reading.warnings if warning not in self.reading.questions]
        found += (f"{self.name}: {note}" for note in self._notes)
        if self.unfinished:
            found.append(f"{self.unfinished:,} are marked as guessed or unfinished, and go into the queue.")
        return found

    def is_analysed(self) -> bool:
        """Whether the files have analyses, to judge by their first sentences."""
        task, project = task_named(self.access.project.task), self.access.project
        first = islice(self.reading, 4 * SHOWN) if self.reading.format.analysed else ()
        return any(task.imported(project, value, True).is_analysed for value in first)

    def checksum(self) -> str:
        """The checksum of the bytes of a lone file, and of the roles that were chosen for it."""
        first, *others = self._files
        is_folder = isinstance(first.content, Path) and first.content.is_dir()
        if others or is_folder or len(self.reading.files) > 1 or self.reading.format.owns_folder:
            return ""
        chosen = sorted((one.name, one.role) for one in self.reading.mapping if one.role != one.guess)
        return hashlib.sha256(to_json([first.checksum(), chosen])).hexdigest() if chosen else first.checksum()

    def read(self, progress: Progress, seconds: float | None = None) -> bool:
        """Read the files, and return whether that reached the end, which it may not in so many seconds."""
        for fraction in self.stretches(seconds):
            progress("Reading", fraction)
        return self.parts[-1].is_whole

    def stretches(self, seconds: float | None = None) -> Iterator[float]:
        """Read the files, and tell after each batch how much is done."""
        reading, began = self.reading, time.thread_time()
        batch: list[Row] = []
        file, is_whole = None, True
        for number, value in enumerate(reading, 1):
            if number > MAX_SENTENCES:
                raise UserError(
                    f"{self.name} has over {MAX_SENTENCES:,} sentences. Import it in several parts."
                )
            if reading.file != file:
                file = reading.file
                self._check_format()
                if not self.is_preview:
                    self.check_answered()
                if not self.parts or self._group(file) != self._group(self.parts[-1].file):
                    self._flush(batch, ends=True)
                    self.parts.append(Part(file, reading.file_format.name))
                self.parts[-1].files[file] = None
            batch.append(self._row(value, self.parts[-1]))
            if len(batch) == BATCH:
                self._flush(batch)
                yield reading.progress
            if seconds is not None and number >= SHOWN and _gives_up(seconds, began, reading.progress):
                is_whole = False
                break
        self._flush(batch, ends=is_whole)
        if is_whole and self.choices.purpose != UPDATE:
            self._add_untranscribed()
        if not self.parts:
            raise UserError(f"{self.name} has no sentences.")
        self._describe_parts()

    def batches(self, part: Part) -> Iterator[list[Row]]:
        for start in part.batches:
            self._spool.seek(start)
            yield pickle.load(self._spool)

    def keep(self, part: Part, fingerprint: str = "") -> originals.Kept | None:
        """Store a part's files, unless no download could be made of them."""
        reading, files = self.reading, part.files or {part.file: None}
        if self.is_over_glosses or any(reading.finished[file][0] is activedop.FORMAT for file in files):
            return None
        counted = ((reading.original(file), reading.counts[file]) for file in files)
        return originals.put(self.access.db, counted, fingerprint * (part.is_faithful and not part.has_notes))

    def _add_untranscribed(self) -> None:
        """An ELAN file that has only empty segments becomes a document too."""
        groups = {self._group(part.file) for part in self.parts}
        for file, header in self.reading.headers.items():
            if self._group(file) not in groups and (empty := segments.kept(header.get(eaf.NAME, {}))):
                groups.add(self._group(file))
                media = dict.fromkeys(filter(None, [sound.media_name({"meta": empty[0].meta})]))
                self.parts.append(Part(file, eaf.NAME, is_whole=True, media=media))
                self.parts[-1].content.update(to_json([file, empty]))

    def _check_format(self) -> None:
        kind, format = self.access.project.task, self.reading.file_format
        if self.choices.purpose not in ("sentences", UPDATE) and (
            self.is_over_glosses or not format.analysed
        ):
            raise UserError(
                f"{self.reading.file} has no {kind}: it reads as “{format.title}”. Import it as "
                f"{task_named(kind).profile.purposes['sentences'].title.lower()}, or name its format."
            )

    def check_answered(self) -> None:
        for message in self.reading.questions:
            raise UserError(message)

    def _check_language(self, value: Any) -> None:
        """Refuse what a chosen role, or a file of another project, would put on the wrong Gloss line."""
        is_own = self.choices.purpose == UPDATE and self.reading.file_format.name != flextext.NAME
        if not (is_own or self._ours.suits_gloss_line(told := named_languages(value.meta).gloss)):
            theirs, ours = listed([told]), listed([self._ours.gloss])
            raise UserError(
                f"{self.reading.file}: The glosses are in {theirs}, and this project's Gloss line is in "
                f"{ours}. Import a FLEx file with the roles that are suggested, or name {theirs} first "
                "among the languages of glosses in the project's settings."
            )

    def _row(self, value: Any, part: Part) -> Row:
        task, purpose = task_named(self.access.project.task), self.choices.purpose
        unfinished = is_unfinished(value.meta)
        if unfinished and purpose == "reference":
            raise UserError(
                f"{self.reading.file}: Sentence {value.id or part.count + 1} is marked as guessed "
                "or unfinished, so it cannot be a reference."
            )
        sentence = task.imported(
            self.access.project, value, purpose != "sentences" or not self.reading.file_format.analysed
        )
        header = self.reading.headers.get(self.reading.file, {})
        for tier in tiers_in([sentence.analysis]):
            if isinstance(self.reading, over_glosses.GlossedLeaves):
                tier = self.reading.declaration(tier)
            self.tiers[with_language(header, tier)] = None
        self._notes.update(dict.fromkeys(sentence.notes))
        if not self.is_over_glosses:
            self._check_language(value)
        if not self.first:
            self.languages = named_languages(value.meta)
            if not (self.is_over_glosses or self._ours.gloss):  # The project will take them from this file.
                self.reading.expect(self.languages._replace(vernacular=self._vernacular))
        if len(self.first) < SHOWN:
            self.first.append(FirstSentence.model_validate(sentence))
        self.tokens += len(sentence.words)
        self.morphemes += task.morphemes(sentence.analysis) or 0
        self.flagged += sentence.is_flagged
        self.unfinished += unfinished and purpose in FINISHED_PURPOSES
        part.count += 1
        part.is_faithful = part.is_faithful and sentence.is_whole
        part.has_notes = part.has_notes or any(name in NOTES for name, _ in value.meta)
        part.content.update(to_json(value))
        part.digests.add(items.digest(sentence.words))
        if not is_normalized("NFC", " ".join(sentence.words)):
            part.composed.add(items.digest([normalize("NFC", word) for word in sentence.words]))
        if (named := sound.media_name(sentence.analysis)) and len(part.media) < MAX_MEDIA:
            part.media[named] = None
        return Row(
            sentence.name,
            sentence.words,
            sentence.caption,
            Packed.from_value(sentence.analysis),
            sentence.is_analysed and purpose != "sentences",
            sentence.is_flagged,
            unfinished,
            dict(value.meta).get("annotator", ""),
        )

    def _flush(self, batch: list[Row], ends: bool = False) -> None:
        if batch:
            self.parts[-1].batches.append(self._spool.tell())
            pickle.dump(batch, self._spool)
            batch.clear()
        if self.parts and ends:
            self.parts[-1].is_whole = True

    def _group(self, file: str) -> str:
        """The path of the document that a file goes into. Alpino has a file for each sentence."""
        reading, files = self.reading, len(self.reading.files)
        by_folder = files > MAX_DOCUMENTS or (files > 1 and reading.format.name == "alpino")
        if self.choices.merge and files > 1:
            return self.name
        return (file.rpartition("/")[0] or self.name) if by_folder or reading.format.owns_folder else file

    def _describe_parts(self) -> None:
        paths = [PurePosixPath(self._group(part.file)) for part in self.parts]
        depth = 1 if len({path.name for path in paths}) == len(paths) else 2
        checksum = self.checksum()
        for part, path in zip(self.parts, paths, strict=True):
            part.name = re.sub(r"[\0-\x1f]", "", "/".join(path.parts[-depth:]))[-200:] or self.name
            part.header = self.reading.headers.get(part.file, {})
            part.checksum = checksum or part.fingerprint


def _usual_leaves(access: Access) -> str:
    """Those of the glossed text that the treebank took last."""
    headers = select(Origin.header).join(Document).order_by(Document.id.desc()).limit(1)
    headers = headers.where(Document.project_id == access.project.id, Document.is_visible)
    header = access.db.scalar(headers.where(Document.format.in_(formats.GLOSS_FORMATS)))
    return over_glosses.chosen_leaves(header)


def _tokenised_as(access: Access, language: str) -> str:
    """The language of a treebank's texts. English has other tokens beside CGEL's trees than beside Penn's."""
    cgel = select(Document.id).filter_by(project_id=access.project.id, format="cgel", is_visible=True)
    is_english = running.language_for(language) == "en"
    return "en-cgel" if is_english and access.db.scalar(select(cgel.exists())) else language


def _gives_up(seconds: float, began: float, fraction: float) -> bool:
    """Whether a preview stops. Exact counts are worth three times the wait, if that reaches the end."""
    spent = time.thread_time() - began
    return spent >= seconds and spent >= 3 * seconds * fraction


def squeezed(words: Sequence[str]) -> str:
    """A sentence's letters and digits, which stay the same however it is tokenised."""
    text = names.fold("".join(words))
    return "".join(filter(str.isalnum, text)) or text

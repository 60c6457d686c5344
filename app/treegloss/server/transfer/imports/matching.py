"""What a project has already of the files that are being imported."""

from collections import Counter
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from operator import attrgetter
from typing import NamedTuple

from more_itertools import map_reduce
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document, Item, Origin, Revision, Status
from treegloss.server.platform import Access
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer.imports.intake import Choices, Intake, Part, squeezed

ALIKE = 0.7
"""Sentences with one id are the same if this share of their letters is: annotators mend and drop words."""
NOTED_OVERLAP = 0.25


class AlreadyImported(UserError):
    """The project has a file with the same content."""

    code = "already_imported"


class Known(NamedTuple):
    id: int
    document_id: int
    name: str
    text: str
    is_theirs: bool


@dataclass
class Plan:
    """What becomes of a part. Its sentences are numbered from 0."""

    part: Part
    twin: str = ""
    """Why it is passed over, if it is."""
    versions: dict[int, int] = field(default_factory=dict)
    """The project's sentences of which these are the annotator's version."""
    repeats: set[int] = field(default_factory=set)
    """Those that the annotator has done already."""
    notes: list[str] = field(default_factory=list)

    @property
    def new(self) -> int:
        return 0 if self.twin else self.part.count - len(self.versions) - len(self.repeats)

    @property
    def is_document(self) -> bool:
        """Whether it becomes one. A part without sentences has segments to transcribe."""
        return bool(self.new or not (self.twin or self.part.count))


def twin(session: Session, access: Access, choices: Choices, checksum: str, fingerprint: str = "") -> str:
    """Which document has this content, in words, if any. Two people may hand in the same analyses."""
    same = select(Document).filter_by(project_id=access.project.id, is_visible=True).outerjoin(Origin)
    same = same.where((Document.checksum == (checksum or "-")) | (Origin.fingerprint == fingerprint))
    if choices.annotator:
        same = same.where(func.coalesce(Origin.annotator_id, choices.annotator) == choices.annotator)
    if document := session.scalar(same.limit(1)):
        used_as = task_named(access.project.task).profile.purposes[document.purpose].title
        return f"in the project already, as {document.name}, under “{used_as}”"
    return ""


def refusal(twin: str) -> AlreadyImported:
    return AlreadyImported(f"This file is {twin}. To import it anew, archive that one first.")


def plans(intake: Intake) -> list[Plan]:
    """What becomes of each part. Raises ``AlreadyImported`` if nothing in the files is new."""
    access, choices = intake.access, intake.choices
    found, seen = [Plan(part) for part in intake.parts], dict[str, str]()
    with access.read() as session:
        for plan in (plan for plan in found if plan.part.is_whole):
            part = plan.part
            plan.twin = seen.get(part.fingerprint) or twin(
                session, access, choices, part.checksum, part.fingerprint
            )
            seen.setdefault(part.fingerprint, f"the same as {part.name}")
        fresh = [plan for plan in found if not plan.twin]
        if choices.annotator and fresh:
            _find_versions(intake, fresh, _annotated(session, access, choices.annotator))
        _note_overlaps(session, access, [plan for plan in fresh if not (plan.versions or plan.repeats)])
    if all(plan.part.is_whole and not (plan.is_document or plan.versions) for plan in found):
        if fresh:
            raise AlreadyImported(
                "This person's annotation of these sentences is here already. It stays as it is."
            )
        if len(found) > 1:
            raise AlreadyImported(
                f"All these files are here already. {found[0].part.name} is {found[0].twin}."
            )
        raise refusal(found[0].twin)
    for plan in found:
        if plan.twin:
            plan.notes.append(f"{plan.part.name} is passed over: it is {plan.twin}.")
        if plan.repeats:
            plan.notes.append(
                f"{plan.part.name}: This person has done {len(plan.repeats):,} of its sentences already. "
                "Those are passed over, and stay as they are."
            )
    return found


def _annotated(session: Session, access: Access, user_id: int) -> list[Known]:
    """The sentences that can take a version: not those whose annotation is nobody's, such as the seed."""
    finished = select(Item.original_id).filter_by(owner_id=user_id, kind="blind")
    theirs = set(session.scalars(finished.where(Item.status.in_((Status.ACCEPTED, Status.RETURNED)))))
    found = select(Item.id, Item.document_id, Item.name, Item.words, Revision.user_id, Item.wanted)
    found = found.outerjoin(Revision, Revision.id == Item.revision_id).order_by(*queries.READING_ORDER)
    found = found.where(queries.in_project(access.project.id), Item.status != Status.REPLACED)
    found = found.where(Item.revision_id.is_(None) | Revision.user_id.is_not(None) | Item.wanted.is_not(None))
    return [
        Known(id, document_id, name, squeezed(words), id in theirs or (author == user_id and not wanted))
        for id, document_id, name, words, author, wanted in session.execute(found)
    ]


def _find_versions(intake: Intake, plans: list[Plan], known: list[Known]) -> None:
    """Match rows with known sentences. Short ones recur by chance, so their documents must share many."""
    by_name, by_text = map_reduce(known, attrgetter("name")), map_reduce(known, attrgetter("text"))
    sizes, taken = Counter(one.document_id for one in known), set[int]()
    for plan in plans if known else ():
        sentences = [(row.name, squeezed(row.words)) for batch in intake.batches(plan.part) for row in batch]
        named = [[one for one in by_name.get(name, ()) if alike(one.text, text)] for name, text in sentences]
        shared = Counter(one.document_id for some in named for one in some)
        shared |= Counter(
            document_id
            for text in {text for _, text in sentences}
            for document_id in {one.document_id for one in by_text.get(text, ())}
        )
        related = {id for id, count in shared.items() if 2 * count >= min(sizes[id], len(sentences))}
        matches: dict[int, Known] = {}
        for candidates in (named, [by_text.get(text, []) for _, text in sentences]):
            for number, some in enumerate(candidates):
                free = (one for one in some if one.document_id in related and one.id not in taken)
                if number not in matches and (match := next(free, None)):
                    matches[number] = match
                    taken.add(match.id)
        plan.repeats = {number for number, one in matches.items() if one.is_theirs}
        plan.versions = {number: one.id for number, one in matches.items() if not one.is_theirs}


def alike(first: str, second: str) -> bool:
    if first == second:
        return True
    matcher = SequenceMatcher(None, first[:400], second[:400], autojunk=False)
    return matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE


def _overlaps(session: Session, access: Access, parts: list[Part]) -> list[tuple[int, Document, int, int]]:
    """A part's number, a document, how many sentences they share and how many that has, the most first."""
    owners = {digest: number for number, part in enumerate(parts) for digest in part.digests | part.composed}
    visible = select(Document).filter_by(project_id=access.project.id, is_visible=True)
    documents = {document.id: document for document in session.scalars(visible)}
    digests = select(Item.digest, Item.document_id).where(Item.document_id.in_(documents))
    found = {(digest, id) for digest, id in session.connection().execute(digests)}
    sizes = Counter(id for _, id in found)
    shared = Counter((owners[digest], id) for digest, id in found if digest in owners)
    return [(number, documents[id], count, sizes[id]) for (number, id), count in shared.most_common()]


def updated(intake: Intake) -> list[str]:
    """The names of the documents of which the files may be a later state."""
    with intake.access.read() as session:
        found = _overlaps(session, intake.access, intake.parts)
    names = (
        document.name
        for number, document, count, size in found
        if document.purpose != "reference"
        and count >= NOTED_OVERLAP * min(size, len(intake.parts[number].digests))
    )
    return list(dict.fromkeys(names))


def _note_overlaps(session: Session, access: Access, plans: list[Plan]) -> None:
    for number, document, count, _ in _overlaps(session, access, [plan.part for plan in plans]):
        plan = plans[number]
        if count >= max(2, NOTED_OVERLAP * len(plan.part.digests)) and not plan.notes:
            plan.notes.append(
                f"{plan.part.name}: {count:,} sentences have the same words as sentences of {document.name}. "
                "Those stay as they are, and these are added beside them."
            )

"""What one person may see of a sentence that several annotate, or whose answer is known.

Each of them works on a copy, with revisions, drafts and comments of its own. The sentence itself holds
nobody's work meanwhile, so code that knows nothing of copies has nothing to leak.
"""

from collections.abc import Collection

from sqlalchemy import Select, exists, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.services import plans, snapshots
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import task_named
from treegloss.store import queries
from treegloss.store.columns import unindexed
from treegloss.store.queries import NotFound
from treegloss.store.tables import Document, Draft, Event, Item, Revision

COPIES = "copies"
"""The purpose of the document in which a project's copies stand."""


class Locked(UserError):
    code = "locked"


def item(session: Session, access: Access, item_id: int) -> Item:
    """The row that an id stands for: this person's copy while that is what counts, else the sentence."""
    found = session.get(Item, item_id)
    found = found and original(session, found)
    if found is None or found.project_id != access.project.id or not found.document.is_visible:
        raise NotFound("This project has no such sentence.")
    is_private = found.status in ("blind", "reference") or (
        found.status == "review" and not access.can(Permission.ADJUDICATE)
    )
    if is_private and (own := copy(session, found, access.user_id)):
        return own
    if found.status == "reference" and not access.can(Permission.EXPORT):
        raise NotFound("This project has no such sentence.")
    if found.status == "blind" and (found.not_before or 0) > served_generation(session, access):
        raise Locked("This sentence is to be annotated anew. It opens once the model has forgotten it.")
    return found


def original(session: Session, item: Item) -> Item:
    return session.get_one(Item, item.original_id) if item.original_id else item


def copy(session: Session, sentence: Item, user_id: int | None) -> Item | None:
    own = select(Item).filter_by(original_id=sentence.id, owner_id=user_id)
    return session.scalar(own) if user_id else None


def copies(session: Session, access: Access, item_ids: Collection[int]) -> dict[int, Item]:
    """This person's copies of those of these sentences that are not settled, by the sentence's id."""
    sentence = aliased(Item)
    own = select(Item).join(sentence, sentence.id == Item.original_id).where(sentence.id.in_(item_ids))
    own = own.where(unindexed(Item.owner_id) == (access.user_id or 0), sentence.status != "accepted")
    return {one.address: one for one in session.scalars(own)}


def status(item: Item) -> str:
    """As annotators see it, who must not be able to tell check items from other sentences."""
    return "open" if item.status in ("blind", "reference") else item.status


def document_name(session: Session, access: Access, sentence: Item) -> str:
    """A check item goes under the name of the document that its annotator is working on."""
    if sentence.status != "reference" or access.can(Permission.EXPORT):
        return sentence.document.name
    corpus = queries.visible_documents(access.project.id).with_only_columns(Document.name)
    served = corpus.join(Item).join(Event, Event.item_id == Item.id).order_by(Event.id.desc())
    served = served.where(Event.project_id == access.project.id, Event.user_id == access.user_id)
    is_practice = sentence.document_id == plans.of(access.project).practice_document
    return "Practice" if is_practice else session.scalar(served.where(Event.type == "serve").limit(1)) or ""


def rows(session: Session, access: Access, item: Item) -> list[int]:
    """The ids of a sentence and of those of its copies whose revisions and comments this person may see."""
    sentence = original(session, item)
    copies = select(Item.id).filter_by(original_id=sentence.id).order_by(Item.id)
    if sentence.status == "reference" and item.original_id:
        return [item.id]
    if sentence.status == "blind":
        copies = copies.filter_by(owner_id=access.user_id or 0)
    return [sentence.id, *session.scalars(copies)]


def hidden(access: Access) -> Select:
    """The ids of the sentences of which this person must see nobody else's work, in a log or anywhere.

    That is all blind work under way, for anybody who could yet be asked to annotate it.
    """
    sentence, own = aliased(Item), aliased(Item)
    ids = select(sentence.id).where(sentence.project_id == access.project.id)
    if not access.can(Permission.EXPORT):
        return ids.where(sentence.status.in_(("blind", "reference")))
    if access.user is None or not access.can(Permission.ANNOTATE):
        return ids.where(sentence.id == 0)
    is_done = exists().where(
        own.original_id == sentence.id, own.owner_id == access.user_id, own.status == "accepted"
    )
    return ids.where(sentence.status == "blind", ~is_done)


def refusal(access: Access, item: Item) -> Locked | None:
    """Why this person cannot change a row that they may see."""
    if item.status == "reference":
        return Locked("This is a reference. To change it, upload a corrected file.")
    if item.wanted and not access.can(Permission.ADJUDICATE):
        if item.status == "review":
            return Locked("Others have annotated this sentence, and it waits for an adjudicator.")
        if item.status == "accepted":
            return Locked("This sentence has been adjudicated. If you disagree, write a comment.")
    return None


def served_generation(session: Session, access: Access) -> int:
    snapshot = snapshots.current(session, queries.model(session, access.project.id))
    return snapshot.generation if snapshot else 0


def make_copy(session: Session, access: Access, sentence: Item, user_id: int | None, kind: str) -> Item:
    """It starts from what the sentence starts from, unless that is the answer."""
    is_bare = kind != "blind"
    start = session.get_one(Revision, sentence.revision_id) if sentence.revision_id else None
    source = start.analysis if start and sentence.status == "blind" else sentence.source
    made = Item(
        project_id=sentence.project_id,
        document=_shelf(session, sentence.project_id),
        original_id=sentence.id,
        owner_id=user_id,
        kind=kind,
        status="open",
        source=task_named(access.project.task).bare(source) if is_bare else source,
        is_analysed=sentence.is_analysed and not is_bare,
    )
    for column in ("position", "name", "words", "digest", "caption", "search_text", "shuffle"):
        setattr(made, column, getattr(sentence, column))
    session.add(made)
    session.flush()
    session.execute(update(Draft).filter_by(item_id=sentence.id, user_id=user_id).values(item_id=made.id))
    return made


def _shelf(session: Session, project_id: int) -> Document:
    found = session.scalar(select(Document).filter_by(project_id=project_id, purpose=COPIES))
    return found or Document(project_id=project_id, name="", purpose=COPIES, checksum="")

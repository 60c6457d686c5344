"""Replacing sentences when they are split or joined."""

import random
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import Unconfirmed, UserError
from treegloss.server.corpus import positions, stories
from treegloss.server.corpus.items import Replaced, text_columns
from treegloss.server.corpus.lifecycle import copies, knowledge, leases, places, transitions
from treegloss.server.corpus.tables import SHARED, Draft, Item, Revision, Status
from treegloss.server.discussion.tables import Comment
from treegloss.server.learning import encodings, updates
from treegloss.server.platform import Access, Json, Permission, events, now
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.tables import User
from treegloss.server.projects.tasks import task_named


class Part(NamedTuple):
    """A new sentence, with people's drafts of it by their ids. Without a name, it is given one."""

    analysis: Json
    drafts: Mapping[int | None, Json]
    name: str = ""
    is_analysed: bool = False


def replace(
    session: Session,
    access: Access,
    old: Sequence[Item],
    new: Sequence[Part],
    stamp: Stamp | None = None,
    is_confirmed: bool = False,
    stranded: Collection[int] = (),
    stay_accepted: bool = False,
) -> list[Item]:
    """Put open items, leased to the user, in the place of neighbouring ones, whose history stays.

    ``stranded`` are the people whose drafts cannot be carried over. If the old ones ``stay_accepted``,
    the new ones are accepted at once, as the work of the first one's author.
    """
    access.require(Permission.ANNOTATE)
    for item in old:
        check_free(session, access, item)
    accepted = [item for item in old if item.status == Status.ACCEPTED and not stay_accepted]
    if not is_confirmed and (accepted or stranded):
        said = [_warning(session, access, accepted, len(new))] if accepted else []
        for name in session.scalars(select(User.name).where(User.id.in_(stranded)).order_by(User.key)):
            said.append(
                f"{name} has a draft that cannot be carried over. It stays behind with the old sentence."
            )
        raise Unconfirmed(" ".join(said))
    first = old[0]
    task, further = task_named(access.project.task), positions.beside(session, first, len(new) - 1)
    stem = "+".join(item.name for item in old)
    made = []
    for number, part in enumerate(new):
        name = part.name or (f"{stem}.{number + 1}" if len(new) > 1 else stem)
        item = Item(
            project_id=first.project_id,
            document=first.document,
            name=name,
            status=Status.OPEN,
            batch_id=first.batch_id,
            position=[first.position, *further][number],
            shuffle=random.random(),
            source=task.bare(part.analysis) if stay_accepted else part.analysis,
            is_analysed=part.is_analysed and not stay_accepted,
            **text_columns(name, task.words(part.analysis), task.caption(part.analysis)),
        )
        made.append(item)
    session.add_all(made)
    session.flush()
    taught: list[knowledge.Change] = []
    for item, part in reversed(list(zip(made, new, strict=True))):
        if stay_accepted:
            author = session.get_one(Revision, first.revision_id).user_id
            stored = transitions.Stored(part.analysis, author, None if author else "import")
            transitions.move(session, access, item, transitions.Action.ACCEPT, stored, taught=taught)
        leases.claim(session, access, item)
        for user_id, data in part.drafts.items():
            place = {"item_id": item.id, "user_id": user_id, "base_id": item.revision_id}
            session.add(Draft(**place, serial=1, tab="", updated_at=now(), data=data))
    for item in made[1:]:
        item.first_part_id = made[0].id
    made[0].is_flagged = any(item.is_flagged for item in old)
    for item in old:
        transitions.move(session, access, item, transitions.Action.REPLACE, taught=taught)
        item.replaced_by, item.is_flagged = made[0].id, False
        session.query(Comment).filter_by(item_id=item.id).update({"item_id": made[0].id, "anchor": None})
    updates.record(session, access, taught)
    encodings.request(session, access)
    ids = {"old": [item.id for item in old], "new": [item.id for item in made]}
    events.record(session, access, "replace", first.id, ids, stamp)
    return made


def following(session: Session, access: Access, item: Item, seen: int | None) -> Item:
    """The sentence with which this one would be joined. It must be the one that was ``seen``, if any was."""
    if item.status == Status.REPLACED:
        raise Replaced(item)
    _, after = stories.neighbours(session, access, copies.original(session, item), 1)
    if not after:
        raise UserError("This is the last sentence of its text, so there is none to join it with.")
    if seen not in (None, after[0].id):
        raise UserError("Another sentence follows this one by now. Reload the page.")
    return after[0]


def check_free(session: Session, access: Access, item: Item, deed: str = "split or joined") -> None:
    """Refuse to take a sentence away from under somebody else."""
    if item.status == Status.REPLACED:
        raise Replaced(item)
    if item.original_id or item.status in (*SHARED, Status.REFERENCE):
        raise UserError(
            f"Several people annotate sentence {stories.called(session, access, item)}, so it can be "
            f"{deed} only once it has been adjudicated. Flag it with a comment."
        )
    if refusal := places.refusal(session, access, item):
        raise refusal
    if other := leases.holder(session, access, item):
        called = stories.called(session, access, item)
        raise UserError(f"{other.name} is working on sentence {called}. Try again later.")


def _warning(session: Session, access: Access, accepted: Sequence[Item], parts: int) -> str:
    def named(item: Item) -> str:
        author, called = (
            session.get_one(Revision, item.revision_id).user,
            stories.called(session, access, item),
        )
        return f"{called} (by {author.name})" if author else called

    which, model = " and ".join(map(named, accepted)), task_named(access.project.task).profile.model
    said = f"Sentence {which} is" if len(accepted) == 1 else f"Sentences {which} are"
    new = "new sentence is" if parts == 1 else "new sentences are"
    return (
        f"{said} accepted, and will leave the downloads and the {model} until the {new} accepted. "
        "The analysis is carried over, and stays in the history."
    )

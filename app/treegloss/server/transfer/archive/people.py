"""The people in an archive, and which of this server's accounts they become.

A name proves nothing: an account gets somebody's role and work only if the administrator says so.
"""

from collections.abc import Collection, Mapping
from itertools import count
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.accounts import accounts
from treegloss.server.platform import names
from treegloss.server.platform.tables import User
from treegloss.server.transfer.archive import layout
from treegloss.server.transfer.archive.contents import Contents


class Person(BaseModel):
    name: str
    role: str | None = Field(description="In the project. Null for somebody who is not a member")
    namesake: str | None = Field(description="This server's account of the same name")
    new_name: str = Field(description="Of the account that is made for them, unless they are mapped to one")


class Seated(NamedTuple):
    ids: dict[int, int]
    """Each person's account on this server, by their id in the archive."""
    mapped: list[str]
    made: dict[int, str]
    """Descriptions of the people who got new accounts, by the ids of those."""


def listed(session: Session, contents: Contents, project_name: str) -> dict[int, Person]:
    """An archive's people, by their ids in it."""
    theirs, roles = contents.accounts(), contents.roles()
    here = dict(session.execute(select(User.key, User.name)).all())
    taken = here.keys() | {names.key(account.name) for account in theirs}
    people = {}
    for account in theirs:
        namesake = here.get(names.key(account.name))
        new_name = _apart(account.name, project_name, taken) if namesake else account.name
        taken.add(names.key(new_name))
        people[account.id] = Person(
            name=account.name, role=roles.get(account.id), namesake=namesake, new_name=new_name
        )
    return people


def _apart(name: str, project_name: str, taken: Collection[str]) -> str:
    marks = (f" ({project_name[:30].strip()}{f' {n}' if n > 1 else ''})" for n in count(1))
    candidates = (name[: names.MAX_NAME - len(mark)].strip() + mark for mark in marks)
    return next(one for one in candidates if names.key(one) not in taken)


def mapping(
    session: Session, people: Mapping[int, Person], wanted: Mapping[str, str], match_names: bool
) -> dict[int, int]:
    """The ids of the accounts that people become. ``wanted`` has their names, or "" for a new account."""
    ids = {names.key(person.name): id for id, person in people.items()}
    targets = {id: person.namesake or "" for id, person in people.items() if match_names}
    for name, target in wanted.items():
        if names.key(name) not in ids:
            known = ", ".join(person.name for person in people.values()) or "nobody"
            raise UserError(f"The archive has nobody named “{name}”. It has {known}.")
        targets[ids[names.key(name)]] = target.strip()
    owners: dict[int, int] = {}
    for id, target in (pair for pair in targets.items() if pair[1]):
        user = accounts.find(session, target)
        if user is None:
            raise UserError(f"{people[id].name} cannot become “{target}”: this server has no such account.")
        if owners.setdefault(user.id, id) != id:
            both = f"{people[owners[user.id]].name} and {people[id].name}"
            raise UserError(f"{both} cannot both become {user.name}. Give each an account of their own.")
    return {id: user_id for user_id, id in owners.items()}


def seat(session: Session, contents: Contents, project_name: str, chosen: Mapping[int, int]) -> Seated:
    """Give everybody the account that was chosen for them, or else a new one without a password."""
    seated, people = Seated({}, [], {}), listed(session, contents, project_name)
    for account in contents.accounts():
        if account.id not in chosen:
            user = accounts.add(session, people[account.id].new_name, None, active=account.is_active)
            seated.made[user.id] = _described(account, user)
        elif found := session.get(User, chosen[account.id]):
            user = found
            seated.mapped.append(_described(account, user))
        else:
            raise UserError(f"The account that {account.name} was to become has been erased.")
        seated.ids[account.id] = user.id
    return seated


def _described(account: layout.Account, user: User) -> str:
    return user.name if user.name == account.name else f"{account.name} as {user.name}"

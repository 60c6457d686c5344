"""Personal tokens for the JSON API. A token has its owner's rights, and only its hash is stored."""

import secrets
from datetime import timedelta

from sqlalchemy import func, select, update

from treegloss.errors import NotFound, UserError
from treegloss.server.accounts.accounts import digest
from treegloss.server.accounts.tables import ApiToken
from treegloss.server.platform import Database, names, now
from treegloss.server.platform.database.backends import NOTHING
from treegloss.server.platform.tables import User

MAX_TOKENS = 50
PREFIX = "treegloss_"
"""Lets people, and scanners of repositories, see what a stray token is."""
NOTE_USE_EVERY = timedelta(minutes=10)


def create(db: Database, user: User, name: str) -> tuple[ApiToken, str]:
    """Make a token, and return its row and the token itself, which cannot be had again."""
    token = PREFIX + secrets.token_urlsafe(32)
    row = ApiToken(user_id=user.id, name=names.checked(name), token_hash=digest(token))
    with db.write() as session:
        if (session.scalar(select(func.count(ApiToken.id)).filter_by(user_id=user.id)) or 0) >= MAX_TOKENS:
            raise UserError(f"An account can have at most {MAX_TOKENS} tokens. Revoke one first.")
        session.add(row)
    return row, token


def listed(db: Database, user: User) -> list[ApiToken]:
    return db.scalars(select(ApiToken).filter_by(user_id=user.id).order_by(ApiToken.id))


def revoke(db: Database, user: User, token_id: int) -> ApiToken:
    with db.write() as session:
        row = session.get(ApiToken, token_id)
        if row is None or row.user_id != user.id:
            raise NotFound("You have no such token.")
        session.delete(row)
    return row


def owner(db: Database, token: str) -> User | None:
    row = db.scalar(select(ApiToken).filter_by(token_hash=digest(token)))
    if row is None or not row.user.is_active:
        return None
    if row.used_at is None or row.used_at < now() - NOTE_USE_EVERY:
        with db.write(NOTHING) as session:
            session.execute(update(ApiToken).filter_by(id=row.id).values(used_at=now()))
    return row.user

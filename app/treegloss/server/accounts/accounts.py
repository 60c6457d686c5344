"""Accounts, passwords and one-time links."""

import hashlib
import secrets
from datetime import timedelta
from functools import cache
from operator import itemgetter

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from more_itertools import map_reduce
from sqlalchemy import bindparam, delete, exists, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.accounts import takeover
from treegloss.server.accounts.tables import ApiToken, SignInAttempt, SignInLink, SignOut
from treegloss.server.platform import OPERATOR, Access, Actor, Database, Permission, Signal, names, now
from treegloss.server.platform.database.backends import SERVER
from treegloss.server.platform.permissions import require_administrator
from treegloss.server.platform.tables import Member, Project, User

MIN_PASSWORD, MAX_PASSWORD = 8, 1024
LINK_DAYS = 7
ATTEMPT_MINUTES = 10
MAX_ATTEMPTS_FROM_ADDRESS_ON_NAME, MAX_ATTEMPTS_FROM_ADDRESS, MAX_ATTEMPTS_ON_NAME = 10, 100, 100

# OWASP's minimum for Argon2id. The library's default takes 64 MB for each sign-in under way.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

_HAS_ENDED = exists().where(SignOut.user_id == User.id, SignOut.sign_in == bindparam("sign_in"))
_SIGNED_IN = select(User).where(User.session_key == bindparam("key"), User.is_active, ~_HAS_ENDED)
_AN_ADMINISTRATOR = select(User.id).where(User.is_admin, User.is_active).limit(1)


class WrongPassword(UserError):
    code = "wrong_password"


class TooManyAttempts(UserError):
    code = "rate_limited"


class OutOfReach(UserError):
    code = "forbidden"


@Signal
def activation_changed(session: Session, access: Access) -> None:
    """The account of one of this project's members has been deactivated, or activated again."""


def create(db: Database, actor: Actor, name: str, password: str | None, admin: bool = False) -> User:
    """Make an account. Without a password, it can be entered only by a link."""
    require_administrator(actor)
    password_hash = None if password is None else hashed(password)
    with db.write() as session:
        return add(session, name, password_hash, admin)


def everyone(db: Database) -> list[User]:
    return db.scalars(select(User).order_by(User.key))


def named(db: Database, name: str) -> User:
    with db.read() as session:
        user = find(session, name)
    if user is None:
        raise NotFound(f"There is no account named “{name}”.")
    return user


def signed_in(db: Database, session_key: str, sign_in: str) -> User | None:
    """The account that a cookie names. ``sign_in`` tells one of its browsers from the others."""
    with db.read() as session:
        return session.scalar(_SIGNED_IN, {"key": session_key, "sign_in": sign_in})


def sign_out(db: Database, user: User, sign_in: str) -> None:
    with db.write() as session:
        session.merge(SignOut(user_id=user.id, sign_in=sign_in))


def has_administrator(db: Database) -> bool:
    return db.scalar(_AN_ADMINISTRATOR) is not None


def sign_in(db: Database, name: str, password: str, address: str) -> User:
    """Check a password. The attempt is counted first, so that parallel guesses meet the same limit."""
    key = names.key(name)[: names.MAX_NAME * 2]
    with db.write() as session:
        _count_attempt(session, key, address)
        user = find(session, name)
    try:
        _hasher.verify((user and user.password_hash) or _decoy_hash(), password)
    except VerificationError:
        user = None
    if user is None:
        raise WrongPassword("The name or the password is wrong.")
    if not user.is_active:
        raise WrongPassword("This account has been deactivated. An administrator can activate it again.")
    with db.write() as session:
        session.execute(delete(SignInAttempt).filter_by(user_key=key, address=address))
    return user


def set_password(db: Database, actor: Actor, user_id: int, password: str) -> User:
    """Set a password, and end every sign-in of the account."""
    if actor.id != user_id:
        require_administrator(actor)
    password_hash = hashed(password)
    with db.write() as session:
        user = _get(session, user_id)
        _set_password(session, user, password_hash)
        return user


def change_password(db: Database, user: User, old: str, new: str, address: str) -> User:
    """Change one's own password. Guessing the old one is limited as signing in is."""
    if user.password_hash:
        try:
            sign_in(db, user.name, old, address)
        except WrongPassword as error:
            raise UserError("The current password is wrong.") from error
    return set_password(db, user, user.id, new)


def end_sign_ins(db: Database, actor: Actor, user_id: int) -> User:
    """Sign an account out of every browser, and void its API tokens and links. The password stays."""
    if actor.id != user_id:
        require_administrator(actor)
    with db.write() as session:
        user = _get(session, user_id)
        _end_sign_ins(session, user)
        return user


def change(
    db: Database, actor: Actor, user_id: int, admin: bool | None = None, active: bool | None = None
) -> User:
    require_administrator(actor)
    theirs = db.scalars(select(Member.project_id).filter_by(user_id=user_id))
    with db.write(SERVER, *theirs) as session:
        user = _get(session, user_id)
        was_administrator = user.is_admin and user.is_active
        if admin is not None:
            user.is_admin = admin
        if active is not None and active != user.is_active:
            user.is_active = active
            _end_sign_ins(session, user)
            for project in session.scalars(select(Project).join(Member).filter_by(user_id=user.id)).all():
                activation_changed(session, Access(db, OPERATOR, project))
        if was_administrator and session.scalar(_AN_ADMINISTRATOR) is None:
            raise UserError(f"{user.name} is the only administrator. Appoint another one first.")
        return user


def get(db: Database, user_id: int) -> User:
    with db.read() as session:
        return _get(session, user_id)


def make_link(db: Database, actor: Actor, user_id: int | None) -> str:
    """Make a token that signs this user in once or, without one, makes the first administrator."""
    require_administrator(actor)
    with db.write() as session:
        return _make_link(session, actor, user_id)


def make_member_link(access: Access, user_id: int) -> str:
    """Make a token with which a member chooses a new password."""
    with access.write(Permission.MANAGE) as session:
        member = session.get(Member, (access.project.id, user_id))
        if member is None:
            raise NotFound("This project has no such member.")
        if reason := takeover.obstacle(session, access.actor, member.user):
            raise OutOfReach(f"{member.user.name} {reason}, so only an administrator can make such a link.")
        return _make_link(session, access.actor, user_id)


def needs_password(db: Database, token: str) -> bool:
    """Whether a link asks for a password. All but the operator's do, so the owner notices its use."""
    with db.read() as session:
        link = _link(session, token)
        return link.user_id is None or link.maker_id is not None


def link_owner(db: Database, token: str) -> User | None:
    """Whom a valid link is for; None if it makes the first administrator. This does not use it up."""
    with db.read() as session:
        user_id = _link(session, token).user_id
        return None if user_id is None else _get(session, user_id)


def use_link(db: Database, token: str, name: str = "", password: str | None = None) -> User:
    """Use a link up. With a password, that becomes the account's."""
    if needs_password(db, token) and password is None:
        raise UserError("Choose a password.")
    password_hash = None if password is None else hashed(password)
    with db.write() as session:
        link = _link(session, token)
        session.delete(link)
        if link.user_id is None:
            return add(session, name, password_hash, admin=True)
        user = _get(session, link.user_id)
        if password_hash:
            _set_password(session, user, password_hash)
        return user


def _make_link(session: Session, maker: Actor, user_id: int | None) -> str:
    if user_id is not None and not _get(session, user_id).is_active:
        raise UserError("This account has been deactivated. An administrator must activate it first.")
    token = secrets.token_urlsafe(24)
    session.execute(delete(SignInLink).filter_by(user_id=user_id))
    link = SignInLink(token_hash=digest(token), user_id=user_id, maker_id=maker.id)
    link.expires_at = now() + timedelta(days=LINK_DAYS)
    session.add(link)
    return token


def _link(session: Session, token: str) -> SignInLink:
    link = session.get(SignInLink, digest(token))
    if link is None or link.expires_at < now() or _is_void(session, link):
        raise NotFound("This link has been used or has expired. Ask for a new one.")
    return link


def _is_void(session: Session, link: SignInLink) -> bool:
    """Whether a link's maker has lost rights since, or its owner gained some."""
    if link.user_id is None:
        return session.scalar(_AN_ADMINISTRATOR) is not None
    if link.maker_id is None:
        return False
    maker, owner = session.get(User, link.maker_id), _get(session, link.user_id)
    return not (maker and maker.is_active) or takeover.obstacle(session, maker, owner) is not None


def _set_password(session: Session, user: User, password_hash: str) -> None:
    user.password_hash = password_hash
    _end_sign_ins(session, user)
    session.execute(delete(SignInAttempt).filter_by(user_key=user.key))


def _end_sign_ins(session: Session, user: User) -> None:
    user.session_key = secrets.token_hex(16)
    for table in (SignInLink, ApiToken, SignOut):
        session.execute(delete(table).filter_by(user_id=user.id))


def add(
    session: Session, name: str, password_hash: str | None, admin: bool = False, active: bool = True
) -> User:
    name = names.checked(name)
    if taken := find(session, name):
        raise UserError(f"There is already an account named “{taken.name}”.")
    user = User(name=name, key=names.key(name), password_hash=password_hash, is_admin=admin)
    user.session_key, user.is_active = secrets.token_hex(16), active
    session.add(user)
    session.flush()
    return user


def _count_attempt(session: Session, key: str, address: str) -> None:
    oldest = now() - timedelta(minutes=ATTEMPT_MINUTES)
    session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < oldest))
    attempts = session.query(SignInAttempt)
    if (
        attempts.filter_by(user_key=key, address=address).count() >= MAX_ATTEMPTS_FROM_ADDRESS_ON_NAME
        or attempts.filter_by(address=address).count() >= MAX_ATTEMPTS_FROM_ADDRESS
        or attempts.filter_by(user_key=key).count() >= MAX_ATTEMPTS_ON_NAME
    ):
        raise TooManyAttempts(f"Too many failed attempts. Try again in {ATTEMPT_MINUTES} minutes.")
    session.add(SignInAttempt(user_key=key, address=address))


def find(session: Session, name: str) -> User | None:
    return session.scalar(select(User).filter_by(key=names.key(name)))


def _get(session: Session, user_id: int) -> User:
    if user := session.get(User, user_id):
        return user
    raise NotFound("There is no such account.")


def hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise UserError(f"A password needs at least {MIN_PASSWORD} characters, and at most {MAX_PASSWORD}.")
    return _hasher.hash(password)


@cache
def _decoy_hash() -> str:
    """A hash to check in place of a missing one, so that timing does not tell which accounts exist."""
    return _hasher.hash(secrets.token_hex(16))


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def memberships(db: Database) -> dict[int, list[tuple[Project, str]]]:
    """Each account's projects, with its role in them."""
    listed = select(Member.user_id, Project, Member.role).join(Project).order_by(Project.key)
    rows = db.rows(listed.where(Project.parent_id.is_(None), Project.deleted_at.is_(None)))
    return map_reduce(rows, itemgetter(0), itemgetter(1, 2))

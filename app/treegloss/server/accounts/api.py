"""Signing in, accounts for administrators, and everybody's own password, sign-ins and API tokens."""

from datetime import datetime
from typing import Annotated

from flask import url_for
from flask_login import current_user
from flask_wtf.csrf import generate_csrf
from pydantic import Field

from treegloss.server.accounts import accounts, api_tokens, cookies
from treegloss.server.platform import Database, Permission
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import PUBLIC, SIGNED_IN, Api, Body, Name, guard
from treegloss.server.platform.web.schemas import SecretLink

api = Api("accounts")


Password = Annotated[str, Field(max_length=accounts.MAX_PASSWORD)]


class Credentials(Body):
    name: Name
    password: Password


class SignIn(Answer):
    user: Named | None
    csrf: str


@api.get("/session", PUBLIC)
def show_session() -> SignIn:
    """Who is signed in, and a CSRF token."""
    user = Named.model_validate(current_user) if current_user.is_authenticated else None
    return SignIn(user=user, csrf=generate_csrf())


@api.post("/session", PUBLIC)
def sign_in(db: Database, body: Credentials) -> SignIn:
    """Sign in."""
    cookies.sign_in(db, accounts.sign_in(db, body.name, body.password, guard.address()))
    return show_session()


class NewAccount(Body):
    name: Name
    password: Password | None = Field(default=None, description="Without one, make a password link next")
    is_admin: bool = False


class AccountChange(Body):
    is_admin: bool | None = None
    is_active: bool | None = Field(default=None, description="Deactivating ends every sign-in")


class Account(Named):
    is_admin: bool
    is_active: bool
    created_at: datetime


class PasswordChange(Body):
    old: Password = ""
    new: Password


class LinkUse(Body):
    token: Name = Field(description="The last part of the link")
    password: Password
    name: Name = Field(default="", description="Only for the link that makes the first administrator")


class NewToken(Body):
    name: Name = Field(description="What it is for")


class ListedToken(Named):
    created_at: datetime
    used_at: datetime | None


class MadeToken(ListedToken):
    token: str = Field(description="Not shown again")


@api.get("/accounts", Permission.ADMINISTER, key="accounts")
def list_accounts(db: Database) -> list[Account]:
    """All accounts."""
    return [*map(Account.model_validate, accounts.everyone(db))]


@api.post("/accounts", Permission.ADMINISTER)
def create(db: Database, me: User, body: NewAccount) -> Account:
    """Make an account."""
    return Account.model_validate(accounts.create(db, me, body.name, body.password, body.is_admin))


@api.patch("/accounts/<int:user_id>", Permission.ADMINISTER)
def change(db: Database, me: User, user_id: int, body: AccountChange) -> Account:
    """Deactivate or activate an account, or give or take an administrator's rights."""
    return Account.model_validate(accounts.change(db, me, user_id, body.is_admin, body.is_active))


@api.post("/accounts/<int:user_id>/password-link", Permission.ADMINISTER)
def make_link(db: Database, me: User, user_id: int) -> SecretLink:
    """Make a link with which an account's owner chooses a password."""
    return password_link(accounts.make_link(db, me, user_id))


@api.delete("/accounts/<int:user_id>/sign-ins", Permission.ADMINISTER)
def end_sign_ins(db: Database, me: User, user_id: int) -> None:
    """Sign an account out of every browser, and revoke its API tokens and links."""
    accounts.end_sign_ins(db, me, user_id)


@api.post("/password-link", PUBLIC)
def use_link(db: Database, body: LinkUse) -> Account:
    """Choose a password with a link, and sign in."""
    user = accounts.use_link(db, body.token, body.name, body.password)
    cookies.sign_in(db, user)
    return Account.model_validate(user)


@api.get("/me", SIGNED_IN)
def my_account(me: User) -> Account:
    """My account."""
    return Account.model_validate(me)


@api.put("/me/password", SIGNED_IN)
def change_password(db: Database, me: User, body: PasswordChange) -> None:
    """Change my password. That signs my other browsers out, and revokes my API tokens."""
    cookies.sign_in(db, accounts.change_password(db, me, body.old, body.new, guard.address()))


@api.delete("/me/sign-ins", SIGNED_IN)
def end_my_sign_ins(db: Database, me: User) -> None:
    """Sign me out of every browser, and revoke my API tokens."""
    accounts.end_sign_ins(db, me, me.id)


@api.get("/me/tokens", SIGNED_IN, key="tokens")
def list_tokens(db: Database, me: User) -> list[ListedToken]:
    """My API tokens."""
    return [*map(ListedToken.model_validate, api_tokens.listed(db, me))]


@api.post("/me/tokens", SIGNED_IN)
def create_token(db: Database, me: User, body: NewToken) -> MadeToken:
    """Make an API token with my rights."""
    row, token = api_tokens.create(db, me, body.name)
    return MadeToken(**dict(ListedToken.model_validate(row)), token=token)


@api.delete("/me/tokens/<int:token_id>", SIGNED_IN)
def revoke_token(db: Database, me: User, token_id: int) -> None:
    """Revoke one of my API tokens."""
    api_tokens.revoke(db, me, token_id)


def password_link(token: str) -> SecretLink:
    return SecretLink(link=url_for("accounts.welcome", token=token, _external=True), days=accounts.LINK_DAYS)

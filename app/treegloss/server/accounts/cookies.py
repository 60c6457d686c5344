"""Who sends a request: the account of its cookie, or of its API token."""

import secrets
from dataclasses import dataclass
from typing import Any

from flask import session
from flask.blueprints import BlueprintSetupState
from flask_login import UserMixin, current_user, login_user, logout_user

from treegloss.server.accounts import accounts, api_tokens
from treegloss.server.platform import Database
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import guard


@dataclass
class Visitor(UserMixin):
    """A signed-in user, as Flask-Login and templates know them."""

    user: User

    def __getattr__(self, name: str) -> Any:
        return getattr(self.user, name)

    def get_id(self) -> str:
        return self.user.session_key


def sign_in(db: Database, account: User) -> None:
    """Give this browser a cookie, but never in exchange for a token, whose revocation it would outlive."""
    if guard.bearer() is None:
        _end_sign_in(db)
        session.permanent, session["sign_in"] = True, secrets.token_hex(16)
        login_user(Visitor(account))


def sign_out(db: Database) -> None:
    _end_sign_in(db)
    logout_user()
    session.clear()


def _end_sign_in(db: Database) -> None:
    if current_user.is_authenticated:
        accounts.sign_out(db, guard.user(), session.get("sign_in", ""))


def install(state: BlueprintSetupState) -> None:
    """Tell Flask-Login how to find the account."""
    logins, db = state.app.login_manager, state.app.extensions["treegloss"][Database]  # type: ignore[attr-defined]
    logins.login_view = "accounts.sign_in"

    @logins.user_loader
    def by_cookie(session_key: str) -> Visitor | None:
        sign_in = session.get("sign_in", "")
        account = accounts.signed_in(db, session_key, sign_in) if guard.bearer() is None else None
        return Visitor(account) if account else None

    @logins.request_loader
    def by_token(_: object) -> Visitor | None:
        account = api_tokens.owner(db, token) if (token := guard.bearer()) else None
        return Visitor(account) if account else None

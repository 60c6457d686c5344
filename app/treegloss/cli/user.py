"""treegloss user."""

import sys

import click

from treegloss.cli.sites import print_table, with_site
from treegloss.server.accounts import accounts
from treegloss.server.platform import OPERATOR
from treegloss.server.site import Site

_password = click.option("--password", help="Asked for, or read from standard input, if not given.")


def _ask(password: str | None) -> str:
    if password is not None:
        return password
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)


@click.group()
def command() -> None:
    """Manage accounts."""


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make an administrator.")
@_password
@with_site(create=True)
def add(site: Site, name: str, admin: bool, password: str | None) -> None:
    """Make an account."""
    user = accounts.create(site.db, OPERATOR, name, _ask(password), admin)
    click.echo(f"Made the {'administrator' if admin else 'account'} {user.name} in {site.folder}.")


@command.command("list")
@with_site()
def list_(site: Site) -> None:
    """List the accounts."""
    rows = [
        (
            user.id,
            user.name,
            "administrator" if user.is_admin else "",
            "active" if user.is_active else "deactivated",
        )
        for user in accounts.everyone(site.db)
    ]
    print_table(("Number", "Name", "Rights", "Status"), rows)


@command.command()
@click.argument("name")
@_password
@with_site()
def password(site: Site, name: str, password: str | None) -> None:
    """Set a password, and end the account's sign-ins."""
    user = accounts.named(site.db, name)
    accounts.set_password(site.db, OPERATOR, user.id, _ask(password))
    click.echo(f"Set the password of {user.name}.")


@command.command()
@click.argument("name")
@click.option(
    "--url", default="http://127.0.0.1:8000", show_default=True, help="Where people reach the server."
)
@with_site()
def link(site: Site, name: str, url: str) -> None:
    """Print a link with which the user chooses a password."""
    click.echo(
        f"{url.rstrip('/')}/welcome/{accounts.make_link(site.db, OPERATOR, accounts.named(site.db, name).id)}"
    )


@command.command("set")
@click.argument("name")
@click.option("--admin/--no-admin", default=None, help="Whether the user administers the server.")
@click.option("--active/--inactive", default=None, help="Whether the user can sign in.")
@with_site()
def set_(site: Site, name: str, admin: bool | None, active: bool | None) -> None:
    """Change an account's rights."""
    user = accounts.change(site.db, OPERATOR, accounts.named(site.db, name).id, admin, active)
    rights = "an administrator" if user.is_admin else "no administrator"
    click.echo(f"{user.name} is {rights}, and {'can' if user.is_active else 'cannot'} sign in.")

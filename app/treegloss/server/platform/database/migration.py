"""Bringing a database's tables up to this release."""

from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from treegloss.errors import UserError
from treegloss.resources import MIGRATIONS

if TYPE_CHECKING:
    from alembic.config import Config


@cache
def known() -> list[str]:
    """The versions of the tables, oldest first. Each migration's file is named after its own."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def version(connection: Connection) -> str | None:
    """The version of the tables, or None in an empty database. One from a newer release is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found not in known():
        raise UserError(
            f"This database needs a newer release of Treegloss: its tables have version {found}, "
            f"and this release knows {known()[-1]}. Nothing was changed."
        )
    return found


def upgrade(connection: Connection, to: str = "head") -> None:
    """Migrate inside the caller's transaction, so that it happens whole or not at all."""
    from alembic import command

    command.upgrade(_config(connection), to)


def convert(connection: Connection, since: str, project_id: int) -> None:
    """Do to a project's rows what the migrations after this version do to those that they find."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(_config(connection))
    for version in known()[known().index(since) + 1 :]:
        if step := getattr(scripts.get_revision(version).module, "convert", None):
            step(connection, project_id)


def _config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config

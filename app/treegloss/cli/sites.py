"""What the commands that work on a server's data share."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from treegloss.errors import UserError
from treegloss.server.platform import names
from treegloss.server.site import Site
from treegloss.settings import SECRETS, Settings, variable

Command = Callable[..., None]

ALONE = {
    "host": "127.0.0.1",
    "url": "",
    "behind_proxy": False,
    "run": "all",
    "keep_backups": 0,
} | dict.fromkeys(SECRETS, "")
"""Whatever the environment says: the demo must not add its administrator to a real server's database."""

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="By default, standard output.",
)


def with_site(
    create: bool = False, default: str = "data", settings: Sequence[str] = (), alone: bool = False
) -> Callable[[Command], Command]:
    """Adds --data and an option for each of these settings, and hands the command the site in that folder."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--data",
            type=click.Path(file_okay=False, path_type=Path),
            default=default,
            envvar="TREEGLOSS_DATA" if default == "data" else None,
            show_default=True,
            show_envvar=True,
            help="The folder that holds the database.",
        )
        @wraps(command)
        def opened(data: Path, **options: Any) -> None:
            # Libraries read these when they are imported. A service often has no home folder.
            cache = os.environ.setdefault("XDG_CACHE_HOME", str(data.resolve() / "cache"))
            os.environ.setdefault("MPLCONFIGDIR", f"{cache}/matplotlib")
            chosen = {name: options.pop(name) for name in settings}
            site = Site.open(data, create, **(ALONE if alone else {}), **chosen)
            try:
                command(site, **options)
            finally:
                site.close()

        decorated: Command = opened
        for name in reversed(settings):
            decorated = _option(name)(decorated)
        return decorated

    return decorate


def _option(name: str) -> Callable[[Command], Command]:
    field = Settings.model_fields[name]
    is_flag = field.annotation is bool
    notes = f"env var: {variable(name)}" + (f"; default: {field.default}" if field.default else "")
    metavar = None if is_flag else "N" if field.annotation is int else "TEXT"
    help = f"{field.description}  [{notes}]"
    return click.option(
        f"--{name.replace('_', '-')}", is_flag=is_flag, default=None, metavar=metavar, help=help
    )


def named(choices: dict[int, str], name: str | None, noun: str) -> int | None:
    """The id of the one with this name or number."""
    if name is None:
        return None
    found = [id for id, own in choices.items() if names.key(own) == names.key(name)]
    found = found or [id for id in choices if str(id) == name]
    if len(found) != 1:
        listed = ", ".join(f"{choices[id]} ({id})" for id in [*(found or choices)][:30]) or "none yet"
        raise UserError(f"“{name}” names {'more than one' if found else 'no'} {noun}. Choose from: {listed}.")
    return found[0]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console().print(table)

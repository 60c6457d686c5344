"""What the commands that work on a server's data share."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from treegloss.errors import UserError
from treegloss.services.site import DATABASE_FILE, Site

Command = Callable[..., None]


def with_site(create: bool = False, default: str = "data") -> Callable[[Command], Command]:
    """Adds --data, and hands the command the site in that folder."""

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
            if not create and not (data / DATABASE_FILE).exists():
                raise UserError(
                    f"There is no Treegloss database in {data}. Name the server's folder with --data."
                )
            site = Site.open(data)
            try:
                command(site, **options)
            finally:
                site.close()

        return opened

    return decorate


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console().print(table)

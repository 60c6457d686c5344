"""treegloss archive."""

import sys
from pathlib import Path

import click

from treegloss.cli.files import FILE, warn
from treegloss.cli.progress import progress_bar
from treegloss.cli.sites import print_table, with_site
from treegloss.cli.transfer import saving
from treegloss.errors import UserError
from treegloss.server.platform import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer.archive import packing, unpacking
from treegloss.server.transfer.archive.people import Person


@click.group()
def command() -> None:
    """Move a whole project to another server, as one file."""


@command.command()
@click.argument("project")
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True), required=True)
@with_site()
def export(site: Site, project: str, output: str) -> None:
    """Write a project's archive. The server need not be stopped."""
    access = projects.named(site.db, project)
    with saving(output) as file, progress_bar() as progress:
        rows = packing.write(access, file, progress)
    click.echo(
        f"Wrote the archive of {access.project.name}, with {rows.get('events', 0):,} events.", err=True
    )


@command.command("import")
@click.argument("file", type=FILE)
@click.option("--name", default="", help="The new project's name. By default, the one that it had.")
@click.option(
    "--person",
    "pairs",
    multiple=True,
    metavar="NAME=ACCOUNT",
    help="Give this person's role and work to an account of this server.",
)
@click.option("--match-names", is_flag=True, help="Give everybody else's to the account of the same name.")
@click.option("--preview", is_flag=True, help="Show the archive's people, and import nothing.")
@with_site(create=True)
def import_(
    site: Site, file: Path, name: str, pairs: tuple[str, ...], match_names: bool, preview: bool
) -> None:
    """Make a project from an archive, all or nothing. The server need not be stopped.

    People who are not mapped get new accounts. On a terminal, you are first asked about each namesake.
    """
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise UserError(f"--person takes NAME=ACCOUNT, not “{wrong[0]}”. --preview lists the names.")
    people = {person: account for person, _, account in (pair.partition("=") for pair in pairs)}
    with file.open("rb") as opened:
        if preview or (not pairs and not match_names and sys.stdin.isatty()):
            found = unpacking.preview(site.db, OPERATOR, opened, file.name, name).people
            rows = ((one.name, one.role or "", one.namesake or "", one.new_name) for one in found)
            print_table(("Person", "Role", "Namesake here", "Unless mapped, becomes"), rows)
            if preview:
                return
            people = {one.name: one.namesake for one in found if one.namesake and _is_same(one)}
        choices = unpacking.Choices(name=name, people=people, match_names=match_names)
        with progress_bar() as progress:
            result = unpacking.load(site.db, site.cache, opened, file.name, choices, progress)
    warn(result["warnings"], "Note")
    click.echo(result["message"])


def _is_same(person: Person) -> bool:
    return click.confirm(f"Is this server's {person.namesake} the archive's {person.name}?", err=True)

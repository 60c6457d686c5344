"""treegloss backup and treegloss restore."""

from pathlib import Path

import click

from treegloss.cli.progress import progress_bar
from treegloss.cli.sites import with_site
from treegloss.errors import UserError
from treegloss.server.activity import holdings
from treegloss.server.site import Site
from treegloss.wording import amounts


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The same as FILE.")
@with_site()
def backup(site: Site, file: Path | None, output: Path | None) -> None:
    """Write all of a server's data to FILE, or to its folder of backups. People can go on working."""
    with progress_bar() as progress:
        click.echo(site.backups.make(file or output, progress=progress))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite a database that is in use, after backing it up.")
@with_site(create=True)
def restore(site: Site, file: Path, replace: bool) -> None:
    """Fill a server's database from a backup. Stop the server first."""
    with site.exclusively(), progress_bar() as progress:
        if site.backups.has_data() and not replace:
            raise UserError(
                f"This database is in use, with {amounts(holdings.of_server(site.db))}. "
                "Choose another --data, or give --replace to overwrite it."
            )
        kept = site.backups.restore(file, site.cache.scratch(), progress)
        # Or people would start with empty models.
        site.jobs.drain(["quick"], ["training", "round"], progress)
    click.echo(f"Restored {file}." + (f" What it replaced is in {kept}." if kept else ""))

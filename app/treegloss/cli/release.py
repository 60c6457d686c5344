"""treegloss release."""

from contextlib import ExitStack
from typing import Any, get_args

import click

from treegloss.cli.files import crossings_option, warn
from treegloss.cli.progress import progress_bar
from treegloss.cli.sites import named, output_option, print_table, with_site
from treegloss.cli.transfer import print_options, saving, update_lexicon
from treegloss.errors import UserError
from treegloss.server.platform import Access
from treegloss.server.projects import projects
from treegloss.server.projects.deletion import DAYS
from treegloss.server.releases import deletion, differences, downloads, freezing, releases, report, statistics
from treegloss.server.site import Site
from treegloss.server.transfer import exports
from treegloss.server.transfer.exports import publishing

_SHARE = click.FloatRange(0, 100)


@click.group()
def command() -> None:
    """Freeze a project's accepted sentences under a name, and write them out."""


def _release(site: Site, project: str, name: str) -> tuple[Access, int]:
    access = projects.named(site.db, project)
    return access, named({one.id: one.name for one in releases.listed(access)}, name, "release") or 0


@command.command()
@click.argument("project")
@click.argument("name")
@click.option("--notes", default="", help="What its users should know.")
@click.option("--dev", type=_SHARE, help="The percentage for dev. By default as last time, and at first 10.")
@click.option("--test", type=_SHARE, help="The percentage for test, likewise. Train has the rest.")
@click.option("--seed/--no-seed", default=None, help="By default as last time, and at first with the seed.")
@with_site()
def add(site: Site, project: str, **plan: Any) -> None:
    """Make a release. The server need not be stopped."""
    access = projects.named(site.db, project)
    with progress_bar() as progress:
        result = freezing.make(access, site.cache, freezing.NewRelease.model_construct(**plan), progress)
    warn(releases.described(access, result["release"]).omissions, "Left out")
    warn(result["warnings"])
    click.echo(result["message"])


@command.command("list")
@click.argument("project")
@with_site()
def list_(site: Site, project: str) -> None:
    """List a project's releases, the newest first."""
    rows = []
    for one in releases.listed(projects.named(site.db, project)):
        changes = (f"{one.differences.get(kind, 0):,}" if one.previous else "" for kind in differences.KINDS)
        rows.append((one.name, f"{one.created_at:%Y-%m-%d}", f"{one.total():,}", *changes))
    print_table(("Release", "Made", "Sentences", *map(str.capitalize, differences.KINDS)), rows)


@command.command()
@click.argument("project")
@click.argument("name")
@output_option
@click.option("--json", "as_json", is_flag=True, help="Write the statistics as the API gives them.")
@with_site()
def show(site: Site, project: str, name: str, output: str, as_json: bool) -> None:
    """Write a release's notes, statistics and changes, as a text to ship with it."""
    access, release_id = _release(site, project, name)
    with saving(output) as file:
        if as_json:
            file.write(f"{statistics.of_release(access, release_id).model_dump_json()}\n".encode())
        else:
            file.writelines(line.encode() for line in report.written(access, release_id))


@command.command()
@click.argument("project")
@click.argument("name")
@output_option
@click.option("--to", "format", help="The format. By default it follows from the output's extension.")
@click.option(
    "--split",
    type=click.Choice(get_args(downloads.Part)),
    default="whole",
    show_default=True,
    help="“each” writes a zip with a file for each split, and the report. It needs --to.",
)
@click.option("--separate", is_flag=True, help="Write a zip with a file for each document. It needs --to.")
@crossings_option
@print_options(*publishing.LEXICON)
@with_site()
def export(site: Site, project: str, name: str, output: str, format: str | None, **options: Any) -> None:
    """Write a release or one of its splits, after saying what the format cannot hold."""
    access, release_id = _release(site, project, name)
    if not format and (options["separate"] or options["split"] == "each"):
        raise UserError("Name the format of the files in the zip with --to.")
    usual = exports.usual_format(access).name if output == "-" else None
    format = exports.format_named(access, format or usual, output).name
    request = downloads.ReleaseRequest(
        format=format, options={"crossings": options.pop("crossings")}, **options
    )
    with ExitStack() as stack:
        with progress_bar() as progress:
            update_lexicon(site, access, format, progress)
            file = stack.enter_context(downloads.prepared(access, site.models, release_id, request, progress))
        warn(map(str, file.omissions), "Left out")
        warn(file.warnings)
        stack.enter_context(saving(output)).writelines(file.chunks())
    click.echo(f"Wrote {file.summary}.", err=True)


@command.command()
@click.argument("project")
@click.argument("name")
@with_site()
def delete(site: Site, project: str, name: str) -> None:
    """Delete a release. For a time, a manager can undo that on the page of releases."""
    access, release_id = _release(site, project, name)
    own = releases.described(access, release_id).name
    deletion.delete(access, release_id, own)
    click.echo(f"Deleted release {own}. For {DAYS} days you can undo that, under Data → Releases.")

"""treegloss log and treegloss erase."""

from datetime import datetime

import click

from treegloss.cli.progress import spinner
from treegloss.cli.sites import output_option, with_site
from treegloss.errors import UserError
from treegloss.services import accounts, erasure, holdings, log, log_scope, names, projects
from treegloss.services.site import Site
from treegloss.wording import amounts

_DAY = click.DateTime(["%Y-%m-%d"])


def _named(choices: dict[int, str], name: str | None, noun: str) -> int | None:
    if name is None:
        return None
    found = [id for id, own in choices.items() if names.key(own) == names.key(name)]
    found = found or [id for id in choices if str(id) == name]
    if len(found) != 1:
        known = ", ".join(f"{id} ({own})" for id, own in choices.items()) or "none"
        raise UserError(f"“{name}” is not the name or the number of one {noun}. This project has {known}.")
    return found[0]


@click.command()
@click.argument("project")
@output_option
@click.option("--to", "format", type=click.Choice(log.FORMATS), help="By default csv for .csv, else jsonl.")
@click.option("--summaries", is_flag=True, help="A row for each person and sentence, in place of the events.")
@click.option("--names", "with_names", is_flag=True, help="Give people's names besides their pseudonyms.")
@click.option("--user", help="Only this person's.")
@click.option("--document", help="Only those of this document, by name or number.")
@click.option("--study", help="Only those of this study, by name or number.")
@click.option("--condition", help="Only those under this condition.")
@click.option(
    "--type", "types", multiple=True, help="Only events of this type. It can be given several times."
)
@click.option("--since", type=_DAY, help="The first day, in UTC.")
@click.option("--until", type=_DAY, help="The last day, in UTC.")
@with_site()
def command(
    site: Site,
    project: str,
    output: str,
    format: str | None,
    summaries: bool,
    with_names: bool,
    user: str | None,
    document: str | None,
    study: str | None,
    condition: str | None,
    types: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
) -> None:
    """Write the events of a project and its studies, or their summaries."""
    access = projects.named(site, project)
    wanted = log_scope.Filter.model_construct(
        user=accounts.named(site, user).id if user else None,
        document=_named(log_scope.documents(access), document, "document"),
        study=_named(log_scope.studies(access), study, "study"),
        condition=condition,
        type=list(types),
        since=since and since.date(),
        until=until and until.date(),
    )
    format = format or ("csv" if output.lower().endswith(".csv") else "jsonl")
    parts = log.export(
        access, format, with_names, table="summaries" if summaries else "events", filter=wanted
    )
    with spinner("Writing the log", output), click.open_file(output, "wb") as file:
        file.writelines(part.encode() for part in parts)


@click.command()
@click.argument("name")
@click.option("--keep-annotations", is_flag=True, help="Keep their accepted annotations, with no author.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@with_site()
def erase(site: Site, name: str, keep_annotations: bool, yes: bool) -> None:
    """Erase a person from the server, at their request."""
    user = accounts.named(site, name)
    if not yes:
        annotations, traces = holdings.of_person(site, user.id)
        lost = amounts(traces if keep_annotations else annotations | traces) or "no work"
        click.confirm(f"This cannot be undone. Erase the account {user.name}, with {lost}?", abort=True)
    with spinner("Erasing"):
        rest = erasure.from_server(site, None, user.id, keep_annotations=keep_annotations)
    click.echo(f"Erased {user.name}. {rest}")

"""treegloss log and treegloss erase."""

from typing import Any

import click

from treegloss.cli.progress import spinner
from treegloss.cli.sites import named, output_option, with_site
from treegloss.server.accounts import accounts
from treegloss.server.activity import erasure, holdings, log, log_scope
from treegloss.server.activity.summaries import pending
from treegloss.server.corpus import documents
from treegloss.server.platform import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.releases import keeping
from treegloss.server.site import Site
from treegloss.wording import amounts

_DAY = click.DateTime(["%Y-%m-%d"])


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
@click.option("--type", multiple=True, help="Only events of this type. It can be given several times.")
@click.option("--since", type=_DAY, help="The first day, in UTC.")
@click.option("--until", type=_DAY, help="The last day, in UTC.")
@with_site()
def command(
    site: Site, project: str, output: str, format: str | None, summaries: bool, with_names: bool, **only: Any
) -> None:
    """Write the events of a project and its studies, or their summaries."""
    access = projects.named(site.db, project)
    studies = {id: group.name for id, group in log_scope.groups(access).items()}
    only.update(
        user=only["user"] and accounts.named(site.db, only["user"]).id,
        document=named(documents.listed(access), only["document"], "document"),
        study=named(studies, only["study"], "study"),
        **{day: only[day] and only[day].date() for day in ("since", "until")},
    )
    wanted = log_scope.LogFilter.model_construct(**only)
    format = format or ("csv" if output.lower().endswith(".csv") else "jsonl")
    if summaries and (job_id := pending(access)):  # No server may be there to make them.
        site.jobs.run(job_id)
    table = "summaries" if summaries else "events"
    parts = log.export(log_scope.of_project(access, wanted), format, with_names, table)
    with spinner("Writing the log", output), click.open_file(output, "wb") as file:
        file.writelines(part.encode() for part in parts)


@click.command()
@click.argument("name")
@click.option("--keep-annotations", is_flag=True, help="Keep their accepted annotations, with no author.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@with_site()
def erase(site: Site, name: str, keep_annotations: bool, yes: bool) -> None:
    """Erase a person from the server, at their request."""
    user = accounts.named(site.db, name)
    if not yes:
        annotations, traces = holdings.of_person(site.db, user.id)
        lost = amounts(traces if keep_annotations else annotations | traces) or "no work"
        kept = keeping.of_person(site.db, user.id)
        question = f"{kept} This cannot be undone. Erase the account {user.name}, with {lost}?"
        click.confirm(question.lstrip(), abort=True)
    with spinner("Erasing"):
        rest = erasure.erase(site.db, site.cache, OPERATOR, user.id, keep_annotations=keep_annotations)
    click.echo(f"Erased {user.name}. {rest}")

"""treegloss project."""

from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.sites import print_table, with_site
from treegloss.server.accounts import accounts
from treegloss.server.corpus import progress
from treegloss.server.learning import status, updates
from treegloss.server.platform import OPERATOR, Json
from treegloss.server.platform.permissions import ROLES
from treegloss.server.projects import members, projects
from treegloss.server.projects.tasks import TASKS, task_named
from treegloss.server.site import Site

_CHOICES = {name: setting for task in TASKS for name, setting in projects.choices(task).items()}
_setting_options = files.options(
    click.option("--description"),
    *(
        click.option(f"--{name}", type=click.Choice(list(setting.choices)), help=f"{setting.title}.")
        for name, setting in _CHOICES.items()
    ),
    click.option("--encoder", help="A pretrained model's hub name or folder."),
    click.option("--no-encoder", is_flag=True, help="Use the built-in network alone."),
    click.option("--head-rules", type=files.FILE, help="A file in disco-dop's format."),
    click.option("--no-head-rules", is_flag=True, help="Drop the head rules."),
)


def _settings(
    encoder: str | None, no_encoder: bool, head_rules: Path | None, no_head_rules: bool, **chosen: str | None
) -> Json:
    settings: Json = {name: value for name, value in chosen.items() if value}
    if encoder or no_encoder:
        settings["encoder"] = "" if no_encoder else encoder
    if head_rules or no_head_rules:
        settings["head_rules"] = head_rules and projects.text_setting(
            head_rules.name, head_rules.read_bytes()
        )
    return settings


@click.group()
def command() -> None:
    """Manage projects and their members."""


@command.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(list(TASKS)), default="trees", show_default=True)
@_setting_options
@with_site(create=True)
def add(site: Site, name: str, kind: str, description: str | None, **options: Any) -> None:
    """Make a project."""
    access = projects.create(site.db, OPERATOR, name, description or "", _settings(**options), kind)
    click.echo(f"Made the project {access.project.name} in {site.folder}.")


@command.command("list")
@with_site()
def list_(site: Site) -> None:
    """List the projects."""
    columns = ("seed", "accepted", "skipped", "open")
    rows = []
    for access in projects.open_to(site.db, OPERATOR):
        counts = progress.totals(progress.documents(access))
        rows.append((access.project.name, access.project.task, *(getattr(counts, name) for name in columns)))
    print_table(("Name", "Kind", "Seed", "Accepted", "Skipped", "To do"), rows)


@command.command()
@click.argument("name")
@with_site()
def show(site: Site, name: str) -> None:
    """Show a project's settings, members, progress and model."""
    access = projects.named(site.db, name)
    counts = progress.totals(progress.documents(access))
    model = status.of_project(access, counts)
    rows = {
        "Kind": access.project.task,
        **{
            name.capitalize(): access.project.settings[name] for name in projects.choices(access.project.task)
        },
        **task_named(access.project.task).describe_settings(access.project),
        "Members": ", ".join(f"{member.user.name} ({member.role})" for member in members.listed(access)),
        "Sentences": "{seed} seed, {accepted} accepted, {skipped} skipped, {open} to do".format(
            **dict(counts)
        ),
        "Guides": ", ".join(model.guides),
        "Training": model.training and f"{model.training.stage} ({model.training.fraction:.0%})",
        "Problem": model.problem,
    }
    print_table(
        ("Project", ""),
        [("Name", access.project.name), *((key, value or "none") for key, value in rows.items())],
    )


@command.command("set")
@click.argument("name")
@click.option("--name", "new_name", help="A new name.")
@_setting_options
@with_site()
def set_(site: Site, name: str, new_name: str | None, description: str | None, **options: Any) -> None:
    """Change a project's settings."""
    projects.configure(projects.named(site.db, name), _settings(**options), new_name, description)
    click.echo("Saved the settings.")


@command.command()
@click.argument("name")
@click.argument("user")
@click.option("--role", type=click.Choice(list(ROLES)), default="annotator", show_default=True)
@click.option("--remove", is_flag=True, help="Remove the member. Their work stays.")
@with_site()
def member(site: Site, name: str, user: str, role: str, remove: bool) -> None:
    """Add a member, change their role or remove them."""
    account = accounts.named(site.db, user)
    members.set_role(projects.named(site.db, name), account.id, None if remove else role)
    click.echo(f"{account.name} {'is no longer a member' if remove else f'now has the role of {role}'}.")


@command.command()
@click.argument("name")
@with_site()
def train(site: Site, name: str) -> None:
    """Ask the server to train the project's model again."""
    updates.train_again(projects.named(site.db, name))
    click.echo("The server trains the model again: now, or when it next starts.")

"""The command line. A command's module is imported only when it runs, so that --help is quick."""

from importlib import import_module
from typing import Any

import click

from treegloss.cli.loading import collector_paused
from treegloss.errors import UserError

COMMANDS = {
    "demo": ("serve:demo", "Make a demo project and serve it."),
    "serve": ("serve:serve", "Run the server."),
    "user": ("user:command", "Manage accounts."),
    "project": ("project:command", "Manage projects and their members."),
    "import": ("transfer:import_", "Add sentences, trees or glossed text to a project."),
    "export": ("transfer:export", "Write a project's annotations to a file."),
    "release": ("release:command", "Freeze a project's corpus under a name, and write it out."),
    "archive": ("archive:command", "Move a whole project to another server, as one file."),
    "log": ("log:command", "Write a project's events, or their summaries, to a file."),
    "erase": ("log:erase", "Erase a person from the server, at their request."),
    "backup": ("backup:backup", "Write all of a server's data to one file."),
    "restore": ("backup:restore", "Fill a server's database from a backup."),
    "parse": ("parse:command", "Parse sentences with a parser trained on a treebank."),
    "gloss": ("gloss:command", "Gloss sentences with a glosser trained on glossed text."),
    "evaluate": ("evaluate:command", "Score the parser or the glosser against gold analyses."),
    "simulate": ("simulate:command", "Compare ways of choosing sentences, on an annotated corpus."),
    "agreement": ("agreement:command", "Measure how far annotators' files agree."),
    "search": ("search:command", "Find a pattern in files of trees or glossed text."),
    "inspect": ("inspect:command", "Tell a file's format and count its sentences."),
    "check": ("check:command", "List the places where a file breaks a scheme."),
    "convert": ("convert:command", "Write a file in another format."),
    "rewrite": ("rewrite:command", "Change the trees of a file by rules."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name][0].split(":")
        with collector_paused():
            return getattr(import_module(f"{__name__}.{module}"), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="treegloss")
def main() -> None:
    """Build treebanks and glossed text, with models that learn from every sentence."""

"""treegloss import and export."""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import click

from treegloss.cli.files import INPUT, afresh_option, arcs_option, crossings_option, warn
from treegloss.cli.files import options as several
from treegloss.cli.progress import progress_bar
from treegloss.cli.sites import named, output_option, print_table, with_site
from treegloss.cli.updating import update
from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.server.accounts import accounts
from treegloss.server.corpus import documents
from treegloss.server.lexicon import index
from treegloss.server.platform import Access, jobs
from treegloss.server.projects import projects
from treegloss.server.projects.tasks import TASKS
from treegloss.server.site import Site
from treegloss.server.texts import texts
from treegloss.server.transfer import exports, glossing_projects, imports, updates, uploads
from treegloss.server.transfer.exports import publishing, selections
from treegloss.server.transfer.imports import intake
from treegloss.server.transfer.imports.media import is_recording
from treegloss.server.transfer.uploads import Given


def print_options(*lexicons: str) -> Any:
    """The options of web sites, Word and LaTeX."""
    return several(
        click.option("--title", default="", help="For print and web sites: the title, if not the usual one."),
        click.option(
            "--tier",
            "tiers",
            metavar="NAME",
            multiple=True,
            help="For print and web sites: publish this tier too. May be repeated.",
        ),
        click.option(
            "--lexicon",
            type=click.Choice(lexicons),
            default=lexicons[0],
            show_default=True,
            help="For print and web sites: which entries to publish.",
        ),
        click.option("--sound/--no-sound", default=True, help="Whether a web site has the recordings."),
    )


def update_lexicon(site: Site, access: Access, format: str, progress: Progress) -> None:
    """Before it is published, have the lexicon take in the sentences. There may be no server to do that."""
    for job in jobs.recent(access, index.KIND) if exports.format_named(access, format).for_print else ():
        site.jobs.run(job.id, progress)


def _titles(access: Access) -> dict[int, str]:
    return {text.id: text.title for text in texts.listed(access)[0]}


def saving(path: str) -> AbstractContextManager[IO[bytes]]:
    """An older file of that name stays until the new one is whole."""
    return (
        click.open_file(path, "wb") if path == "-" or Path(path).is_char_device() else _replacing(Path(path))
    )


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


@click.command("import")
@click.argument("project")
@click.argument("files", nargs=-1, type=INPUT)
@click.option(
    "--glosses-of", metavar="PROJECT", help="In place of files: a glossing project's accepted sentences."
)
@click.option(
    "--as",
    "purpose",
    type=click.Choice(["sentences", "seed", "finished", *TASKS, "reference", "update"]),
    required=True,
    help="Sentences to annotate, a seed, finished annotation, trees or glosses to correct, a reference, "
    "or an update of the sentences that the project has.",
)
@click.option("--from", "format", help="The format. By default it is recognised from the content.")
@click.option(
    "--map", "roles", multiple=True, metavar="NAME=ROLE", help="The role of a tier, marker or column."
)
@click.option("--annotator", help="The member whose finished annotation it is.")
@click.option("--merge", is_flag=True, help="Make one document of all files.")
@click.option(
    "--finished", is_flag=True, help="In an update, accept the analyses that wait to be corrected here."
)
@click.option(
    "--preview",
    is_flag=True,
    help="Show the counts, the mapping and the warnings, or what an update would change, and import nothing.",
)
@with_site()
def import_(
    site: Site,
    project: str,
    files: tuple[Path, ...],
    roles: tuple[str, ...],
    annotator: str | None,
    **options: Any,
) -> None:
    """Add files, zips or folders to a project, each all or nothing. The server need not be stopped."""
    access, is_preview = projects.named(site.db, project), options.pop("preview")
    if wrong := [role for role in roles if "=" not in role]:
        raise UserError(f"--map takes NAME=ROLE, not “{wrong[0]}”. --preview lists the names and the roles.")
    mapping = {name: role for name, _, role in (role.rpartition("=") for role in roles)}
    user_id = accounts.named(site.db, annotator).id if annotator else None
    if bool(files) == bool(other := options.pop("glosses_of")):
        raise click.UsageError("Name some FILES, or else a project with --glosses-of.")
    taken = (
        [glossing_projects.take(access, site.cache, projects.named(site.db, other).project.id).id]
        if other
        else []
    )
    click.get_current_context().call_on_close(lambda: uploads.remove(access, taken))
    if options["purpose"] == updates.KIND:
        wanted = updates.Choices.model_construct(mapping=mapping, annotator=user_id, **options)
        update(site, access, files, wanted, is_preview, taken)
        return
    if options.pop("finished"):
        raise UserError("--finished goes with --as update. To import finished annotation, use --as finished.")
    choices = intake.Choices.model_construct(mapping=mapping, annotator=user_id, **options)
    given = [Given(path.resolve().name, path) for path in files] or uploads.opened(access, taken)
    is_set = choices.merge or any(is_recording(one.name) for one in given)
    for some in [given] if is_set else [[one] for one in given]:
        if is_preview:
            _show(imports.preview(access, site.cache, some, choices, seconds=None))
            continue
        with progress_bar() as progress:
            result = imports.load_all(access, site.cache, some, choices, progress)
        warn(result["warnings"])
        click.echo(result["message"])


def _show(preview: imports.ImportPreview) -> None:
    if counts := preview.counts:
        click.echo(f"{preview.title}: {', '.join(f'{n:,} {name}' for name, n in counts.items() if n)}.")
    if fields := preview.mapping:
        rows = ((f.name, f.role, ", ".join(f.roles), "".join(f.samples[:1])[:40]) for f in fields)
        print_table(("Name", "Role", "Could be", "For example"), rows)
    for document in preview.documents:
        click.echo(f"New document: {document.name} ({document.sentences:,})")
    if preview.versions:
        click.echo(f"Annotations of the project's sentences: {preview.versions:,}")
    warn(preview.warnings)
    if preview.problem:
        raise UserError(preview.problem)


@click.command()
@click.argument("project")
@output_option
@click.option("--to", "format", help="The format. By default it follows from the output's extension.")
@click.option(
    "--select",
    "selection",
    type=click.Choice(list(selections.SELECTIONS)),
    default=selections.USUAL,
    show_default=True,
    help="Which sentences. “all” is the accepted ones and the seed; “accepted” is without the seed.",
)
@click.option("--document", help="Only the document with this name or number.")
@click.option("--text", help="Only the text with this title or number.")
@click.option("--annotator", help="Only this person's work.")
@click.option("--guess", is_flag=True, help="Add the unfinished sentences, with the model's guesses.")
@click.option("--details", is_flag=True, help="Add each sentence's status, annotator and discussion.")
@click.option("--separate", is_flag=True, help="Write a zip with a file for each document. It needs --to.")
@crossings_option
@arcs_option
@afresh_option
@print_options(*publishing.LEXICON, publishing.ALONE)
@click.option(
    "--check",
    is_flag=True,
    help="Say what would be left out, name every sentence that would lose something, and write nothing.",
)
@with_site()
def export(
    site: Site, project: str, output: str, format: str | None, check: bool, text: str | None, **options: Any
) -> None:
    """Write a project's annotations, after saying what is left out and what the format cannot hold."""
    access = projects.named(site.db, project)
    if options["separate"] and not format:
        raise UserError("With --separate, name the format of the files in the zip with --to.")
    usual = exports.usual_format(access).name if output == "-" else None
    visible = {document.id: document.name for document in documents.visible(access, references=True)}
    options.update(
        format=exports.format_named(access, format or usual, output).name,
        options={name: options.pop(name) for name in ("crossings", "arcs")}
        | ({"layout": "afresh"} if options.pop("afresh") else {}),
        document=named(visible, options["document"], "document"),
        text_id=text and named(_titles(access), text, "text"),
        annotator=options["annotator"] and accounts.named(site.db, options["annotator"]).id,
    )
    with ExitStack() as stack:
        with progress_bar() as progress:
            update_lexicon(site, access, options["format"], progress)
            for training in jobs.recent(access, "train") if options["guess"] else ():
                site.jobs.run(training.id, progress)  # There may be no server to run it.
            file = stack.enter_context(
                exports.prepared(access, site.models, exports.Request(**options), progress)
            )
        if check:
            lines = [f"Left out: {omission}" for omission in file.omissions]
            lines += [f"{loss.what}: {', '.join(loss.names)}".removesuffix(": ") for loss in file.losses]
            click.echo("\n".join(lines) or "Nothing is lost.")
            return
        warn(map(str, file.omissions), "Left out")
        warn(file.warnings)
        stack.enter_context(saving(output)).writelines(file.chunks())
    click.echo(f"Wrote {file.summary}.", err=True)

"""treegloss serve and treegloss demo."""

import logging
import os
from collections.abc import Callable
from typing import Any

import click

from treegloss.cli.sites import with_site
from treegloss.services import accounts
from treegloss.services import demo as demo_project
from treegloss.services.site import Site
from treegloss.web import serving
from treegloss.web.app import DEFAULT_UPLOAD_MB, create_app


def _option(name: str, **settings: Any) -> Callable:
    variable = "TREEGLOSS_" + name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, envvar=variable, show_default=True, show_envvar=True, **settings)


_port = _option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")


@click.command()
@with_site(create=True)
@_option("--host", default="127.0.0.1", help="The address to listen on; 0.0.0.0 for all.")
@_port
@_option(
    "--workers",
    type=click.IntRange(1, 64),
    default=min(4, max(2, os.cpu_count() or 2)),
    help="Web processes.",
)
@_option(
    "--max-upload-mb", type=click.IntRange(1, 256), default=DEFAULT_UPLOAD_MB, help="The largest upload."
)
@_option("--behind-proxy", is_flag=True, help="An HTTPS proxy is in front: trust its X-Forwarded headers.")
def serve(site: Site, host: str, port: int, workers: int, max_upload_mb: int, behind_proxy: bool) -> None:
    """Migrate the database, then run the web server and the job workers."""

    def greet(url: str) -> None:
        click.echo(f"Treegloss is serving {site.folder} at {url}")
        if not accounts.has_administrator(site):
            click.echo(
                "There is no administrator yet. Open this link to become the first one. It works once:"
            )
            click.echo(f"{url}/welcome/{accounts.make_link(site, None, None)}")

    _run(site, host, port, workers, greet, max_upload_mb=max_upload_mb, behind_proxy=behind_proxy)


@click.command()
@with_site(create=True, default="demo-data")
@_port
def demo(site: Site, port: int) -> None:
    """Make the demo projects if they are absent, serve them, and print a link that signs you in."""

    def greet(url: str) -> None:
        user = demo_project.ensure(site)
        site.jobs.drain(("quick",))
        click.echo("Open this link, which works once. Ctrl-C stops the server.", err=True)
        click.echo(f"{url}/enter/{accounts.make_link(site, None, user.id)}")

    _run(site, "127.0.0.1", port, 2, greet)


def _run(
    site: Site, host: str, port: int, workers: int, greet: Callable[[str], None], **options: Any
) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    with serving.exclusively(site):
        listener = serving.listen(host, port)
        click.echo(
            "Loading the models. After an installation they are compiled first, in a minute or so.", err=True
        )
        app = create_app(site, **options)
        serving.warm_up(app)
        shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        greet(f"http://{shown}:{listener.getsockname()[1]}")
        serving.Supervisor(site, app, listener, workers).run()

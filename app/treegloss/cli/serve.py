"""treegloss serve and treegloss demo."""

import gc
import logging
from collections.abc import Callable

import click

from treegloss.cli.loading import collector_paused
from treegloss.cli.sites import with_site
from treegloss.server import serving
from treegloss.server.accounts import accounts
from treegloss.server.app import create_app
from treegloss.server.demo import ensure
from treegloss.server.platform import OPERATOR
from treegloss.server.platform.web import logs
from treegloss.server.site import Site
from treegloss.settings import SECRETS, Settings

log = logging.getLogger(__name__)


@click.command()
@with_site(create=True, settings=[name for name in Settings.model_fields if name not in SECRETS])
def serve(site: Site) -> None:
    """Migrate the database, then run the web server and the job workers."""

    def greet(url: str) -> None:
        click.echo(f"Treegloss is serving {site.folder} at {url}")
        if not accounts.has_administrator(site.db):
            click.echo(
                "There is no administrator yet. Open this link to become the first one. It works once:"
            )
            click.echo(f"{url}/welcome/{accounts.make_link(site.db, OPERATOR, None)}")

    _run(site, greet)


@click.command()
@with_site(create=True, default="demo-data", settings=["port"], alone=True)
def demo(site: Site) -> None:
    """Make the demo projects if they are absent, serve them, and print a link that signs you in."""

    def greet(url: str) -> None:
        user = ensure(site.db, site.cache)
        site.close()
        serving.run_apart(lambda: site.jobs.drain(("quick",)))
        click.echo("Open this link, which works once. Ctrl-C stops the server.", err=True)
        click.echo(f"{url}/enter/{accounts.make_link(site.db, OPERATOR, user.id)}")

    _run(site, greet)


def _run(site: Site, greet: Callable[[str], None]) -> None:
    host, port = site.settings.host, site.settings.port
    logs.configure(site.settings.log_level)
    with site.exclusively():
        listener = None if site.settings.run == "jobs" else serving.listen(host, port)
        log.info("Loading the models. After an installation they are compiled first, in a minute or so.")
        with collector_paused():
            app = create_app(site)
            gc.freeze()
        serving.warm_up(site, app)
        if listener:
            shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
            greet(site.settings.url.rstrip("/") or f"http://{shown}:{listener.getsockname()[1]}")
        else:
            click.echo(f"Treegloss is running the jobs of {site.folder}")
        serving.Supervisor(site, app, listener).run()

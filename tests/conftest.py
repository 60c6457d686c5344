"""Fixtures: a site in a temporary folder, a real server, and a real browser."""

import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.support import PASSWORD, sites
from tests.support.editor import Editor
from tests.support.server import Server

from treegloss.services import accounts, permissions
from treegloss.services.site import Site
from treegloss.web.app import create_app

BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def _site_with_users(tmp_path_factory):
    site = Site.open(tmp_path_factory.mktemp("template"))
    sites.add_users(site)
    site.close()
    return site.folder


@pytest.fixture
def site(tmp_path, _site_with_users):
    """Its jobs wait until ``site.jobs.drain()``."""
    site = Site(shutil.copytree(_site_with_users, tmp_path / "site"))
    yield site
    site.close()


@pytest.fixture
def make_project(site):
    return partial(sites.make_project, site)


@pytest.fixture
def make_glossing(site):
    return partial(sites.make_glossing, site)


@pytest.fixture
def access(site):
    return lambda name, project_id: permissions.enter(site, accounts.named(site, name), project_id)


@pytest.fixture
def app(site):
    app = create_app(site)
    app.testing = True
    return app


@pytest.fixture
def client(app):
    """Makes a test client that sends the CSRF header, signed in if given a name."""

    def make(name=None):
        client = app.test_client()
        client.environ_base["HTTP_X_CSRFTOKEN"] = client.get("/api/session").json["csrf"]
        if name:
            assert client.post("/api/session", json={"name": name, "password": PASSWORD}).status_code == 200
        return client

    return make


@pytest.fixture
def editor(client):
    return lambda name, project_id: Editor(client(name), project_id)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    sites.add_users(server.site)
    yield server.start()
    server.stop()


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)


@pytest.fixture
def open_page(server, browser):
    """Makes a page in a browser of its own. An error in its console fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    def make(name=None, path="/", **options):
        context = browser.new_context(
            base_url=server.url, **{"viewport": {"width": 1366, "height": 768}, **options}
        )
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        if name:
            cookies = server.client(name).cookies
            context.add_cookies([{"name": c.name, "value": c.value, "url": server.url} for c in cookies])
        page = context.new_page()
        page.goto(path)
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors

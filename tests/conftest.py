"""Fixtures: a site in a temporary folder, a real server, and a real browser."""

import gc
import os
import shutil
from functools import cache, partial
from pathlib import Path

import pytest
from huggingface_hub import constants as hub_settings
from jinja2 import FileSystemBytecodeCache
from playwright.sync_api import expect, sync_playwright
from tests.support import browsers, compiling, programs, sites
from tests.support.editor import Editor
from tests.support.encoders import save_encoder
from tests.support.hub import Hub
from tests.support.server import Server

from treegloss.parser import encoder
from treegloss.server.accounts import accounts
from treegloss.server.app import create_app
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.site import Site

# Otherwise every site would make its own font cache.
os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Run every test of a site on PostgreSQL.")
    parser.addoption("--download", action="store_true", help="Fetch the default encoder if it is missing.")
    parser.addoption("--kills", type=int, default=3, help="How many processes the test of SIGKILL kills.")
    parser.addoption("--walk-steps", type=int, default=200, help="The least steps of a walk in each editor.")
    parser.addoption("--walk-seed", type=int, default=0, help="The seed of those walks.")
    parser.addoption("--lifecycle-runs", type=int, help="How many random runs the lifecycle's test makes.")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, because tests of browsers and servers often wait."""
    return min(4, 2 * (os.cpu_count() or 1))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the slow files. The long ones go first, so that no worker is left alone with one at the end."""
    slow = "test_walk", "state_machine", "journey", "tests/faults", "tests/deployment", "outages", "bounds"
    slow += "test_database", "test_serving", "test_isolation", "test_blind_work", "test_studies_secrets"
    slow += "test_encodings", "test_live_models", "test_keeping", "test_undisturbed", "test_showing"
    long = *slow, "tests/workspace", "tests/browser", ""
    ranks = {item: next(n for n, part in enumerate(long) if part in item.location[0]) for item in items}
    items.sort(key=ranks.get)
    for item in items:
        if ranks[item] < len(slow):
            item.add_marker("slow")


def pytest_collection_finish():
    """The collector would walk all that has been imported again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_generate_tests(metafunc):
    """The tests that are marked run on both databases."""
    is_wanted = metafunc.definition.get_closest_marker("both_databases")
    if is_wanted and "database" in metafunc.fixturenames and not metafunc.config.option.postgresql:
        metafunc.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])


@pytest.fixture(scope="session", autouse=True)
def _no_hub(tmp_path_factory):
    """No test, nor any process of one, reaches the hub or this machine's models. Gives the real settings."""
    home = tmp_path_factory.mktemp("models")
    settings = {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub"), "HF_HUB_OFFLINE": "1"}
    real = {name: getattr(hub_settings, name) for name in settings}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
            patch.setattr(hub_settings, name, value)
        yield real


@pytest.fixture
def default_encoder(request, monkeypatch, _no_hub):
    for name, value in _no_hub.items():
        monkeypatch.setattr(hub_settings, name, value)
    if not (request.config.option.download or encoder.is_at_hand(encoder.DEFAULT_ENCODER)):
        pytest.skip("The default encoder is not on this machine. Run: make encoder")
    return encoder.Encoder(encoder.DEFAULT_ENCODER)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands in for the hub, with a tiny model under the default's name."""
    save_encoder(tmp_path / "served")
    with Hub(tmp_path / "served") as server:
        for name, value in {
            "HF_HOME": str(tmp_path / "models"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "DOWNLOAD_CHUNK_SIZE": 10_000,
        }.items():
            monkeypatch.setattr(hub_settings, name, value)
        yield server
        server.shutdown()


@pytest.fixture
def database(request):
    return "postgresql" if request.config.option.postgresql else "sqlite"


@pytest.fixture(scope="session")
def postgresql():
    with programs.PostgreSQL() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def _site_with_users(tmp_path_factory):
    @cache
    def make(cluster):
        site = Site.open(tmp_path_factory.mktemp("template"), database_url=cluster and cluster.create())
        sites.add_users(site)
        site.close()
        return site

    return make


@pytest.fixture
def site(request, tmp_path, database, _site_with_users):
    """Its jobs wait until ``site.jobs.drain()``."""
    cluster = request.getfixturevalue("postgresql") if database == "postgresql" else None
    template = _site_with_users(cluster)
    folder = shutil.copytree(template.folder, tmp_path / "site")
    if cluster:
        sites.configure(
            folder, database_url=cluster.create(template.settings.database_url.get_secret_value())
        )
    site = Site(folder)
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
    return lambda name, project_id: permissions.enter(site.db, accounts.named(site.db, name), project_id)


@pytest.fixture(scope="session")
def _compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture(scope="session", autouse=True)
def _compiled_once():
    with compiling.shared():
        yield


@pytest.fixture
def app(site, _compiled_templates):
    app = create_app(site)
    app.jinja_env.bytecode_cache = _compiled_templates
    app.testing = True
    return app


@pytest.fixture
def client(app, site):
    """Makes a test client that sends the CSRF header, signed in if given a name."""

    def make(name=None):
        client = app.test_client()
        client.environ_base["HTTP_X_CSRFTOKEN"] = client.get("/api/session").json["csrf"]
        if name:  # By a link, because checking a password is slow on purpose.
            link = accounts.make_link(site.db, OPERATOR, accounts.named(site.db, name).id)
            assert client.get(f"/enter/{link}").status_code == 302
        return client

    return make


@pytest.fixture
def editor(client):
    return lambda name, project_id: Editor(client(name), project_id)


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    url = request.getfixturevalue("postgresql").create() if request.config.option.postgresql else ""
    server = Server(tmp_path_factory.mktemp("server"), database_url=url)
    sites.add_users(server.site)
    yield server.start()
    server.stop()


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield browsers.launch(playwright)


@pytest.fixture
def open_page(server, browser):
    """Makes a page in a browser of its own. An error in its console fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    def make(name=None, path="/", **options):
        context = browser.new_context(base_url=server.url, **{"viewport": browsers.VIEWPORT, **options})
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        if name:
            browsers.sign_in(context, server, name)
        page = context.new_page()
        page.goto(path)
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors

"""Two hosts that share PostgreSQL and Redis. One runs no jobs, and stands between nginx and PgBouncer."""

import json
import re
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, select
from tests.support import PASSWORD, programs, seed_trees, sites, wait_for
from tests.support.editor import Editor, phrase, suggested
from tests.support.server import Client, Server

from treegloss.server.accounts import accounts
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.site import Site

DOCS = Path(__file__).parents[2] / "docs/deployment.md"


def nginx(folder, port, upstream):
    """With the configuration from the docs."""
    key = [
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:prime256v1",
        "-nodes",
        "-keyout",
        "example.org.key",
    ]
    name = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1", "-out", "example.org.pem"]
    subprocess.run(["openssl", "req", "-x509", *key, *name], cwd=folder, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", DOCS.read_text(), re.S)[1].replace("/etc/ssl", str(folder))
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000/", f":{upstream}/")
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {folder}; " for kind in kinds)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {paths}{server} }}")
    return programs.running([programs.find("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], port)


@pytest.fixture(scope="module")
def hosts(tmp_path_factory, postgresql):
    folder, port = tmp_path_factory.mktemp("hosts"), programs.free_port()
    url = f"https://127.0.0.1:{port}/treegloss"
    with ExitStack() as stack:
        shared = {"database_url": postgresql.create(), "secret": "s" * 32, "workers": 1, "log_level": "debug"}
        shared["redis_url"] = stack.enter_context(programs.redis(folder))
        pooled = {"database_url": stack.enter_context(programs.pgbouncer(postgresql, shared["database_url"]))}
        front = Server(folder / "front", **shared | pooled, run="web", behind_proxy=True)
        other = Server(folder / "other", **shared, keep_backups=1)
        sites.add_users(other.site)
        for server in (front, other):
            stack.callback(server.start().stop)
        stack.enter_context(nginx(folder, port, front.port))
        tls = ssl.create_default_context(cafile=folder / "example.org.pem")
        yield SimpleNamespace(
            front=front, other=other, url=url, client=lambda name: Client(url, tls).sign_in(name)
        )


def test_each_host_has_learned_from_the_other_at_the_next_suggestion(hosts):
    project = hosts.other.make_project(seed=seed_trees(30), sentences=["zib zab"] * 6)
    people = Editor(hosts.client("ann"), project), Editor(hosts.other.client("bob"), project)
    for turn, label in enumerate("ABCD"):
        one, other = people[turn % 2], people[1 - turn % 2]
        one.accept(one.next(), phrase(["zib", "zab"], label), next=False)
        assert suggested(other.next()) == {label}


def test_a_file_goes_in_on_one_host_and_is_imported_and_learned_by_another(hosts):
    project, meg = hosts.other.make_project(sentences=["zib zab"]), hosts.client("meg")
    content = sites.as_file([phrase(["zib", "zab"], "Far"), *seed_trees(40)]).read()
    status, job = meg.upload(f"/api/projects/{project}/imports", "seed.jsonl", content, purpose="seed")
    assert status == 200 and job["url"].startswith("/treegloss/api/")
    wait_for(lambda: suggested(Editor(meg, project).next()) == {"Far"})

    admin = hosts.client("admin")
    assert admin.post("/api/backups")[0] == 202
    (backup, *_) = wait_for(lambda: admin.get("/api/status")[1]["backups"])
    assert Path(backup["path"]).is_relative_to(hosts.other.folder) and backup["bytes"]


def test_a_browser_works_through_the_proxy_and_no_secret_is_logged(hosts, browser):
    project = hosts.other.make_project(seed=seed_trees(10), sentences=["the dog barks", "a cat sleeps"])
    link = accounts.make_link(hosts.other.site.db, OPERATOR, accounts.named(hosts.other.site.db, "bob").id)
    with browser.new_context(ignore_https_errors=True) as context:
        page, answers = context.new_page(), []
        page.on("response", lambda response: answers.append((response.url, response.status)))
        page.goto(f"{hosts.url}/enter/{link}")
        context.clear_cookies()
        page.goto(f"{hosts.url}/projects/{project}/annotate")
        page.get_by_label("Name").fill("meg")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.locator("#workspace")).to_have_attribute("data-stage", "open")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#progress")).to_contain_text("1 of 2")

        addresses = "links => links.map(link => link.href || link.action)"
        for tab in page.eval_on_selector_all(".top-tabs a", addresses):
            page.goto(tab)
            answers += [(url, 200) for url in page.eval_on_selector_all("a[href], form[action]", addresses)]
        assert not [answer for answer in answers if answer[1] >= 400 or not answer[0].startswith(hosts.url)]
        (cookie,) = context.cookies()
        assert cookie["secure"] and cookie["httpOnly"] and cookie["sameSite"] == "Lax"

    log = hosts.front.log.read_text()
    assert "/enter/<token>" in {json.loads(line).get("route") for line in log.splitlines()}
    assert not any(secret in log for secret in (link, PASSWORD, cookie["value"], "s" * 32))


def test_a_held_lock_in_one_project_delays_no_save_in_another(hosts):
    held, *others = [hosts.other.make_project(sentences=["zib zab"]) for _ in range(8)]
    clients = [hosts.client("ann"), hosts.other.client("ann")]
    waiting = Editor(clients[1], held)
    item = waiting.next()
    with ThreadPoolExecutor(1) as pool:
        with hosts.front.site.db.write(held):
            blocked = pool.submit(waiting.accept, item)
            for number, project in enumerate(others):
                editor = Editor(clients[number % 2], project)
                assert editor.accept(editor.next())["revision"]
            hosts.other.client("bob")
            wait_for(lambda: clients[0].get("/healthz")[0] == 503)
            assert not blocked.done()
        assert blocked.result()["revision"] and clients[0].get("/healthz")[0] == 200


def test_a_pooler_takes_jobs_and_the_options_of_a_url_hold(postgresql, tmp_path):
    url = postgresql.create()
    with (
        programs.pgbouncer(postgresql, url) as pooled,
        closing(Site.open(tmp_path, database_url=pooled)) as site,
    ):
        sites.add_users(site)
        with site.models.use(sites.make_project(site, seed_trees(5))) as live:
            assert len(live.model.parser) == 5
    with closing(Site(tmp_path, database_url=f"{url}?options=-c%20work_mem%3D7MB")) as site:
        assert site.db.scalar(select(func.current_setting("work_mem"))) == "7MB"

"""A project's life over HTTP, from the first upload to its deletion."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import urlencode

from benchmarks.everything.corpus import Corpus
from benchmarks.everything.sheet import Timer
from benchmarks.server.serving import HOUR, finish, wait_for_model
from tests.support import action, crawling, furnishing, sites, teams, wait_for
from tests.support.editor import Editor, base
from tests.support.server import Server

from treegloss.server.activity import dashboard, dashboard_plots
from treegloss.server.app import create_app

DOWNLOAD = re.compile(r"(/file|/files|\.zip|\.csv|/api/.*/log|/log/mine)$")


@contextmanager
def serving(corpus: Corpus) -> Iterator[Server]:
    """No guide is trained: that takes minutes and would disturb all else, and parsing.py times it."""
    server = Server(corpus.folder / "server")
    sites.add_users(server.site)
    with server.site.db.lock("slow-1") if corpus.is_trees else nullcontext():
        try:
            yield server.start()
        finally:
            server.stop()


def run(corpus: Corpus, server: Server, timer: Timer) -> int:
    project = (server.make_project if corpus.is_trees else server.make_glossing)(name="Work", order="novelty")
    admin, ann = (Editor(server.client(name), project) for name in ("admin", "ann"))
    meg = Editor(server.client("meg"), project)
    with timer.meanwhile("A save", lambda: meg.call("POST", "/events", {"events": [action(type="show")]})):
        _bring(corpus, server, admin, timer)
        _annotate(corpus, ann, timer)
        _look_for(corpus, admin, timer)
        _research(corpus, server, project, timer)
        _manage(corpus, server, admin, timer)
    for name, path in addresses(corpus, server, project):
        if path.startswith("/api/") or DOWNLOAD.search(path):
            if DOWNLOAD.search(path):
                with timer.job(f"GET {name}"):
                    admin.client.get(path)
            else:
                timer.each(f"GET {name}", admin.client.get, [path] * 3)
    return project


def addresses(corpus: Corpus, server: Server, project: int) -> Iterator[tuple[str, str]]:
    """Every route that reads, with the first of the project's ids for which it answers."""
    ids = furnishing.ids_of(server.site, project)
    first = corpus.size // 2  # The first sentence that was annotated twice.
    ids |= {"project_id": [project], "item_id": ids["item_id"][first:][:1]}
    ids |= {"user_id": [teams.user_id(server.site, "ann")], "name": [*dashboard.DATA, *dashboard_plots.PLOTS]}
    client, found = server.client("admin"), set()
    for rule, method, arguments, path in crawling.routes(create_app(server.site), ids):
        name = rule.rule.replace("/projects/<int:project_id>", "/P").replace("int:", "")
        name = name.replace("<name>", str(arguments.get("name")))
        if method == "GET" and name not in found and not name.startswith("/inbox/"):
            status = client.get(path)[0]
            assert status < 500, path
            if status == 200:
                found.add(name)
                yield name, path


def _bring(corpus: Corpus, server: Server, admin: Editor, timer: Timer) -> None:
    def send(path: str, name: str, **fields: Any) -> Any:
        status, answer = admin.client.upload(
            admin.base + path, name, corpus.file(name).read_bytes(), **fields
        )
        assert status == 200, answer
        return answer

    with timer.job("Upload the seed"):
        uploads = send("/uploads", "seed")
    with timer.job("Preview it"):
        admin.call("POST", "/uploads/preview", uploads)
    with timer.job("Import it"):
        finish(admin, admin.call("POST", "/uploads/import", uploads | {"purpose": "seed"}))
    with timer.job("Train, until the model serves"):
        wait_for_model(admin, lambda model: model["trained_at"])
    for name, user in (("first", "ann"), ("second", "bob")):
        with timer.job(f"Import the {name} annotator's versions"):
            person = str(teams.user_id(server.site, user))
            finish(admin, send("/imports", name, purpose="finished", annotator=person))
    with timer.job("Import sentences"):
        finish(admin, send("/imports", "open", purpose="sentences"))
    _settle(corpus, admin, timer, "Train again")


def _settle(corpus: Corpus, admin: Editor, timer: Timer, name: str) -> None:
    """Until no job is left but a guide's training and the endless scoring of the queue."""

    def is_busy() -> bool:
        time.sleep(0.2)
        jobs = admin.client.get("/api/status")[1]["jobs"]
        return any(
            job["state"] == "running"
            or (job["state"] == "queued" and not (corpus.is_trees and job["kind"] == "refit"))
            for job in jobs
            if job["kind"] != "sweep"
        )

    with timer.job(name):
        wait_for(lambda: not is_busy(), HOUR)


def _annotate(corpus: Corpus, ann: Editor, timer: Timer) -> None:
    gold = {corpus.words(one): one for one in corpus.whole}
    item = timer.once("Get the first sentence", ann.next)
    for _ in range(10):
        path, view = f"/items/{item['id']}", item["view"]
        if corpus.is_trees:
            draft = view["draft"]
            asked = {"draft": draft, "ref": "t0", "text": view["text"]}
            fields = {"precedents": ["ref"], "parse-text": ["text"]}
            for call in ("analyse", "nbest", "fragments", "empties", "forest", *fields):
                body = {name: asked[name] for name in ("draft", *fields.get(call, ()))}
                timer.once(f"tree/{call}, at worst", ann.call, "POST", f"{path}/tree/{call}", body)
        else:
            draft = {"sentence": view["sentence"]}
            form = urlencode({"form": view["sentence"]["words"][0]["form"]})
            timer.once("glosses/analyse, at worst", ann.call, "POST", f"{path}/glosses/analyse", draft)
            timer.once("glosses/example, at worst", ann.call, "POST", "/glosses/example", draft)
            for call in ("complete", "concordance"):
                timer.once(f"glosses/{call}, at worst", ann.get, f"/glosses/{call}?{form}")
        timer.once("Save a draft, at worst", ann.draft, item, draft)
        timer.once("Comment, at worst", ann.call, "POST", f"{path}/comments", action(text="@meg Right?"))
        answer = gold.get(tuple(item["words"]))
        if answer is None or item["id"] % 5 == 0:
            item = timer.once("Skip and get the next, at worst", ann.act, "skip", item)["item"]
        else:
            body = action(base=base(item), analysis=answer.to_json())
            item = timer.once("Accept and get the next, at worst", ann.call, "POST", f"{path}/accept", body)[
                "item"
            ]


def _look_for(corpus: Corpus, admin: Editor, timer: Timer) -> None:
    word = f"/search?{urlencode({'q': corpus.word})}"
    timer.once("The first search", admin.get, word)
    with timer.job("Index all sentences"):
        wait_for(lambda: time.sleep(0.2) or not admin.get(word)["unindexed"], HOUR)
    timer.each("Search for the commonest word", admin.get, [word] * 3)
    other = (
        {"q": f"__ << {corpus.label}", "field": "pattern"}
        if corpus.is_trees
        else {"q": "*", "field": "glosses"}
    )
    timer.each("Search by a pattern", admin.get, [f"/search?{urlencode(other)}"] * 3)
    with timer.job("Make the consistency report"):
        admin.call("POST", "/consistency", {}, 202)
        wait_for(lambda: time.sleep(0.2) or admin.get("/consistency")["job"] is None, HOUR)


def _research(corpus: Corpus, server: Server, project: int, timer: Timer) -> None:
    researcher = Editor(server.client("res"), project)
    seed = furnishing.ids_of(server.site, project)["document_id"][0]
    protocol = {"document": seed, "runs": 1, "until": 4, "share": 4, "batch": max(1, corpus.size // 250)}
    with timer.job("Simulate"):
        job = researcher.call("POST", "/simulations", protocol | {"pool": 100, "strategies": ["random"]})
        finish(researcher, job)
    plan = {"name": "Study", "consent": "Timed.", "participants": ["bob"], "pool": [seed], "rounds": 1}
    plan |= {"batch_size": 2, "seed_size": 5}
    study = timer.once("Plan a study", researcher.call, "POST", "/studies", plan, 201)["id"]
    with timer.job("Start it"):
        researcher.call("POST", f"/studies/{study}/state", {"action": "start"})
        wait_for(lambda: time.sleep(0.2) or researcher.get(f"/studies/{study}")["state"] == "running", HOUR)
    bob = Editor(server.client("bob"), project)
    timer.once("Consent", bob.call, "POST", f"/participation/{study}/consent", {})
    with timer.job("Choose a participant's first batch"):
        wait_for(lambda: time.sleep(0.2) or bob.get(f"/participation/{study}")["state"] == "ready", HOUR)
    timer.once("Begin it", bob.call, "POST", f"/participation/{study}/begin", {})


def _manage(corpus: Corpus, server: Server, admin: Editor, timer: Timer) -> None:
    order = {"name": "Batch", "users": [teams.user_id(server.site, "meg")], "size": corpus.size // 10}
    timer.once("Give out a tenth as a batch", admin.call, "POST", "/batches", order)
    timer.once("Get a sentence to adjudicate", admin.call, "POST", "/review/next", {})
    for name, path, body in (
        ("Export everything", "/exports", {"format": corpus.format, "selection": "all"}),
        ("Write the archive", "/archives", {}),
        ("Accept the identical versions", "/review/identical", {}),
    ):
        with timer.job(name):
            finish(admin, admin.call("POST", path, body))
    _settle(corpus, admin, timer, "Train after that")
    if corpus.is_trees:
        path, change = "/scheme/renamings", {"kind": "categories", "old": corpus.label, "new": "NEW"}
        timer.once("Preview a renaming", admin.get, f"{path}/preview?{urlencode(change)}")
    else:
        path, change = "/lexicon/reanalyses", {"gloss": corpus.label, "new_gloss": "NEW"}
        newest = timer.once("Preview a renaming", admin.get, f"{path}/preview?{urlencode(change)}")["newest"]
        change = {"changes": [change], "newest": newest}
    with timer.job("Rename the commonest label"):
        finish(admin, admin.call("POST", path, change))
    _settle(corpus, admin, timer, "Train after the renaming")


def remove(server: Server, project: int, timer: Timer) -> None:
    admin = Editor(server.client("admin"), project)
    last = admin.get("/documents")["documents"][-1]
    path = f"/documents/{last['id']}?{urlencode({'name': last['name']})}"
    for name, address in (("Delete a document", path), ("Delete the project", "?name=Work")):
        status, answer = timer.once(name, admin.client.send, "DELETE", admin.base + address)
        assert status < 300, answer

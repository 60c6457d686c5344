"""The limits of docs/security.md, each at and past its value:

python -m benchmarks.server.limits [--only heavy]

A real server runs on loopback with its default settings. Each of its processes may take MEMORY, and each
request SECONDS. Then one account sends its heaviest requests without pause, while another annotates.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil
from benchmarks.server.serving import report, timed
from tests.support import action, seed_trees, sites, wait_for
from tests.support.editor import Editor
from tests.support.glosses import demo_seed
from tests.support.server import Client, Server

from treegloss.formats.base import MAX_SENTENCE_TOKENS
from treegloss.glosses.sentence import Sentence
from treegloss.search.expressions import MAX_LENGTH, MAX_NODES
from treegloss.server.app import MAX_BODY_MB
from treegloss.server.corpus import browser_events
from treegloss.server.learning.live import LONG_SENTENCE
from treegloss.server.platform.web import throttle
from treegloss.server.projects import guidelines
from treegloss.server.workspace.trees.drafting import MAX_CANDIDATES
from treegloss.trees.editing.drafts import MAX_PARTS
from treegloss.trees.tree import Node, Token, Tree

MEMORY, SECONDS = 1536 * 2**20, 30
Answer = tuple[int, Any]


def words(count: int) -> list[str]:
    return list(islice(cycle(word for tree in seed_trees() for word in tree.words), count))


def draft(count: int) -> dict[str, Any]:
    return {"draft": {"tree": Tree.flat(words(count)).to_json()}}


def tall(count: int) -> dict[str, Any]:
    """A short sentence with this many tokens and nodes: a chain above each word."""
    size = LONG_SENTENCE
    tokens = tuple(Token(word, "NOUN", parent=n) for n, word in enumerate(words(size), 1))
    last = count - size
    nodes = tuple(Node(n, f"C{n % 7}", parent=(n + size) * (n + size <= last)) for n in range(1, last + 1))
    return Tree(tokens, nodes).to_json()


def attempt(name: str, expected: int, send: Callable[..., Answer], *arguments: Any, **options: Any) -> None:
    times: list[float] = []
    status, answer = timed(times, send, *arguments, **options)
    said = answer.get("message", "") if isinstance(answer, dict) else ""
    print(f"{name:44} {status} {1000 * times[0]:7.0f} ms  {said[:90]}", flush=True)
    assert status == expected and times[0] < SECONDS, answer


def announce(client: Client, path: str, size: int, type: str) -> Answer:
    """Sends only the headers of a body of this size: the refusal must not wait for the rest."""
    cookie = "; ".join(f"{one.name}={one.value}" for one in client.cookies)
    headers = {
        "Cookie": cookie,
        "X-CSRFToken": client.csrf,
        "Content-Type": type,
        "Content-Length": str(size),
    }
    with closing(HTTPConnection(client.url.removeprefix("http://"), timeout=SECONDS)) as connection:
        connection.request("POST", path, headers=headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def imported(meg: Editor, text: str) -> Answer:
    file = f"{meg.base}/imports", "sentence.txt", text.encode()
    url = meg.client.upload(*file, purpose="sentences", format="sentences")[1]["url"]
    job = wait_for(lambda: (job := meg.client.get(url)[1])["state"] in ("done", "failed") and job, SECONDS)
    return 200 if job["state"] == "done" else 422, job


def sizes(server: Server, trees: int, glosses: int) -> None:
    client = server.client("meg")
    meg, other, post = Editor(client, trees), Editor(client, glosses), client.post
    item, glossed = f"{meg.base}/items/{meg.next()['id']}", f"{other.base}/items/{other.next()['id']}"
    upload, body, uploads = (
        server.site.settings.max_upload_mb * 2**20,
        MAX_BODY_MB * 2**20,
        f"{meg.base}/uploads",
    )
    attempt("Upload, 1 KB under the limit", 200, client.upload, uploads, "a.txt", b"a" * (upload - 1024))
    attempt("Upload, past it", 413, announce, client, uploads, upload + 1, "multipart/form-data; boundary=b")
    attempt("Body, at the limit", 200, client.send, "POST", f"{meg.base}/events", b"{}".ljust(body))
    attempt("Body, past it", 413, announce, client, f"{meg.base}/events", body + 1, "application/json")
    attempt("Body, nested 100,000 deep", 400, client.send, "POST", f"{meg.base}/events", b"[" * 100_000)
    attempt(
        "Parse a token of 8 MB",
        422,
        post,
        f"{item}/tree/analyse",
        {"draft": {"tree": Tree.flat(["a" * (body - 999)]).to_json()}},
    )
    other_item = f"{meg.base}/items/{meg.next()['id'] + 1}"
    for over, status in enumerate((200, 422)):
        size, best = MAX_SENTENCE_TOKENS + over, MAX_CANDIDATES + over
        attempt(f"Import {size} tokens", status, imported, meg, " ".join(words(size)))
        attempt(f"Parse {size} tokens", status, post, f"{item}/tree/analyse", draft(size))
        sentence = {"sentence": Sentence.plain(words(size)).to_json()}
        attempt(f"Gloss {size} words", status, post, f"{glossed}/glosses/analyse", sentence)
        for tokens in (LONG_SENTENCE, MAX_SENTENCE_TOKENS):
            asked = draft(tokens) | {"limit": best}
            attempt(f"{best} best of {tokens} tokens", status, post, f"{item}/tree/nbest", asked)
        parts = MAX_PARTS + over
        rated = {"draft": {"tree": tall(parts)}, "repredict": False}
        attempt(f"Rate {parts} tokens and nodes", status, post, f"{item}/tree/analyse", rated)
        accept = action(base=None, analysis=tall(parts))
        attempt(f"Accept {parts} tokens and nodes", status, post, f"{other_item}/accept", accept)
        tree = draft(size)["draft"]["tree"]
        attempt(f"Accept {size} tokens", status, post, f"{item}/accept", action(base=None, analysis=tree))
        search = f"{meg.base}/search?field=pattern&q="
        attempt(
            f"Search, {MAX_LENGTH + over} characters", status, client.get, search + "a" * (MAX_LENGTH + over)
        )
        chain = "+..+".join(["/./"] * (MAX_NODES + over))
        attempt(f"Search, {MAX_NODES + over} nodes", status, client.get, search + chain)
        text = {"text": ("[*a " * guidelines.MAX_CHARACTERS)[: guidelines.MAX_CHARACTERS + over]}
        attempt(
            f"Guidelines, {len(text['text'])} characters",
            status,
            post,
            f"{meg.base}/guidelines/preview",
            text,
        )
        sent = {"events": [action(type="activity") for _ in range(browser_events.MAX_BATCH + over)]}
        attempt(f"{len(sent['events'])} events", status, post, f"{meg.base}/events", sent)
    for _ in range(4):  # To reach every web process.
        longest = draft(MAX_SENTENCE_TOKENS)
        attempt("Parse after learning those", 200, post, f"{item}/tree/analyse", longest)
    imported(meg, "a" * 60 + "!")
    attempt("Search that would never end", 422, client.get, search + "/^(a|aa)%2B(a|aa)%2B$/")


def rate(server: Server) -> None:
    """One connection stays with one web process."""
    client, limit = server.client("res"), server.site.settings.requests_a_minute
    headers, statuses = (
        {"Cookie": "; ".join(f"{one.name}={one.value}" for one in client.cookies)},
        Counter[int](),
    )
    began = time.monotonic()
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=SECONDS)) as connection:
        for _ in range(limit + 1):
            connection.request("GET", "/api/me", headers=headers)
            (response := connection.getresponse()).read()
            statuses[response.status] += 1
    print(f"{limit + 1} requests in {time.monotonic() - began:.0f} s: {dict(statuses)}", flush=True)
    assert statuses == {200: limit, 429: 1}


def heavy(server: Server, trees: int, seconds: float) -> None:
    ann, bob = Editor(server.client("ann"), trees), Editor(server.client("bob"), trees)
    item, theirs = ann.next(), f"{bob.base}/items/{bob.next()['id']}/tree"
    imported(Editor(server.client("meg"), trees), "a" * 61 + "!")
    most, post = {"limit": MAX_CANDIDATES}, bob.client.post
    loads: dict[str, Callable[[], Any]] = {
        "Alone": lambda: time.sleep(0.5),
        "Beside 200 best of 80 tokens": lambda: post(f"{theirs}/nbest", draft(LONG_SENTENCE) | most),
        "Beside parses of 2,000 tokens": lambda: post(f"{theirs}/analyse", draft(MAX_SENTENCE_TOKENS)),
        "Beside endless searches": lambda: bob.client.get(
            f"{bob.base}/search?field=pattern&q=/^(a|aa)%2B(a|aa)%2B$/"
        ),
    }

    def repeat(load: Callable[[], Any], end: float) -> None:
        while time.monotonic() < end:
            load()

    def crowd(load: Callable[[], Any], end: float) -> None:
        with ThreadPoolExecutor(2 * throttle.AT_ONCE) as pool:
            list(pool.map(repeat, [load] * 2 * throttle.AT_ONCE, [end] * 2 * throttle.AT_ONCE))

    for name, load in loads.items():
        parses, saves = list[float](), list[float]()
        end, body = time.monotonic() + seconds, {"draft": item["view"]["draft"]}
        # In a process of its own, or reading its large answers would hold up the requests that are timed.
        other = multiprocessing.get_context("fork").Process(target=crowd, args=(load, end))
        other.start()
        while time.monotonic() < end:
            timed(parses, ann.call, "POST", f"/items/{item['id']}/tree/analyse", body)
            timed(saves, ann.draft, item, body["draft"])
            time.sleep(0.1)
        other.join()
        assert not other.exitcode
        report(f"{name}: re-predict", parses)
        report(f"{name}: save", saves)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=("sizes", "rate", "heavy"), default=("sizes", "rate", "heavy")
    )
    parser.add_argument("--seconds", type=float, default=10, help="For each kind of heavy request")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        sites.add_users(server.site)
        trees = server.make_project(seed=seed_trees(), sentences=[" ".join(words(n)) for n in range(15, 20)])
        glosses = server.make_glossing(seed=demo_seed(), sentences=["one two"])
        server.start()
        try:
            family = psutil.Process(server.process.pid)
            processes = wait_for(lambda: len(found := family.children(recursive=True)) >= 6 and found)
            for process in processes:
                process.rlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
            if "heavy" in options.only:
                heavy(server, trees, options.seconds)
            if "sizes" in options.only:
                sizes(server, trees, glosses)
            if "rate" in options.only:
                rate(server)
            statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
            peak = max(int(text.partition("VmHWM:")[2].split()[0]) for text in statuses)
            print(f"No process ended. The largest held {peak // 1024} MB at its peak.")
        finally:
            server.stop()
            faults = [line for line in server.log.read_text().splitlines() if '"traceback"' in line]
            assert not faults, json.loads(faults[0])["traceback"]


if __name__ == "__main__":
    main()

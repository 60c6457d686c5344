"""A person at the workspace: keys and clicks go in, and only what is on the screen comes out."""

import json
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from tests.support import wait_for

from treegloss.formats.trees.brackets import textview
from treegloss.trees.tree import Tree

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
ALIASES = {"↑": "ArrowUp", "↓": "ArrowDown", "←": "ArrowLeft", "→": "ArrowRight", "⏎": "Enter"}
IDLE = (
    "#workspace[aria-busy=false]:not([data-unseen])"
    ":is([data-stage=open][data-pending=false], [data-stage=finished])"
)

_WAIT = """selector => new Promise((resolve, reject) => {
    const look = () => (document.querySelector(selector) ? resolve() : setTimeout(look, 2));
    setTimeout(() => reject(new Error("The workspace is still busy.")), 30000);
    look();
})"""
_PARTS = """parts => parts.map(part => ({
    ...part.dataset,
    classes: [...part.classList],
    ...Object.fromEntries(["name", "function", "index", "word"].map(
        kind => [kind, part.querySelector("." + kind)?.textContent ?? ""])),
    x: part.transform.baseVal[0].matrix.e,
})).sort((a, b) => Math.abs(a.x) - Math.abs(b.x))"""


def tree(text):
    """A tree from the notation of the bracket text view."""
    return textview.from_text(f"(ROOT {text})")


class Annotator:
    def __init__(self, page, address=None):
        self.page = page
        if address:
            page.goto(address)
        self.idle()

    def idle(self):
        self.page.evaluate(_WAIT, IDLE)
        return self

    def keys(self, keys):
        """Press keys, waiting for the parser after each. ``'text`` is typed, with ~ for a space."""
        for key in keys.split():
            if key.startswith("'"):
                self.page.keyboard.type(key[1:].replace("~", " "))
            else:
                self.page.keyboard.press(ALIASES.get(key, key))
            self.idle()
        return self

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self.idle()

    def accept(self):
        item = self.item
        self.page.keyboard.press("Shift+Enter")
        expect(self.page.locator("#toast")).to_contain_text("Accepted")
        self.idle()
        return item

    def write_during_accept(self, place, text):
        """Accept, and click and type in a place before the server has answered."""
        with self.slow("**/accept") as release:
            self.page.keyboard.press("Shift+Enter")
            self.expect("#workspace").to_have_attribute("aria-busy", "true")
            place.click(force=True)
            self.page.keyboard.type(text)
            release()
        return self.idle()

    def reload(self):
        self.page.reload()
        return self.idle()

    def visit(self, item):
        self.page.goto(f"{self.page.url.split('/annotate')[0]}/annotate/{item}")
        return self.idle()

    @property
    def item(self):
        return int(self.page.get_attribute("#workspace", "data-open"))

    def parts(self):
        return {part["ref"]: part for part in self.page.eval_on_selector_all(".part", _PARTS)}

    def marked(self, state):
        """The words and node labels that are drawn in a state."""
        return sorted(p["word"] or p["name"] for p in self.parts().values() if state in p["classes"])

    def brackets(self):
        """The drawing as text, with sisters in the order of their first words."""
        parts = self.parts()
        places = {ref: n for n, ref in enumerate(parts) if parts[ref]["word"]}

        def write(ref):
            part = parts[ref]
            below = sorted(write(other) for other in parts if parts[other]["parent"] == ref != other)
            label = part["name"] + f"-{part['function']}" * bool(part["function"])
            label += f"@{part['index']}" * bool(part["index"])
            inner = part["word"] or " ".join(text for _, text in below)
            return places[ref] if ref in places else below[0][0], f"({label} {inner})"

        return write("n0")[1].removeprefix("(ROOT ").removesuffix(")")

    def nodes(self):
        """Pairs of a category and its words."""
        parts = self.parts()
        words = {ref: [] for ref in parts if ref[0] == "n"}
        for ref in (ref for ref in parts if ref[0] == "t"):
            above = ref
            while (above := parts[above]["parent"]) != "n0":
                words[above].append(parts[ref]["word"])
        return {(parts[ref]["name"], " ".join(words[ref])): ref for ref in words if ref != "n0"}

    def label(self, ref):
        """The drawn label of a ref, or of a node given as a category and its words."""
        return self.page.locator(f".part[data-ref={self.nodes().get(ref, ref)}] .label")

    def word(self, number):
        return self.page.locator(f".part[data-ref=t{number - 1}] .word")

    def drag(self, source, target):
        source.drag_to(target)
        return self.idle()

    def choose(self, ref):
        """Type the letters that stand beside a part."""
        hint = self.page.locator(f".hint[data-ref={self.nodes().get(ref, ref)}]")
        return self.keys(" ".join(hint.text_content().lower()))

    def expect(self, selector):
        return expect(self.page.locator(selector))

    def violations(self):
        """What axe finds serious, once no panel is dimmed for want of its answer."""
        self.expect("[aria-busy=true]:visible").to_have_count(0)
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        return [(v["id"], node["html"]) for v in serious for node in v["nodes"]]

    def _route(self, path, handle):
        """A page learns only a moment later that its requests are intercepted, so wait until one is."""
        self.page.route(path, handle)
        self.page.route("**/intercepted", lambda route: route.fulfill(), times=1)
        wait_for(lambda: self.page.evaluate("fetch('/intercepted').then(({ok}) => ok)"), 20)

    @contextmanager
    def slow(self, path):
        """Requests to this path wait. Yields a function that lets the next one through."""
        waiting = []
        self._route(path, lambda route: waiting.append(route))

        def release():
            wait_for(lambda: self.page.evaluate("0") or waiting, 20)
            with self.page.expect_response(path):
                waiting.pop(0).continue_()

        yield release
        for route in waiting:
            route.continue_()
        self.page.unroute(path)

    @contextmanager
    def unreachable(self):
        """The server cannot be reached, though the browser is online."""
        self._route("**/api/**", lambda route: route.abort())
        yield
        self.page.unroute("**/api/**")

    def saved(self):
        self.expect("#saving").to_have_text("Draft saved")
        return self


class Project:
    """A project on the test server, and what its manager can see of it."""

    person, maker = Annotator, "make_project"

    def __init__(self, server, open_page, **arguments):
        self.server, self.open_page = server, open_page
        self.id = getattr(server, self.maker)(**arguments)
        self.manager = server.client("meg")

    def annotator(self, name="ann", item="", **options):
        path = f"/projects/{self.id}/annotate/{item}".rstrip("/")
        annotator = self.person(self.open_page(name, path, **options))
        return annotator if name == "res" else annotator.click("Skip the tour")

    def get(self, path):
        status, answer = self.manager.get(f"/api/projects/{self.id}{path}")
        assert status == 200, answer
        return answer

    def stored(self, item):
        return Tree.from_json(self.get(f"/items/{item}")["analysis"])

    def events(self, until):
        """The log, once it has an event for which ``until`` holds."""

        def log():
            events = [json.loads(line) for line in self.get("/log?format=jsonl&names=true").splitlines()]
            return any(map(until, events)) and events

        return wait_for(log, 20)

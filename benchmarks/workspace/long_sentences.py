"""The longest sentences of two corpora, in both views: can they be read, and how soon is an edit drawn?"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.workspace.browsing import serving, summary, workspace
from benchmarks.workspace.typist import Typist
from playwright.sync_api import Page
from tests.support.sites import as_file

from treegloss.formats import read_file
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.trees.tree import Tree

CORPORA = {"psd": "formats/psd/*", "alpino": "data/treebanks/alpino-dev.export"}
SENTENCES = 10
LEGIBLE_PX = 11
LONG = 100
"""Edits are timed in the sentences that have at least this many tokens."""
DRAWN_MS = 50
PLACES = 6
"""How many words of such a sentence are edited, in each view."""

_IDLE = "#workspace[aria-busy=false][data-stage=open][data-pending=false]"
_LOOK = """() => {
    const box = element => element.getBoundingClientRect();
    const inside = (a, b) => a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
    const texts = [...document.querySelectorAll("#canvas .part :is(.label, .function, .word)")];
    const size = text => parseFloat(getComputedStyle(text).fontSize) * text.getCTM().a;
    const boxes = texts.map(box);
    // A text's box is somewhat higher than its letters.
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    const [root, sentence] = [".root .label", "#sentence"].map(selector => document.querySelector(selector));
    const {x, y, width, height} = box(root);
    return {
        outline: Boolean(document.querySelector("#canvas .outline")),
        smallest_px: Math.min(...texts.map(size)),
        overlaps: boxes.filter((a, n) => boxes.slice(0, n).some(b => meet(a, b))).length,
        top_hidden: !document.elementFromPoint(x + width / 2, y + height / 2)?.closest(".root"),
        text_cut: ![...sentence.children].every(word => inside(box(word), box(sentence))),
    };
}"""


def longest(shared: Path, corpus: str) -> list[Tree]:
    trees = [tree for path in sorted(shared.glob(CORPORA[corpus])) for tree in read_file(path)]
    return sorted(trees, key=lambda tree: -len(tree.tokens))[:SENTENCES]


def make_project(site: Site, name: str, trees: list[Tree]) -> int:
    access = projects.create(site.db, OPERATOR, name, settings={"encoder": "", "order": "sequential"})
    imports.load(access, site.cache, as_file(trees), "longest.jsonl", "trees")
    return access.project.id


class Editing(Typist):
    """Makes each kind of edit and undoes it, and also notes the processor time of the page's main thread."""

    def __init__(self, page: Page, times: dict[str, list[float]]) -> None:
        super().__init__(page, times)
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def try_edits(self, word: int) -> None:
        """A tag, a new node, a deletion and a move."""
        for *keys, last in (["c", *"Qq", "Enter"], ["g", *"Qq", "Enter"], ["ArrowUp", "x"], ["m", ""]):
            for key in ("Escape", *str(word), *keys):
                self._press(key)
                self.page.wait_for_selector(_IDLE)
            before = self._drawn()
            self._edit(last or self._other_parent())
            if self._drawn() == before:
                raise RuntimeError(f"{keys} {last} changed nothing at word {word}.")
            self._edit("z")

    def _drawn(self) -> str:
        return self.page.eval_on_selector_all(
            ".part", "all => all.map(one => one.dataset.parent + one.textContent).join()"
        )

    def _other_parent(self) -> str:
        parent = self.page.get_attribute(".part.cursor", "data-parent")
        return (self.page.text_content(f".hint:not([data-ref={parent}])") or "").lower()

    def _busy_ms(self) -> float:
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    def _edit(self, key: str) -> None:
        start = self._busy_ms()
        self.times["drawn_ms"].append(self._timed(key)[0])
        self.times["processor_ms"].append(self._busy_ms() - start)


def measure(url: str, project: int, corpus: str, trees: list[Tree], pictures: Path | None) -> dict[str, Any]:
    looks: dict[str, list[dict[str, Any]]] = defaultdict(list)
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with workspace(url, project) as (page, errors):
        for number, tree in enumerate(trees, 1):
            print(f"{corpus} {number}: {len(tree.tokens)} tokens", file=sys.stderr)
            for turn in ("opened", "switched"):
                page.wait_for_selector(_IDLE)
                look = page.evaluate(_LOOK)
                view = "outline" if look["outline"] else "drawing"
                looks[view].append({**look, "opened": turn == "opened"})
                if pictures:
                    page.screenshot(path=pictures / f"{corpus}-{number:02}-{view}.png")
                words = [n for n, token in enumerate(tree.tokens, 1) if token.form.isalpha()]
                for word in words[:: len(words) // PLACES][:PLACES] if len(tree.tokens) >= LONG else ():
                    Editing(page, times[view]).try_edits(word)
                page.wait_for_selector("#saving:not([data-state=saving])", state="attached")
                page.keyboard.press("Alt+o")
                page.reload() if turn == "opened" else page.keyboard.press("]")
    counted = ("opened", "overlaps", "top_hidden", "text_cut")
    views = {
        view: {
            "smallest_px": round(min(look["smallest_px"] for look in own), 1),
            **{name: sum(look[name] for look in own) for name in counted},
            **{name: summary(values) for name, values in times[view].items()},
        }
        for view, own in looks.items()
    }
    return {"tokens": [len(tree.tokens) for tree in trees], **views, "console_errors": errors}


def missed(result: dict[str, Any]) -> list[str]:
    found = ["console_errors"] * bool(result["console_errors"])
    for view in ("outline", "drawing"):
        figures = result[view]
        names = [name for name in ("overlaps", "top_hidden", "text_cut") if figures[name]]
        names += ["smallest_px"] * (figures["smallest_px"] < LEGIBLE_PX)
        names += ["drawn_ms"] * bool("drawn_ms" in figures and figures["drawn_ms"]["p95"] > DRAWN_MS)
        found += [f"{view} {name}" for name in names]
    return found


def run(site: Site, shared: Path, pictures: Path | None) -> dict[str, Any]:
    corpora = {name: longest(shared, name) for name in CORPORA}
    ids = {name: make_project(site, name, trees) for name, trees in corpora.items()}
    site.jobs.drain(("quick",))
    with serving(site.folder) as url:
        results = {name: measure(url, ids[name], name, trees, pictures) for name, trees in corpora.items()}
    return {**results, "missed": [f"{name} {what}" for name in results for what in missed(results[name])]}

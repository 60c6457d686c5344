"""Measure the glossing workspace in a real browser, against a real server.

    python -m benchmarks.workspace.glossing_page SHARED [--language lez] [--sentences 30] [--unsegmented]
    [--no-suggest] [--tiers]

SHARED is the folder that holds data/glosses. The project starts from a language's training file. A script
that knows the right answers glosses the first dev sentences that are not in it, by keyboard alone. It sees
only the page, spots every error at once, and leaves parts of speech as they are guessed. The figures go to
standard output as JSON, and the exit status says whether every sentence was stored right. With --tiers the
grid has two more lines, whose values are made of the training file's glosses and are then suggested.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.workspace.browsing import NAME, PASSWORD, serious_violations, serving, summary, workspace
from playwright.sync_api import Page
from tests.support import downloads

from treegloss.formats import GLOSSES, read_file, render
from treegloss.glosses.notation import items, labels, segmented
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.tiers import TIERED
from treegloss.server.accounts import accounts
from treegloss.server.platform.permissions import OPERATOR, Access
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.tiers.naming import declared

# Each time runs from the key's own timestamp until the frame that shows the change has been rendered.
_STOPWATCH = """() => {
    const page = document.getElementById("workspace");
    const painted = () => new Promise(done => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => done(performance.now());
        channel.port2.postMessage(null);
    }));
    const busy = () => page.dataset.pending === "true" || page.ariaBusy === "true";
    let waited, settle;
    new MutationObserver(() => (busy() ? (waited = true) : settle?.())).observe(page, {attributes: true});
    const lap = async (start) => {
        waited = false;
        const drawn = await painted();
        if (!waited) return [drawn - start, null];
        if (!busy()) return [drawn - start, drawn - start];
        await new Promise(done => (settle = done));
        return [drawn - start, (await painted()) - start];
    };
    addEventListener("keydown", ({timeStamp}) => (window.lap = lap(timeStamp)), true);
}"""
_READ = """() => ({
    at: document.getElementById("cell").dataset.at,
    choices: [...document.querySelectorAll("#choices .label")].map(choice => choice.textContent),
    marked: document.querySelector("#choices [aria-selected=true] .label")?.textContent,
    cells: [...document.querySelectorAll(".rows > :not(.row-text, .row-tier) > .cell")].map(cell => ({
        key: cell.dataset.cell,
        text: (cell.matches(".row-morphemes *") ? cell.parentElement : cell).textContent,
        doubt: cell.matches(":not(.row-pos) > :is(.doubt, .empty, .faulty)"),
    })),
})"""


class Typist:
    def __init__(self, page: Page) -> None:
        self.page, self.keys = page, 0
        self.times: dict[str, list[float]] = defaultdict(list)
        page.evaluate(_STOPWATCH)

    def press(self, key: str, answer: str = "repredicted_ms") -> dict[str, Any]:
        """A chord counts as one key. Letters that the keyboard lacks are counted, but not timed."""
        self.keys += 1
        (self.page.keyboard.press if len(key) > 1 else self.page.keyboard.type)(key)
        if key.isascii():
            drawn, answered = self.page.evaluate("window.lap")
            self.times["drawn_ms"].append(drawn)
            self.times[answer] += [answered] if answered else []
        return self.read()

    def read(self) -> dict[str, Any]:
        self.page.wait_for_selector("#workspace[data-pending=false][aria-busy=false]:not([data-unseen])")
        return self.page.evaluate(_READ)  # type: ignore[no-any-return]

    def gloss(self, gold: Sentence) -> None:
        wanted = {}
        for n, word in enumerate(gold.words):
            wanted |= {f"{n}:0:morphemes": segmented(word.morphemes)} if word.morphemes else {}
            wanted |= {f"{n}:{k}:gloss": morpheme.gloss for k, morpheme in enumerate(word.morphemes)}
        while True:
            shown: dict[str, str] = defaultdict(str)
            for cell in self.read()["cells"]:
                shown[cell["key"]] += cell["text"]
            wrong = next((key for key, value in wanted.items() if shown[key] != value), None)
            if wrong is None:
                break
            self.reach(wrong)
            self.enter(wanted[wrong], wrong.endswith("morphemes"))
        self.press("Shift+Enter", "next_ms")

    def reach(self, target: str) -> None:
        """By Tab where a doubt lies on the way to it, and otherwise by the arrows."""
        word, part, row = target.split(":")
        while (seen := self.read())["at"] != target:
            at_word, at_part, at_row = seen["at"].split(":")
            order = list({cell["key"]: None for cell in seen["cells"]})
            ahead = order[order.index(seen["at"]) + 1 : order.index(target) + 1] if at_row != "end" else []
            doubts = [cell["key"] for cell in seen["cells"] if cell["doubt"] and cell["key"] in ahead]
            if doubts and len(set(doubts)) <= int(word) - int(at_word) + 1:
                self.press("Tab")
            elif at_word != word:
                self.press("Control+ArrowRight" if int(at_word) < int(word) else "Control+ArrowLeft")
            elif at_row != row:
                self.press("Enter" if at_row == "morphemes" else "ArrowUp")
            else:
                self.press("ArrowRight" if int(at_part) < int(part) else "ArrowLeft")

    def enter(self, value: str, segmentation: bool) -> None:
        """Types until the value is among the choices, if it ever is."""
        seen = self.read()
        text = value if segmentation else "".join(f"\\{c}" if c in "-=~<" else c for c in value)
        if segmentation and value not in seen["choices"]:
            self.press("Control+a")
        for letter in text:
            if value in seen["choices"][:9]:
                self.press(f"Control+{seen['choices'].index(value) + 1}")
                return
            seen = self.press(letter)
        if seen.get("marked") not in (None, value):
            self.press("Delete")
        self.press("Enter" if segmentation else "ArrowRight")


def with_tiers(sentence: Sentence) -> Sentence:
    """The sentence with a word gloss for each word, and a headword for each morpheme."""
    words = {f"w{n}": word for n, word in enumerate(sentence.words) if word.morphemes}
    forms = {f"{ref}.{k}": [m.form] for ref, word in words.items() for k, m in enumerate(word.morphemes)}
    sentence = TIERED.filled(sentence, declared("morpheme", "cf"), forms)
    glosses = {ref: [labels(word).lower()] for ref, word in words.items()}
    return TIERED.filled(sentence, declared("word", "word gloss"), glosses)


def make_project(site: Site, seed: Path, sentences: list[Sentence], condition: str) -> Access:
    accounts.create(site.db, OPERATOR, NAME, PASSWORD, admin=True)
    settings = {"order": "sequential", "condition": condition}
    access = projects.create(site.db, OPERATOR, "Benchmark", settings=settings, task="glosses")
    open_ones = site.folder / "sentences.jsonl"
    open_ones.write_text(render(sentences, "gloss-jsonl").text, "utf-8")
    for path, purpose in [(seed, "seed"), (open_ones, "sentences")]:
        with path.open("rb") as file:
            imports.load(access, site.cache, file, path.name, purpose)
    site.jobs.drain()
    return access


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--language", default="lez")
    parser.add_argument("--sentences", type=int, default=30)
    parser.add_argument("--unsegmented", action="store_true")
    parser.add_argument("--no-suggest", action="store_true")
    parser.add_argument("--tiers", action="store_true")
    options = parser.parse_args()
    seed, dev = (options.shared / f"data/glosses/{options.language}-{part}.txt" for part in ("train", "dev"))
    seen = {sentence.forms for sentence in read_file(seed, kind=GLOSSES)}
    whole = (
        sentence
        for sentence in read_file(dev, kind=GLOSSES)
        if sentence.forms not in seen and all(m.gloss and m.boundary != "<>" for m in sentence.morphemes())
    )
    *gold, spare = islice(whole, options.sentences + 1)

    with tempfile.TemporaryDirectory() as folder:
        site = Site.open(Path(folder))
        given = [sentence.unglossed(not options.unsegmented) for sentence in (*gold, spare)]
        if options.tiers:
            filled = render(list(map(with_tiers, read_file(seed, kind=GLOSSES))), "gloss-jsonl")
            (seed := site.folder / "seed.jsonl").write_text(filled.text, "utf-8")
        access = make_project(site, seed, given, "no-suggest" if options.no_suggest else "suggest")
        with serving(site.folder) as url, workspace(url, access.project.id) as (page, errors):
            if options.tiers:
                page.keyboard.press("Alt+Shift+T")
                page.get_by_role("checkbox", name="Headword").check()
                page.keyboard.press("Escape")
            typist = Typist(page)
            for sentence in gold:
                typist.gloss(sentence)
            violations = serious_violations(page)
        stored = downloads.render(site, access, "gloss-jsonl")[0].splitlines()[-len(gold) :]
        site.close()

    found = (Sentence.from_json(json.loads(line)) for line in stored)
    reached = sum(items(wanted) == items(one) for wanted, one in zip(gold, found, strict=True))
    words = sum(not word.punctuation for sentence in gold for word in sentence.words)
    result = {
        "sentences": len(gold),
        "reached": reached,
        "words": words,
        "keys_a_word": round(typist.keys / words, 2),
        "keys_a_word_typed_out": round(sum(len(" ".join(items(one))) + 1 for one in gold) / words, 2),
        **{name: summary(times) for name, times in typist.times.items() if times},
        "axe_serious": violations,
        "console_errors": errors,
    }
    print(json.dumps(result, indent=1))
    sys.exit(reached < len(gold) or bool(violations or errors))


if __name__ == "__main__":
    main()

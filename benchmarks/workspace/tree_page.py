"""Measure the tree workspace in a real browser, against a real server.

    python -m benchmarks.workspace.tree_page SHARED [--seed alpino-train500.export] [--sentences 30] [--plain]
    python -m benchmarks.workspace.tree_page SHARED --long [--pictures FOLDER]

SHARED is the folder that holds data/treebanks. A script that knows the gold trees corrects the first
sentences of alpino-dev that have 8 to 25 tokens, by keyboard alone, and accepts each. It sees only the
drawing. With --long, the ten longest sentences of formats/psd and of alpino-dev are opened in both views,
and edited if they have 100 tokens.

The figures go to standard output as JSON, and the exit status says whether they meet the targets.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.workspace import long_sentences
from benchmarks.workspace.browsing import NAME, PASSWORD, serious_violations, serving, summary, workspace
from benchmarks.workspace.typist import Typist
from playwright.sync_api import Page
from tests.support import downloads

from treegloss.formats import read_file, render
from treegloss.server.accounts import accounts
from treegloss.server.platform.permissions import OPERATOR, Access
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.trees.comparison.scoring import compare
from treegloss.trees.tree import Tree

TARGETS = {"edits": 6, "drawn_ms": 50, "repredicted_ms": 150, "next_ms": 60}


def make_project(site: Site, seed: Path, gold: list[Tree], plain: bool) -> Access:
    """One sentence more than is corrected, so that the last accept brings a next one too."""
    access = projects.create(site.db, OPERATOR, "Benchmark", settings={"encoder": "", "order": "sequential"})
    sentences = site.folder / "sentences.jsonl"
    sentences.write_text(render([Tree.flat(tree.words, tree.id) for tree in gold], "jsonl").text, "utf-8")
    for path, purpose in [(seed, "seed"), (sentences, "sentences")]:
        with path.open("rb") as file:
            imports.load(access, site.cache, file, path.name, purpose)
    site.jobs.drain(("quick",) if plain else ("quick", "slow"))
    return access


def annotate(url: str, project: int, gold: list[Tree]) -> dict[str, Any]:
    with workspace(url, project) as (page, errors):
        loads: list[Page] = []
        page.on("load", lambda loaded: loads.append(loaded))

        times: dict[str, list[float]] = defaultdict(list)
        typist = Typist(page, times)
        for number, tree in enumerate(gold, 1):
            typist.correct(tree)
            typist.accept()
            print(f"{number}/{len(gold)}: {typist.edits} edits so far", file=sys.stderr)
        return {
            "guides": page.request.get(f"/api/projects/{project}/progress").json()["model"]["guides"],
            "edits": round(typist.edits / len(gold), 2),
            "keystrokes": round(typist.keystrokes / len(gold), 1),
            **{name: summary(values) for name, values in times.items()},
            "page_loads": len(loads),
            "axe_serious": serious_violations(page),
            "console_errors": errors,
        }


def correct(site: Site, options: argparse.Namespace) -> dict[str, Any]:
    treebanks = options.shared / "data/treebanks"
    fitting = (tree for tree in read_file(treebanks / "alpino-dev.export") if 8 <= len(tree.tokens) <= 25)
    *gold, spare = islice(fitting, options.sentences + 1)
    print("Training the parser", file=sys.stderr)
    access = make_project(site, treebanks / options.seed, [*gold, spare], options.plain)
    with serving(site.folder) as url:
        result = annotate(url, access.project.id, gold)
    accepted = site.folder / "accepted.jsonl"
    accepted.write_text(downloads.render(site, access, "jsonl", "accepted")[0], "utf-8")
    pairs = zip(gold, read_file(accepted), strict=True)
    reached = sum(compare(wanted, found)["corrections"] == 0 for wanted, found in pairs)

    figures = {name: result[name] if name == "edits" else result[name]["p95"] for name in TARGETS}
    missed = [name for name, limit in TARGETS.items() if figures[name] > limit]
    missed += [name for name in ("page_loads", "axe_serious", "console_errors") if result[name]]
    missed += ["reached"] * (reached < len(gold))
    return {"sentences": len(gold), "reached": reached, **result, "missed": missed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--seed", default="alpino-train.export", help="a file in data/treebanks")
    parser.add_argument("--sentences", type=int, default=30)
    parser.add_argument("--plain", action="store_true", help="do not wait for the guide")
    parser.add_argument("--long", action="store_true", help="measure the longest sentences instead")
    parser.add_argument("--pictures", type=Path, help="a folder for screenshots of those")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Site.open(Path(folder))
        accounts.create(site.db, OPERATOR, NAME, PASSWORD, admin=True)
        if options.long:
            result = long_sentences.run(site, options.shared, options.pictures)
        else:
            result = correct(site, options)
        site.close()
    print(json.dumps(result, indent=1))
    sys.exit(bool(result["missed"]))


if __name__ == "__main__":
    main()

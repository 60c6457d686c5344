"""Time each feature through each interface, at several sizes: python -m benchmarks.everything ../shared

It fails if a job grows faster than its input, or if a person would wait for something that shows no progress.
The method is in docs/benchmarks.md.
"""

import argparse
import gc
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.everything import api, commands, library, pages
from benchmarks.everything.corpus import Corpus, analyses
from benchmarks.everything.sheet import Sheet

from treegloss.formats import GLOSSES, TREES

INTERFACES = ("library", "command", "http", "browser")
SMALL, USUAL, LARGE = 150, 1500, 15_000


def run(corpus: Corpus, sheet: Sheet, interfaces: list[str]) -> None:
    if "library" in interfaces:
        library.run(corpus, sheet.timer(corpus, "library"))
    if "command" in interfaces:
        commands.run(corpus, sheet.timer(corpus, "command"))
    if {"http", "browser"} & {*interfaces}:  # The browser works on the project that the API has made.
        with api.serving(corpus) as server:
            project = api.run(corpus, server, sheet.timer(corpus, "http"))
            if "browser" in interfaces:
                pages.run(corpus, server, project, sheet.timer(corpus, "browser"))
            api.remove(server, project, sheet.timer(corpus, "http"))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--kinds", nargs="+", choices=(TREES, GLOSSES), default=[TREES, GLOSSES])
    options.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    options.add_argument("--sizes", nargs="+", type=int, default=[SMALL, USUAL, LARGE], help="in sentences")
    chosen, sheet = options.parse_args(), Sheet()
    os.environ["PYTHONDONTWRITEBYTECODE"] = ""  # As in any installation, Python keeps its compiled modules.
    for kind in chosen.kinds:
        supply = analyses(chosen.shared, kind, max(chosen.sizes))
        gc.freeze()
        for size in sorted(chosen.sizes):
            with TemporaryDirectory() as folder:
                run(Corpus(kind, supply, size, Path(folder)), sheet, chosen.interfaces)
    sheet.show()
    if faults := sheet.faults():
        sys.exit("\n".join(["", *faults]))


if __name__ == "__main__":
    main()

"""Time releases of IcePaHC: python -m benchmarks.server.releases ../shared [--trees 2000 8000]

Each size gets a project of its own, with the first so many trees. See docs/releases.md.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from more_itertools import sliced
from sqlalchemy import event
from tests.support import releasing, sites

from treegloss.formats import read_file
from treegloss.server.corpus import documents
from treegloss.server.platform import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.releases import differences, report
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.trees.tree import Tree

DOCUMENTS = 10


@contextmanager
def measured(site: Site, name: str) -> Iterator[None]:
    """Prints the processor time, and that of the longest write transaction."""
    began, writes = [], [0.0]
    listeners = {
        "begin": lambda connection: began.append(time.process_time()),
        "commit": lambda connection: writes.append(time.process_time() - began[-1]),
    }
    for moment, listener in listeners.items():
        event.listen(site.db.writer, moment, listener)
    start = time.process_time()
    yield
    print(f"    {name}: {time.process_time() - start:.2f} s; longest write {1000 * max(writes):.0f} ms")
    for moment, listener in listeners.items():
        event.remove(site.db.writer, moment, listener)


def run(site: Site, trees: list[Tree]) -> None:
    print(f"{len(trees):,} trees")
    access = projects.create(site.db, OPERATOR, "IcePaHC", settings={"encoder": ""})
    for number, some in enumerate(sliced(trees, -(-len(trees) // DOCUMENTS))):
        imports.load(access, site.cache, sites.as_file(some), f"{number}.jsonl", "finished")
    with measured(site, "The first release"):
        releasing.release(site, access, "1")
    documents.change(access, documents.visible(access)[0].id, archived=True)
    with measured(site, "The next, without a tenth of the trees"):
        second = releasing.release(site, access, "2")
    with measured(site, "A page of its changes, and its report"):
        differences.listed(access, second, None, 1)
        "".join(report.written(access, second))
    with measured(site, "Its splits as .psd files"):
        releasing.written(site, access, second, "psd", split="each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that has data/treebanks")
    parser.add_argument("--trees", type=int, nargs="+", default=[7_300, 73_046])
    options = parser.parse_args()
    trees = list(islice(read_file(options.shared / "data/treebanks/icepahc.tar.xz"), max(options.trees)))
    for size in options.trees:
        with tempfile.TemporaryDirectory() as folder, closing(Site.open(Path(folder))) as site:
            run(site, trees[:size])


if __name__ == "__main__":
    main()

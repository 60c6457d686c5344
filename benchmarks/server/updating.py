"""Update IcePaHC from an edited download: python -m benchmarks.server.updating ../shared [--trees N]

It runs in one process, and reports the processor's time.
"""

import argparse
import io
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from tests.support import downloads, sites

from treegloss.formats import read_file, render
from treegloss.server.changes import applying, history, proposals
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.site import Site
from treegloss.server.transfer import imports, updates, uploads


@contextmanager
def clocked(what: str) -> Iterator[None]:
    began = time.process_time()
    yield
    print(f"{what}: {time.process_time() - began:.1f} s", flush=True)


def measure(site: Site, shared: Path, size: int | None) -> None:
    """Every twentieth tree is new in the file, and relative clauses have another label there."""
    corpus = read_file(shared / "data/treebanks/icepahc.tar.xz")
    trees = list(islice((tree for tree in corpus if tree.id and tree.nodes), size))
    known = render((tree for number, tree in enumerate(trees, 1) if number % 20), "psd").text
    edited = render(trees, "psd").text.replace("(CP-REL", "(CP-RC")
    sites.add_users(site)
    access = permissions.enter(site.db, OPERATOR, sites.make_project(site))
    with clocked("Import"):
        imports.load(access, site.cache, io.BytesIO(known.encode()), "corpus.psd", "finished")
    before = downloads.render(site, access, "psd")[0]
    upload = uploads.add(access, io.BytesIO(edited.encode()), "edited.psd")
    with clocked("The preview's first page"):
        preview = updates.begin(access, site.cache, [upload.id], updates.Choices())
        first = proposals.page(access, preview.id)
    print(f"It has {len(first.proposals)} of the group {first.verdict!r}")
    with clocked("The rest of the preview"):
        site.jobs.drain(("quick",), ("preview",))
    print(", ".join(f"{one.title}: {one.sentences:,}" for one in proposals.page(access, preview.id).groups))
    with clocked("Apply"):
        site.jobs.run((job := applying.start(access, preview.id)).id)
    print(
        "The download is the edited file:", downloads.render(site, access, "psd")[0].split() == edited.split()
    )
    with clocked("Undo"):
        site.jobs.run(history.undo(access, job.id).id)
    print("The download is what it was:", downloads.render(site, access, "psd")[0] == before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--trees", type=int, help="Only so many, from the start")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing(Site.open(Path(folder))) as site:
        measure(site, arguments.shared, arguments.trees)


if __name__ == "__main__":
    main()

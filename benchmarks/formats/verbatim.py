"""Processor time of giving IcePaHC back as it came, by ``convert`` and from a project.

python -m benchmarks.formats.verbatim ../shared [--files N]
"""

import argparse
import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from sqlalchemy import select, update

from treegloss.cli import main as treegloss
from treegloss.formats import read_file
from treegloss.server.corpus.tables import Revision
from treegloss.server.platform import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import exports, imports
from treegloss.server.transfer.uploads import Given


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = process_time()
    yield
    print(f"{what}: {process_time() - start:.1f} s of CPU", flush=True)


def in_a_project(site: Site, files: dict[str, bytes], expected: bytes) -> None:
    access = projects.create(site.db, OPERATOR, "IcePaHC", settings={"encoder": ""})
    given = [Given(name, io.BytesIO(data)) for name, data in files.items()]
    with timed("Import"):
        imports.load_all(access, site.cache, given, imports.Choices(purpose="finished"))

    def download(what: str) -> None:
        with timed(what), exports.prepared(access, site.models, exports.Request(format="psd")) as export:
            lines = b"".join(export.chunks()).splitlines()
        changed = sum(old != new for old, new in zip(expected.splitlines(), lines, strict=True))
        print(f"  {changed} of {len(lines):,} lines differ", *export.warnings, sep="\n  ")

    download("Download, unedited")
    with access.write() as session:
        id, tree = session.execute(select(Revision.id, Revision.analysis).limit(1)).one()
        tree["tokens"][-1]["pos"] = "X"
        session.execute(update(Revision).filter_by(id=id).values(analysis=tree))
    download("Download, with one tag changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--files", type=int, help="Only so many of the 61")
    arguments = parser.parse_args()
    members = read_file(arguments.shared / "data/treebanks/icepahc.tar.xz").members()
    trees = ((Path(name).name, load()) for name, load in members if name.endswith(".psd"))
    files = dict(islice(trees, arguments.files))
    with TemporaryDirectory() as folder:
        (source := Path(folder, "in")).mkdir()
        for name, data in files.items():
            (source / name).write_bytes(data)
        with timed(f"convert, {len(files)} files into one"):
            treegloss(["convert", str(source), "-o", f"{folder}/all.psd"], standalone_mode=False)
        with closing(Site.open(Path(folder, "site"))) as site:
            in_a_project(site, files, Path(folder, "all.psd").read_bytes())


if __name__ == "__main__":
    main()

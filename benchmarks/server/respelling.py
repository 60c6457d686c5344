"""Respell a large glossing project: python -m benchmarks.server.respelling ../shared [--sentences N]

The method and the figures are in docs/benchmarks.md.
"""

import argparse
import io
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path

from tests.support import sites

from treegloss.formats import read_file, render
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.server.changes import applying, history
from treegloss.server.lexicon import entries
from treegloss.server.platform import OPERATOR, jobs, permissions
from treegloss.server.platform.tables import Job
from treegloss.server.respelling import changes
from treegloss.server.site import Site
from treegloss.server.transfer import imports

SPELLING = changes.NewSpelling(rules="c > k\nq > kq\nx > sh\n' > ʼ\nj# > h", letters="ch tz")
ENTRIES = 20_000


@contextmanager
def processor_time(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name:40} {time.process_time() - start:6.1f} s", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--sentences", type=int, default=50_000)
    chosen, chance = options.parse_args(), random.Random(0)
    given = read_file(chosen.shared / "data/glosses/usp-train.txt", kind="glosses")
    text = render([*islice(cycle(given), chosen.sentences)], "gloss-jsonl").text
    with tempfile.TemporaryDirectory() as folder, closing(Site.open(Path(folder))) as site:
        sites.add_users(site)
        access = permissions.enter(site.db, OPERATOR, sites.make_glossing(site))
        imports.load(access, site.cache, io.BytesIO(text.encode()), "usp.jsonl", "finished", "gloss-jsonl")
        site.jobs.drain(turns=("lexicon",))
        with access.write() as session:
            used = entries.listed(session, access.project.id)
            forms = (
                "".join(chance.choices("abcehijklmnopqrstuwxyz'", k=6)) for _ in range(ENTRIES - len(used))
            )
            unused = [LexicalEntry(form, senses=(Sense((("", "unused"),)),)) for form in forms]
            entries.replace(session, access, used, unused)

        def run(name: str, job: Job) -> Job:
            with processor_time(name):
                site.jobs.run(job.id)
            print(f"  {jobs.get(access, job.kind, job.id).message}")
            with processor_time("  The lexicon's index follows"):
                site.jobs.drain(turns=("lexicon",))
            return job

        with processor_time("The whole preview"):
            with processor_time("The preview's first page"):
                preview = changes.preview(access, site.cache, SPELLING)
            site.jobs.drain(turns=("preview",))
        print(preview.details)
        run("Undoing it", history.undo(access, run("Applying it", applying.start(access, preview.id)).id))


if __name__ == "__main__":
    main()

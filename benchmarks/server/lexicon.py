"""Time the lexicon of a large project: python -m benchmarks.server.lexicon [--entries N] [--sentences N]

The language is made up: stems and affixes are drawn by Zipf's law. Requests go to the application in this
process, on SQLite. docs/lexicon.md has the figures.
"""

import argparse
import io
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sqlalchemy import select
from sqlalchemy.orm import Session
from tests.releases.make import editor
from tests.support import sites

from treegloss import memory
from treegloss.formats import render
from treegloss.formats.dictionaries import write_dictionary
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Entry, Morpheme, Sentence, Word
from treegloss.server.app import create_app
from treegloss.server.corpus.tables import Revision
from treegloss.server.lexicon import index, word_list
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.site import Site
from treegloss.server.transfer import imports

AFFIXES, WORDS, RUNS = 100, 7, 7
UNCUT = 0.005
"""The share of the words with suffixes that somebody has left in one piece."""
LETTERS = "p t k m n ng s h l r w y ch"


def invented(size: int, chance: random.Random) -> list[LexicalEntry]:
    """Suffixes and then stems, of which every tenth has a second sense."""
    forms = dict[str, None]()
    while len(forms) < size:
        syllables = range(2 if len(forms) < AFFIXES else chance.randint(2, 4))
        forms["".join(chance.choice(LETTERS.split()) + chance.choice("aeiou") for _ in syllables)] = None
    found = []
    for n, form in enumerate(forms):
        glosses = [f"AFF{n}"] if n < AFFIXES else [f"thing{n}", f"other{n}"][: 1 + (n % 10 == 0)]
        pos = "sfx" if n < AFFIXES else chance.choice(("n", "v", "adj"))
        senses = tuple(
            Sense((("en", g),), pos, (("en", f"a kind of {g} found by the river"),)) for g in glosses
        )
        found.append(LexicalEntry(form, 0, "suffix" if n < AFFIXES else "stem", (), senses))
    return found


def spoken(entries: list[LexicalEntry], count: int, chance: random.Random) -> Iterator[Sentence]:
    suffixes, stems = entries[:AFFIXES], entries[AFFIXES:]
    weights = list(accumulate(1 / rank for rank in range(1, len(stems) + 1)))
    for _ in range(count):
        words = []
        for stem in chance.choices(stems, cum_weights=weights, k=WORDS):
            parts = [stem, *chance.choices(suffixes, cum_weights=weights[:AFFIXES], k=chance.randint(0, 2))]
            senses = (chance.choice(part.senses) for part in parts)
            morphemes = tuple(
                Morpheme(part.headword, sense.gloss, sense.pos, "-" * (part is not stem))
                for part, sense in zip(parts, senses, strict=True)
            )
            form = "".join(m.form for m in morphemes)
            if len(morphemes) > 1 and chance.random() < UNCUT:
                morphemes = (Morpheme(form, ".".join(m.gloss for m in morphemes), morphemes[0].pos),)
            words.append(Word(form, morphemes))
        yield Sentence(tuple(words), (("", "A sentence that means nothing."),))


@contextmanager
def stopwatch(name: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{name}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU", flush=True)


def repeated(name: str, action: Callable[[], object], before: Callable[[], None] = lambda: None) -> None:
    times = []
    for _ in range(1 + RUNS):
        before()
        began = time.process_time()
        action()
        times.append(1000 * (time.process_time() - began))
    first, *later = times
    median = statistics.median(later)
    print(
        f"{name}: median {median:.0f} ms of CPU, at most {max(later):.0f}, at first {first:.0f}", flush=True
    )


def measure(site: Site, size: int, count: int) -> None:
    sites.add_users(site)
    chance, project = random.Random(0), sites.make_glossing(site)
    access, made = permissions.enter(site.db, OPERATOR, project), invented(size, random.Random(1))
    with stopwatch(f"Import {size:,} entries in LIFT"):
        imports.load(access, site.cache, io.BytesIO(write_dictionary(made, "lift")), "all.lift", "seed")
    texts = io.BytesIO(render(list(spoken(made, count, chance)), "gloss-jsonl").text.encode())
    imports.load(access, site.cache, texts, "all.jsonl", "seed")
    with stopwatch(f"Link the morphemes of {count:,} sentences"):
        site.jobs.drain(("quick",), ("lexicon",))
    memory.collect_rarely()  # As a web worker does.
    meg = editor(create_app(site), "meg", project)

    def page(path: str) -> Callable[[], object]:
        def get() -> None:
            answer = meg.client.get(f"/projects/{project}{path}")
            assert answer.status_code == 200 and "data-stand-in" not in answer.text, path

        return get

    common = meg.get("/lexicon/entries?order=frequent")["entries"][0]
    entry = f"/lexicon/entries/{common['id']}"
    print(f"The commonest entry has {sum(common['uses']):,} uses")
    for name, path in {
        "First page": "/lexicon",
        "Last page": f"/lexicon?page={size // 50}",
        "One letter": "/lexicon?letter=m",
        "Searching for a letter": "/lexicon?text=a",
        "Searching definitions, most frequent first": "/lexicon?text=river&order=frequent",
        "One part of speech, by gloss": "/lexicon?pos=v&order=gloss",
        "The commonest entry": entry,
        "Page 500 of its examples": f"{entry}/examples?page=500",
        "Choosing what to merge it into": f"{entry}/merge?text=a",
        "Alphabet": "/lexicon/alphabet",
        "Reanalyse": "/lexicon/reanalyse",
        "Import and download": "/lexicon/word-list",
    }.items():
        repeated(name, page(path))
    revision = site.db.scalar(select(Revision.id).limit(1))

    def follow() -> None:
        with access.write() as session:
            index.follow(session, access, [(revision, None)])
            index.follow(session, access, [(None, revision)])

    repeated("Forgetting a sentence and taking one in, as a correction does", follow)
    others = iter(site.db.scalars(select(Revision.id).offset(1).limit(100)))

    def forget_another() -> None:
        with access.write() as session:
            index.follow(session, access, [(next(others), None)])

    for name, path in {
        "Inconsistencies": "/lexicon/inconsistencies",
        "Abbreviations": "/abbreviations",
    }.items():
        repeated(f"{name}, each time after a sentence has changed", page(path), forget_another)
    print(f"There are {meg.get('/lexicon/inconsistencies')['total']:,} inconsistencies")
    with stopwatch("Set the alphabet"):
        meg.call("PUT", "/lexicon/alphabet", {"letters": f"a e i o u {LETTERS}"}, 204)
    with stopwatch("Download LIFT"):
        page("/lexicon/file?format=lift")()
    write = site.db.write

    @contextmanager
    def timed(*given: Any) -> Iterator[Session]:
        with stopwatch("  of which saves wait"), write(*given) as session:
            yield session

    lines = [Entry(f"{entry.headword}q", entry.senses[0].gloss) for entry in made]
    with stopwatch(f"Import a word list of {size:,} new forms"), patch.object(site.db, "write", timed):
        word_list.load(access, lines, "list.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=20_000)
    parser.add_argument("--sentences", type=int, default=50_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Site.open(Path(folder)), arguments.entries, arguments.sentences)


if __name__ == "__main__":
    main()

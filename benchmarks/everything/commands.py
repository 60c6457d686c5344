"""The command line. Each time includes starting Python."""

import subprocess
import sys

from benchmarks.everything.corpus import Corpus
from benchmarks.everything.sheet import Timer

ON_TREES = (
    "convert whole.jsonl -o whole.psd",
    "parse test.jsonl --train whole.jsonl -o out.jsonl --plain",
    "evaluate test.jsonl --train seed.jsonl --plain --online",
)
ON_GLOSSES = (
    "convert whole.jsonl -o whole.flextext",
    "gloss open.jsonl --train seed.jsonl -o out.txt",
    "evaluate test.jsonl --train seed.jsonl --online",
)
ON_BOTH = (
    "inspect whole.jsonl",
    "agreement first.jsonl second.jsonl",
    "simulate whole.jsonl --test test.jsonl -o out --runs 1 --until 2 --share 2 --batch {batch} --pool 100",
    "user add one --password a-password",
    "user add two --password a-password",
    "project add Work --kind {kind}",
    "project member Work one",
    "project member Work two",
    "import Work seed.jsonl --as seed --preview",
    "import Work seed.jsonl --as seed",
    "import Work first.jsonl --as finished --annotator one",
    "import Work second.jsonl --as finished --annotator two",
    "import Work open.jsonl --as sentences",
    "project show Work",
    "export Work -o all.jsonl --select all",
    "log Work -o log.csv",
    "archive export Work -o work.zip",
    "archive import work.zip --name Again",
    "backup backup.sqlite",
    "restore backup.sqlite --data restored",
    "erase two --yes",
)


def run(corpus: Corpus, timer: Timer) -> None:
    for line in (*(ON_TREES if corpus.is_trees else ON_GLOSSES), *ON_BOTH):
        arguments = line.format(kind=corpus.kind, batch=max(1, corpus.size // 250)).split()
        with timer.job(line[:60]):
            done = subprocess.run(
                [sys.executable, "-m", "treegloss", *arguments],
                cwd=corpus.folder,
                capture_output=True,
                text=True,
            )
        assert not done.returncode, done.stderr

"""Accuracy and speed of the glosser on the six languages of the SIGMORPHON 2023 task.

    python benchmarks/glosser/glossing.py SHARED [--parts dev online paper] [--languages usp ddo]
    [--model ranker]

SHARED has ``data/glosses`` and ``bench/``. Prints one line of JSON for each part and language, and one with
the means. See docs/glosser.md.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

import numpy as np

from treegloss.evaluation.measures.figures import times
from treegloss.evaluation.measures.glossing import System, correct, evaluate, shown
from treegloss.formats import GLOSSES, read_file, render
from treegloss.glosser import MODELS, Glosser, warm_up
from treegloss.glosses.scheme.labelling import fitted
from treegloss.glosses.sentence import Sentence

LANGUAGES = ("usp", "ddo", "lez", "ntu", "nyb", "git")
POOL = 7423  # clauses of Uspanteko, as in Baldridge and Palmer (2009)


def path(shared: Path, language: str, part: str) -> Path:
    return shared / f"data/glosses/{language}-{part}.txt"


def load(shared: Path, language: str) -> list[list[Sentence]]:
    return [list(read_file(path(shared, language, part), kind=GLOSSES)) for part in ("train", "dev")]


def scored(shared: Path, language: str, system: System, given: list[Sentence]) -> dict[str, float]:
    """What the independent scorer says of the file that ``treegloss gloss`` would write."""
    with TemporaryDirectory() as folder:
        output = Path(folder) / "glossed.txt"
        output.write_text(render(system.gloss_all(given), "markers").text, "utf-8")
        command = sys.executable, shared / "bench/score_glosses.py", path(shared, language, "dev"), output
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def reloaded(glosser: Glosser, sentence: Sentence) -> dict[str, float]:
    """The time from a snapshot on disk to its first suggestion."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        for part, array in glosser.arrays().items():
            np.save(folder / f"{part}.npy", array)
        start = perf_counter()
        Glosser.from_arrays({file.stem: np.load(file, mmap_mode="c") for file in folder.iterdir()}).suggest(
            sentence
        )
        megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        return {"load_s": round(perf_counter() - start, 2), "snapshot_mb": round(megabytes)}


def dev(shared: Path, language: str, model: str) -> dict[str, Any]:
    train, gold = load(shared, language)
    start = process_time()
    system = System(train, model)
    report: dict[str, Any] = {
        "train_s": round(system.train_s, 1),
        "train_cpu_s": round(process_time() - start, 1),
    }
    for prefix, unsegmented in (("", False), ("unsegmented_", True)):
        alone = evaluate(system, gold, unsegmented=unsegmented, read_ahead=False)
        own = evaluate(system, gold, unsegmented=unsegmented)
        figures = scored(shared, language, system, [shown(sentence, unsegmented) for sentence in gold])
        if any(figures[name] != own[name] for name in figures):
            sys.exit(f"{language}: the scorer says {figures}, but evaluate says {own}")
        figures |= {
            "unseen_word": own["unseen"]["word"],
            "alone_word": alone["word"],
            "alone_mer": alone["mer"],
            "ece": own["ece"],
            "p95_ms": alone["suggest_ms"]["p95"],
        }
        report |= {prefix + name: figure for name, figure in figures.items()}
    report |= {
        "segmentation": own["segmentation"],
        "sentences": len(gold),
        "unseen": own["unseen"]["sentences"],
    }
    return report | reloaded(system.glosser, shown(gold[0]))


class Lookup:
    """The most frequent analysis of the whole word or else of each morpheme, learned word by word."""

    def __init__(self) -> None:
        self.seen: dict[Any, Counter[Any]] = defaultdict(Counter)

    def _best(self, key: Any) -> Any:
        return self.seen[key].most_common(1)[0][0] if self.seen[key] else None

    def corrections(self, sentence: Sentence) -> int:
        wrong = 0
        for word in sentence.words:
            forms, glosses = tuple(m.form for m in word.morphemes), tuple(m.gloss for m in word.morphemes)
            guesses = self._best(forms) or map(self._best, forms)
            wrong += sum(
                bool(gloss) and guess != gloss for guess, gloss in zip(guesses, glosses, strict=True)
            )
            for key, value in ((forms, glosses), *zip(forms, glosses, strict=True)) if any(glosses) else ():
                self.seen[key][value] += 1
        return wrong


def online(shared: Path, language: str, model: str) -> dict[str, Any]:
    """Works through the training file from an empty project, with no refit, and then scores the dev file."""
    train, gold = load(shared, language)
    system, lookup = System([], model), Lookup()
    report: dict[str, Any] = Counter()
    learn_ms = []
    for key, sentence in enumerate(train):
        report["corrections"] += correct(system.glosser, sentence).actions
        report["lookup_corrections"] += lookup.corrections(sentence)
        report["morphemes"] += sum(bool(m.gloss) for m in sentence.morphemes())
        start = perf_counter()
        system.glosser.learn(key, sentence)
        learn_ms.append(1000 * (perf_counter() - start))
    segmented, unsegmented = (evaluate(system, gold, unsegmented=flag) for flag in (False, True))
    return dict(report) | {
        "word": segmented["word"],
        "alone_word": evaluate(system, gold, read_ahead=False)["word"],
        "unsegmented_word": unsegmented["word"],
        "ece": segmented["ece"],
        "learn_p95_ms": times(learn_ms)["p95"],
    }


def paper(shared: Path) -> dict[str, Any]:
    """Accuracy on the combined gloss/POS label of Uspanteko."""
    clauses = [fitted(sentence, "combined") for sentence in load(shared, "usp")[0]]
    report = {}
    for model in MODELS:
        glosser = Glosser.train(dict(enumerate(clauses[:POOL])), model)
        right = [
            wanted.gloss == found.gloss
            for gold in clauses[POOL:]
            for wanted, found in zip(
                gold.morphemes(), glosser.suggest(gold.unglossed()).sentence.morphemes(), strict=True
            )
            if wanted.gloss
        ]
        report[model] = round(100 * mean(right), 2)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument(
        "--parts", nargs="+", choices=["dev", "online", "paper"], default=["dev", "online", "paper"]
    )
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--model", choices=list(MODELS), default="ranker")
    options = parser.parse_args()
    warm_up()
    for part in options.parts:
        if part == "paper":
            print(json.dumps({"part": part} | paper(options.shared)), flush=True)
            continue
        reports = []
        for language in options.languages:
            reports.append((dev if part == "dev" else online)(options.shared, language, options.model))
            print(json.dumps({"part": part, "language": language} | reports[-1]), flush=True)
        means = {
            name: round(mean(r[name] for r in reports), 4 if name.endswith("mer") else 2)
            for name in reports[0]
            if name.endswith(("word", "morpheme", "segmentation", "mer"))
        }
        if part == "online":
            ours, theirs = (sum(r[name] for r in reports) for name in ("corrections", "lookup_corrections"))
            means["percent_fewer_corrections"] = round(100 * (1 - ours / theirs), 1)
        print(json.dumps({"part": part, "language": "mean"} | means), flush=True)


if __name__ == "__main__":
    main()

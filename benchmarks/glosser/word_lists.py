"""What a word list does to the glosser: real dictionaries, and good, partial and ill-fitting lists.

    python -m benchmarks.glosser.word_lists SHARED [--parts real lists scale] [--languages usp ddo]

SHARED has ``data/glosses`` and ``formats``. Prints lines of JSON. See docs/benchmarks.md.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

from benchmarks.glosser.glossing import LANGUAGES, load

from treegloss.evaluation.measures.glossing import System, evaluate, shown
from treegloss.formats import GLOSSES, read_file
from treegloss.formats.dictionaries import read_dictionary
from treegloss.glosser import Glosser, warm_up
from treegloss.glosses.comparison.scoring import is_scorable
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.notation import items
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import core, is_grammatical

SEED, TEST = 200, 100  # sentences
REAL = {
    "Palula": ("data/glosses/palula-dev.txt", "formats/mdf/palula.sfm"),
    "Apalaí": ("formats/flextext/apalai.flextext", "formats/lift/apalai.lift"),
}
LARGE = 20_000  # entries


def entry(form: str, gloss: str, morph_type: str = "", pos: str = "") -> LexicalEntry:
    return LexicalEntry(form, morph_type=morph_type, senses=(Sense((("", gloss),), pos),))


def entries_of(sentences: Iterable[Sentence]) -> list[LexicalEntry]:
    """An entry for each morpheme and gloss. What stands beside a word's longest morpheme is an affix."""
    found = {}
    for word in (word for sentence in sentences for word in sentence.words if word.morphemes):
        stem = max(word.morphemes, key=lambda m: (not is_grammatical(m.gloss), len(m.form)))
        for at, m in enumerate(word.morphemes):
            side = at - word.morphemes.index(stem)
            if m.form and m.gloss:
                found[m.form, m.gloss] = "suffix" if side > 0 else "prefix" if side else "stem", m.pos
    return [entry(*pair, *kind) for pair, kind in found.items()]


def lists(seed: Sequence[Sentence], rest: Sequence[Sentence], foreign: Sequence[Sentence]) -> dict[str, list]:
    """Lists of each kind. None is made from the dev file."""
    random, good, repeats = Random(0), entries_of(rest), entries_of(seed)
    glosses = [one.senses[0].gloss for one in good]
    defined = (
        f"(rare) {random.choice(glosses)}; to {gloss} (something)".replace(".", " ") for gloss in glosses
    )
    shuffled = [
        entry(one.headword, random.choice(glosses), one.morph_type, one.senses[0].pos.swapcase())
        for one in good
    ]
    words = {
        (core(w.form), gloss) for s in rest for w, gloss in zip(s.words, items(s), strict=False) if gloss
    }
    return {
        "none": [],
        "good": good,
        "partial": random.sample(good, len(good) // 5),
        "definitions": [entry(one.headword, text.lower()) for one, text in zip(good, defined, strict=True)],
        "whole words": [entry(*pair) for pair in sorted(words)],
        "wrong glosses": shuffled,
        "other language": entries_of(foreign),
        "repeats": repeats,
        "repeats and good": repeats + good,
        "repeats and other": repeats + entries_of(foreign),
    }


def compare(shared: Path, language: str, kinds: Sequence[str] | None) -> None:
    train, gold = load(shared, language)
    size = min(SEED, len(train) // 2)
    foreign = load(shared, LANGUAGES[LANGUAGES.index(language) - 2])[0]
    for kind, entries in lists(train[:size], train[size:], foreign).items():
        if not kinds or kind in kinds:
            system = System(train[:size], word_list=entries)
            given, plain = (evaluate(system, gold[:TEST], unsegmented=flag) for flag in (False, True))
            online = evaluate(
                System([], word_list=entries if "repeats" not in kind else []), gold[:TEST], True
            )
            report = {
                "morpheme": given["morpheme"],
                "pos": given["pos"],
                "unsegmented_word": plain["word"],
                "segmentation": plain["segmentation"],
            }
            report["online_morpheme"] = None if "repeats" in kind else online["morpheme"]
            print(
                json.dumps({"language": language, "list": kind, "entries": len(entries)} | report), flush=True
            )


def real(shared: Path, language: str) -> None:
    """Online from nothing, without and with the language's own dictionary."""
    text, dictionary = (shared / name for name in REAL[language])
    gold = [sentence for sentence in read_file(text, kind=GLOSSES) if is_scorable(sentence)]
    for entries in ([], read_dictionary(dictionary, dictionary.name).entries):
        for unsegmented in (False, True):
            report = evaluate(System([], word_list=entries), gold, online=True, unsegmented=unsegmented)
            figures = {name: report[name] for name in ("morpheme", "word", "pos", "mer", "segmentation")}
            about = {"language": language, "entries": len(entries), "unsegmented": unsegmented}
            print(json.dumps(about | figures), flush=True)


def scale(shared: Path) -> None:
    """Processor time on Tsez, with no list and with one of its own morphemes and many made-up ones."""
    train, gold = load(shared, "ddo")
    random, large = Random(0), entries_of(train)
    own = large.copy()
    while len(large) < LARGE:
        a, b = random.sample(own, 2)
        large.append(entry(a.headword[:3] + b.headword[-3:], b.senses[0].gloss, "stem"))
    for entries in ([], large):
        start = process_time()
        glosser = Glosser.train(dict(enumerate(train[:1000])), word_list=entries)
        report: dict[str, Any] = {"entries": len(entries), "train_s": round(process_time() - start, 2)}
        arrays, start = glosser.arrays(), process_time()
        Glosser.from_arrays(arrays)
        report["load_s"] = round(process_time() - start, 2)
        start = process_time()
        for sentence in gold:
            glosser.suggest(shown(sentence, unsegmented=True))
        report["suggest_ms"] = round(1000 * (process_time() - start) / len(gold), 1)
        print(json.dumps(report), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parts = ["real", "lists", "scale"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--kinds", nargs="+", help="The kinds of list, if not all.")
    options = parser.parse_args()
    warm_up()
    for language in REAL if "real" in options.parts else ():
        real(options.shared, language)
    for language in options.languages if "lists" in options.parts else ():
        compare(options.shared, language, options.kinds)
    if "scale" in options.parts:
        scale(options.shared)


if __name__ == "__main__":
    main()

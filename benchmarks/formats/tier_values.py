"""How well the values of tiers are suggested when a file is gone through in order, and how quickly.

python -m benchmarks.formats.tier_values FILE... [--sentences 100000]

Each sentence is first suggested for, given its true glosses, and then learned. For the times, the file is
repeated with a new vocabulary every tenth time.
"""

import argparse
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from time import process_time
from typing import Any

from treegloss.formats import TREES, read_file
from treegloss.glosses import tiers as gloss_tiers
from treegloss.tiers.cells import Tiered
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import found_in
from treegloss.tiers.staleness import Bases, following
from treegloss.tiers.suggesting import TierMemory
from treegloss.trees import tiers as tree_tiers


def replay(tiered: Tiered, tiers: list[Tier], values: list[Any]) -> None:
    memory, counts = TierMemory(tiered, tiers), Counter[tuple[Tier, str]]()
    for key, value in enumerate(values):
        for tier in following(tiers):
            for one in Bases(tiered, value).standings(tier):
                suggested = memory.suggest(tier, one.part)
                counts[tier, "given"] += bool(one.values)
                counts[tier, "suggested"] += bool(suggested)
                counts[tier, "right"] += bool(suggested) and suggested == one.values
        memory.learn(key, value)
    for tier in following(tiers):
        given, suggested, right = (counts[tier, name] for name in ("given", "suggested", "right"))
        print(f"  {tier.level} {tier.name}: {given} values, {suggested} suggested, {right} of those right")


def timed(tiered: Tiered, tiers: list[Tier], values: list[Any], size: int) -> None:
    rounds = (key // (10 * len(values)) for key in range(size))

    def respelled(word: Any, number: int) -> Any:
        return word._replace(form=f"{word.form}{number or ''}")

    field = "tokens" if tiered is tree_tiers.TIERED else "words"
    memory, start = TierMemory(tiered, tiers), process_time()
    for key, (value, number) in enumerate(zip(islice(cycle(values), size), rounds, strict=True)):
        memory.learn(key, value._replace(**{field: tuple(respelled(w, number) for w in value[0])}))
    learned, stored = process_time() - start, memory.to_bytes()
    start = process_time()
    memory = TierMemory.from_bytes(tiered, stored)
    loaded, start = process_time() - start, process_time()
    for value in values:
        for tier in following(tiers):
            for one in Bases(tiered, value).standings(tier):
                memory.suggest(tier, one.part)
    each = 1000 * (process_time() - start) / len(values)
    print(f"  {size:,} sentences: learn {learned:.1f} s, load {loaded:.2f} s, {each:.2f} ms a sentence")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--sentences", type=int, default=0)
    options = parser.parse_args()
    for path in options.files:
        values = list(reading := read_file(path, kind=None))
        tiered = (tree_tiers if reading.format.kind == TREES else gloss_tiers).TIERED
        tiers = found_in(cell for value in values for cell in tiered.cells(value))
        print(f"{path.name}: {len(values)} sentences")
        replay(tiered, tiers, values)
        if options.sentences:
            timed(tiered, tiers, values, options.sentences)


if __name__ == "__main__":
    main()

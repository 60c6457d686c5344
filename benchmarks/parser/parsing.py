"""Accuracy and speed of the parser on Alpino, beside disco-dop in the same run.

    python benchmarks/parser/parsing.py SHARED [--peer PYTHON] [--sizes 500 5000]
    [--systems plain built-in encoder]

SHARED has ``data/``, ``bench/`` and ``formats/``. PYTHON is an interpreter with disco-dop 0.6 and
scikit-learn 1.3. Prints one line of JSON for each system and seed. See docs/benchmarks.md.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from treegloss.evaluation.measures.figures import times
from treegloss.evaluation.measures.parsing import System, evaluate
from treegloss.formats import read_file, read_head_rules, render
from treegloss.parser import Parser
from treegloss.parser.encoder import DEFAULT_ENCODER
from treegloss.trees.tree import Tree

ADDED = 200  # trees, to time learning


def run(*command: object) -> dict[str, Any]:
    return json.loads(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)


def peer(shared: Path, python: Path, seed: list[Tree], tests: dict[str, list[Tree]]) -> dict[str, Any]:
    report, rules = {}, shared / "formats/headrules/alpino.headrules"
    with TemporaryDirectory() as name:
        folder = Path(name)
        for part, trees in ({"seed": seed} | tests).items():
            (folder / f"{part}.export").write_text(render(trees, "export").text, "utf-8")
        for part in tests:
            gold, online = folder / f"{part}.export", [] if part == "dev" else ["--online"]
            timer = python, shared / "bench/time_discodop.py", folder / "seed.export", gold, folder / "work"
            report[part] = run(*timer, "--headrules", rules, *online)
            report[part] |= run(
                sys.executable, shared / "bench/score_trees.py", gold, folder / "work/best.export"
            )
    return report


def reloaded(parser: Parser, folder: Path, words: tuple[str, ...]) -> tuple[Parser, dict[str, float]]:
    """The parser as a web worker has it, and the time until its first suggestion."""
    for name, array in parser.arrays().items():
        np.save(folder / f"{name}.npy", array)
    start = perf_counter()
    copy = Parser.from_arrays({path.stem: np.load(path, mmap_mode="c") for path in folder.iterdir()})
    copy.parse(words).nbest()
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    return copy, {"load_s": round(perf_counter() - start, 2), "snapshot_mb": round(megabytes)}


def ours(system: System, tests: dict[str, list[Tree]], interactive: bool) -> dict[str, Any]:
    report: dict[str, Any] = {"dev": evaluate(system, tests["dev"], interactive=interactive)}
    with TemporaryDirectory() as folder:
        copy, report["snapshot"] = reloaded(system.parser, Path(folder), tests["dev"][0].words)
        milliseconds, added = [], tests["dev"][:ADDED]
        for key, (tree, encoding) in enumerate(zip(added, system.encode(added), strict=True), len(copy)):
            start = perf_counter()
            copy.learn(key, tree, encoding)
            milliseconds.append(1000 * (perf_counter() - start))
    report["learn_ms"] = times(milliseconds)
    if "novel" in tests:
        report["novel"] = evaluate(system, tests["novel"], online=True)
    return report


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("shared", type=Path)
    options.add_argument("--peer", type=Path)
    options.add_argument("--sizes", type=int, nargs="+", default=[500, 5000])
    options.add_argument(
        "--systems", nargs="*", choices=["plain", "built-in", "encoder"], default=["plain", "built-in"]
    )
    options.add_argument(
        "--head-rules", action="store_true", help="use disco-dop's, instead of learning them"
    )
    options.add_argument(
        "--quick", action="store_true", help="leave out the simulated annotator and the novel"
    )
    args = options.parse_args()
    train, dev, novel = (
        list(read_file(args.shared / f"data/treebanks/alpino-{part}.export"))
        for part in ("train", "dev", "novel")
    )
    path = args.shared / "formats/headrules/alpino.headrules"
    rules = read_head_rules(path.read_bytes(), path.name) if args.head_rules else None
    for size in args.sizes:
        tests = {"dev": dev} | ({"novel": novel} if size == 500 and not args.quick else {})
        speeds = {}
        for name in args.systems:
            system = System(
                train[:size], name == "plain", DEFAULT_ENCODER if name == "encoder" else None, rules
            )
            report = ours(system, tests, interactive=name != "plain" and not args.quick)
            print(json.dumps({"system": name, "trees": size} | report), flush=True)
            speeds[name] = report["dev"]["suggest_ms"]
        if args.peer:
            report = peer(args.shared, args.peer, train[:size], tests | {"added": dev[:ADDED]})
            report["times_faster"] = {
                name: {k: round(report["dev"]["parse_ms"][k] / ms[k], 1) for k in ("mean", "p95")}
                for name, ms in speeds.items()
            }
            print(json.dumps({"system": "disco-dop", "trees": size} | report), flush=True)


if __name__ == "__main__":
    main()

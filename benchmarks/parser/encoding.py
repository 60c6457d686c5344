"""The time and memory that an encoder takes, from its download on.

    python benchmarks/parser/encoding.py SHARED [--encoder NAME]

The model is downloaded and converted anew, into a temporary folder. Prints one line of JSON.
See docs/benchmarks.md.
"""

import argparse
import json
import os
import resource
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from treegloss.evaluation.measures.figures import times
from treegloss.formats import read_file
from treegloss.parser.encoder import DEFAULT_ENCODER, Encoder, prepare

ALONE = 200  # sentences, to time one at a time


def peak_mb() -> int:
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)


def measure(name: str, sentences: list[tuple[str, ...]]) -> dict[str, object]:
    start = perf_counter()
    prepare(name)
    found: dict[str, object] = {"prepare_s": round(perf_counter() - start, 1), "prepare_peak_mb": peak_mb()}
    encoder = Encoder(name, words=(word for words in sentences for word in words))
    start = process_time()
    encoder.encode(sentences)
    found["encode_ms"] = round(1000 * (process_time() - start) / len(sentences), 1)
    found["job_peak_mb"] = peak_mb()
    del encoder
    encoder, alone = Encoder(name), []
    for words in sentences[:ALONE]:
        start = process_time()
        encoder.encode([words])
        alone.append(1000 * (process_time() - start))
    return found | {"alone_ms": times(alone), "with_tokenizer_peak_mb": peak_mb()}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--encoder", default=DEFAULT_ENCODER)
    args = options.parse_args()
    sentences = [tree.words for tree in read_file(args.shared / "data/treebanks/alpino-dev.export")]
    with TemporaryDirectory() as folder:
        os.environ["HF_HOME"] = folder
        print(json.dumps(measure(args.encoder, sentences)))


if __name__ == "__main__":
    main()

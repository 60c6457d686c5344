"""Speed and memory of reading and writing a large treebank.

python -m benchmarks.formats.trees ../shared [--to FORMAT ...]
"""

import argparse
import resource
from pathlib import Path
from tempfile import TemporaryFile
from time import process_time

from treegloss.formats import Output, read_file


def report(what: str, start: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{what}: {process_time() - start:.1f} s of CPU; peak memory so far {peak} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--to", nargs="*", default=["jsonl", "export", "psd", "tiger"])
    arguments = parser.parse_args()
    reading = read_file(arguments.shared / "data/treebanks/icepahc.tar.xz")
    report(f"Unpacked and read {sum(1 for _ in reading):,} IcePaHC trees", 0.0)
    for format in arguments.to:
        start = process_time()
        with Output(reading, format, header=reading.header) as output, TemporaryFile() as file:
            output.write(file)
            report(f"Read, checked and written as {format}, {file.tell() // 2**20} MB", start)
            for loss in output.losses:
                print(f"  {loss}")


if __name__ == "__main__":
    main()

"""Processor time of writing and reading glossed text in each format, at two sizes.

python -m benchmarks.formats.glosses [--sentences 50000] [--only FORMAT ...]
"""

import argparse
from itertools import cycle, islice
from time import process_time

from treegloss import demo
from treegloss.formats import GLOSSES, Output, Reading, read_file, writable
from treegloss.glosses.sentence import Sentence


def _xigt(sentences: list[Sentence]) -> bytes:
    """Treegloss does not write it."""
    examples = []
    for sentence in sentences:
        tiers = {"words": "", "morphemes": "", "glosses": ""}
        for n, word in enumerate(sentence.words):
            tiers["words"] += f'<item id="w{n}"><![CDATA[{word.form}]]></item>'
            for k, m in enumerate(word.morphemes):
                tiers["morphemes"] += f'<item id="m{n}.{k}" segmentation="w{n}"><![CDATA[{m.form}]]></item>'
                tiers["glosses"] += f'<item id="g{n}.{k}" alignment="m{n}.{k}"><![CDATA[{m.gloss}]]></item>'
        body = "".join(f'<tier type="{name}" id="{name[0]}">{items}</tier>' for name, items in tiers.items())
        examples.append(f'<igt id="{sentence.id}">{body}</igt>\n')
    return f"<xigt-corpus>{''.join(examples)}</xigt-corpus>".encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=50_000)
    names = [format.name for format in writable(GLOSSES) if format.analysed]
    parser.add_argument("--only", nargs="*", default=[*names, "xigt"])
    arguments = parser.parse_args()
    seed = list(read_file(demo.GLOSSED, kind=GLOSSES))
    for name in arguments.only:
        for count in (arguments.sentences // 5, arguments.sentences):
            sentences = [s._replace(id=f"s{n}") for n, s in enumerate(islice(cycle(seed), count))]
            start = process_time()
            data = (
                _xigt(sentences)
                if name == "xigt"
                else b"".join(Output(sentences, name, check=False).chunks())
            )
            middle = process_time()
            found = sum(1 for _ in Reading(data, "file", kind=GLOSSES))
            times = f"written in {middle - start:.1f} s, read in {process_time() - middle:.1f} s"
            print(f"{name}: {found:,} sentences, {len(data) / 2**20:.1f} MB, {times}", flush=True)


if __name__ == "__main__":
    main()

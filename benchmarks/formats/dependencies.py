"""The dependencies that are exported for Alpino, beside those of disco-dop under the same head rules.

    python benchmarks/formats/dependencies.py SHARED --peer PYTHON

PYTHON is an interpreter that can import ``discodop.treebank``. Prints one line of JSON for the trees as they
are, and one for the trees without functions, where the rules alone decide. See docs/benchmarks.md.
"""

import argparse
import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import conllu

from treegloss.formats import read_file, read_head_rules, render
from treegloss.formats.trees import conll
from treegloss.trees.shape import PUNCTUATION
from treegloss.trees.tree import Tree

PEER = """
import json, sys
from discodop.treebank import NegraCorpusReader, dependencies
corpus = NegraCorpusReader(sys.argv[1], headrules=sys.argv[2], punct=sys.argv[3] or None)
print(json.dumps([[head for *_, head in dependencies(tree)] for tree in corpus.trees().values()]))
"""


def peer(python: Path, trees: list[Tree], rules: Path, punctuation: str) -> list[int]:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "trees.export")).write_text(render(trees, "export").text, "utf-8")
        done = subprocess.run([python, "-c", PEER, file, rules, punctuation], check=True, capture_output=True)
    return [head for sentence in json.loads(done.stdout) for head in sentence]


def is_rooted(heads: list[int]) -> bool:
    reached = {0}
    for _ in heads:
        reached |= {number for number, head in enumerate(heads, 1) if head in reached}
    return heads.count(0) == 1 and len(reached) == len(heads) + 1


def without_functions(tree: Tree) -> Tree:
    tokens, nodes = (tuple(part._replace(function="") for part in kind) for kind in (tree.tokens, tree.nodes))
    return tree._replace(tokens=tokens, nodes=nodes, secondary=())


def percent(same: list[bool]) -> float:
    return round(100 * sum(same) / len(same), 2)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("shared", type=Path)
    options.add_argument("--peer", type=Path, required=True)
    options.add_argument("--part", choices=["dev", "train", "novel"], default="dev")
    args = options.parse_args()
    given = list(read_file(args.shared / f"data/treebanks/alpino-{args.part}.export"))
    path = args.shared / "formats/headrules/alpino.headrules"
    format = conll.with_options(conll.FORMAT, read_head_rules(path.read_bytes(), path.name))
    is_word = [token.pos not in PUNCTUATION for tree in given for token in tree.tokens]
    for name, trees in (("as they are", given), ("without functions", list(map(without_functions, given)))):
        sentences = [[word["head"] for word in one] for one in conllu.parse(render(trees, format).text)]
        ours = [head for heads in sentences for head in heads]
        plain, moved = (
            list(zip(ours, peer(args.peer, trees, path, punctuation), is_word, strict=True))
            for punctuation in ("", "move")
        )
        report = {
            "trees": name,
            "sentences": len(sentences),
            "rooted": sum(map(is_rooted, sentences)),
            "words": sum(is_word),
            "same_heads_of_words": percent([a == b for a, b, is_kept in plain if is_kept]),
            "tokens": len(ours),
            "same_heads_with_punctuation_moved": percent([a == b for a, b, _ in moved]),
            "further_roots_of_the_peer": sum(b == 0 for _, b, _ in moved) - len(sentences),
            "same_heads_without_those": percent([a == b for a, b, _ in moved if b or not a]),
        }
        print(json.dumps(report), flush=True)


if __name__ == "__main__":
    main()

"""The sizes of an experiment's sentences: Table 1 of Baldridge and Palmer (2009)."""

from collections.abc import Mapping, Sequence

from treegloss.evaluation.measures.labelled import labelled
from treegloss.evaluation.reports.report import Cell, Table
from treegloss.glosses.sentence import Sentence
from treegloss.trees.tree import Tree


def size(analysis: Tree | Sentence) -> int:
    """Its tokens, or its morphemes."""
    if isinstance(analysis, Tree):
        return len(analysis.tokens)
    return sum(len(word.morphemes) or not word.punctuation for word in analysis.words)


def table(parts: Mapping[str, Sequence[Tree | Sentence]], unit: str, labelling: str) -> Table:
    counts = {
        name: (
            len(part),
            sum(map(size, part)),
            {x for one in part for x in labelled(one, labelling).values()},
        )
        for name, part in parts.items()
    }
    sentences, units, labels = zip(*counts.values(), strict=True)
    counts["All"] = sum(sentences), sum(units), set().union(*labels)
    rows: list[list[Cell]] = [
        [name, count, total, len(found), total / count if count else None]
        for name, (count, total, found) in counts.items()
    ]
    header = ["Part", "Sentences", unit.capitalize(), "Distinct labels", "Mean length"]
    return Table("corpus", "The sentences", header, rows, is_folded=True)

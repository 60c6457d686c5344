"""The fragments of a derivation, as a reader would draw them."""

from collections.abc import Iterator
from typing import NamedTuple

from treegloss.parser.assembly import Assembler
from treegloss.parser.chart.forest import CODE, HEAD, OPTION, REST, SIBLING
from treegloss.parser.chart.options import CATEGORY, LABEL, UNIT


class Fragment(NamedTuple):
    """A fragment. In ``text``, a label without children is an open end, and … is further children."""

    text: str
    count: int  # type: ignore[assignment]  # in the treebank; 0 for a rule of the back-off grammar
    nodes: frozenset[int]  # the ids of the nodes whose children it chooses
    tokens: frozenset[int]  # the positions of the words that it has


class _Piece(NamedTuple):
    first: int  # word
    parts: list[tuple[int, str]]  # its children by first word, or itself
    label: str  # as an open end


def fragments(assembler: Assembler, ids: list[int]) -> list[Fragment]:
    """The best derivation's fragments, top down. ``ids`` are of the required nodes, which are all nodes."""
    sentence, inference = assembler.sentence, assembler.inference
    labels, options, depth = sentence.labels, inference.options, inference.chains.shape[1]
    edges: Iterator[list[int]] = iter(inference.best_with_fragments().tolist())
    found: list[Fragment] = []

    def site(edge: list[int], parent: tuple[str, list[int]]) -> _Piece:
        place, count = len(found), max(-edge[CODE], 0)
        found.append(Fragment("", 0, frozenset(), frozenset()))
        nodes: set[int] = set()
        tokens: set[int] = set()
        piece = rule(next(edges) if count else edge, parent, nodes, tokens)
        text = _join(piece.parts)
        if piece.label == "…":
            text = f"({parent[0]} … {text})" if parent[0] else text
            nodes.update(parent[1])
        found[place] = Fragment(text, count, frozenset(nodes), frozenset(tokens))
        return piece._replace(parts=[(piece.first, piece.label)])

    def rule(edge: list[int], parent: tuple[str, list[int]], nodes: set[int], tokens: set[int]) -> _Piece:
        option, names = edge[OPTION], []
        row = options.table[option].tolist()
        if option >= 0 and row[CATEGORY] < 0:
            position, tag = int(sentence.content[row[UNIT]]), labels.tags.names[row[LABEL]]
            tokens.add(position)
            return _Piece(row[UNIT], [(row[UNIT], f"({tag} {sentence.forms[position]})")], f"({tag})")
        if option >= 0 and row[UNIT] >= 0:
            names = [labels.categories.names[category] for category in labels.chains.names[row[LABEL]]]
            own = [ids[assembler.required[1 + option * depth + level]] for level in range(len(names))]
            nodes.update(own)
            parent = names[-1], own[-1:]
        elif option >= 0:
            names, parent = ["ROOT"], ("ROOT", [])
        below = []
        for _ in (side for side in (SIBLING, REST) if edge[side] >= 0):
            child = next(edges)
            below.append(
                site(child, parent) if child[HEAD] <= inference.goal else rule(child, parent, nodes, tokens)
            )
        first, parts = min(piece.first for piece in below), [part for piece in below for part in piece.parts]
        if not names:
            return _Piece(first, parts, "…")
        text = "".join(f"({name} " for name in names) + _join(parts) + ")" * len(names)
        return _Piece(first, [(first, text)], f"({names[0]})")

    site(next(edges), ("", []))
    return found


def _join(parts: list[tuple[int, str]]) -> str:
    return " ".join(text for _, text in sorted(parts))

"""Writing NEGRA export format.

The columns have no place for gaps, co-indices, spaces and further attributes. Those go in a comment
above the sentence, which other tools pass over, so that they see the overt words alone.
"""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain, count
from typing import Any

from treegloss.formats.base import Header, one_line, unspaced
from treegloss.formats.trees.negra.columns import (
    FAMILY,
    HEADER_FIELDS,
    REMARK,
    SHIFT,
    SUPPLEMENT,
    escape,
    is_gap,
    opening,
)
from treegloss.trees.labels import MISSING
from treegloss.trees.shape import Child, children
from treegloss.trees.tree import ROOT, Attributes, Node, Token, Tree, renumbered_ref

_SPACE = re.compile(r"[\s\0\ufeff]")


def _numbered(tree: Tree) -> tuple[dict[int, int], list[Node], list[Node]]:
    """New ids, the nodes over tokens with children before parents, and the nodes over gaps alone."""
    below = children(tree)
    overt: list[Node] = []
    empty: list[Node] = []

    def visit(child: Child) -> bool:
        if not isinstance(child, Node):
            return isinstance(child, int)
        has_tokens = True in [visit(grandchild) for grandchild in below[child.id]]
        (overt if has_tokens else empty).append(child)
        return has_tokens

    for child in below[ROOT]:
        visit(child)
    nodes = sorted(tree.nodes)
    if all(node.id == n and node.parent not in range(1, n) for n, node in enumerate(nodes, 1)):
        overt.sort()
        empty.sort()
    else:
        nodes = overt + empty
    order = [ROOT, *(node.id for node in nodes), *(gap.id for gap in tree.gaps)]
    return {id: number for number, id in enumerate(order)}, overt, empty


def _unused(id: str, position: int, used: set[int], further: Iterator[int]) -> str:
    """A number that no earlier sentence has: the id, or else the position, or else a further one."""
    wanted = [id] * bool(re.fullmatch("[0-9]{1,18}", id)) + [str(position)]
    number = next(one for one in chain(wanted, map(str, further)) if int(one) not in used)
    used.add(int(number))
    return number


def _opening(number: int, name: str, tree: Tree, supplement: dict[str, Any]) -> tuple[list[str], str]:
    """The comments above a sentence, and its ``#BOS`` line. The format wants a number there."""
    meta = dict(tree.meta)
    fields = (unspaced(meta[field]).replace("%", "_") for field in HEADER_FIELDS if field in meta)
    line = " ".join(["#BOS", name, *fields])
    line += f" %% id={unspaced(tree.id)}" if tree.id not in ("", name) else ""
    line += f" %% {one_line(meta['comment'])}" if "comment" in meta else ""
    # Above the first sentence they would be taken for the file's.
    remarks = [one_line(text) for key, text in tree.meta if key == REMARK and number > 1]
    remarks = [text for text in remarks if text and not f"%% {text} ".startswith(SUPPLEMENT)]
    id, found = opening(line)
    if id != (tree.id or str(number)):
        supplement["id"] = tree.id or str(number)
    if (*found, *((REMARK, text) for text in remarks)) != tree.meta:
        supplement["meta"] = tree.meta
    return [f"%% {text}" for text in remarks], line


def _sentence(number: int, bos: str, tree: Tree, version: int) -> str:
    new, overt, empty = _numbered(tree)
    names = {f"n{node.id}": str(new[node.id] + SHIFT) for node in overt} | {f"n{ROOT}": "0"}
    further: dict[str, list[str]] = {}
    supplement: dict[str, Any] = {"parts": {}, "secondary": []}
    for edge in tree.secondary:
        is_overt = edge.parent in names and (edge.child in names or edge.child[0] == "t")
        if is_overt and edge.child != "n0" and not _SPACE.search(edge.function):
            further.setdefault(edge.child, []).extend((escape(edge.function), names[edge.parent]))
        else:
            supplement["secondary"].append(edge.renumbered(new)._asdict())
    for name, parts in (("nodes", empty), ("gaps", tree.gaps)):
        supplement[name] = [
            part._replace(id=new[part.id], parent=new[part.parent])._asdict() for part in parts
        ]

    def row(ref: str, word: str, values: tuple[str, str, str], part: Token | Node, held: Attributes) -> str:
        """A part's line. ``held`` are the attributes that the columns have."""
        columns = [*values, part.function][version == 3 :]
        kept: dict[str, Any] = {"coindex": part.coindex} if part.coindex else {}
        if _SPACE.search("".join([word, *columns])):
            kept |= {k: v for k, v in part._asdict().items() if isinstance(v, str) and _SPACE.search(v)}
            word, columns, held = unspaced(word), list(map(unspaced, columns)), ()
        comment = one_line(dict(part.extra).get("comment", "")) if part.extra else ""
        if part.extra != held + (("comment", comment),) * bool(comment):
            kept["extra"] = part.extra
        if kept:
            supplement["parts"][renumbered_ref(ref, new)] = kept
        word = word if word == MISSING or isinstance(part, Node) else escape(word)
        line = "\t".join([word, *map(escape, columns), names[f"n{part.parent}"], *further.get(ref, ())])
        return f"{line}\t%% {comment}" if comment else line

    body = []
    for position, token in enumerate(tree.tokens):
        body.append(row(f"t{position}", token.form, (token.lemma, token.pos, token.morph), token, ()))
        if is_gap(token):
            supplement["id"] = tree.id or str(number)  # A sentence with a supplement has only overt words.
    for node in overt:
        known = dict(node.extra)
        values = known.get("lemma", ""), node.category, known.get("morph", "")
        held = tuple((name, known[name]) for name in ("lemma", "morph")[version == 3 :] if known.get(name))
        body.append(row(f"n{node.id}", f"#{names[f'n{node.id}']}", values, node, held))

    above, line = _opening(number, bos, tree, supplement)
    if supplement := {name: value for name, value in supplement.items() if value or name == "meta"}:
        text = json.dumps(supplement, ensure_ascii=False)
        above.append(SUPPLEMENT + re.sub("[\x85\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", text))
    return "\n".join([*above, line, *body, f"#EOS {line.split()[1]}\n"])


def write(trees: Collection[Tree], header: Header, version: int = 4) -> Iterator[str]:
    """The file. The tables and comments that opened the original follow the ``#FORMAT`` line."""
    yield f"#FORMAT {version}\n"
    for line in header.get(FAMILY, {}).get("lines", ()):
        if not re.match(rf"(?i)\s*(?:#(?:[BE]OS|FORMAT)|{SUPPLEMENT})", line):
            yield "\t".join(map(one_line, line.split("\t"))) + "\n"
    used, further = set[int](), count(len(trees) + 1)
    for number, tree in enumerate(trees, 1):
        yield _sentence(number, _unused(tree.id, number, used, further), tree, version)


def caution(tree: Tree) -> str:
    if any(" " in token.form for token in tree.tokens):
        return "Spaces in tokens are kept in a comment, but other tools see underscores"
    return ""

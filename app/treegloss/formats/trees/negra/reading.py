"""Reading NEGRA export 3 and 4: a line for each token and node, between ``#BOS`` and ``#EOS``."""

import re
from typing import Any

from treegloss.formats.base import MAX_SENTENCE_PARTS, Located, Malformed, excerpt, lines
from treegloss.formats.io.source import Source
from treegloss.formats.jsonl import decode
from treegloss.formats.trees.negra.columns import (
    FAMILY,
    REMARK,
    SHIFT,
    SUPPLEMENT,
    is_gap,
    opening,
    unescape,
    value_of,
)
from treegloss.trees.labels import EMPTY_ELEMENT, MISSING, split_label, with_token_gaps
from treegloss.trees.tree import ROOT, InvalidTree, Node, SecondaryEdge, Token, Tree

_KEYWORD = re.compile(r"#(BOS|EOS|BOT|EOT|FORMAT)(?:\s|$)", re.IGNORECASE)
_NODE = re.compile(r"#(?:[5-9][0-9]{2}|[1-9][0-9]{3,5})")

Row = tuple[int, list[str], str]
"""An offset; the columns word, lemma, tag, morphology, edge, parent and secondary edges; and a comment."""


def _columns(line: str, offset: int, version: int) -> tuple[Row, int]:
    """A line and its version. Tabs separate them or, failing that, any spaces."""
    for separator in ("\t", None):
        row = [column for field in line.split(separator) if (column := field.strip())]
        comment = ""
        if "%%" in line:
            end = next((n for n in range(5, len(row)) if row[n].startswith("%%")), len(row))
            row, comment = row[:end], " ".join(row[end:])[2:].strip()
        found = 3 if len(row) % 2 else 4
        if len(row) >= 5 and version in (0, found):
            if found == 3:
                row.insert(1, MISSING)
            if all(parent.isdecimal() and len(parent) < 7 for parent in row[5::2]):
                return (offset, row, comment), found
    lemma = {0: "lemma (optional), ", 3: "", 4: "lemma, "}[version]
    cause = f"{excerpt(line)} should have the columns word, {lemma}tag, morphology, edge and parent number."
    raise Malformed(offset, f"{cause} Write -- for a missing value.")


def _tree(header: str, rows: list[Row]) -> Tree:
    ids: dict[str, int] = {}
    while len(ids) < len(rows) and _NODE.fullmatch(name := rows[-len(ids) - 1][1][0]) and name[1:] not in ids:
        ids[name[1:]] = int(name[1:]) - SHIFT
    length = len(rows) - len(ids)
    ids["0"] = ROOT
    tokens, nodes, secondary = [], [], []
    for position, (offset, (word, lemma, tag, morph, edge, parent, *more), comment) in enumerate(rows):
        noted = (("comment", comment),) if comment else ()
        try:
            if position < length:
                values = value_of(tag), value_of(edge), ids[parent], value_of(lemma), value_of(morph)
                tokens.append(Token(unescape(word), *values, "", noted))
            else:
                extra = tuple(
                    (k, value_of(v)) for k, v in (("lemma", lemma), ("morph", morph)) if v != MISSING
                )
                nodes.append(
                    Node(ids[word[1:]], value_of(tag), value_of(edge), ids[parent], "", extra + noted)
                )
            for n in range(0, len(more), 2):
                child = f"t{position}" if position < length else f"n{nodes[-1].id}"
                secondary.append(SecondaryEdge(child, f"n{ids[more[n + 1]]}", value_of(more[n])))
        except KeyError as error:
            cause = f"The parent {error.args[0]} does not exist. Add a line #{error.args[0]} below the words."
            raise Malformed(offset, cause) from None
    return Tree(tuple(tokens), tuple(nodes), (), tuple(secondary), *opening(header))


def _with_labels_split(tree: Tree) -> Tree:
    """The tree with labels such as ``NP.x-Subj`` split, since Active DOP leaves the edge column empty."""

    def fields(label: str, name: str) -> dict[str, Any]:
        category, function, index = split_label(label)
        if lettered := re.fullmatch(r"(\w+)\.([a-z])", category):
            category, index = lettered.groups()
        return {name: category, "function": function, "coindex": index}

    return tree._replace(
        tokens=tuple(token._replace(**fields(token.pos, "pos")) for token in tree.tokens),
        nodes=tuple(node._replace(**fields(node.category, "category")) for node in tree.nodes),
    )


def _supplemented(tree: Tree, offset: int, line: str) -> Tree:
    data = tree.to_json()
    try:
        supplement = decode(line.removeprefix(SUPPLEMENT), offset)
        parts = {f"t{n}": token for n, token in enumerate(data["tokens"])}
        parts |= {f"n{node['id']}": node for node in data["nodes"]}
        for ref, values in supplement.pop("parts", {}).items():
            parts[ref].update(values)
        for name in ("nodes", "gaps", "secondary"):
            data[name] += supplement.pop(name, [])
        data["nodes"].sort(key=lambda node: node["id"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise Malformed(offset, "This comment does not fit the sentence below it. Remove it.") from error
    try:
        return Tree.from_json(data | supplement)
    except InvalidTree as error:
        raise Malformed(offset, f"This comment does not fit the sentence below it. {error}") from error


def read(source: Source) -> Located:
    text, warn = source.text, source.warn
    rows: list[Row] | None = None
    start, header, version = 0, "", 0
    declared = in_table = False
    supplement = None
    remarks: list[str] = []
    top: list[str] | None = []
    for offset, line in lines(text):
        keyword = match[1].upper() if line[0] == "#" and (match := _KEYWORD.match(line)) else ""
        if rows is None:
            if keyword == "BOS":
                rows, start, header, in_table = [], offset, line, False
                if top:
                    source.header[FAMILY] = {"lines": top}
                top = None
            elif keyword == "FORMAT":
                declared, version = True, 0
            elif keyword == "EOS":
                raise Malformed(offset, "This sentence has no beginning. Add a #BOS line above its words.")
            elif line.startswith(SUPPLEMENT):
                supplement = offset, line
            elif not (keyword or in_table or line.startswith(("%%", "#"))):
                warn(offset, "Text outside #BOS and #EOS was left out.")
            elif top is not None:
                top.append(line)
            elif line.startswith("%%"):
                remarks.append(line[2:].strip())
            in_table = keyword == "BOT" if keyword else in_table
        elif keyword == "BOS":
            break
        elif keyword == "EOS":
            tree = _tree(header, rows)
            if remarks:
                tree = tree._replace(meta=(*tree.meta, *((REMARK, text) for text in remarks if text)))
            if not declared and all(row[4] == MISSING for _, row, _ in rows):
                tree, unsplit = _with_labels_split(tree), tree
                if tree != unsplit:
                    warn(
                        start, "The edge column is empty, so labels such as NP-Subj were split at the hyphen."
                    )
            if supplement:
                tree = _supplemented(tree, *supplement)
            elif any(row[2] == EMPTY_ELEMENT or row[0] == "_." for _, row, _ in rows):
                tree = with_token_gaps(tree, is_gap)
            yield start, tree
            rows, supplement, remarks = None, None, []
        elif not line.startswith("%%") or re.match(r"%%\S*\t.*\t[0-9]+(\t|$)", line):
            row, version = _columns(line, offset, version)
            rows.append(row)
            if len(rows) > MAX_SENTENCE_PARTS:
                raise Malformed(start, f"The sentence has over {MAX_SENTENCE_PARTS:,} lines. Split it up.")
        else:
            remarks.append(line[2:].strip())
    if remarks and rows is None:
        source.header.setdefault(FAMILY, {"lines": []})["lines"] += (f"%% {text}".strip() for text in remarks)
    if rows is not None:
        raise Malformed(start, "The sentence that starts here has no end. Add an #EOS line below it.")

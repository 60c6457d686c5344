"""The PENMAN-style trees of CGELBank.

A punctuation mark (``:p``) becomes a token with the POS ``PUNCT`` and a sister of its host word.
``:xpos`` is the morphology. A ``GAP``, and a missing word (``:correct`` with no ``:t``), become gaps. A word
with no ``:l`` is its own lemma, unless its tree has no ``:l`` and no ``:xpos`` at all.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from treegloss.formats.base import (
    MAX_SENTENCE_PARTS,
    Format,
    Header,
    Located,
    Malformed,
    end_to_end,
    excerpt,
    one_line,
)
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.lines import Cgel
from treegloss.tiers.naming import TRANSLATION, WORD_GLOSS
from treegloss.trees.labels import WRAPPERS, renamed_indices
from treegloss.trees.shape import COMMENT, PUNCTUATION, Child, children, leaves, part, pruned
from treegloss.trees.tree import MAX_DEPTH, ROOT, Attributes, Gap, Node, Token, Tree

PUNCT = "PUNCT"
GAP = "GAP"
_MISSING = "_"
_PIECE = re.compile(
    r"""\s*+(?:
      (?::(?P<function>[^\s()"]++)\s*+)?
      \(\s*+ (?:(?P<index>[^\s()"/]++)\s*+/\s++)? (?P<category>[^\s()":][^\s()"]*+)
    | :(?P<name>[^\s()"]++)\s*+ "(?P<value>(?:[^"\\\n]|\\.)*+)"
    | (?P<close>\)) )""",
    re.VERBOSE,
)
_NEXT_LINE = re.compile(r"\s*+(.*)")
_HEADER = re.compile(r"#\s*([^\s=]+)\s*=(.*)")
_SPACED = {WORD_GLOSS.replace(" ", "_"): WORD_GLOSS}
_IN_A_LANGUAGE = re.compile(rf"{TRANSLATION}_[a-z]{{2,3}}(?:_[A-Za-z0-9]+)*")
"""A header's name can have no hyphen."""
_BEFORE_LEMMA = ("correct",)
_AFTER_PUNCTUATION = ("note",)
_ESCAPED = {"l": "tier-l", "xpos": "tier-xpos"}
"""How a tier is written that has the name of the lemma or the morphology."""
_UNESCAPED = {written: name for name, written in _ESCAPED.items()}


@dataclass
class _Bracket:
    id: int
    function: str
    category: str
    index: str
    parent: int
    offset: int
    attributes: list[tuple[str, str]] = field(default_factory=list)
    has_children: bool = False


def recognises(source: Source) -> object:
    head = source.head
    return re.search(
        r'^[ \t]*+\((?:\w++ / )?[^\s()]++\s++:\w[^\s()]*+\s*+(?:\([^\s()]|"[^\n]*")', head, re.MULTILINE
    )


def _scan(text: str, start: int) -> tuple[list[_Bracket], int]:
    found: list[_Bracket] = []
    above: list[_Bracket] = []
    at = start
    while match := _PIECE.match(text, at):
        at = match.end()
        if match["category"]:
            if above and not match["function"]:
                if text[match.start("category") - 2] == "\n":
                    break
                raise Malformed(
                    at, f"({match['category']} has no function. Put one before it, as in :Head (…)."
                )
            function, category = (
                "" if v in (None, _MISSING) else v for v in match.group("function", "category")
            )
            parent = above[-1].id if above else ROOT
            if above:
                above[-1].has_children = True
            found.append(_Bracket(len(found) + 1, function, category, match["index"] or "", parent, at))
            above.append(found[-1])
            if len(above) > MAX_DEPTH + 2 or len(found) > MAX_SENTENCE_PARTS:
                limits = f"{MAX_DEPTH} levels or {MAX_SENTENCE_PARTS:,} brackets"
                raise Malformed(start, f"The tree that starts here has more than {limits}. Split it up.")
        elif match["name"]:
            above[-1].attributes.append(
                (_SPACED.get(match["name"], match["name"]), re.sub(r'\\(["\\])', r"\1", match["value"]))
            )
        elif above.pop() and not above:
            return found, at
    else:
        rest = _NEXT_LINE.match(text, at)
        if rest and rest[1] and not (above and rest[1].startswith("#")):
            expected = ':Function (Category …), :name "text" or “)”'
            raise Malformed(rest.start(1), f"{excerpt(rest[1])} cannot be read. Expected {expected}.")
    raise Malformed(start, f"The tree that starts here is never closed. Add {len(above)} “)”.")


def _tree(found: list[_Bracket], meta: list[tuple[str, str]]) -> Tree:
    root = int(found[0].category in WRAPPERS and found[0].has_children)
    tokens: list[Token] = []
    nodes, gaps = [], []
    lemmatised = any(name in ("l", "xpos") for b in found for name, _ in b.attributes)
    for b in found[root:]:
        parent = ROOT if b.parent == root else b.parent
        values = dict(b.attributes)
        if b.has_children:
            if values.keys() & {"t", "p"}:
                raise Malformed(b.offset, f"({b.category} has both a word and children. Close it with “)”.")
            nodes.append(Node(b.id, b.category, b.function, parent, b.index, tuple(b.attributes)))
            continue
        if "t" not in values and "correct" not in values and b.category != GAP:
            raise Malformed(b.offset, f'({b.category} has no word and no children. Add :t "word".')
        extra = tuple(pair for pair in b.attributes if pair[0] not in ("t", "p"))
        if "t" not in values:
            gaps.append(Gap(b.id, len(tokens), "", b.category, b.function, parent, b.index, extra))
        for name, value in b.attributes:
            if name == "p":
                tokens.append(Token(value, PUNCT, parent=parent))
            elif name == "t":
                lemma = values.get("l") or (values.get("correct", value) if lemmatised else "")
                rest = tuple((_UNESCAPED.get(k, k), v) for k, v in extra if k not in _ESCAPED)
                morph = values.get("xpos", "")
                tokens.append(Token(value, b.category, b.function, parent, lemma, morph, b.index, rest))
    kept = tuple(pair for pair in meta if pair[0] not in ("sent_id", "sent"))
    return Tree(tuple(tokens), tuple(nodes), tuple(gaps), (), dict(meta).get("sent_id", ""), kept)


def read(source: Source) -> Located:
    text, warn = source.text, source.warn
    at = 0
    meta: list[tuple[str, str]] = []
    while (match := _NEXT_LINE.match(text, at)) and (line := match[1]):
        start, at = match.span(1)
        if line[0] == "(":
            found, at = _scan(text, start)
            yield start, _tree(found, meta)
            meta = []
        elif header := _HEADER.match(line):
            name = header[1].replace("_", "-") if _IN_A_LANGUAGE.fullmatch(header[1]) else header[1]
            meta.append((name, header[2].strip()))
        elif line[0] in ":)":
            raise Malformed(start, "There is one “)” too many, here or earlier in this tree. Remove it.")
        elif line[0] == "#":
            meta.append(("comment", line[1:].strip()))
        else:
            warn(start, "Text outside the brackets of a tree was left out.")


def _hosts(tree: Tree) -> dict[int, int]:
    """The word that each punctuation mark is written on: a neighbour, and its sister if possible."""
    tokens = tree.tokens
    words = [position for position, token in enumerate(tokens) if token.pos not in PUNCTUATION]
    hosts = {}
    for before, after in zip([-1, *words], [*words, len(tokens)], strict=True) if words else ():
        host = before if before >= 0 else after
        for position in range(before + 1, after):
            mark = tokens[position]
            if host == before and after < len(tokens):
                left, right = (tokens[word].parent == mark.parent != ROOT for word in (before, after))
                opens = unicodedata.category(mark.form[0]) in ("Ps", "Pi") or mark.form == "``"
                host = after if (opens if left == right else right) else before
            hosts[position] = host
    return hosts


def prepare(tree: Tree) -> Tree:
    """Make each punctuation mark a sister of its host, with no gap between the two."""
    hosts = _hosts(tree)
    tokens = (
        token._replace(parent=tree.tokens[hosts[n]].parent) if n in hosts else token
        for n, token in enumerate(tree.tokens)
    )
    gaps = []
    for gap in tree.gaps:
        at = gap.position
        while 0 < at < len(tree.tokens) and hosts.get(at - 1, at - 1) == hosts.get(at, at):
            at += 1 if hosts.get(at, at) < at else -1
        if gap.pos != COMMENT:
            gaps.append(gap._replace(position=at))
    return pruned(tree._replace(tokens=tuple(tokens), gaps=tuple(gaps), secondary=()))


def _symbol(text: str) -> str:
    return re.sub(r'[\s\0()"]|^:|^/$', "_", text) or _MISSING


def _attributes(pairs: Sequence[tuple[str, str]]) -> str:
    quoted = ((name, re.sub(r"[^\S ]|\0", " ", re.sub(r'(["\\])', r"\\\1", text))) for name, text in pairs)
    return "".join(f' :{_symbol(name)} "{text}"' for name, text in quoted)


def _free(extra: Attributes) -> list[tuple[str, str]]:
    return [pair for pair in extra if pair[0] not in ("t", "p")]


def _word(token: Token, before: list[str], after: list[str], explicit: bool) -> list[tuple[str, str]]:
    """The attributes of a word, in the order in which CGELBank's tools write them."""
    extra = [(_ESCAPED.get(name, name), value) for name, value in _free(token.extra)]
    implied = {token.form, dict(extra).get("correct", token.form)}
    return [
        *(("p", mark) for mark in before),
        ("t", token.form),
        *(pair for pair in extra if pair[0] in _BEFORE_LEMMA),
        *([("l", token.lemma)] if token.lemma and (explicit or implied != {token.lemma}) else []),
        *([("xpos", token.morph)] if token.morph else []),
        *(pair for pair in extra if pair[0] not in _BEFORE_LEMMA + _AFTER_PUNCTUATION),
        *(("p", mark) for mark in after),
        *(pair for pair in extra if pair[0] in _AFTER_PUNCTUATION),
    ]


def _sentence(number: int, tree: Tree) -> str:
    hosts = _hosts(tree)
    marks: dict[tuple[int, bool], list[str]] = {}
    for position, host in hosts.items():
        marks.setdefault((host, position > host), []).append(tree.tokens[position].form)
    below = {
        id: [child for child in parts if not (isinstance(child, int) and child in hosts)]
        for id, parts in children(tree).items()
    }
    words = [token for n, token in enumerate(tree.tokens) if n not in hosts]
    explicit = not any(token.morph or token.lemma not in ("", token.form) for token in words)
    letters = chain("xyzwvutsrqponmlkjihgfedcba", (f"x{n}" for n in count(1)))
    names = renamed_indices(tree, re.compile(r"[a-z][a-z0-9]*"), letters)

    def bracket(child: Child, margin: str) -> str:
        inside = ""
        if isinstance(child, Node):
            category, pairs, inside = child.category, _free(child.extra), branches(child.id, margin)
        elif isinstance(child, Gap):
            category, pairs = child.pos if "correct" in dict(child.extra) else GAP, _free(child.extra)
        else:
            token = tree.tokens[child]
            category = token.pos
            pairs = _word(token, marks.get((child, False), []), marks.get((child, True), []), explicit)
        index = names[part(tree, child).coindex]
        return f"({index + ' / ' if index else ''}{_symbol(category)}{_attributes(pairs)}{inside})"

    def branches(id: int, margin: str) -> str:
        margin += "    "
        return "".join(f"{margin}:{_symbol(part(tree, c).function)} {bracket(c, margin)}" for c in below[id])

    top, *others = below[ROOT]
    alone = not others and isinstance(top, Node) and top.category not in WRAPPERS and not top.function
    spoken = [
        tree.tokens[leaf].form if isinstance(leaf, int) else "--"
        for leaf in leaves(tree)
        if (leaf not in hosts if isinstance(leaf, int) else "correct" not in dict(leaf.extra))
    ]
    meta = [(re.sub(r"\W", "_", name) or _MISSING, value) for name, value in tree.meta]
    known = dict(meta)
    first = {"sent_id": tree.id} if tree.id else {"sent_id": str(number), "sent_num": str(number)}
    first |= {name: known[name] for name in ("sent_num", "alias") if name in known}
    first |= {"text": known.get("text", " ".join(tree.words)), "sent": " ".join(spoken)}
    pairs = [*first.items(), *(pair for pair in meta if pair[0] not in first)]
    header = "".join(f"# {name} = {one_line(value)}\n" for name, value in pairs)
    return header + (bracket(top, "\n") if alone else "(ROOT" + branches(ROOT, "\n") + ")") + "\n\n"


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    return (_sentence(number, tree) for number, tree in enumerate(trees, 1))


def _is_trace(one: Token | Node | Gap) -> bool:
    """A gap proper, and not a word that the writer left out."""
    return isinstance(one, Gap) and "correct" not in dict(one.extra)


def _is_in_antecedent(gap: Gap, nodes: Mapping[int, Node]) -> bool:
    above = nodes.get(gap.parent)
    while above and above.coindex != gap.coindex:
        above = nodes.get(above.parent)
    return above is not None


def caution(tree: Tree) -> str:
    """What can be written, but is no CGEL whatever the labels are."""
    words = [token for token in tree.tokens if token.pos not in PUNCTUATION]
    gaps = [gap for gap in tree.gaps if gap.pos != COMMENT]
    parts: list[Token | Node | Gap] = [*words, *tree.nodes, *gaps]
    if sum(one.parent == ROOT for one in parts) > 1:
        return "CGEL wants one node at the top, but there are several"
    if any(not one.function and one.parent != ROOT for one in parts):
        return "CGEL wants a function on every phrase, word and gap, but one has none"
    bound = {one.coindex for one in parts if not _is_trace(one)} - {""}
    if any(gap.coindex not in bound for gap in gaps if _is_trace(gap)):
        return "CGEL wants an antecedent for every gap, but one has none"
    nodes = {node.id: node for node in tree.nodes}
    if any(_is_in_antecedent(gap, nodes) for gap in gaps if _is_trace(gap)):
        return "CGEL wants a gap outside its antecedent, but one is inside"
    return ""


FORMAT = Format(
    "cgel",
    "CGEL",
    (".cgel",),
    recognises,
    read,
    write,
    holds_crossings=False,
    prepare=prepare,
    caution=caution,
    revise=Cgel.revise,
    join=end_to_end,
)

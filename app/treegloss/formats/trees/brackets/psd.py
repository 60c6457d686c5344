"""CorpusSearch files of the Penn historical corpora, and the Annotald dialect.

Unlike Penn brackets, these have sentence ids, empty elements with no ``-NONE-``, often ``word-lemma``
leaves, and morphology after a hyphen in the tag (``N-A``).
"""

import re
from collections.abc import Collection, Iterator
from sys import intern

from treegloss.formats.base import Format, Header, Located, end_to_end
from treegloss.formats.io.source import Source
from treegloss.formats.trees.brackets import penn, syntax
from treegloss.formats.trees.brackets.penn import escape, unescape
from treegloss.formats.verbatim.brackets import Brackets
from treegloss.trees.labels import EMPTY_ELEMENT, is_empty_element, join_label, split_index
from treegloss.trees.shape import COMMENT
from treegloss.trees.tree import ROOT, Gap, Node, Token, Tree

_DASH = "<dash/>"
_WORD = re.compile(r"\((?!(?:ID|CODE|FORMAT|MD5|-NONE-)\s)[^\s()]++\s++(?!\*|0\))([^\s()]++)\)")
_LONE_GAP = re.compile(r"(\([^\s()]++ )\(-NONE- (\*[^\s()]*+|0(?:-[1-9][0-9]*)?)\)\)")
_VERSION = re.compile(r"\s*+\(\s*+\(VERSION\s")
_LEAVES = {"words": "Words alone", "lemmas": "A word, a hyphen and its lemma"}
_ATTRIBUTES = frozenset({"lemma", "exp_seg", "exp_abbrev"})


def recognises(source: Source) -> bool:
    head = source.head
    marks = r"\((?:ID|ID-LOCAL|ID-CORPUS)\s|\((?:NP|PP|ADVP|ADJP)[^\s()]*\s+\*[A-Za-z]+\*(?:-[0-9]+)?\)"
    return syntax.has_brackets(head) and bool(re.search(marks, head) or _VERSION.match(head))


def _has_lemmas(text: str) -> bool:
    if _VERSION.match(text) and "(FORMAT dash)" in text[:1000]:
        return True
    words = _WORD.findall(text, 0, 200_000)
    return 5 * sum("-" in re.sub("-[LR][RCS]B-", "x", word)[1:] for word in words) > 4 * len(words)


def _word_and_lemma(text: str) -> tuple[str, str]:
    """A leaf's word and lemma. A hyphen in the word is in its lemma too, so the middle one parts them."""
    if "B-" in text or "\\" in text:
        text = unescape(text)
    pieces = text.split("-")
    half = (len(pieces) + 1) // 2
    form, lemma = "-".join(pieces[:half]), "-".join(pieces[half:])
    if not form:
        form, lemma = text, ""
    return intern(form.replace(_DASH, "-")), intern(lemma.replace(_DASH, "-"))


def _metadata(found: list[syntax.Bracket]) -> dict[int, tuple[str, str] | None]:
    """The brackets of an Annotald ``META`` block, by number. IcePaHC's ``META`` is an ordinary phrase."""
    blocks = {parent for label, _, parent, _ in found if label.startswith("ID-") and parent > 1}
    blocks |= {id for id, bracket in enumerate(found, 1) if bracket[0] == "METADATA" and bracket[2] == 1}
    entries: dict[int, tuple[str, str] | None] = dict.fromkeys(blocks)
    for id, (label, content, parent, _) in enumerate(found, 1):
        if parent in entries:
            entries[id] = (unescape(label), unescape(content)) if content is not None else None
    return entries


def _with_attributes_folded(found: list[syntax.Bracket]) -> dict[int, list[tuple[str, str]]]:
    """Make plain the terminals in which Annotald nests ``(lemma …)``, and return what they held."""
    held: dict[int, list[tuple[str, str]]] = {p: [] for label, _, p, _ in found if label == "lemma"}
    for n, (label, content, parent, offset) in enumerate(found):
        if parent in held and content and (not label or label in _ATTRIBUTES):
            tag, words, above, start = found[parent - 1]
            if label:
                held[parent].append((label, " ".join(content.split())))
            else:
                found[parent - 1] = tag, f"{words} {content}" if words else content, above, start
            found[n] = "", "", -1, offset
    return held


def read(source: Source) -> Located:
    text = source.text
    annotald = "(lemma " in text
    lemmas = (
        not annotald
        and source.option("leaves", "lemmas" if _has_lemmas(text) else "words", _LEAVES) == "lemmas"
    )
    has_metadata = "(METADATA" in text or "(ID-" in text
    words: dict[str, tuple[str, str]] = {}
    for found, _, above in syntax.scan(source):
        root = syntax.wrapper(found)
        meta = _metadata(found) if has_metadata else {}
        held = _with_attributes_folded(found) if annotald else {}
        tokens: list[Token] = []
        nodes, gaps, name = [], [], ""
        for id, (label, content, parent, offset) in enumerate(syntax.below_root(found), root + 1):
            if parent < 0 or id in meta:
                continue
            category, tail, index = penn.read_label(label)
            parent = ROOT if parent == root else parent
            if content is None:
                nodes.append(Node(id, category, tail, parent, index))
            elif not content:
                raise penn.no_word(label, offset)
            elif label == "ID" and parent == ROOT:
                name = unescape(content)
            elif label == COMMENT:
                gaps.append(Gap(id, len(tokens), unescape(content), label, "", parent))
            elif label == EMPTY_ELEMENT or (content[0] in "*0" and is_empty_element(content)):
                if label != EMPTY_ELEMENT:
                    nodes.append(Node(id, category, tail, parent, index))
                    parent = id
                form, index = split_index(unescape(content))
                gaps.append(Gap(len(found) + id, len(tokens), form, EMPTY_ELEMENT, "", parent, index))
            elif id in held:
                extra = tuple(pair for pair in held[id] if pair[0] != "lemma")
                lemma = unescape(dict(held[id])["lemma"])
                tokens.append(Token(unescape(content), category, "", parent, lemma, tail, index, extra))
            else:
                if content not in words:
                    words[content] = _word_and_lemma(content) if lemmas else (unescape(content), "")
                form, lemma = words[content]
                tokens.append(Token(form, category, "", parent, lemma, tail, index))
        entries = tuple(filter(None, meta.values()))
        name = name or dict(entries).get("ID-LOCAL", "")
        yield found[0][3], Tree(tuple(tokens), tuple(nodes), tuple(gaps), (), name, entries + above)


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    lemmas = any(token.lemma for tree in trees for token in tree.tokens)
    annotald = any("ID-LOCAL" in dict(tree.meta) for tree in trees)

    def word(token: Token, index: str) -> str:
        text = escape(token.form)
        if annotald:
            text = " ".join(map(escape, token.form.split())) or text
            if token.lemma:
                for name, value in (("lemma", token.lemma), *token.extra):
                    if name in _ATTRIBUTES and value.strip():
                        text += f" ({name} {' '.join(map(escape, value.split()))})"
        elif lemmas:
            parts = token.form, token.lemma
            text = "-".join(map(escape, parts))
            if _word_and_lemma(text) != parts:
                text = "-".join(escape(part.replace("-", _DASH)) for part in parts)
        text = f"\\{text}" if text[0] == "*" else text
        return f"({escape(join_label(token.pos, token.morph, index))} {text})"

    for number, tree in enumerate(trees, 1):
        body = _LONE_GAP.sub(r"\1\2)", penn.draw(tree, word)[2:-1])
        block = "META" if "ID-LOCAL" in dict(tree.meta) else "METADATA"
        above = syntax.comments(dict(tree.meta).get(syntax.ABOVE, ""))
        meta = (pair for pair in tree.meta if not (above and pair[0] == syntax.ABOVE))
        entries = [f"({escape(k) or '_'} {' '.join(map(escape, v.split()))})" for k, v in meta]
        before = f"({block} {' '.join(entries)})\n  " if entries else ""
        yield f"{above}( {before}{body}\n  (ID {escape(tree.id) or number}))\n\n"
    yield syntax.ending(header)


FORMAT = Format(
    "psd",
    "CorpusSearch",
    (".psd", ".gld"),
    recognises,
    read,
    write,
    holds_crossings=False,
    revise=Brackets.revise,
    join=end_to_end,
)

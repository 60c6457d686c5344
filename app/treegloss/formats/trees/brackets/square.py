"""Labelled square brackets, as in handouts (``[NP …]``, ``[_NP …]``, ``[…]NP``) and for qtree and forest."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from treegloss.formats.base import MAX_SENTENCE_PARTS, Located, Malformed, excerpt
from treegloss.formats.io.source import Source
from treegloss.formats.io.tex import Document, after_space, group_end, has_commands
from treegloss.trees.labels import EMPTY_ELEMENT, WRAPPERS, split_index, split_label
from treegloss.trees.tree import MAX_DEPTH, ROOT, Gap, Node, Token, Tree

SPACED, LOWERED, DOTTED, AFTER, FOREST = "spaced", "lowered", "dotted", "after", "forest"
"""The styles: ``[N a]``, ``[_N a]``, ``[.N a ]``, ``[a]N`` and ``[N [a]]``."""

ESCAPES = {"-LSB-": "[", "-RSB-": "]"}
_START = re.compile(r"[^\S\n]*+(?:(?:\((\w[\w.-]{0,20})\)|(\d{1,6})[.)])[^\S\n]++)?(?:([a-z])[.)][^\S\n]++)?")
_SKIPPED = re.compile(r"(?:[^\S\n]*+(?:(?:[#%;]|//)[^\n]*+)?(?:\n|\Z))*+")
_PIECE = re.compile(r"[\[\n]|\](?:[^\s\[\]]*+)|[^\s\[\]]++")
_TEX_PIECE = re.compile(r"\[|\]|\\\\|(?:\\[^\\]|[^\s\0\[\]{}\\])++|\{|[}\\]")
_TEX_TREE = re.compile(r"\\begin\{forest\}|\\Tree(?![A-Za-z])|\\[\\%]")
_CATEGORY = re.compile(r"(?:[A-Z][A-Za-z]{0,4}P|vP|S|SBAR|ROOT|[NVAPDTCI]['′’]?|Det)(?![A-Za-z])")
_LABEL_AFTER = re.compile(r"[_.]?\{?([A-Za-z][^\s{}]*?|\d{1,3})\}?([.,;:!?]*)")
_SMALL_LABEL = re.compile(
    r"[nvp]|(?:[nvap]|adj|adv)p|det|adj|adv|aux|comp|conj|neg|prep|pron|punct|noun|verb"
)
_JUDGEMENT = re.compile(r"[*?]{1,3}(?=\[)")
_INDEX = re.compile(r"(?<=.)(?:_\{?([a-z]|\d{1,3})\}?|([ᵢⱼₖₗₘₙ]|[₀-₉]{1,3}))$")
_OPEN = "The bracket {} is never closed. Add a “]”."


@dataclass
class Bracket:
    start: int
    label: str = ""
    parts: list["Bracket | str"] = field(default_factory=list)


class Found(NamedTuple):
    start: int
    end: int
    id: str
    style: str
    top: Bracket
    """It stands for the root."""
    judgement: str = ""


class _Stack:
    def __init__(self, text: str, start: int) -> None:
        self.text, self.top = text, Bracket(start)
        self.open, self._count = [self.top], 0

    def add(self, part: Bracket | str) -> None:
        self.open[-1].parts.append(part)
        self._count += 1
        if isinstance(part, Bracket):
            self.open.append(part)
        if len(self.open) > MAX_DEPTH + 1:
            raise Malformed(self.top.start, f"The tree is more than {MAX_DEPTH} levels deep, or lacks “]”.")
        if self._count > MAX_SENTENCE_PARTS:
            raise Malformed(
                self.top.start, f"The tree lacks a “]”, or has over {MAX_SENTENCE_PARTS:,} parts."
            )

    def close(self, at: int) -> Bracket:
        if len(self.open) == 1:
            raise Malformed(at, "There is one “]” too many, here or earlier in this tree. Remove it.")
        return self.open.pop()

    def unclosed(self) -> Malformed:
        start = self.open[min(1, len(self.open) - 1)].start
        return Malformed(start, _OPEN.format(excerpt(self.text[start : start + 12])))


def _brackets(top: Bracket) -> Iterator[Bracket]:
    waiting = [top]
    while waiting:
        yield (one := waiting.pop())
        waiting += (part for part in reversed(one.parts) if isinstance(part, Bracket))


def _is_word(one: Bracket) -> bool:
    """Whether what opens a bracket is a word, as in ``[the owl]`` and ``[Kim]``, among labels in capitals."""
    if not one.label[:1].isalpha() or _SMALL_LABEL.fullmatch(one.label):
        return False
    return one.label.islower() and one.label.isalpha() if one.parts else not _is_category(one.label)


def _is_category(label: str) -> bool:
    return label.isupper() or bool(_CATEGORY.match(label))


def _settled(top: Bracket) -> str:
    """Give each bracket that has no label its first word for one, and tell the style."""
    brackets = list(_brackets(top))[1:]
    if 2 * sum(bool(one.label) for one in brackets) > len(brackets):
        return AFTER
    style = SPACED
    for one in brackets:
        if not one.label and one.parts and isinstance(first := one.parts[0], str):
            one.label, one.parts = first, one.parts[1:]
            if marked := re.fullmatch(r"([_.])\{?(.+?)\}?", first):
                style, one.label = LOWERED if marked[1] == "_" else DOTTED, marked[2]
    if style == SPACED and not any(isinstance(part, str) for one in brackets for part in one.parts):
        _leaves(top)
        return FOREST
    if style == SPACED and any(_is_category(one.label) for one in brackets):
        for one in filter(_is_word, brackets):
            one.label, one.parts = "", [one.label, *one.parts]
    return style


def _leaves(top: Bracket) -> None:
    """In forest's style, a bracket with nothing in it is words."""
    for one in list(_brackets(top)):
        parts: list[Bracket | str] = []
        for part in one.parts:
            parts += part.label.split() if isinstance(part, Bracket) and not part.parts else [part]
        one.parts = parts


def _plain(text: str, start: int) -> tuple[Bracket, int]:
    """The brackets of one line, and of further lines until all are closed."""
    stack, end = _Stack(text, start), start
    for piece in _PIECE.finditer(text, start):
        word = piece[0]
        if word == "\n":
            if len(stack.open) == 1:
                break
            continue
        end = piece.end()
        if word == "[":
            stack.add(Bracket(piece.start()))
        elif word[0] == "]":
            closed, word = stack.close(piece.start()), word[1:]
            first = closed.parts[0] if closed.parts else ""
            is_labelled = isinstance(first, str) and first[:1] in "._" and len(first) > 1
            if after := _LABEL_AFTER.fullmatch(word):
                word = after[2]
                if not is_labelled and after[1][0].isupper() != (after[1] == "vP") and after[1] != first:
                    closed.label = after[1]
                elif re.fullmatch(r"[a-z]|\d+", after[1]) and isinstance(first, str) and first:
                    closed.parts[0] = f"{first}_{after[1]}"
            if word:
                stack.add(word)
        else:
            stack.add(word)
    if len(stack.open) > 1:
        raise stack.unclosed()
    return stack.top, end


def in_plain_text(source: Source) -> Iterator[Found]:
    text, at, number = source.text, 0, ""
    while (skipped := _SKIPPED.match(text, at)) and (at := skipped.end()) < len(text):
        head = _START.match(text, at)
        assert head
        judgement = mark[0] if (mark := _JUDGEMENT.match(text, head.end())) else ""
        top, at = _plain(text, head.end() + len(judgement))
        number = head[1] or head[2] or number * bool(head[3])
        if any(isinstance(part, Bracket) for part in top.parts):
            yield Found(head.start(), at, number + (head[3] or ""), _settled(top), top, judgement)
        else:
            source.warn(head.start(), "A line with no brackets was left out.")


def recognises(source: Source) -> bool:
    """Whether nearly all lines have brackets, and these have the labels of phrases."""
    lines = [
        line for line in source.head.split("\n")[:200] if line.strip() and line.lstrip()[0] not in "#%;/"
    ]
    bracketed = [line for line in lines if "[" in line or "]" in line]
    if not bracketed or 4 * len(bracketed) < 3 * len(lines) - 3 or lines[0].lstrip()[0] in '<{\\"':
        return False
    labels = re.findall(
        r"(?<!\w)\[\s?[._]?\{?([^\s\[\]]*+)(?=\s*+[^\s\]])|\][_.]?\{?([^\s\[\]]++)", "\n".join(bracketed)
    )
    names = [name for pair in labels for name in pair if _CATEGORY.match(name)]
    known = 0 if {*names} <= {"A", "I"} else len(names)  # As in “[I think]”, these are words too.
    opened = sum(line.count("[") for line in bracketed)
    is_nested = all(
        re.match(r"\[[._]?[A-Z][^\s\[\]]*+\s++\[[._]?[A-Z]", line) for line in lines if line[0] == "["
    )
    return 2 * len(bracketed) > len(lines) and (5 * known >= opened or (is_nested and lines[0][0] == "["))


def _tex_pieces(text: str, at: int) -> Iterator[tuple[int, int]]:
    """Brackets and words. A word goes on through its braces."""
    start = end = at
    while piece := _TEX_PIECE.search(text, at):
        is_mark = piece[0] in ("[", "]", "\\\\")
        if start < end and (is_mark or piece.start() > end):
            yield start, end
            start = end
        start = start if start < end else piece.start()
        at = end = group_end(text, piece.start()) if piece[0] == "{" else piece.end()
        if is_mark:
            yield start, end
            start = end


def _qtree(document: Document, at: int) -> tuple[Bracket, int]:
    text = document.text
    stack, closed, skips = _Stack(text, at), (0, Bracket(0)), False
    for start, end in _tex_pieces(text, at):
        raw = text[start:end]
        is_label = raw[0] == "." and start == closed[0]
        if len(stack.open) == 1 and stack.top.parts and not is_label:
            break
        if skips or re.match(r"\\(?:edge|end)\b", raw):
            if raw.startswith("\\end"):
                break
            skips = not raw.endswith(";")
        elif raw == "[":
            stack.add(Bracket(start))
            closed = end, stack.open[-1]
        elif raw == "]":
            closed = end, stack.close(start)
        elif is_label:
            closed[1].label = document.printed(start + 1, end)
        elif raw.startswith("\\qroof{"):
            after = group_end(text, start + 6)
            stack.add(
                Bracket(
                    start,
                    document.printed(min(after + 1, end), end),
                    [*document.printed(start + 6, after).split()],
                )
            )
            stack.close(start)
        elif raw[0] != "!":
            for word in document.printed(start, end).split():
                stack.add(word)
        at = end
    if len(stack.open) > 1:
        raise stack.unclosed()
    return stack.top, at


def _forest(document: Document, at: int) -> tuple[Bracket, int]:
    """A node's options follow a comma. In a node with no children, the word may be a second line."""
    text = document.text
    stack, reached = _Stack(text, at), at
    for start, end in _tex_pieces(text, at):
        raw = text[start:end]
        if raw.startswith("\\end{forest}"):
            if not stack.top.parts:
                return stack.top, end
            break
        if raw not in ("[", "]"):
            continue
        if len(stack.open) > 1 and text[reached - 1] == "[":
            stop = next((m.start() for m in _outside_braces(text, reached, start)), start)
            first = text.find("\\\\", reached, stop)
            inner = after_space(text, reached)
            if raw == "]" and first >= 0:
                braces = text.startswith("{", inner) and group_end(text, inner) > first
                stack.open[-1].label = document.printed(inner + braces, first)
                stack.open[-1].parts += document.printed(first, stop).split()
            else:
                stack.open[-1].label = document.printed(reached, stop)
        stack.add(Bracket(start)) if raw == "[" else stack.close(start)
        reached = end
        if len(stack.open) == 1:
            _leaves(stack.top)
            return stack.top, end
    raise stack.unclosed()


def _outside_braces(text: str, at: int, end: int) -> Iterator[re.Match[str]]:
    """The commas."""
    while match := re.compile(r"\\.|[{,]").search(text, at, end):
        at = group_end(text, match.start()) if match[0] == "{" else match.end()
        yield from [match] * (match[0] == ",")


def in_latex(source: Source) -> Iterator[Found]:
    if "\\newcommand{\\treecaption}" in source.head:
        raise Malformed(0, "Treegloss wrote this LaTeX for print. Use the file that it was made from.")
    document, at = Document(source.text), 0
    while match := _TEX_TREE.search(document.text, at):
        at = match.end()
        if len(match[0]) > 2:
            style = DOTTED if match[0] == "\\Tree" else FOREST
            top, at = (_qtree if style == DOTTED else _forest)(document, at)
            if top.parts and isinstance(first := top.parts[0], Bracket):
                yield Found(first.start, at, "", style, top)
    document.warn(source.warn)


def recognises_latex(source: Source) -> bool:
    text = source.unchecked_text if has_commands(source.head) else ""
    return any(not line[1] for line in re.finditer(r"(%[^\n]*+)|\\begin\{forest\}|\\Tree\s*+\[", text))


def _split(label: str) -> tuple[str, str, str]:
    if index := _INDEX.search(label):
        return *split_label(label[: index.start()])[:2], normalize("NFKC", index[1] or index[2])
    return split_label(label) if label else ("", "", "")


def tree_of(found: Found) -> Tree:
    """As in Penn brackets, the label of a single word is its tag."""
    tokens: list[Token] = []
    nodes: list[Node] = []
    gaps: list[Gap] = []

    def add(part: Bracket | str, parent: int) -> None:
        if isinstance(part, str):
            tokens.append(Token(ESCAPES.get(part, part), parent=parent))
            return
        category, function, index = _split(part.label)
        id, first = len(nodes) + len(gaps) + 1, part.parts[0] if part.parts else ""
        if not first:
            gaps.append(Gap(id, len(tokens), "", category, function, parent, index))
        elif len(part.parts) > 1 or isinstance(first, Bracket):
            nodes.append(Node(id, category, function, parent, index))
            for child in part.parts:
                add(child, id)
        elif category == EMPTY_ELEMENT:
            gaps.append(
                Gap(id, len(tokens), split_index(first)[0], category, "", parent, split_index(first)[1])
            )
        else:
            tokens.append(Token(ESCAPES.get(first, first), category, function, parent, coindex=index))

    for part in inner(found.top).parts:
        add(part, ROOT)
    meta = (("judgement", found.judgement),) if found.judgement else ()
    return Tree(tuple(tokens), tuple(nodes), tuple(gaps), id=found.id, meta=meta)


def inner(top: Bracket) -> Bracket:
    """The outermost bracket, if it stands for the root."""
    only = top.parts[0]
    return only if len(top.parts) == 1 and isinstance(only, Bracket) and only.label in WRAPPERS else top


def read(finder: Callable[[Source], Iterator[Found]], source: Source) -> Located:
    return ((found.start, tree_of(found)) for found in finder(source))

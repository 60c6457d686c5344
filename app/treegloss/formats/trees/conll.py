"""CoNLL-U: sentences to annotate, and trees' dependencies. See https://universaldependencies.org/format.html.

UPOS is the POS and FEATS the morphology. The other columns are attributes of a token, and so are the whole
lines of multiword tokens and empty nodes: ``before`` a token, or ``after`` the last.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from treegloss.formats.base import (
    MAX_SENTENCE_PARTS,
    Format,
    FormatError,
    Header,
    Located,
    Malformed,
    excerpt,
    lines,
    one_line,
)
from treegloss.formats.io.source import Source
from treegloss.formats.trees import conll_arcs, conll_misc
from treegloss.formats.verbatim.lines import Conll
from treegloss.formats.verbatim.splicing import after_heads
from treegloss.trees.heads import HeadRules
from treegloss.trees.tree import Token, Tree

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_KEPT = ("xpos", "head", "deprel", "deps", "misc")
_SPACELESS = ("upos", "xpos", "feats", "head", "deprel", "deps")
_MISSING = "_"
_DECLARATION = "global.columns"
_PAIR = re.compile(r"([^=]*[^=\s])\s+=(?:\s+(.*)|$)|([\w.:-]+)=(.*)")
_BETWEEN = re.compile(r"[0-9]{1,6}[-.][0-9]{1,6}")
_COMMENTS = re.compile(r"(?:\s*+#.*+)*+\s*+([0-9]*+)")
_FURTHER = re.compile(r"[a-z]+:[a-z_]+")
_OPENING = ("newdoc", "newpar")


def _has_column(name: str) -> object:
    return name in (*_KEPT, "id", "before", "after") or _FURTHER.fullmatch(name)


def recognises(source: Source) -> object:
    first_word = r"1(?:\t[^\t\n]+){9}\t*$|1(?: ++\S++){9} *\n2 "
    marks = rf"^(?:{first_word}|# ?global\.columns ?=|# ?(?:sent_id|text) ?=.*\n(?:#.*\n){{0,50}}+1[\t -])"
    return re.search(marks, source.head, re.MULTILINE) and not re.search(r"(?m)^#BOS\s", source.head)


def _comment(line: str) -> tuple[str, str]:
    text = line[1:].strip()
    match = _PAIR.fullmatch(text)
    return (match[1] or match[3], (match[2] or match[4] or "").strip()) if match else ("comment", text)


def _cells(line: str, offset: int, columns: tuple[str, ...]) -> dict[str, str]:
    cells = [cell.strip() or _MISSING for cell in line.split("\t")] if "\t" in line else line.split()
    if len(cells) != len(columns):
        cause = f"{excerpt(line)} has {len(cells)} of {len(columns)} columns."
        raise Malformed(offset, f"{cause} Put tabs between them, and write _ for a missing value.")
    return dict(zip(columns, cells, strict=True))


def _tree(meta: list[tuple[str, str]], rows: list[tuple[int, dict[str, str]]], glosses: bool) -> Tree:
    tokens: list[Token] = []
    waiting: list[str] = []
    is_linked = any(_BETWEEN.fullmatch(row["id"]) or row.get("head", _MISSING) != _MISSING for _, row in rows)
    for offset, row in rows:
        if _BETWEEN.fullmatch(row["id"]):
            waiting.append("\t".join(row.get(name, _MISSING) for name in COLUMNS))
            continue
        if row["id"] != str(len(tokens) + 1):
            cause = f"The word has the number {excerpt(row['id'])}, where {len(tokens) + 1} is expected."
            raise Malformed(offset, f"{cause} Number the words from 1, in order.")
        values = {name: value for name, value in row.items() if value != _MISSING}
        # The number tells the writer whether heads and ranges still point where they did.
        extra = [("id", row["id"])] * is_linked + [pair for pair in values.items() if pair[0] in _KEPT]
        extra += [pair for pair in values.items() if pair[0] not in COLUMNS]
        extra += [("before", line) for line in waiting]
        pos, lemma, morph = (values.get(name, "") for name in ("upos", "lemma", "feats"))
        pairs = conll_misc.spread(tuple(extra), _has_column, glosses)
        tokens.append(Token(row["form"], pos, lemma=lemma, morph=morph, extra=pairs))
        waiting = []
    if tokens and waiting:
        tokens[-1] = tokens[-1]._replace(extra=(*tokens[-1].extra, *(("after", line) for line in waiting)))
    id = next((pair for pair in meta if pair[0] == "sent_id"), ("sent_id", ""))
    plain = "text", " ".join(token.form for token in tokens)
    return Tree(tuple(tokens), id=id[1], meta=tuple(pair for pair in meta if pair not in (id, plain)))


def _comments_at(text: str, start: int, rows: list[tuple[int, dict[str, str]]]) -> tuple[int, bool]:
    """Where a run of comments ends, and whether the sentence of these rows goes on after it."""
    run = _COMMENTS.match(text, start)
    assert run
    last = next(row["id"] for _, row in reversed(rows) if row["id"].isdigit())
    return run.end(), last.isdecimal() and len(last) < 9 and run[1] == str(int(last) + 1)


def read(source: Source, glosses: bool = True) -> Located:
    """The sentences. Each ends where the next one's comments or first word begin, not at an empty line.

    Without ``glosses``, morphemes and glosses stay in MISC.
    """
    columns: tuple[str, ...] = COLUMNS
    meta: list[tuple[str, str]] = []
    rows: list[tuple[int, dict[str, str]]] = []
    start, has_words, has_begun = 0, False, False
    text, run_ends, is_inner = source.text, 0, False
    for offset, line in lines(text):
        if has_words and line[0] == "#" and offset >= run_ends:
            run_ends, is_inner = _comments_at(text, offset, rows)
            if is_inner:
                source.warn(offset, "A comment among the words is kept with those of its sentence.")
        if has_words and (not is_inner if line[0] == "#" else re.match(r"(?:1|1-[0-9]+|0\.1)\s", line)):
            yield start, _tree(meta, rows, glosses)
            meta, rows, has_words = [], [], False
        start = start if meta or rows else offset
        if line[0] == "#" and (pair := _comment(line))[0] == _DECLARATION:
            columns = tuple(pair[1].lower().split())
            if not {"id", "form"} <= set(columns):
                raise Malformed(offset, "The columns must include ID and FORM.")
        elif line[0] == "#":
            meta.append(pair)
        elif not has_begun and not meta and not line[0].isdigit():
            source.warn(offset, "The lines above the first sentence were left out.")
        else:
            rows.append((offset, row := _cells(line, offset, columns)))
            has_begun, has_words = True, has_words or row["id"].isdigit()
        if len(rows) + len(meta) > MAX_SENTENCE_PARTS:
            raise Malformed(start, f"The sentence has over {MAX_SENTENCE_PARTS:,} lines. Split it up.")
    if rows or meta:
        yield start, _tree(meta, rows, glosses)


def _cell(text: str) -> str:
    return " ".join(one_line(text).split()) or _MISSING


def _comment_line(name: str, value: str) -> str:
    bare = f"# {one_line(value)}".rstrip()
    if name == "comment" and _comment(bare)[0] == name:
        return bare
    name = one_line(name).replace("=", "_") or _MISSING
    return f"# {'_' * (name in ('sent_id', _DECLARATION))}{name} = {one_line(value)}".rstrip()


def _sentence(tree: Tree, further: list[str]) -> str:
    comments = [_comment_line(*pair) for pair in tree.meta]
    at = next((n for n, line in enumerate(comments) if not line[2:].startswith(_OPENING)), len(comments))
    if "text" not in dict(tree.meta):
        comments.insert(at, f"# text = {' '.join(map(_cell, tree.words))}")
    if one_line(tree.id):
        comments.insert(at, f"# sent_id = {one_line(tree.id)}")

    old = [dict(token.extra).get("id", "") for token in tree.tokens]
    new = [str(n) for n in range(1, len(old) + 1)]
    heads = {"0": "0"} | {id: number for id, number in zip(old[::-1], new[::-1], strict=True) if id}
    is_intact = old == new or not any(old)
    body = []
    for number, token in zip(new, tree.tokens, strict=True):
        values = dict(token.extra)
        if not is_intact:
            values |= {"head": heads.get(values.get("head", ""), ""), "deps": ""}
        values |= {"id": number, "form": token.form, "lemma": token.lemma}
        tiers = token.extra
        if tree.nodes and "upos" in values:  # The tree has tags of its own, and UD's beside them.
            values = {"xpos": token.pos} | values
            tiers = tuple(pair for pair in tiers if pair[0] not in ("upos", "feats"))
        else:
            values |= {"upos": token.pos, "feats": token.morph}
        values["misc"] = conll_misc.column(tiers, _has_column)
        around: dict[str, list[str]] = {"before": [], "after": []}
        for name, line in token.extra if is_intact else ():
            cells = line.split("\t")
            if name in around and len(cells) == len(COLUMNS) and _BETWEEN.fullmatch(cells[0]):
                around[name].append("\t".join(map(_cell, cells + [""] * len(further))))
        values |= {name: "_".join(values.get(name, "").split()) for name in _SPACELESS}
        row = "\t".join(_cell(values.get(name, "")) for name in (*COLUMNS, *further))
        body += [*around["before"], row, *around["after"]]
    return "\n".join([*comments, *body, "\n"])


def write(
    values: Collection[Any], header: Header, as_tree: Callable = lambda tree: tree, numbers: bool = False
) -> Iterator[str]:
    """Write CoNLL-U. Attributes named like ``parseme:mwe`` become further columns, as in CoNLL-U Plus.

    With ``numbers``, a sentence that has no id gets its number for one.
    """
    names = (name for tree in map(as_tree, values) for token in tree.tokens for name, _ in token.extra)
    further = [name for name in dict.fromkeys(names) if _FURTHER.fullmatch(name)]
    if further:
        yield f"# {_DECLARATION} = {' '.join([*COLUMNS, *further]).upper()}\n"
    for number, tree in enumerate(map(as_tree, values), 1):
        yield _sentence(tree._replace(id=tree.id or str(number)) if numbers else tree, further)


def write_trees(trees: Collection[Tree], header: Header) -> Iterator[str]:
    is_treebank = any(tree.nodes for tree in trees)
    return write(trees, header, conll_arcs.among_trees) if is_treebank else write(trees, header)


FORMAT = Format(
    "conllu",
    "CoNLL-U",
    (".conllu", ".conll", ".conllup"),
    recognises,
    read,
    write_trees,
    analysed=False,
    prepare=conll_arcs.with_arcs,
    caution=conll_arcs.caution,
    revise=Conll.revise,
    join=after_heads(r"# ?global\.columns.*\n"),
)


def with_options(format: Format, rules: HeadRules | None, arcs: str = conll_arcs.GIVEN) -> Format:
    """The format, which derives arcs by these rules if it is CoNLL-U."""
    if arcs not in conll_arcs.ARCS:
        raise FormatError(f"The arcs cannot be “{arcs}”. Choose from {', '.join(conll_arcs.ARCS)}.")
    if format.name != FORMAT.name:
        return format
    return format._replace(
        prepare=partial(conll_arcs.with_arcs, rules=rules, which=arcs),
        caution=partial(conll_arcs.caution, rules=rules, which=arcs),
    )

"""Sentences to annotate: one a line, running text, or a table with ids and metadata."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from treegloss.formats.base import (
    MAX_SENTENCE_TOKENS,
    Format,
    Header,
    Located,
    Malformed,
    lines,
    never,
    one_line,
    unspaced,
)
from treegloss.formats.io import sheets
from treegloss.formats.io.questions import hardly_changes, which_has_text
from treegloss.formats.io.sheets import Table, key
from treegloss.formats.io.source import Field, Source
from treegloss.formats.plain import running
from treegloss.formats.verbatim.rows import AFTER_HEADER, AFTER_NUMBER, revise_sentences
from treegloss.trees.labels import with_token_gaps
from treegloss.trees.tree import Token, Tree

TRANSLATION_COLUMNS = ("translation", "free translation", "translated_text", "english")
_TEXT_COLUMNS = ("sentence", "sentences", "tokens", "text", "utterance", "primarytext")
_ID_COLUMNS = ("id", "sentid", "sentenceid", "ref", "nr", "no", "number")
_KNOWN = frozenset({*_TEXT_COLUMNS, *_ID_COLUMNS, *map(key, TRANSLATION_COLUMNS)})
_ROLES = {"sentence": "Sentence", "id": "Id", "metadata": "Metadata", "ignore": "Leave out"}
_LAYOUTS = {
    "lines": "One sentence a line",
    "paragraphs": "Running text, a paragraph a line",
    "wrapped": "Running text, with empty lines between paragraphs",
    "table": "A table with a header",
    "rows": "A table with no header",
}
_TOKENS = {"spaces": "Spaces separate the tokens", "split": "Split punctuation from the words"}
_NUMBERS = {"ids": "The numbers name the sentences", "words": "They are words"}
_WITH_ID = re.compile(r"([^\s0-9]*+[0-9]\S*+)\t([^\t]+)")
_SAMPLE = 50


def _is_numbered(text: str) -> bool:
    sample = [line for _, line in islice(lines(text), _SAMPLE)]
    return all(map(_WITH_ID.fullmatch, sample)) and any(" " in line for line in sample)


def _counts_lines(text: str) -> bool:
    """Whether the lines are numbered as examples are, each higher than the one before."""
    numbers = [-1]
    for _, line in lines(text):
        if not (match := AFTER_NUMBER.fullmatch(line)) or int(match[1]) <= numbers[-1]:
            return False
        numbers.append(int(match[1]))
    return len(numbers) > 2


def _with_id(source: Source) -> re.Pattern[str] | None:
    """How each line divides into an id and a sentence, if it does."""
    if _is_numbered(source.text):
        return _WITH_ID
    usual = "words" if source.notes.is_named else "ids"
    has_ids = _counts_lines(source.text) and source.option("numbers", usual, _NUMBERS) == "ids"
    return AFTER_NUMBER if has_ids else None


def table_layout(source: Source) -> str:
    """Whether the file is a ``table`` with a header, or ``rows`` with none; otherwise nothing."""
    table = sheets.find_table(source, _KNOWN.__contains__)
    if table is None:
        return "table" if sheets.is_workbook(source) else ""
    keys, is_terse = set(map(key, table.names)), all(" " not in name for name in table.names)
    if not table.separator:
        return "table" if table.score or all(name.count(" ") < 2 for name in table.names) else "rows"
    if len(keys) == 1:
        is_saved = source.name.lower().endswith((".csv", ".tsv"))
        if keys <= {"sentence", "sentences"} and (not table.number or is_saved):
            return "table"
        return "" if not is_saved else "table" if table.score else "rows"
    if table.score > 1 or (table.score and is_terse and (table.number < 5)):
        return "table"
    if len(set(table.widths())) == 1 and not _is_numbered(source.head):
        is_header = all(name.count(" ") < 2 and not name[-1].isdigit() for name in table.names)
        is_header = is_header and f" {table.separator} " not in source.head.lstrip().partition("\n")[0]
        if source.name.lower().endswith((".csv", ".tsv")):
            return "table" if is_header else "rows" if table.separator == "\t" or _has_ids(table) else ""
    return ""


def has_header(source: Source) -> bool:
    """Whether the file is a table that names a column as one of sentences."""
    table = sheets.find_table(source, _KNOWN.__contains__)
    is_named = table and not set(_TEXT_COLUMNS).isdisjoint(map(key, table.names))
    return bool(is_named and table_layout(source) == "table")


def _has_ids(table: Table) -> bool:
    ids = table.headless().samples(0, _SAMPLE)
    return all(re.fullmatch(r"\S*[0-9]\S*", id) for id in ids)


def _is_tagged(words: Sequence[str]) -> bool:
    return len(words) > 2 and all(re.fullmatch(r".+/[^/a-z0-9][^/]*", word) for word in words)


def _tagged(tree: Tree) -> Tree:
    """Active DOP's ``word/TAG`` items, with ``_./GAP.x`` for a gap."""
    tokens = []
    for form, _, tag in (word.rpartition("/") for word in tree.words):
        pos, index = match.groups() if (match := re.fullmatch(r"(\w+)\.([a-z])", tag)) else (tag, "")
        tokens.append(Token(form, pos, coindex=index))
    return with_token_gaps(tree._replace(tokens=tuple(tokens)), lambda token: token.pos == "GAP")


class Splitter:
    """A tokeniser that follows the file's options, and guesses them from its first sentences."""

    def __init__(
        self, source: Source, sample: Sequence[str], splits: bool | None = None, columns: Sequence[str] = ()
    ) -> None:
        """``splits`` is the guess, where the sample is not to decide. No option is named like a column."""
        tokens, language = (name + " option" * (name in columns) for name in ("tokens", "language"))
        usual = running.language_for(source.notes.languages.vernacular, " ".join(sample))
        is_raw = splits is None and running.is_untokenised(sample, source.notes.choices.get(language, usual))
        self.splits = source.option(tokens, "split" if splits or is_raw else "spaces", _TOKENS) == "split"
        self.language = source.option(language, usual, running.LANGUAGES)
        if is_raw and tokens not in source.notes.choices:
            source.warn(
                -1, "The sentences were not tokenised, so their punctuation was split from the words."
            )

    def tree(self, text: str, id: str = "", meta: tuple[tuple[str, str], ...] = ()) -> Tree:
        words = text.split(maxsplit=MAX_SENTENCE_TOKENS)
        if self.splits and len(words) <= MAX_SENTENCE_TOKENS:
            words, original = running.tokens(text, self.language), words
            if words != original and "text" not in dict(meta):
                meta = (("text", " ".join(original)), *meta)
        return Tree.flat(words, id)._replace(meta=meta)


def _roles(source: Source, table: Table) -> list[str]:
    keys = list(map(key, table.names))
    samples = [table.samples(n) for n in range(len(keys))]
    id = next((keys.index(name) for name in _ID_COLUMNS if name in keys), None)
    text = next((keys.index(name) for name in _TEXT_COLUMNS if name in keys), None)
    others = [n for n, name in enumerate(keys) if name not in _KNOWN]
    varied = [n for n in others if not hardly_changes(table.samples(n, _SAMPLE))]
    likely = [n for n in varied if any(" " in sample for sample in samples[n])]
    doubt = ""
    if text is None:
        if set(keys) <= set(_ID_COLUMNS) and not source.notes.choices:
            raise Malformed(table.place, "The table has ids, but no sentences. Add a column “sentence”.")
        text = [*likely, *others, len(keys) - 1][0]
        id = 0 if id is None and table.number < 0 and text and _has_ids(table) else id
        if len(likely) != 1 and len(keys) > 1 and samples[text] and text in others:
            doubt, likely = "No column is called “sentence”.", likely or [n for n in others if samples[n]]
        elif len(keys) > 1 and "sentence" not in source.notes.choices.values():
            cause = f"No column is called “sentence”, so the sentences were taken from “{table.names[text]}”."
            source.warn(table.place, cause)
    elif keys[text] != "sentence" and likely and hardly_changes(table.samples(text, _SAMPLE)):
        doubt, text, likely = f"The column “{table.names[text]}” hardly changes.", likely[0], [*likely, text]
    if doubt and "sentence" not in source.notes.choices.values():
        shown = {table.names[n]: samples[n][0] for n in likely}
        source.ask(which_has_text(doubt, shown, "sentence", "metadata"))
    # A role that the user gives to one column is no longer guessed for another.
    taken = {source.notes.choices.get(name) for name in table.names}
    guesses = {n: role for n, role in ((id, "id"), (text, "sentence")) if role not in taken}
    fields = (
        Field(name, guesses.get(n, "metadata"), _ROLES, samples[n]) for n, name in enumerate(table.names)
    )
    roles = list(source.map(fields).values())
    if roles.count("sentence") != 1 or roles.count("id") > 1:
        raise Malformed(table.place, "One column must be the sentence, and at most one the id.")
    return roles


def _table(source: Source, has_header: bool, splits: bool | None) -> Located:
    table = sheets.read_table(source, _KNOWN.__contains__, has_header)
    roles = _roles(source, table)
    text, id = roles.index("sentence"), roles.index("id") if "id" in roles else None
    splits = False if key(table.names[text]) == "tokens" else splits
    splitter = Splitter(source, table.samples(text, _SAMPLE), splits, table.names)
    kept = [(n, table.names[n].lower()) for n, role in enumerate(roles) if role == "metadata"]
    # As metadata, “text” is the sentence as it was written, and not the name of the text that it is from.
    if "sentence" not in map(key, table.names):
        is_name = {n for n, name in kept if name == "text" and hardly_changes(table.samples(n, _SAMPLE))}
        kept = [(n, "title" if n in is_name else name) for n, name in kept]
    for place, cells in table.rows(source.warn, spill=text == len(roles) - 1):
        meta = tuple((name, cells[n]) for n, name in kept if cells[n])
        tree = splitter.tree(cells[text], "" if id is None else cells[id], meta)
        yield place, _tagged(tree) if _is_tagged(tree.words) else tree


def read(source: Source, layout: str = "", as_it_is: bool = False) -> Located:
    """The sentences. ``layout`` is what the format's name says: ``running``, ``table`` or nothing.

    A list is not tokenised unasked if it is to be read ``as_it_is``, or if its format was named.
    """
    splits = False if as_it_is or source.notes.is_named else None
    guess = "" if layout == "running" else table_layout(source)
    if not guess and layout == "table":
        guess = "rows"
    if not guess and (layout or (not source.notes.is_named and running.looks_running(source.head))):
        guess = "wrapped" if running.is_wrapped(source.head) else "paragraphs"
    offered = {k: title for k, title in _LAYOUTS.items() if source.is_text or k in ("table", "rows")}
    chosen = source.option("layout", guess or "lines", offered)
    if chosen in ("table", "rows"):
        yield from _table(source, chosen == "table", splits)
    elif chosen == "lines":
        sample = [line for _, line in islice(lines(source.head), _SAMPLE)]
        splitter, with_id = Splitter(source, sample, splits), _with_id(source)
        has_tags = 2 * sum(_is_tagged(line.split()) for line in sample) > len(sample)
        for offset, line in lines(source.text):
            match = with_id.fullmatch(line) if with_id else None
            tree = splitter.tree(match[2], match[1]) if match else splitter.tree(line)
            yield offset, _tagged(tree) if has_tags and all("/" in word[1:] for word in tree.words) else tree
    else:
        splitter = Splitter(source, [source.head], True)
        if not layout and "layout" not in source.notes.choices:
            is_named = "language" in source.notes.choices or source.notes.languages.vernacular
            advice = "" if is_named else " Name its language to split off clitics."
            source.warn(
                -1, f"The file was taken for running text, and split into sentences and tokens.{advice}"
            )
        for offset, sentence in running.sentences(source.text, splitter.language, chosen == "wrapped"):
            yield offset, splitter.tree(sentence)


def _line(tree: Tree) -> str:
    return " ".join(map(unspaced, tree.words))


def write_table(
    trees: Collection[Tree], header: Header, kind: str, meta: bool = True
) -> Iterator[str | bytes]:
    names = dict.fromkeys(name for tree in trees for name, _ in tree.meta) if meta else {}
    columns = [name for name in names if key(name) not in ("", "id", "sentence")]
    rows = (
        [one_line(tree.id), _line(tree), *(dict(tree.meta).get(name, "") for name in columns)]
        for tree in trees
    )
    return sheets.write_table(chain([["id", "sentence", *columns]], rows), kind)


def write(trees: Collection[Tree], header: Header) -> Iterator[str | bytes]:
    """Bare lines, or a table if the sentences have ids of their own or the lines would pass for one."""
    top = Source("\n".join(map(_line, islice(trees, _SAMPLE))), "")
    is_unclear = table_layout(top) or _counts_lines(top.text)
    if is_unclear or any(tree.id not in ("", str(number)) for number, tree in enumerate(trees, 1)):
        return write_table(trees, header, "tsv", meta=False)
    return (f"{_line(tree)}\n" for tree in trees)


_revise = partial(revise_sentences, known=_KNOWN.__contains__, translations=TRANSLATION_COLUMNS)
FORMAT = Format(
    "sentences",
    "Sentence list",
    (".txt",),
    never,
    read,
    write,
    analysed=False,
    revise=_revise,
    join=AFTER_HEADER,
)
TEXT_FORMAT = Format("text", "Running text", (), never, partial(read, layout="running"), None, analysed=False)
CSV_FORMAT, XLSX_FORMAT = (
    Format(
        kind,
        f"Sentence table, {title}",
        (f".{kind}",),
        sheets.is_workbook if kind == "xlsx" else never,
        partial(read, layout="table"),
        partial(write_table, kind=kind),
        analysed=False,
        binary=kind == "xlsx",
        revise=_revise,
        join=AFTER_HEADER if kind == "csv" else None,
    )
    for kind, title in (("csv", "CSV"), ("xlsx", "Excel"))
)

"""The glossed examples of a LaTeX file: gb4e, langsci-gb4e, linguex, covington and expex."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from treegloss.formats.base import MAX_SENTENCE_TOKENS, Located, Malformed
from treegloss.formats.glosses.displayed.example import (
    Cell,
    Example,
    Row,
    mapped,
    quoted,
    resembles,
    sentence_of,
)
from treegloss.formats.io.source import Source
from treegloss.formats.io.tex import (
    HIDDEN,
    MAX_NESTING,
    Atom,
    Document,
    after_option,
    after_space,
    group_end,
    has_commands,
)

_END = "(?![A-Za-z@])"
_COMMANDS = (
    rf"\\(?:(?P<linguex>(?:ex[gi]?|[a-f]g?)\.)|(?P<open>ea[ls]?{_END}|pex{_END}~?|begin\{{(?:exe|xlist\w*+)\}})"
    rf"|(?P<item>(?:ex[irp]?|sn|a){_END}~?)|(?P<close>z\.|(?:z[ls]?|xe){_END}|end\{{(?:exe|xlist\w*+)\}})"
    rf"|(?P<rows>gl{{2,8}}{_END})|(?P<expex>begingl{_END})|(?P<free>(?:gl[tn]|trans){_END})"
    rf"|(?P<other>(?:glend|endgl|item|(?:sub)*section|chapter){_END}|end\{{\w++\*?\}}))"
)
_STRUCTURE = re.compile(rf"{_COMMANDS}|\\.")
_IN_LINE = re.compile(rf"{_COMMANDS}|(?P<feed>\\\\)|\\.|(?P<group>\{{)|(?P<stop>\}}|\n[ \t]*+\n)")
_IN_EXPEX = re.compile(r"\\.|(?P<group>\{)|(?P<feed>//)|(?P<stop>\})")
_EXPEX_LINE = re.compile(rf"[\s\0]*+\\(?:(endgl){_END}|gl([a-z]++)[ \t]*+)")
_FREE = re.compile(rf"[\s\0]*+\\(?:gl[tn]|trans){_END}")
_FEED = re.compile(r"\\\\\*?(?:\[-?[\d.]++\s*+\\?[a-z]++\])?")
_ASIDE = re.compile(r"\\(?:hfill|hspace|[a-z]*cite)")
_TAG = re.compile(r"<([^<>\n]{1,99})>")
_MARK = re.compile(r"\\(?:gl{2,8}|begingl)(?![A-Za-z])|\\(?:ex|[a-f])g\.")
_UNREAD = re.compile(r"\\(?:di|tri)gloss(?![A-Za-z])")
_MAX_LINE = 100 * MAX_SENTENCE_TOKENS
_UNGLOSSED = "An example that has no glosses was left out."


def recognises(source: Source) -> bool:
    r"""Whether it has such an example. Toolbox may have a marker ``\gll``, but ends no line with ``\\``."""
    text = source.unchecked_text if has_commands(source.head) else ""
    if not _MARK.search(text):
        return False
    return bool(re.search(r"\\\\|\\endgl|\\glend", text) and _MARK.search(re.sub(r"(?<!\\)%.*", "", text)))


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.document = source, Document(source.text)
        self.text = self.document.text
        self._heads: list[Cell] = []

    def _until(self, at: int, pattern: re.Pattern[str] = _IN_LINE) -> tuple[int, str]:
        """Where a line ends, and by what. Nothing inside braces ends it."""
        start = at
        while (match := pattern.search(self.text, at, start + _MAX_LINE)) and at - start < _MAX_LINE:
            if match.lastgroup == "group":
                at = group_end(self.text, match.start())
            elif match.lastgroup:
                return match.start(), match.lastgroup
            else:
                at = match.end()
        if len(self.text) > start + _MAX_LINE:
            raise Malformed(start, f"The line of the example has over {_MAX_LINE:,} characters. Split it up.")
        return len(self.text), "stop"

    def _after_feed(self, at: int) -> int:
        return match.end() if (match := _FEED.match(self.text, at)) else at

    def _cell(self, atoms: Sequence[Atom], example: Example) -> Cell:
        """The atoms as a cell. Silent ones at its edges stay outside it, and what they say is noted."""
        for name, text in (aside for atom in atoms for aside in atom.asides):
            if name == "note":
                example.notes += filter(None, [" ".join(text.split())])
            elif name == "label":
                example.id = example.id or text
            else:
                example.say(name, text)
        said = [n for n, atom in enumerate(atoms) if atom.text.strip() or self.text[atom.start] == "{"]
        inner = atoms[said[0] : said[-1] + 1] if said else atoms
        start = (
            atoms[0].start
            if re.match(r"\\(?:sc|relax)", self.text[atoms[0].start : inner[0].start])
            else inner[0].start
        )
        silent = (
            atom for atom in inner if not atom.text and (atom.asides or self.text[atom.start] == HIDDEN)
        )
        kept = "".join(self.source.text[atom.start : atom.end] for atom in silent)
        return Cell(start, inner[-1].end, " ".join("".join(atom.text for atom in inner).split()), kept)

    def _row(self, start: int, end: int, example: Example, capitals: bool) -> Row:
        row = []
        for is_space, group in groupby(self.document.atoms(start, end, capitals), lambda atom: atom.is_space):
            if not is_space:
                cell = self._cell(list(group), example)
                if cell.text or self.text.startswith(("{", "~", "\\ ", "\\phantom"), cell.start):
                    row.append(cell)
        return row

    def _translation(self, start: int, end: int, example: Example) -> None:
        atoms = list(self.document.atoms(start, end))
        cut = next((n for n, atom in enumerate(atoms) if _ASIDE.match(self.text, atom.start)), len(atoms))
        cut = cut if quoted("".join(atom.text for atom in atoms[:cut])) else len(atoms)
        found = quoted("".join(atom.text for atom in atoms[:cut]))
        if found:
            size, cut = 0, 0
            while size < found[1]:
                size, cut = size + len(atoms[cut].text), cut + 1
            found = found if size == found[1] else None
        if atoms[:cut] and (cell := self._cell(atoms[:cut], example)).text:
            if not found and example.translations and re.fullmatch(r"[(\[].*[)\]]", cell.text):
                example.say("source", cell.text)
            else:
                example.translations.append(
                    cell._replace(text=" ".join(found[2].split()), mark=cell.text[0]) if found else cell
                )
        if atoms[cut:]:
            rest = self._cell(atoms[cut:], example).text.lstrip(".,; ")
            example.say("comment" if re.search("[‘“]", rest) else "source", rest)

    def _translations(self, at: int, example: Example, is_inside: bool) -> int:
        """Read what follows the rows. Outside a numbered example, text with no command before it is prose."""
        while (marked := _FREE.match(self.text, at)) or is_inside:
            start = marked.end() if marked else at
            end, how = self._until(start)
            self._translation(start, end, example)
            if said := self.text[start:end].rstrip(f" \t\n{HIDDEN}"):
                at = start + len(said)
            elif marked:
                at = start
            is_inside = how == "feed"
            at = self._after_feed(end) if is_inside else at
        return at

    def _rows(self, at: int, height: int, example: Example) -> int:
        start, block = at, []
        for number in range(height):
            end, how = self._until(at)
            if how != "feed" and not number:  # Covington's rows end with their lines.
                lines = list(re.finditer(r"[^\s\0][^\n]*", self.text[at:end]))
                if len(lines) == height:
                    example.add(
                        [self._row(at + m.start(), at + m.end(), example, n > 0) for n, m in enumerate(lines)]
                    )
                    return at + lines[-1].end()
            if how != "feed" and (number < height - 1 or not self.text[at:end].strip()):
                cause = f"The example needs {height} lines here. End each with “\\\\”."
                raise Malformed(start, cause)
            block.append(self._row(at, end, example, number > 0))
            at = self._after_feed(end) if how == "feed" else end
        example.add(block)
        return at

    def _expex(self, at: int, example: Example) -> int:
        start, at = at, after_option(self.text, at)
        blocks: list[list[Row]] = []
        while (match := _EXPEX_LINE.match(self.text, at)) and not match[1]:
            first = after_option(self.text, match.end())
            first = (
                first
                if "=" in self.text[match.end() : first] and self.text[match.end() - 1] != " "
                else match.end()
            )
            end, how = self._until(first, _IN_EXPEX)
            if how != "feed" or "\\endgl" in self.text[first:end]:
                raise Malformed(match.end(), f"The line \\gl{match[2]} does not end with “//”. Add that.")
            if match[2] == "preamble":
                self._head(first, end, example)
            elif match[2] == "ft":
                for part in re.finditer(r"(?s)(.+?)(?:\\endgraf\b|\\\\|\\par\b|\Z)", self.text[first:end]):
                    self._translation(first + part.start(), first + part.end(1), example)
            else:
                blocks += [[]] * (match[2] == "a" or not blocks)
                blocks[-1].append(self._row(first, end, example, bool(blocks[-1])))
            example.rows_end = at = end + 2
        if not match and not blocks and (end := self.text.find("\\endgl", at, at + _MAX_LINE)) >= 0:
            return end  # The style nlevel, which is left out with a warning.
        if not match:
            raise Malformed(start, "Expected \\gla, \\glb, \\glft or \\endgl in the gloss that begins here.")
        for block in blocks:
            if len(block) == len(blocks[0]) > 1:
                example.add(self._without_marks(block))
            elif len(blocks[0]) > 1:
                raise Malformed(start, "The parts of this gloss have different numbers of lines.")
        return match.end()

    def _without_marks(self, block: list[Row]) -> list[Row]:
        """In expex's first row ``+``, brackets and ``\\nogloss`` have no column, and ``@`` joins two."""
        first: Row = []
        joined = []
        for cell in block[0]:
            raw = self.text[cell.start : cell.end]
            if raw == "@":
                joined.append(len(first))
            elif raw not in ("+", "[", "]") and not raw.startswith("\\nogloss"):
                first.append(cell)
        block[0] = first
        for row in block:
            for at in reversed(joined):
                if 0 < at < len(row):
                    a, b = row[at - 1 : at + 1]
                    row[at - 1 : at + 1] = [Cell(a.start, b.end, a.text + b.text, a.kept + b.kept)]
        return block

    def _head(self, start: int, end: int, example: Example) -> None:
        """The lines above the rows. Which of them is the sentence is settled later."""
        atoms = self.document.atoms(start, end)
        for is_feed, group in groupby(atoms, lambda a: self.text.startswith(("\\\\", "\\hfill"), a.start)):
            if not is_feed and (cell := self._cell(list(group), example)).text:
                self._heads.append(cell)

    def _settle_heads(self, example: Example) -> None:
        for cell in self._heads:
            if example.blocks and not example.line and resembles(cell.text, "".join(example.row(0))):
                example.line = cell
            else:
                example.say("source" if re.fullmatch(r"\(.*\)", cell.text) else "heading", cell.text)

    def _item(self, match: re.Match[str], example: Example) -> tuple[int, int]:
        """Where an item's content starts, after its judgement or its tag, and where its braces end."""
        at = after_space(self.text, match.end())
        if match[0] in ("\\exi", "\\exr", "\\exp") and self.text.startswith("{", at):
            at = after_space(self.text, group_end(self.text, at))
        if (after := after_option(self.text, at)) > at:
            if re.fullmatch(r"[*?#%!✓ ]*", mark := self.document.printed(at + 1, after - 1)):
                example.say("judgement", mark)
            elif "=" not in self.text[at:after] and not self.text.startswith("{", after):
                return at, 0
            at = after_space(self.text, after)
            if self.text.startswith("{", at) and _MARK.search(self.text, at, end := group_end(self.text, at)):
                return at + 1, end
        if tag := _TAG.match(self.text, at):
            example.id, at = tag[1], tag.end()
        return at, 0

    def _example(self, match: re.Match[str], is_inside: bool) -> Example:
        """All from an item's command, or from rows that have none, to the end of the translation."""
        example, at, closing = Example(match.start(), match.end(), opener=match[0]), match.start(), 0
        self._heads = []
        if match[0].endswith("g."):
            at = self._rows(self._item(match, example)[0], 2, example)
        elif match.lastgroup not in ("rows", "expex"):
            example.start = match.end()
            start, closing = self._item(match, example)
            at, how = self._until(start)
            while how == "feed" or (
                how == "stop" and self.text.startswith("\n", at) and not match["linguex"]
            ):
                at, how = self._until(at + 2)
                if at - start > _MAX_LINE // 100:
                    break
            example.end = at
            if how not in ("rows", "expex") and not _is_parent(self.text, at) and match[0] != "\\eal":
                return example
            self._head(start, at, example)
        while (rows := _STRUCTURE.match(self.text, after_space(self.text, at))) and rows["rows"]:
            if example.blocks and len(rows["rows"]) - 1 != example.height:
                break
            at = self._rows(rows.end(), len(rows["rows"]) - 1, example)
        if example.blocks:
            example.rows_end = at
            at = self._translations(at, example, is_inside)
        elif rows and rows["expex"]:
            at = self._expex(rows.end(), example)
        self._settle_heads(example)
        example.end = max(at, closing)
        return example

    def examples(self) -> Iterator[Example]:
        at, is_inside = 0, False
        above: list[dict[str, str]] = []
        parent: dict[str, str] = {}  # What an item says of all its sub-examples.
        while match := _STRUCTURE.search(self.text, at):
            at, kind = match.end(), match.lastgroup
            if kind == "close" or match[0] in ("\\ex.", "\\exg."):
                del above[-1 if kind == "close" else 0 :]
                is_inside = bool(above)
            if kind == "open" or match[0] == "\\ex.":
                above, parent = [*above[-MAX_NESTING:], parent], {}
            if kind not in ("open", "item", "linguex", "rows", "expex") or match[0].startswith("\\begin{"):
                continue
            example = self._example(match, is_inside := is_inside or kind not in ("rows", "expex"))
            at = max(at, example.end)
            if example.blocks:
                example.meta = {name: text for meta in (*above, example.meta) for name, text in meta.items()}
                yield example
            elif match[0] == "\\eal" or (
                match[0].startswith(("\\ex.", "\\pex")) and _is_parent(self.text, at)
            ):
                above[-1] = example.meta
            elif _is_parent(self.text, at):
                parent = example.meta
            else:
                self.source.warn(match.start(), _UNGLOSSED)


def _is_parent(text: str, at: int) -> bool:
    """Whether sub-examples begin here."""
    return bool(re.match(r"\\(?:ea[ls]?\b|begin\{xlist|a\b|ag\.)", text[at : at + 20]))


def found(source: Source) -> tuple[list[Example], dict[int, list[str]]]:
    """The examples, and the roles of their rows."""
    reader = _Reader(source)
    examples = list(reader.examples())
    for command in _UNREAD.finditer(reader.text):
        source.warn(command.start(), f"An example in {command[0]} was left out. Write it with \\gll.")
    reader.document.warn(source.warn)
    return examples, mapped(source, examples)


def read(source: Source) -> Located:
    examples, layout = found(source)
    return ((example.start, sentence_of(example, layout)) for example in examples)

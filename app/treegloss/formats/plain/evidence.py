"""Whether a text with no marks of a format is sentences, and what else it seems to be.

Any sentence may have a bracket, a time or an angle bracket in it. So a sign counts only where a good share
of the lines have it, and most lines must be made of words.
"""

import re
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from treegloss.formats.foreign import AS_TABLE, AS_TEXT, CODE, Foreign
from treegloss.formats.io.sheets import MARKDOWN_RULE
from treegloss.glosses.scheme.leipzig import STANDARD

_LINES, _WIDTH = 60, 300
"""So many lines are looked at, and so many characters of each."""

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_EXACT_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,3})?|[.,]\d{2,3})"
_TIMES = (
    rf"{_TIME} ?--> ?\d|^\{{\d+\}}\{{\d+\}}",  # Subtitles.
    rf"^(?:\S+\s)?[\[(<]{_TIME}(?: ?[-–] ?{_TIME})?[\])>]",  # [00:01] and A: (0:01-0:04)
    rf"(?:^(?:\S+\s)?|[#\t]){_EXACT_TIME}\b|^{_TIME}$",
    r"(?:^|\t)\d+\.\d+\s\d+\.\d+(?:\s|$)|^\[\d+\.\d+s?(?: ?-+>? ?\d+\.\d+s?)?\]",  # Seconds.
    r"^\d{3,}\t\d{3,}\t",  # Milliseconds.
)
_TAGS = r"</[A-Za-z][\w:.-]*>", r"<[A-Za-z][\w:.-]*(?: +[\w:-]+=[\"'\w]|\s*/>)", r"^<[A-Za-z!][^<>]*>$"
_OPEN, _CLOSE, _INSIDE, _LABEL = r"[\[({]", r"[\])}]", r"[^\[\](){}]", r"[.\w$'’:=-]+"
_BRACKETS = (
    rf"{_OPEN} ?{_LABEL} ?{_OPEN} ?{_LABEL} {_INSIDE}*(?:{_OPEN}|{_CLOSE})",  # {S {NP cats}
    rf"{_OPEN}[._]?[A-Z]{{1,4}}P\b{_INSIDE}*{_CLOSE}.*{_OPEN}[._]?[A-Z]{{1,4}}\b",  # [NP cats] [VP sleep]
    r"\]_?[A-Z]{1,3}P\b.*\]",  # [cats]NP [sleep]VP
    rf"^{_OPEN}\.?[A-Z][A-Z'$-]*(?:$| {_INSIDE}+{_CLOSE}+$)",  # A bracket a line.
    r"^[a-z:]+\(\S+-\d+, \S+-\d+\)$",  # nsubj(sleep-2, cats-1)
)
_CODE = (
    r"^(?:def|class|function|fn|func|sub) [\w.$]+ ?[(:{]|^#(?:include|define) |^@\w+\{|^\{%",
    r"^(?:from [\w.]+ )?import [\w.*]+(?:, \w+)*(?: as \w+)?;?$",
    r"^(?:(?:const|let|var|my|int) )?[\w.$\[\]\"']+ (?:[-+:]?=|<-) \S|^[A-Z_a-z]+=[\"'$/\d=]",  # Assignments.
    r"^[\w.$]+\(.*[\"'=(].*\)[;:]?$|^[a-z_]+[\w.]*\([\w.]*\);?$|[\w\"']\);$",  # Calls.
    r"\S ?\{$|^[\]})]+[;,]?$|^\"[^\" ]*\",$",  # Blocks and lists.
    r"^(?:if|elif|for|while|with) .*[(\[=_].*:$|^(?:else|try|finally):$|^return(?: \S+)?$",
    r"^[\w-]+: [^ ]+;$|\{ ?[\w-]+: .*[;}]$",  # Style sheets.
    r"^(?:SELECT .* FROM|INSERT INTO|CREATE TABLE) ",
)
_SETTINGS = r"^(?:- )?[a-z_][a-z_\d.-]{2,}:(?: [^ ]+| [\"'\[].*)?$"
_HEAD_RULES = r"^[\w$-]+\s+(?:(?:left|right)(?:dis|-to-\w+)\b|(?:left|right)(?:\s+[A-Z$]+)+$)"
_MARKUP = (
    r"^#{2,6} \w|^# [A-Z].{0,50}\w$|^```|(?<!`)`[^`\s]+`(?!`)|\*\*\w[^*]*\*\*|^\|.*\|$",  # Markdown.
    r"\]\((?:https?:|[\w./-]+\.\w+[)#])",  # Its links.
    r"^={2,6} ?\w.*==$|\[\[[^\]]+\]\]|\{\{\w|'{3}\w",  # A wiki.
    r"^\.\. [\w-]+::|^(?:={4,}|-{4,})$",  # reStructuredText.
    r"\\[A-Za-z]+\{",  # LaTeX.
)
_LABELS = "|".join(label for label in STANDARD if len(label) > 1)
_GRAMMATICAL = re.compile(rf"\b[123](?:SG|PL|DU)|\w[-=.:](?:{_LABELS})\b|\b(?:{_LABELS})[-=.:]\w")
_SMALL_CAPITALS = re.compile(r"[-=.](?:[123]?(?:sg|pl)|pst|prs|i?pfv|acc|nom|erg|poss|ptcp)\b")
_NO_WORD = re.compile(r"://|[{}\\_$^\0-\x08\x0e-\x1f]|^/\w+/\w|^[A-Za-z\d+/=]{60}")
_LETTER = re.compile(r"[^\W\d_]")


class _Sign(NamedTuple):
    count: Callable[[Sequence[str]], int]
    """How many of some lines have it."""
    share: float
    """How many must have it."""
    seems: Foreign
    least: int = 2


def _matching(*patterns: str) -> Callable[[Sequence[str]], int]:
    return lambda lines: sum(map(bool, map(re.compile("|".join(patterns)).search, lines)))


def _is_gloss_line(above: str, line: str) -> bool:
    """Whether a line has grammatical labels, and as many words as the one above, which has none."""
    if not (_GRAMMATICAL.search(line) or _SMALL_CAPITALS.search(line)):
        return False
    words, glosses = re.sub(r"^\(?\d+\w?[.)]\s+(?:[a-z]\.\s+)?", "", above).split(), line.split()
    cuts = [[len(re.findall("[-=]", item)) for item in items] for items in (words, glosses)]
    # Small capitals become small letters when they are copied, so then the cuts must agree too.
    is_alike = cuts[0] == cuts[1] and any(cuts[0])
    has_labels = is_alike or _GRAMMATICAL.search(line)
    is_near = abs(len(words) - len(glosses)) <= 1 + len(words) // 5
    return bool(has_labels and is_near and not _GRAMMATICAL.search(above) and line[-1] not in "?!")


def _gloss_lines(lines: Sequence[str]) -> int:
    return sum(_is_gloss_line(*pair) for pair in pairwise(lines))


def _is_word_row(line: str) -> bool:
    """Whether a line is one word with its annotation."""
    cells = line.split("\t")
    if len(cells) > 2 and not any(" " in cell.strip() for cell in cells):
        return True
    word, *tags = re.sub(r"^\d+\s+", "", line).split()
    is_mark = not _LETTER.search(word)
    is_tagged = all(re.fullmatch(r"[A-Z][A-Z$-]+|O|_", tag) or (is_mark and tag == word) for tag in tags)
    return bool(tags) and is_tagged and not word.isupper()


def _is_tagged(line: str) -> bool:
    items = line.split()
    return len(items) > 2 and all(re.fullmatch(r".+[_|][A-Z.,:$][^a-z]*|\^.+/.+\$.?", item) for item in items)


def _is_wordy(line: str) -> bool:
    """Whether a line has words, and not many more numbers and codes. Punctuation counts for neither."""
    items = [item for item in re.split(r"[\s,;]+", line) if any(map(str.isalnum, item))]
    words = sum(bool(_LETTER.search(item)) and not _NO_WORD.search(item) for item in items)
    return 3 * words >= len(items) and bool(words)


_AS_CONLLU = "Convert it to CoNLL-U, or put the words of each sentence on one line."
_TIMED = Foreign(
    "a transcript with time codes",
    "Take the times out, or put it into a spreadsheet under the headings Start, End and Text.",
)
_SIGNS = (
    _Sign(_matching(*_TIMES), 0.25, _TIMED),
    _Sign(_matching(rf"^{_TIME}\s"), 1, _TIMED, least=3),
    _Sign(_matching(r"-->\s\d\d:\d\d"), 0.1, _TIMED, least=1),
    _Sign(
        _matching(r"^\*[A-Z]\w{1,7}:\t|^%[a-z]{3,4}:\t"), 0.5, Foreign("a part of a CHAT transcript", AS_TEXT)
    ),
    _Sign(_matching(*_TAGS), 0.4, Foreign("text with tags", "Take the tags out."), least=1),
    _Sign(
        _matching(*_BRACKETS),
        0.5,
        Foreign("labelled brackets of another kind", "Write each tree as (S (NP (N cats)) (VP (V sleep)))."),
        least=1,
    ),
    _Sign(
        _matching(r"^\\[A-Za-z_]+(?:\s|$)"),
        0.4,
        Foreign(
            "marker lines with no text line", "Put \\t before each sentence, and \\g before its glosses."
        ),
        least=1,
    ),
    _Sign(
        lambda lines: sum(bool(MARKDOWN_RULE.match(line)) for line in lines),
        0,
        Foreign("a table in Markdown", "Paste the table alone into a spreadsheet."),
        least=1,
    ),
    _Sign(_gloss_lines, 0.1, Foreign("interlinear text of another layout", AS_TABLE), least=1),
    _Sign(_matching(_HEAD_RULES), 0.2, Foreign("head rules", "Give them with --head-rules.")),
    _Sign(_matching(*_CODE), 0.3, CODE),
    _Sign(_matching(_SETTINGS), 0.6, Foreign("a program's settings", AS_TEXT)),
    _Sign(_matching(*_MARKUP), 0.15, Foreign("Markdown or other markup", AS_TEXT)),
    _Sign(
        lambda lines: sum(map(_is_word_row, lines)), 0.6, Foreign("columns with a word a line", _AS_CONLLU)
    ),
    _Sign(lambda lines: sum(map(_is_tagged, lines)), 0.6, Foreign("tagged words", _AS_CONLLU), least=1),
    _Sign(
        lambda lines: sum(not _is_wordy(line) for line in lines if any(map(str.isalnum, line))),
        0.6,
        Foreign("numbers or codes", AS_TEXT),
        least=1,
    ),
)


def seeming(head: str) -> Foreign | None:
    """What the beginning of a text seems to be, or None if it is sentences.

    >>> seeming("We met [at 10:30] (I think).\\nIs a < b?") is None
    True
    >>> seeming("[00:01] We met.\\n[00:04] Did we?").what
    'a transcript with time codes'
    """
    lines = [match[0][:_WIDTH].strip() for match in islice(re.finditer(r"\S.*", head), _LINES)]
    for sign in _SIGNS:
        if sign.count(lines) >= max(sign.least, sign.share * len(lines)):
            return sign.seems
    return None

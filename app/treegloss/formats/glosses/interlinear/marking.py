"""From the morphemes of a word to cells with marks at their edges: the inverse of ``morphs.built``."""

import re

from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.formats.glosses.interlinear.morphs import Cell, Style, edges, implied_marks, position
from treegloss.glosses.notation import MISSING, labels, segmented
from treegloss.glosses.scheme.leipzig import stem
from treegloss.glosses.sentence import AFFIX, INFIX, LABEL_TIERS, Morpheme, Word

_AT_EDGES = re.compile(r"\A[-=~]|[-=~]\Z|\\(?=[-=~<>\\]|\Z)")
_REMEMBERED = re.compile(r"(\w+)" + r"\|([-=~]?)" * 6 + r"\|(\w*)")


class _Written:
    """A cell in the making. ``marks`` are those before and after its form, its gloss and its tag."""

    def __init__(self, m: Morpheme, style: Style) -> None:
        match = _REMEMBERED.fullmatch(hidden(m.extra, "_marks") or "") if m.extra else None
        self.morpheme, self.infixes = m, list[Morpheme]()
        self.is_own = bool(match and match[1] == style.name)
        self.marks = list(match.groups()[1:7]) if match else [""] * 6
        self.flags = match[8] if match else ""
        if not self.is_own:
            self.marks[2:] = [mark * style.marks_labels for mark in self.marks[:2] * 2]

    def mark(self, side: int, mark: str, style: Style) -> None:
        self.marks[side::2] = mark, mark * style.marks_labels, mark * style.marks_labels

    def _escaped(self, line: int) -> str:
        """The form, gloss or tag. In its own format it is escaped only where it would be misread."""
        value = self.morpheme[line]
        assert isinstance(value, str)
        if not _AT_EDGES.search(value):
            return value
        parts = self.marks[2 * line], value, self.marks[2 * line + 1]
        is_clear = "\\" not in value and edges("".join(parts)) == parts and (line or "u" in self.flags)
        return value if self.is_own and is_clear else _AT_EDGES.sub(r"\\\g<0>", value)

    def cell(self, style: Style, at: int | None = None) -> Cell:
        m = self.morpheme
        values = [self._escaped(n) for n in range(3)]
        if self.infixes:
            word = Word("", (m._replace(boundary="", gloss_boundary=""), *self.infixes))
            values[0] = segmented(word.morphemes)
            for n, tier in enumerate(LABEL_TIERS, 1):
                if any(getattr(part, tier) for part in word.morphemes):
                    values[n] = labels(word, tier)
        elif style.notation and not (self.is_own and ("u" in self.flags or m.boundary == INFIX)):
            values[0] = segmented([Morpheme(m.form)])
        elif "x" in self.flags and m.boundary == INFIX:
            values[:2] = f"<{values[0]}>", values[1] and f"<{values[1]}>"
        values[0] = values[0] or MISSING * (not (self.is_own and "e" in self.flags))
        marks = self.marks
        form, gloss, pos = (
            value and marks[2 * n] + value + marks[2 * n + 1] for n, value in enumerate(values)
        )
        return Cell(form, gloss, pos, m.extra, at, m)


def _join(last: _Written, this: _Written, is_prefix: bool, style: Style, implied: str) -> str:
    """Mark a boundary, unless the remembered marks do. Returns the mark if it is to stand alone."""
    mark, other = this.morpheme.boundary, this.morpheme.gloss_boundary
    given = this.marks[0] or last.marks[1]
    is_kept = last.is_own and this.is_own and "l" not in last.flags and "f" not in this.flags
    is_bare = is_kept and "b" in this.flags
    if given != mark and not is_bare and not (is_kept and not given and mark == implied):
        last.mark(1, mark * is_prefix, style)
        this.mark(0, mark * (not is_prefix), style)
    if (this.marks[2] or last.marks[3] or mark) != (other or mark):
        side = (bool(last.marks[1]) and bool(last.morpheme.gloss)) or not this.morpheme.gloss
        last.marks[3], this.marks[2] = ((other or mark) * flag for flag in (side, not side))
    return mark * is_bare


def cells(word: Word, style: Style, unmarked: bool = True) -> list[Cell]:
    """A word's cells. Without ``unmarked``, marks tell where the word starts and ends."""
    hosts: list[_Written] = []
    for m in word.morphemes:
        if m.boundary == INFIX:
            hosts[-1].infixes.append(m)
        else:
            hosts.append(_Written(m, style))
    if not hosts:
        return []
    for side, flag, host in ((0, "f", hosts[0]), (1, "l", hosts[-1])):
        if flag not in host.flags or not (unmarked or host.is_own):
            host.mark(side, "", style)
    centre = stem([host.morpheme for host in hosts]) if len(hosts) > 1 else 0
    implied = implied_marks(word.form, len(hosts)) if unmarked else [""] * len(hosts)
    bare = [
        "",
        *(_join(hosts[n - 1], hosts[n], n <= centre, style, implied[n]) for n in range(1, len(hosts))),
    ]
    found: list[Cell] = []
    for host, mark in zip(hosts, bare, strict=True):
        before, after = list[Cell](), list[Cell]()
        for m in host.infixes:
            infix = _Written(m, style)
            is_seen = len(host.infixes) == 1 and position(word.form, host.morpheme.form, m.form) == m.at
            if not style.notation or (is_seen and infix.is_own and unmarked):
                if not infix.is_own:
                    infix.marks, infix.flags = [AFFIX, AFFIX, "", "", "", ""], ""
                place = after if is_seen and "a" in infix.flags else before
                place.append(infix.cell(style, None if is_seen else m.at))
        if before or after:
            host.infixes = []
        found += [*[Cell(mark, mark, mark)] * bool(mark), *before, host.cell(style), *after]
    return found

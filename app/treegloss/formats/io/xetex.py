"""Text of any script for XeLaTeX, and the part of a preamble that finds a font for each of its letters."""

import re
import unicodedata
from collections import defaultdict
from importlib.resources import files

import regex
from more_itertools import sliced

from treegloss.formats.io.latex import ESCAPES, unjoined
from treegloss.formats.io.scripts import MAIN, by_direction, by_script, printable, runs_rtl

_ESCAPES = ESCAPES | str.maketrans({"-": "-", ",": ",", "\xa0": "~"})
_MIRRORED = str.maketrans("()[]{}<>«»‹›", ")(][}{><»«›‹")
_LONG_WORD = re.compile(r"(\S{30,})")
_LONG_LINE = re.compile(r"(.{200}\S*) +")
"""TeX has a limit on a line's length, so a space that comes late in one ends it."""
_CJK = "Noto Serif CJK SC, [FandolSong-Regular.otf], [HaranoAjiMincho-Regular.otf], Noto Sans CJK SC, SimSun"
_FONTS = {
    "Arab": "[Amiri-Regular.ttf], Amiri, Scheherazade New, Noto Naskh Arabic",
    "Hang": "Noto Serif CJK KR, [UnBatang.ttf], Noto Sans CJK KR, Malgun Gothic",
    **dict.fromkeys(("Hani", "Hira", "Kana", "Bopo"), _CJK),
}
"""The fonts of the scripts for which Noto's are not simply named after them. Files are TeX Live's."""


class Typesetter:
    """Writes text as LaTeX, and remembers its letters for the ``preamble``."""

    def __init__(self) -> None:
        self._letters: dict[str, set[str]] = defaultdict(set)

    def __call__(self, text: str, is_rtl: bool = False) -> str:
        """A text for surroundings that run in this direction."""
        text = printable(text)
        own = runs_rtl(text, is_rtl)
        runs = (turned(self._run(run, way), way, own) for run, way in by_direction(text, own))
        return turned(_LONG_LINE.sub("\\1\n", "".join(runs)), own, is_rtl)

    def _run(self, text: str, is_rtl: bool) -> str:
        """A very long word may be broken after every few letters."""
        pieces = _LONG_WORD.split(text)
        for at, piece in enumerate(pieces):
            stretches = map("".join, sliced(regex.findall(r"\X", piece), 6)) if at % 2 else [piece]
            pieces[at] = "\\allowbreak%\n{}".join(self._scripts(one, is_rtl) for one in stretches)
        return "".join(pieces)

    def _scripts(self, text: str, is_rtl: bool) -> str:
        found = []
        for script, run in by_script(text):
            if is_rtl and script == MAIN:  # XeTeX sets each stretch between spaces from left to right.
                run = re.sub(r"[^\w\s]|\d+(?:[.,:/]\d+)*", r"\0\g<0>\0", run).translate(_MIRRORED)
            self._letters[script].update(run)
            latex = r"\kern0pt{}".join(unjoined(one.translate(_ESCAPES)) for one in run.split("\0") if one)
            found.append(latex if script == MAIN else rf"\script{{{script}}}{{{latex}}}")
        return "".join(found)

    def preamble(self) -> str:
        from fontTools.unicodedata import ot_tags_from_script, script_name  # It is slow to import.

        lines = [files(__package__).joinpath("xetex.tex").read_text("utf-8")]
        for script, letters in sorted(self._letters.items()):
            rare = sorted(one for one in letters if one > "\xa0")
            if script == MAIN:
                lines += [rf"\mainletters{{{''.join(some)}}}" for some in sliced(rare, 60)]
            else:
                name = script_name(script).replace("_", " ")
                fonts = _FONTS.get(script, f"Noto Serif {name}, Noto Sans {name}")
                tag = ot_tags_from_script(script)[0].strip()
                rare.sort(key=lambda one: unicodedata.category(one)[0] != "L")
                lines.append(rf"\scriptletters{{{script}}}{{{tag}}}{{{fonts}}}{{{''.join(rare)}}}")
        return "\n".join([*lines, ""])


def turned(latex: str, is_rtl: bool, is_within_rtl: bool) -> str:
    """Text that is set in its own direction, if that is not the one around it."""
    return latex if is_rtl == is_within_rtl else rf"\{'RL' if is_rtl else 'LR'}{{{latex}}}"

"""The layout of a Toolbox file: texts with their heads, records, and bundles of interlinear lines."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from treegloss.formats.glosses.toolbox import reading
from treegloss.formats.glosses.toolbox.markers import ALIGNED, BREAKS, NAME
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.lines import FIELD
from treegloss.formats.verbatim.merging import merged_lines
from treegloss.formats.verbatim.splicing import Cut, Layout, end_above, line_start
from treegloss.glosses.sentence import Sentence

_MARKER = re.compile(r"[ \t]*\\(\S+)")
_STAND_IN = "\\* interlinear"


def _marker(field: str) -> str:
    return match[1] if (match := _MARKER.match(field)) else ""


class Toolbox(Layout):
    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        text, roles = source.text, {name[1:]: role for name, role in source.roles.items()}
        starts = [line_start(text, place) for place in places]
        heads, footer = reading.outline(source, roles)
        found, opening = [], (0, 0)
        for above, start, limit in zip([0, *starts], starts, [*starts[1:], footer], strict=False):
            if bisect_left(heads, above) < (after := bisect_left(heads, start)):
                opening = line_start(text, heads[after - 1]), start
            limit = min([limit, *(line_start(text, head) for head in heads[after : after + 1])])
            found.append(Cut(start, end_above(text, limit), opening))
        return found

    def write(self, values: Sequence[Sentence]) -> bytes:
        if not self.source.encoding.startswith(("utf", "ascii")):  # There a byte is a character.
            self.source.header[NAME]["width"] = "characters"
        return super().write(values)

    def fitted(self, value: Sentence, old: Sentence, own: str) -> Sentence:
        """While it has as many words, a sentence is wrapped before the same ones."""
        bundles = self._bundles(self._split(own)[1])
        if not bundles or (len(bundles) > 1 and len(value.words) != len(old.words)):
            return value
        ends = {*accumulate(len("".join(bundle[0][0].split()[1:])) for bundle in bundles[:-1])}
        starts = accumulate((len("".join(form.split())) for form in old.forms), initial=0)
        breaks = [str(n) for n, start in enumerate(starts) if start in ends]
        if len(breaks) != len(ends):
            return value
        return value._replace(meta=(*value.meta, (BREAKS, " ".join(breaks))))

    @cached_property
    def _aligned(self) -> set[str]:
        return {name[1:] for name, role in self.source.roles.items() if role in ALIGNED}

    def _is_aligned(self, field: str) -> bool:
        """A marker that the file lacks is taken for one of an interlinear line if it is in columns."""
        marker = _marker(field)
        return marker in self._aligned or (
            f"\\{marker}" not in self.source.roles and marker in ("mb", "ge", "ps")
        )

    def _split(self, record: str) -> tuple[str, list[re.Match[str]]]:
        """A record with a stand-in for the stretch of its interlinear lines, and those lines."""
        fields = [field for field in FIELD.finditer(record) if self._is_aligned(field[0])]
        if not fields:
            return record, []
        start, end = fields[0].start(), fields[-1].end()
        others = (
            one for one in FIELD.findall(record, start, end) if one.strip() and not self._is_aligned(one)
        )
        return record[:start] + "\n".join([_STAND_IN, *others]) + record[end:], fields

    def _bundles(self, fields: list[re.Match[str]]) -> list[list[re.Match[str]]]:
        bundles: list[list[re.Match[str]]] = []
        for field in fields:
            if not bundles or _marker(field[0]) in (_marker(one[0]) for one in bundles[-1]):
                bundles.append([])
            bundles[-1].append(field)
        return bundles

    def _in_place(self, own: str, *fields: list[re.Match[str]]) -> str | None:
        """The record with each changed bundle in the place of its own, if all three are wrapped alike."""
        ours, olds, news = bundles = [self._bundles(some) for some in fields]
        if [field[0] for field in fields[1]] == [field[0] for field in fields[2]]:
            return own
        if len(set(map(len, bundles))) > 1:
            return None
        for here, old, new in reversed([*zip(ours, olds, news, strict=True)]):
            lines = {_marker(field[0]): field[0] for field in new}
            if here[0][0].split() != old[0][0].split():
                return None
            if [field[0] for field in old] != [*lines.values()]:
                ours_too = {_marker(field[0]) for field in here}
                added = [line for marker, line in lines.items() if marker not in ours_too]
                for field in reversed(here):
                    line = lines.get(marker := _marker(field[0]), f"\\{marker}")
                    own = own[: field.start()] + "\n".join([line, *added]) + own[field.end() :]
                    added = []
        return own

    def patched(self, own: str, old: str, new: str) -> str:
        (rest, ours), (before, olds), (after, news) = map(self._split, (own, old, new))
        if (changed := self._in_place(own, ours, olds, news)) is not None:
            return merged_lines(
                changed, *(text.replace(_STAND_IN, "") for text in (before, after)), line=FIELD
            )
        among = (one for one in FIELD.findall(new, news[0].start(), news[-1].end())) if news else ()
        block = new[news[0].start() : news[-1].end()] if news else ""
        for other in (one for one in among if not self._is_aligned(one)):
            block = block.replace(f"\n{other}", "", 1)
        return merged_lines(rest, before, after, line=FIELD).replace(_STAND_IN, block)

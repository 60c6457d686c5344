"""From sentences to a Toolbox file, with the markers that they came with, in their order."""

from collections import deque
from collections.abc import Collection, Iterator

from treegloss.formats.base import Header, one_line, unspaced
from treegloss.formats.glosses.interlinear.fields import NAMED, Slot, fields, hidden, shown, slot
from treegloss.formats.glosses.interlinear.lines import rows
from treegloss.formats.glosses.toolbox.markers import ALIGNED, HEAD_KEY, JOINED, KEY, NAME, Markers, sound
from treegloss.formats.glosses.toolbox.printing import Printer, line
from treegloss.glosses.sentence import Sentence

_ID, _LINE = Slot("id"), Slot("line")
_EARLY = (_LINE, *map(slot, NAMED))
"""What stands before the interlinear lines, unless a file has it otherwise."""


class _Writer:
    def __init__(self, own: Header) -> None:
        chosen = own.get("roles", {})
        self.roles = {name[1:]: role for name, role in chosen.items() if name != JOINED}
        self.markers = Markers(self.roles)
        self.printer = Printer(
            self.markers, chosen.get(JOINED) == "joined", own.get("width", "bytes"), int(own.get("wrap", 0))
        )
        self.has_ids = "id" in self.roles.values() or "translation" not in self.roles.values()
        self.media = next((text for marker, text in own.get("outside", ()) if marker == "ELANMediaURL"), "")
        self.head: list[tuple[str, str]] = []
        self.has_had_first = False

    def _opening(self, sentence: Sentence, meta: list[tuple[str, str]]) -> str:
        """The head of a text, if the sentence starts one. Takes its values out of ``meta``."""
        marks = (hidden(sentence.meta, HEAD_KEY) or "").split() if self.roles else []
        is_first = marks[:1] == ["!"]
        marks = [mark for mark in marks if mark[1:] in self.roles]
        if not self.roles and (self.head or "title" in dict(meta)):
            marks = ["+id"]
        head = []
        for n, mark in enumerate(marks):
            pair = next((p for p in meta if mark[0] == "+" and p[0] == (mark[1:] if n else "title")), None)
            head.append((mark[1:], one_line(meta.pop(meta.index(pair))[1]) if pair else ""))
        # Two texts can have the same head, and sentences can have been put before the first of a text.
        is_new = head != self.head or (is_first and self.has_had_first)
        self.head, self.has_had_first = head, is_first or (self.has_had_first and not is_new)
        return "".join(line(*field) for field in head) + "\n" if is_new and head else ""

    def _values(self, sentence: Sentence, id: str, text: str) -> dict[Slot, deque[str]]:
        values = [(where, one_line(value)) for where, value in fields(sentence)]
        implied = [*sound(values), (slot("media"), self.media)]
        found: dict[Slot, deque[str]] = {}
        for where, value in ((_ID, one_line(id)), (_LINE, one_line(text)), *values):
            if value and (where, value) not in implied:
                if where.role == "meta" and where.key not in NAMED:
                    where, value = Slot("meta"), f"{one_line(where.key)}={value}"
                found.setdefault(where, deque()).append(value)
        return found

    def _order(self, sentence: Sentence) -> list[str]:
        """The markers that the sentence had, and those without which its record would not end."""
        marks = (hidden(sentence.meta, KEY) or "").split() if self.roles else []
        marks = [m for m in marks if m == "*" or self.roles.get(m[1:], "text") not in ALIGNED]
        if "*" not in marks and (sentence.words or sentence.unaligned or not self.has_ids):
            marks.append("*")
        needed = "id" if self.has_ids else "translation"
        if not any(self.roles.get(mark[1:]) == needed for mark in marks):
            marks.insert(0 if self.has_ids else len(marks), f"+{self.markers(Slot(needed))}")
        return marks

    def record(self, sentence: Sentence, number: int) -> str:
        meta = list(shown(sentence.meta))
        opening, marks = self._opening(sentence, meta), self._order(sentence)
        is_free = bool(sentence.text and self.roles) and _LINE not in self.markers.by_slot
        is_free = is_free and not rows(sentence)[1]["words"]
        id = sentence.id or str(number) * (marks[0][0] != "-")
        waiting = self._values(
            sentence._replace(meta=tuple(meta)), id * self.has_ids, sentence.text * (not is_free)
        )
        texts = [""] * len(marks)
        for n, mark in sorted(enumerate(marks), key=lambda pair: pair[1][0] == "-"):
            if queue := waiting.get(self.markers.slots.get(mark[1:], Slot(""))):
                texts[n] = queue.popleft()
        early, late = list[str](), list[str]()
        for where, queue in waiting.items():
            is_early = self.has_ids and where in _EARLY and "*" in marks
            (early if is_early else late).extend(line(self.markers(where), value) for value in queue)
        found = (
            "".join(early) + self.printer.printed(sentence, is_free) if mark == "*" else line(mark[1:], text)
            for mark, text in zip(marks, texts, strict=True)
        )
        return opening + "".join([*found, *late]).rstrip("\n") + "\n\n"


def write(sentences: Collection[Sentence], header: Header) -> Iterator[str]:
    own = header.get(NAME, {})
    outside = [(unspaced(marker), text) for marker, text in own.get("outside", ())]
    yield line("_sh", next((text for marker, text in outside if marker == "_sh"), "v3.0  400  Text"))
    yield from (f"{text}\n" for marker, text in outside if not marker)
    yield from (line(marker, text) for marker, text in outside if marker[:1] == "_" and marker != "_sh")
    yield "\n"
    writer = _Writer(own)
    for number, sentence in enumerate(sentences, 1):
        yield writer.record(sentence, number)
    yield from (line(marker, text) for marker, text in outside if marker[:1] not in ("", "_"))

"""Where the new sentences of a file go, and what they are called."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from treegloss.server.corpus.tables import Status
from treegloss.server.transfer.updates import pairing
from treegloss.server.transfer.updates.histories import Sentence

MAX_PARTS = 4


class Newcomers:
    """A file's sentences go by their numbers. ``lacking`` are those of its documents that it has not.

    ``texts`` are the letters of the project's sentences, by id.
    """

    def __init__(
        self,
        given: Sequence[pairing.Given],
        pairs: dict[int, Sentence],
        sentences: Sequence[Sentence],
        lacking: Sequence[Sentence],
        texts: Mapping[int, str],
    ) -> None:
        self._given, self._lacking = given, {one.name for one in lacking if one.status != Status.REPLACED}
        self._had = {given[number][1:]: sentence for number, sentence in pairs.items()}
        documents = {one.document_id for one in pairs.values()}
        self._names = {one.name for one in sentences if one.document_id in documents}
        names = [one.name for one in sentences] + [one.name for one in given]
        numbers = (int(name) for name in names if name.isdecimal() and len(name) < 10)
        self._numbers = count(max(numbers, default=0) + 1)
        self._firsts: dict[int, Sentence] = {}
        self._places: dict[int, Sentence] = {}
        self._parts = _parts(
            given, pairs, [texts[one.id] for one in lacking if one.status != Status.REPLACED]
        )
        self._gone = {one.name for one in lacking if one.status == Status.REPLACED}
        gone = [texts[one.id] for one in lacking if one.status == Status.REPLACED]
        self._overlapping = _parts(given, pairs, gone) | _parts(given, pairs, [texts[s.id] for s in lacking])
        last: tuple[int, Sentence] | None = None
        for number, one in enumerate(given):
            if number in pairs:
                last = one.part, pairs[number]
                self._firsts.setdefault(*last)
            elif last and last[0] == one.part:
                self._places[number] = last[1]

    def repeated(self, number: int) -> Sentence | None:
        """The project's sentence of which it is a further version."""
        return self._had.get(self._given[number][1:]) if self._given[number].name else None

    def is_first(self, number: int) -> bool:
        return not number or self._given[number - 1].part != self._given[number].part

    def is_part(self, number: int) -> bool:
        """Whether it comes of splitting or joining a missing sentence, by its letters or by its name."""
        return number in self._parts or not self._lacking.isdisjoint(self._stems(number))

    def overlaps(self, number: int) -> bool:
        """Whether it comes of splitting or joining a sentence that was split, joined or removed here."""
        return number in self._overlapping or not self._gone.isdisjoint(self._stems(number))

    def _stems(self, number: int) -> set[str]:
        name = self._given[number].name
        return {name.rpartition(".")[0], name.partition(".")[0], *name.split("+")} - {name}

    def place(self, number: int) -> tuple[Sentence | None, bool]:
        """The sentence beside which it goes, and whether after it. None is for a new document."""
        if number in self._places:
            return self._places[number], True
        return self._firsts.get(self._given[number].part), False

    def name(self, number: int) -> str:
        """Its id, unless it has none, or one of the sentences that it joins has that."""
        given = self._given[number].name
        if not given or (given.isdecimal() and given in self._names):
            return str(next(self._numbers))
        names = (f"{given}-{suffix}" if suffix > 1 else given for suffix in count(1))
        return next(name for name in names if name not in self._names)


def _parts(given: Sequence[pairing.Given], pairs: dict[int, Sentence], lacking: list[str]) -> set[int]:
    """The new sentences of which a few in a row have the same letters as a few of those that are lacking."""

    def rows(texts: Sequence[str], size: int) -> Iterator[str]:
        return ("".join(texts[start : start + size]) for start in range(len(texts) - size + 1))

    new, sizes = [number for number in range(len(given)) if number not in pairs], range(1, MAX_PARTS + 1)
    wanted, texts = {text for size in sizes for text in rows(lacking, size)}, [given[n].text for n in new]
    found = ((at, size) for size in sizes for at, text in enumerate(rows(texts, size)) if text in wanted)
    return {number for at, size in found for number in new[at : at + size]}

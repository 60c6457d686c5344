"""What the changes to single morphemes share: their places, and being undone word by word."""

from collections.abc import Collection, Sequence
from itertools import islice

from treegloss.glosses.editing.reanalysis import reverted
from treegloss.glosses.notation import segmented, unescaped
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.changes.transformation import Transformation
from treegloss.server.platform import Json


def tick_title(word: Word, number: int) -> str:
    """What the tick of a place is called, in the word with this number from 0."""
    return f"{unescaped(segmented(word.morphemes))} (word {number + 1})"


class MorphemeChange(Transformation):
    """A place is the number of a word and that of a morpheme, as ``3.1``."""

    def marks(self, places: Collection[str]) -> list[str]:
        return [f"w{place}" for place in places]

    def reverted(self, before: Json, after: Json, current: Json) -> tuple[Json, bool]:
        (restored,), is_whole = self.reverted_parts([before], [after], [current])
        return restored, is_whole

    def reverted_parts(
        self, before: Sequence[Json], after: Sequence[Json], current: Sequence[Json]
    ) -> tuple[list[Json], bool]:
        old, new, now = ([*map(Sentence.from_json, some)] for some in (before, after, current))
        joined = (Sentence(tuple(word for one in some for word in one.words)) for some in (old, new, now))
        whole, edited = reverted(*joined)
        words = iter(whole.words)
        restored = [one._replace(words=tuple(islice(words, len(one.words)))) for one in now]
        parts = zip(restored, now, current, strict=True)
        return [one.to_json(compact=True) if one != was else stored for one, was, stored in parts], not edited

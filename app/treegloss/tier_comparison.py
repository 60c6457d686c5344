"""How the tiers of two analyses differ, and which of those differences are for an adjudicator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from treegloss.comparison import Comparison, Difference, LabelPair, change, tally
from treegloss.tiers.cells import SEPARATOR, Attributes, Cell, by_name
from treegloss.tiers.declaration import Holder, Tier
from treegloss.tiers.naming import declared, is_translation

PROVENANCE = frozenset(
    ("annotator", "tree_by", "editor", "date", "annotation_status", "guessed", "discussion")
)
"""The metadata that tell of a version itself, so that versions rightly differ in them."""
MAX_SHOWN = 200
HOLDERS: tuple[Holder, ...] = get_args(Holder)

Values = tuple[str, ...]


class Declared:
    """A project's tiers. A field that is not among them is taken as an import would declare it."""

    def __init__(self, tiers: Iterable[Tier] = ()) -> None:
        self._tiers = {tier.key: tier for tier in tiers}

    def get(self, holder: Holder, name: str, is_metadata: bool = False) -> Tier:
        return self._tiers.get((holder, name)) or declared(holder, name, is_metadata)

    def of_parts(self, holder: Holder, sides: Iterable[Attributes]) -> Iterator[tuple[Tier, list[Values]]]:
        """Each tier that any version has on a part, with the values of all."""
        values = list(map(by_name, sides))
        for name in dict.fromkeys(name for side in values for name in side):
            yield self.get(holder, name), [side.get(name, ()) for side in values]

    def of_sentences(self, sides: Iterable[Iterable[Cell]]) -> Iterator[tuple[Tier, list[Values], bool]]:
        """The same for the sentence, and whether the tier is the annotators' work.

        A version without any hidden metadata was begun from the bare words, and lacks what no editor showed.
        """
        own = [[cell for cell in side if cell.holder == "sentence" and cell.value] for side in sides]
        metadata = [{cell.name for cell in side if cell.is_metadata} for side in own]
        bare = [names for names in metadata if not any(map(self._is_hidden, names - PROVENANCE))]
        pairs = (tuple((cell.name, cell.value) for cell in side) for side in own)
        for tier, values in self.of_parts("sentence", pairs):
            is_metadata = any(tier.name in names for names in metadata)
            is_unseen = not tier.is_shown and any(tier.name not in names for names in bare)
            yield tier, values, not (is_metadata and (tier.name in PROVENANCE or is_unseen))

    def _is_hidden(self, name: str) -> bool:
        """Bare words come with their translations and their text's values, even if those are not shown."""
        tier = self.get("sentence", name)
        return not (tier.is_shown or tier.level == "text" or is_translation(name))


def written(values: Values) -> str:
    text = SEPARATOR.join(values)
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}…"


def differs(values: Sequence[Values]) -> bool:
    return len(set(values)) > 1


def add(
    found: Comparison,
    tier: Tier,
    values: Sequence[Values],
    places: tuple[str, str],
    subject: str = "",
    is_work: bool = True,
) -> None:
    """Add to a comparison what two versions have on a tier of one part, which may have no place to mark."""
    first, second = values
    if is_work:
        tally(found.counts, tier.id, first == second)
        if tier.values:
            found.labels.append(LabelPair(tier.id, written(first), written(second), places))
    if first != second:
        found.counts["tier edits"] += is_work
        said = change(*(f"“{written(side)}”" if side else "" for side in values))
        ours, theirs = ((place,) if place else () for place in places)
        found.differences.append(
            Difference(tier.id, ours, theirs, f"{tier.title}{subject and ' of '}{subject}: {said}")
        )


def scored(scores: Mapping[str, float], tiers: Iterable[Tier] = ()) -> list[Tier]:
    """The tiers of which there is a score: the declared ones in their order, and then any others."""
    found = {tier.id: tier for tier in tiers if tier.id in scores}
    for holder in HOLDERS:
        for id in scores:
            if id.startswith(f"{holder}:") and id not in found:
                found[id] = declared(holder, id.partition(":")[2])
    return list(found.values())

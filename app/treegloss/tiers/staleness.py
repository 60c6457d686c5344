"""Which values no longer suit the form or the gloss that they follow.

A value was given for the basis that its part has, unless the pair ``_for:NAME`` names another. So an analysis
that nobody has edited needs no such pairs, and a stored one has them only where a value is stale or where a
suggestion was declined.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from treegloss.tiers.cells import GIVEN_FOR, Attributes, Basis, Tiered, values_in
from treegloss.tiers.declaration import Holder, Tier

_EDGES = re.compile(r"""^[\s"“”„«»‹›()\[\]¿¡.,;:!?…]+|[\s"“”„«»‹›()\[\].,;:!?…]+$""")


class Standing(NamedTuple):
    """What one part has on one tier."""

    part: Basis
    basis: str
    values: tuple[str, ...]
    given_for: str
    """The basis for which its values were given or, if it has none, for which a suggestion was declined."""

    @property
    def is_stale(self) -> bool:
        return bool(self.values) and not suits(self.given_for, self.basis)


def plain(form: str) -> str:
    """A form without what its place in the sentence does to it.

    >>> plain("“Evler,"), plain("?")
    ('evler', '?')
    """
    return (form if form.isalnum() else _EDGES.sub("", form) or form).lower()


def basis_text(part: Basis, follows: str) -> str:
    """
    >>> [basis_text(Basis("w0", (), "Evler", "house-PL"), follows) for follows in ("form", "gloss")]
    ['Evler', 'evler ‘house-PL’']
    """
    text = part.form if follows == "form" else plain(part.form) + f" ‘{part.gloss}’" * bool(part.gloss)
    return normalize("NFC", text)


def suits(given_for: str, basis: str) -> bool:
    """Whether a value holds for a basis. One that was given before there was a gloss holds for any."""
    return basis == given_for or basis.startswith(f"{given_for} ‘")


def following(tiers: Iterable[Tier]) -> list[Tier]:
    return [tier for tier in tiers if tier.follows and tier.level != "text"]


def watched(tiers: Iterable[Tier], meta: Attributes) -> list[Tier]:
    """The tiers that can be stale in a sentence. One of the sentence itself can only once it has a note."""
    noted = (name.removeprefix(GIVEN_FOR) for name, _ in meta if name.startswith(GIVEN_FOR))
    return [*following(tiers), *(Tier("sentence", name, "", follows="form") for name in noted)]


class Bases:
    """The parts of an analysis with their forms and glosses, found once for each kind of part."""

    def __init__(self, tiered: Tiered, analysis: Any) -> None:
        self._tiered, self._analysis, self._parts = tiered, analysis, dict[Holder, list[Basis]]()

    def __getitem__(self, holder: Holder) -> list[Basis]:
        if holder not in self._parts:
            self._parts[holder] = self._tiered.bases(self._analysis, holder)
        return self._parts[holder]

    def standings(self, tier: Tier) -> Iterator[Standing]:
        """What the analysis itself says of each part."""
        for part in self[tier.holder]:
            basis = basis_text(part, tier.follows)
            values = tuple(filter(None, values_in(part.pairs, tier.name)))
            noted = values_in(part.pairs, GIVEN_FOR + tier.name)
            yield Standing(part, basis, values, noted[0] if noted else basis if values else "")


def standings(bases: Bases, tier: Tier, earlier: Sequence[Bases] = ()) -> list[Standing]:
    """Each part's standing in an analysis that was made by editing any of the ``earlier`` ones.

    Edits move parts about, so a value is recognised by its text: it has outlived its basis if an earlier
    analysis had it for a basis that no longer has it, unless its part is as it was and only the value is new.
    """
    found = list(bases.standings(tier))
    former = [one for before in earlier for one in before.standings(tier)]
    old, unchanged = [one for one in former if one.values], {(one.part.ref, one.basis) for one in former}
    attested = {(one.given_for, one.values) for one in old}
    outdated = {one.given_for for one in old if one.is_stale}
    remaining = Counter((one.given_for, one.values) for one in found)
    left: dict[tuple[str, ...], list[Standing]] = {}
    for one in old:
        remaining[one.given_for, one.values] -= 1
        if remaining[one.given_for, one.values] < 0:
            left.setdefault(one.values, []).append(one)

    def settled(one: Standing) -> Standing:
        if not one.values or (one.given_for, one.values) in attested:
            return one
        rivals = left.get(one.values) or [
            was for same in left.values() for was in same if _is_joined(one, was)
        ]
        if values_in(one.part.pairs, GIVEN_FOR + tier.name):
            # A rule or a file that replaces a stale value leaves the note of the old one behind.
            is_replaced = one.given_for in outdated and not rivals
            return one._replace(given_for=one.basis) if is_replaced else one
        same = [was for was in rivals if was.part.ref == one.part.ref or suits(was.given_for, one.basis)]
        if not rivals or (not same and (one.part.ref, one.basis) in unchanged):
            return one
        return one._replace(given_for=(same or rivals)[0].given_for)

    return [*map(settled, found)]


def _is_joined(one: Standing, was: Standing) -> bool:
    """Whether a value is what joining words has made of another."""
    return one.basis != was.basis and " ".join(one.values).startswith(" ".join(was.values) + " ")


def _stale(tiered: Tiered, stored: Any) -> Iterator[tuple[Holder, str, str]]:
    """The kind of part, the part and the tier of each stale value in a stored analysis."""
    for holder in (level for level in tiered.levels if level != "text"):
        for part in tiered.bases(stored, holder):
            names = (name.removeprefix(GIVEN_FOR) for name, _ in part.pairs if name.startswith(GIVEN_FOR))
            yield from ((holder, part.ref, name) for name in names if any(values_in(part.pairs, name)))


def stale_names(tiered: Tiered, stored: Any) -> Iterator[str]:
    """The name of the tier of each stale value in a stored analysis."""
    return (name for _, _, name in _stale(tiered, stored))


def without_stale(tiered: Tiered, stored: Any) -> tuple[Any, list[tuple[Holder, str]]]:
    """A stored analysis without its stale values and its notes, and the keys of their tiers."""
    analysis = tiered.unnoted(stored)
    stale = [] if analysis is stored else list(_stale(tiered, stored))
    for holder, ref, name in stale:
        analysis = tiered.filled(analysis, Tier(holder, name, ""), {ref: ()})
    return analysis, [(holder, name) for holder, _, name in stale]


def marked(tiered: Tiered, tiers: Iterable[Tier], analysis: Any, earlier: Sequence[Any] = ()) -> Any:
    """The analysis as it is to be stored: with notes on its stale values and declined suggestions alone."""
    bases, before = Bases(tiered, analysis), [Bases(tiered, one) for one in earlier]
    for tier in following(tiers):
        name, notes = GIVEN_FOR + tier.name, {}
        if not any(key in (tier.name, name) for part in bases[tier.holder] for key, _ in part.pairs):
            continue
        for one in standings(bases, tier, before):
            is_declined = not one.values and one.given_for == one.basis and tier.holder != "sentence"
            note = (one.given_for,) if one.is_stale or is_declined else ()
            if note != values_in(one.part.pairs, name):
                notes[one.part.ref] = note
        if notes:
            analysis = tiered.filled(analysis, Tier(tier.level, name, "", is_metadata=True), notes)
    return analysis

"""What the tiers of an ELAN file probably hold, by their names, their types and their shape."""

import re
from collections import Counter
from collections.abc import Sequence

from treegloss.formats.glosses.eaf.document import Tier, matched
from treegloss.formats.glosses.interlinear import morphs, roles
from treegloss.formats.glosses.interlinear.fields import Slot
from treegloss.formats.glosses.interlinear.roles import SINGLE

ROLES = roles.titles(*SINGLE, "translation", "note", "guesses", "keep")
JOINED = "joined"
"""The key of a tier of morphemes that has one annotation a word."""

_TELLING = ("tx", "wd", "mb", "ge", "gl", "ps", "ft", "nt", "id")
"""Short names that mean something even as a part of a longer one."""
_OF_CODES = re.compile(
    r"(?i)(?<![a-z])(?:gest[a-z]*|gaze|activit[a-z]*|actions?|addressee|events?|cod(?:es?|ing)|scenes?|noise)\b"
)
"""The names of tiers that tell what happens while people speak."""
_FLEX = re.compile(r"(?:^|_)(phrase|word|morph|paragraph|interlinear-text)-([A-Za-z]+)(?:-(.+))?$")
_FLEX_ROLES = {"phrase": {"txt": "text", "segnum": "id", "gls": "translation", "note": "note"}}
_FLEX_ROLES |= {"word": {"txt": "words", "gls": "gloss", "pos": "pos"}}
_FLEX_ROLES |= {"morph": {"txt": "morphemes", "gls": "gloss", "msa": "pos"}}


def _by_name(tier: Tier) -> tuple[str, str]:
    """The role, or nothing if the names do not tell, and the language."""
    stem, language = tier.stem[:200], tier.attributes.get("LANG_REF", "")
    if match := _FLEX.search(stem):
        return _FLEX_ROLES.get(match[1], {}).get(match[2], "keep"), language or match[3] or ""
    parts = [part for part in re.split(r"[-_ ./()]+", stem) if len(part) > 2 or part in _TELLING]
    names = [stem, *reversed(parts)] if len(parts) > 1 or len(stem) > 1 or tier.above else []
    if not any(roles.guess(name)[0] for name in names):
        names = [tier.attributes.get("LINGUISTIC_TYPE_REF", "")]
    role, named = next((found for found in map(roles.guess, names) if found[0]), ("", ""))
    return role if role in ROLES else "keep" if role else "", language or named


def language(tier: Tier) -> str:
    return _by_name(tier)[1]


def _length(tier: Tier) -> float:
    """The mean length of a tier's values, in words."""
    values = [len(a.value.split()) for a in tier.annotations[:200] if a.value.strip()]
    return sum(values) / max(len(values), 1)


def _has_codes(tier: Tier) -> bool:
    """Whether a tier classifies what happens, by a vocabulary, a few labels, or labels in capitals."""
    values = [value for a in tier.annotations[:500] if (value := a.value.strip())]
    is_short = _length(tier) < 1.5
    is_repeated = len(values) >= 4 and len(set(values)) * (2 if is_short else 5) <= len(values)
    are_labels = is_short and all(value.isupper() or not any(map(str.isalpha, value)) for value in values)
    return bool(values) and (tier.has_vocabulary or is_repeated or are_labels)


def is_divided(tier: Tier) -> bool:
    """Whether some annotation of the tier above it has several."""
    return any(count > 1 for count in Counter(a.parent for a in tier.annotations if a.parent).values())


def _has_tokens(tier: Tier) -> bool:
    return bool(tier.above) and tier.divides and is_divided(tier) and _length(tier) < 1.3


def level(tier: Tier) -> str:
    """Whether a tier speaks of ``morphemes``, of ``words`` or of the sentence."""
    units = (above.slot for above in reversed(tier.path()[:-1]) if is_unit(above))
    return next(units, Slot(""))[0]


def is_unit(tier: Tier) -> bool:
    return tier.slot in (Slot("words"), Slot("morphemes")) and tier.divides and tier.above is not None


def _family(top: Tier, found: dict[Tier, str]) -> None:
    """Mend the roles of a tier and those below it by their shape."""
    tree = list(top.tree())

    def having(*wanted: str) -> list[Tier]:
        return [tier for tier in tree if found[tier] in wanted]

    for tier in tree[1:]:
        above = [found[other] for other in tier.path()[:-1]]
        is_part = "words" in above and "morphemes" not in above and tier.divides
        if (
            found[tier] in ("text", "")
            and _has_tokens(tier)
            and not having("words")
            and "morphemes" not in above
        ):
            is_spoken = found[tier] == "text" or not tier.is_timed or "text" in above
            is_spoken &= bool(found[tier] or "text" in above or not _has_codes(tier))
            found[tier] = "words" if is_spoken and set(above) <= {"", "id", "text", "keep"} else found[tier]
        elif (
            found[tier] in ("text", "words", "") and is_part and not having("morphemes") and not tier.is_timed
        ):
            found[tier] = "morphemes"
    for tier in having("morphemes") if not having("words") else ():
        values = [annotation.value.strip() for annotation in tier.annotations[:500]]
        if _has_tokens(tier) and sum(map(morphs.has_inner_marks, values)) > sum(
            v[:1] in morphs.MARKS or v[-1:] in morphs.MARKS for v in values if v
        ):
            found[tier] = "words"
    for tier in having("morphemes") if not having("gloss") else ():
        found.update(dict.fromkeys([t for t in tier.below if not found[t] and not t.is_timed][:1], "gloss"))
    for tier in having("words", "morphemes") if not having("text") else ():
        lines = [above for above in tier.path()[:-1] if found[above] in ("", "id") and _length(above) >= 1.5]
        found.update(dict.fromkeys(lines[-1:], "text"))
    if (
        not having("text", "words", "morphemes")
        and found[top] in ("", "id")
        and having("translation", "gloss")
    ):
        lines = [tier for tier in tree if not found[tier] or (tier is top and _length(tier) >= 1.5)]
        found.update(dict.fromkeys([max(lines, key=_length)] if lines else [], "text"))
    if not found[top] and having("text") and _length(top) < 1.5:
        found[top] = "id"
    if found[top] in ("words", "morphemes") and _length(top) >= 1.5:
        found[top] = "text"


def guessed(tiers: Sequence[Tier]) -> None:
    """Give each tier its slot."""
    named = {tier: _by_name(tier) for tier in tiers}
    found = {tier: role for tier, (role, _) in named.items()}
    tops = [tier for tier in tiers if not tier.above]
    for top in tops:
        _family(top, found)
    if not any(found[tier] == "text" and tier.annotations for tier in tiers):
        bare = [top for top in tops if not {found[t] for t in top.tree()} & {"text", "words", "morphemes"}]
        has_words = any(found[tier] == "words" and tier.above and tier.annotations for tier in tiers)
        unnamed = [top for top in bare if not found[top] or (found[top] == "id" and _length(top) >= 1.5)]
        spoken = [top for top in unnamed if top.annotations and not _has_codes(top)]
        spoken = [top for top in spoken if not _OF_CODES.search(top.stem[:200])] or spoken
        anything = sorted(tops, key=lambda top: -len(top.annotations))[:1]
        for top in () if has_words else spoken or [top for top in unnamed if top.annotations] or anything:
            found[top] = "text"
            _family(top, found)
    for tier in tiers:
        role = found[tier] or "keep"
        tier.slot = Slot(role, {"translation": named[tier][1], "keep": tier.stem.lstrip("_")}.get(role, ""))
    for top in tops:
        _prune(top)


def _prune(top: Tier) -> None:
    """Leave one tier for each thing: the fullest is edited, and the others are kept."""
    taken: set[tuple[str, Slot]] = set()

    def order(tier: Tier) -> tuple[int, int, bool, int]:
        filled = sum(bool(annotation.value.strip()) for annotation in tier.annotations)
        rank = (*SINGLE, tier.slot.role).index(tier.slot.role)
        has_units = sum(other.slot.role in SINGLE for other in tier.tree()) * any(map(is_unit, tier.tree()))
        return rank, -has_units, not filled, roles.rank(tier.stem) if tier.slot.role != "gloss" else -filled

    for tier in sorted(top.tree(), key=order):
        role = tier.slot.role
        place = level(tier) if role in ("gloss", "pos") else "", tier.slot
        if place in taken and role != "keep":
            tier.slot = Slot(role if role == "translation" else "keep", tier.stem.lstrip("_"))
        taken.add(place)
    for tier in top.tree():
        is_whole = tier.slot.role == "morphemes" and level(tier) == "words" and not is_divided(tier)
        if is_whole and any(morphs.has_inner_marks(annotation.value) for annotation in tier.annotations):
            tier.slot = Slot("morphemes", JOINED)


def host(top: Tier, others: Sequence[Tier]) -> Tier | None:
    """The tier to which an independent one belongs by its times: the same speaker's, if there is one."""
    own = [other for other in others if top.speaker and other.speaker == top.speaker]
    counts = {other: sum(1 for _ in matched(top, other)) for other in (own or others)[:50]}
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and 2 * counts[best] >= len(top.annotations) and counts[best] else None

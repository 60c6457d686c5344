"""What to ask about an ELAN file before its tiers are taken for sentences."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from treegloss.formats.glosses.eaf.document import Annotation, Tier, matched
from treegloss.formats.io.questions import Question, Reply, hardly_changes, which_has_text

_SPOKEN = ("text", "words", "morphemes")
_MOST = 0.8
_COMPARED = 20


def _spoken(top: Tier) -> list[Tier]:
    return [tier for tier in top.tree() if tier.slot.role in _SPOKEN]


def _values(tier: Tier) -> list[str]:
    return [value for a in tier.annotations[:200] if (value := a.value.strip()[:200])]


def _coincide(one: Annotation, other: Annotation) -> bool:
    """Whether two annotations take nearly the same time."""
    starts, ends = zip(*([time.estimate for time in a.times or ()] for a in (one, other)), strict=True)
    return min(ends) - max(starts) >= _MOST * (max(ends) - min(starts))


def _have_same_speech(one: Tier, other: Tier) -> bool:
    """Nobody says two things at once, and two people do not keep starting and stopping together."""
    fewer, more = sorted((one, other), key=lambda tier: len(tier.annotations))
    if one.speaker and one.speaker == other.speaker:
        same = max(sum(1 for _ in matched(*pair)) for pair in ((fewer, more), (more, fewer)))
        return same >= _MOST * len(fewer.annotations) and any(matched(fewer, more))
    pairs = [pair for pair in matched(fewer, more) if _coincide(*pair)]
    if one.speaker and other.speaker:
        pairs = [(a, b) for a, b in pairs if a.value == b.value]
    return len(pairs) >= _MOST * len(fewer.annotations)


def _which_of(tops: Sequence[Tier]) -> Question:
    lines = [_spoken(top)[0] for top in tops]
    replies = [Reply("both, as separate sentences", {line.name: line.slot.role for line in lines})]
    for line, top in zip(lines, reversed(tops), strict=True):
        roles = {line.name: line.slot.role} | {tier.name: "keep" for tier in _spoken(top)}
        replies.append(Reply(f"“{line.name}”", roles, _values(line)[0]))
    names = " and ".join(f"“{line.name}”" for line in lines)
    return Question(f"The tiers {names} seem to hold the same speech. Which has the sentences?", replies)


def about(anchors: Sequence[Tier]) -> Iterator[Question]:
    """The questions about the tiers whose annotations are sentences."""
    roots = dict.fromkeys(anchor.path()[0] for anchor in anchors[:_COMPARED])
    tops = [top for top in roots if any(map(_values, _spoken(top)[:1]))]
    yield from (_which_of(pair) for pair in combinations(tops, 2) if _have_same_speech(*pair))
    for top in tops:
        line = _spoken(top)[0]
        if line.slot.role == "text" and hardly_changes(_values(line)):
            kept = [tier for tier in top.tree() if tier.slot.role == "keep" and _values(tier)]
            if others := [tier for tier in kept if not hardly_changes(_values(tier))]:
                samples = {tier.name: _values(tier)[0] for tier in (line, *others)}
                doubt = f"The tier “{line.name}” hardly changes."
                yield which_has_text(doubt, samples, "text", "keep")

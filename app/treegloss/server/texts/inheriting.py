"""What a new sentence takes from its neighbour, so that a download puts it into the same text."""

from collections.abc import Collection

from treegloss.formats.glosses.eaf import layout as elan
from treegloss.formats.glosses.flextext import items as flex
from treegloss.formats.glosses.toolbox.markers import HEAD_KEY
from treegloss.tiers.cells import Attributes

NEW_DOCUMENT = "newdoc id"
"""CoNLL-U marks only the first sentence of each story."""
_OPENINGS = (NEW_DOCUMENT, "newpar id", "lines above")


def of_text(meta: Attributes, names: Collection[str]) -> Attributes:
    """The metadata for an added sentence. ``names`` are those of the text's tiers."""
    head = [mark[1:] for mark in dict(meta).get(HEAD_KEY, "").split()[1:]]
    kept = {*names, *head, flex.TEXT_KEY, flex.PARAGRAPH_KEY, HEAD_KEY}
    return of_second_half(tuple(pair for pair in meta if pair[0] in kept))


def of_second_half(meta: Attributes) -> Attributes:
    """The metadata without what only one sentence can have: the marks of a beginning, and ids in files."""
    own = (*_OPENINGS, flex.KEY, elan.KEY, elan.DETAILS)
    rest = ((name, value.removeprefix("! ") if name == HEAD_KEY else value) for name, value in meta)
    return (*(pair for pair in rest if pair[0] not in own), *elan.renewed(meta))

"""From trees or glossed sentences to the text of a file, with an account of what the format loses."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from treegloss.formats.base import TREES, Format, FormatError, Malformed
from treegloss.formats.crossings import CROSSINGS, continuous
from treegloss.formats.gloss_losses import gloss_differences
from treegloss.formats.losses import Loss, differences
from treegloss.formats.table import named
from treegloss.trees.tree import InvalidTree


class Rendering(NamedTuple):
    text: str
    """To be saved as UTF-8, with its line ends as they are."""
    losses: list[Loss]


def render(values: Iterable[Any], format: Format | str, crossings: str = "raise") -> Rendering:
    """Nothing is saved, so that the caller can show the losses first."""
    format = named(format, None) if isinstance(format, str) else format
    if crossings not in CROSSINGS:
        raise FormatError(
            f"Crossings cannot be resolved by “{crossings}”. Choose from {', '.join(CROSSINGS)}."
        )
    originals = list(values)
    fitted = [format.prepare(tree) for tree in originals]
    if not format.holds_crossings:
        fitted = [continuous(tree, crossings) for tree in fitted]
    text = "".join(format.write(fitted))

    found: dict[str, tuple[str, dict[int, str]]] = {}
    compare: Any = differences if format.kind == TREES else gloss_differences
    returned = format.read(text, lambda offset, message: None)
    for position, tree in enumerate(originals):
        name = tree.id or str(position + 1)
        try:
            _, back = next(returned)
            changes = [*compare(tree, back, position + 1), (format.caution(tree), "")]
        except (Malformed, InvalidTree, StopIteration, KeyError) as error:
            raise FormatError(f"{format.title} cannot hold sentence {name}. Choose JSON Lines.") from error
        for what, example in changes:
            if what:
                found.setdefault(what, (example, {}))[1][position] = name
    losses = [Loss(what, tuple(at), tuple(at.values()), example) for what, (example, at) in found.items()]
    return Rendering(text, losses)

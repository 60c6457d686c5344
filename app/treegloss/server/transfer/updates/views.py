"""Stored analyses as a file would have them, so that what its format cannot hold is no difference."""

from collections.abc import Sequence
from typing import Any

from treegloss import formats
from treegloss.errors import UserError
from treegloss.formats.base import NOTES
from treegloss.formats.glosses import flextext
from treegloss.formats.glosses.flextext.fitting import by_role, punctuation_apart, titled
from treegloss.formats.table import named
from treegloss.formats.trees.conll_arcs import derived_words, without_derived
from treegloss.server.platform import Json
from treegloss.server.transfer.imports.intake import Part
from treegloss.trees.shape import crosses
from treegloss.trees.tree import Tree


def without_notes(value: Any) -> Any:
    return value._replace(meta=tuple(pair for pair in value.meta if pair[0] not in NOTES))


def as_evidence(value: Any, theirs: Json) -> Any:
    """A value without what a file's sentence says nothing of: notes, and arcs that its download derived."""
    if isinstance(value, Tree):
        value = without_derived(value, derived_words(theirs.get("meta", ())))
    return without_notes(value)


def essence(analysis: Json) -> Json:
    """An analysis without its id and the notes of a download."""
    return analysis | {"id": "", "meta": [pair for pair in analysis.get("meta", ()) if pair[0] not in NOTES]}


def is_independent(part: Part) -> bool:
    """Whether its views are known before all files are read. FLEx's have a title that depends on them."""
    return part.format != flextext.NAME


def views(
    task: str, part: Part, values: Sequence[Any], systems: dict[str, str]
) -> list[list[tuple[Any, Any]]]:
    """For each value, the ways in which a download may have it: each as it is written, and as it is read.

    ``systems`` are the project's languages, as FLEx's writing systems.
    """
    format = named(part.format, task)
    if not (format.write or format.analysed):  # Such a file has what the plain list of sentences has.
        format = named("sentences", task)
    if format.lossless or not format.write:
        return [[(value, value)] for value in values]
    ways = list(enumerate(values))
    if format.name == flextext.NAME:
        ways += [(n, apart) for n, value in enumerate(values) if (apart := punctuation_apart(value)) != value]
    found: list[list[tuple[Any, Any]]] = [[] for _ in values]
    for crossings in formats.CROSSINGS:
        written = [titled(v, part.name, systems) if format.name == flextext.NAME else v for _, v in ways]
        back = _seen(format, part, written, crossings, by_role(systems))
        for (number, value), seen in zip(ways, back, strict=True):
            found[number].append((value, seen))
        ways = [] if format.holds_crossings else [way for way in ways if crosses(way[1])]
    return found


def _seen(
    format: formats.Format, part: Part, values: list[Any], crossings: str, languages: dict[str, str]
) -> list[Any]:
    """One that the format cannot hold at all is compared as it is."""
    if not values:
        return []
    try:
        with formats.Output(values, format, crossings, part.header, False, languages=languages) as output:
            found = [without_derived(one) if isinstance(one, Tree) else one for one in output.read_back()]
    except UserError:
        found = []
    if len(found) == len(values):
        return found
    if len(values) == 1:
        return values
    half = len(values) // 2
    halves = values[:half], values[half:]
    return [one for some in halves for one in _seen(format, part, some, crossings, languages)]

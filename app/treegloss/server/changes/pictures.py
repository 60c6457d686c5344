"""What is drawn of a sentence that a change alters."""

from collections.abc import Sequence
from typing import NamedTuple

from treegloss.server.changes.proposals import ChangedSentence
from treegloss.server.platform import Json
from treegloss.server.projects.tasks import Task

MAX_SAID = 300


class Pictures(NamedTuple):
    sides: list[tuple[str, Json, dict[str, list[str]]]]
    """Each with its caption, its analysis and its marks."""
    said: str = ""
    """The whole sentence, if the sides show only a part."""
    unseen: tuple[str, ...] = ()
    """Differences that a drawing does not show."""


def draw(
    task: Task, sentence: ChangedSentence, hits: Sequence[str] = (), is_applied: bool = False
) -> Pictures:
    """``hits`` are the parts to mark if there is only one side."""
    before, after = sentence.before, sentence.after
    if not (before and after):
        marks = {"hit": list(hits)}
        return Pictures([(title, one, marks) for title, one in (("Now", before), ("New", after)) if one])
    return side_by_side(task, before, after, is_applied)


def side_by_side(task: Task, before: Json, after: Json, is_applied: bool = True) -> Pictures:
    """Two analyses of a sentence, folded to the part in which they differ."""
    compared = task.compare(before, after)
    (old, old_marks), (new, new_marks) = task.excerpts(before, after, compared)
    first = "Before" if is_applied else "Now"
    sides = [(first, old, {"differs": old_marks}), ("Afterwards", new, {"added": new_marks})]
    said = " ".join(task.words(before)) if task.words(old) != task.words(before) else ""
    unseen = [f"{one.description}." for one in compared.differences if one.kind in task.undrawn]
    if not compared.differences:
        unseen = ["Only what is not drawn changes, such as metadata or further attributes."]
    return Pictures(sides, said[:MAX_SAID] + "…" * (len(said) > MAX_SAID), tuple(unseen[:5]))

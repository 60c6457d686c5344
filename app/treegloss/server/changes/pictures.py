"""What is drawn of a sentence that a change alters."""

from collections.abc import Sequence
from typing import NamedTuple

from treegloss.server.changes.proposals import ChangedSentence
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named

MAX_SAID, MAX_UNSEEN = 300, 8


class Pictures(NamedTuple):
    sides: list[tuple[str, Json, dict[str, list[str]]]]
    """Each with its caption, its analysis and its marks."""
    said: str = ""
    """The whole sentence, if the sides show only a part."""
    unseen: tuple[str, ...] = ()
    """Differences that a drawing does not show."""
    lines: tuple[tuple[str, str, list[tuple[str, bool]]], ...] = ()
    """In place of sides: a caption, a mark, and the words, each with whether it has that mark."""


def draw(
    project: Project, sentence: ChangedSentence, hits: Sequence[str] = (), is_applied: bool = False
) -> Pictures:
    """``hits`` are the parts to mark if there is only one side."""
    before, after = sentence.before, sentence.after
    if not (before and after):
        marks = {"hit": list(hits)}
        return Pictures([(title, one, marks) for title, one in (("Now", before), ("New", after)) if one])
    pictured, task = side_by_side(project, before, after, is_applied), task_named(project.task)
    if not (pictured.sides and task.is_best_shown_as_words(before, after)):
        return pictured
    pairs = [*zip(task.words(before), task.words(after), strict=True)]
    lines = tuple(
        (title, next(iter(marks)), [(pair[side], pair[0] != pair[1]) for pair in pairs])
        for side, (title, _, marks) in enumerate(pictured.sides)
    )
    return Pictures([], "", pictured.unseen, lines)


def side_by_side(project: Project, before: Json, after: Json, is_applied: bool = True) -> Pictures:
    """Two analyses of a sentence, folded to the part in which they differ."""
    task, compared = task_named(project.task), tiers.comparer(project)(before, after)
    unseen = [f"{d.description}." for d in compared.differences if d.is_of_tier or d.kind in task.undrawn]
    if len(unseen) > MAX_UNSEEN:
        unseen[MAX_UNSEEN - 1 :] = [f"And {len(unseen) - MAX_UNSEEN + 1:,} more."]
    words, drawn = " ".join(task.words(before)), compared.keeping()
    said = words[:MAX_SAID] + "…" * (len(words) > MAX_SAID)
    if unseen and not drawn.differences:  # Two drawings would look the same.
        return Pictures([], said, tuple(unseen))
    (old, old_marks), (new, new_marks) = task.excerpts(before, after, drawn)
    first = "Before" if is_applied else "Now"
    sides = [(first, old, {"differs": old_marks}), ("Afterwards", new, {"added": new_marks})]
    if not compared.differences:
        unseen = ["Only what is not shown changes, such as the layout in its file."]
    return Pictures(sides, said * (task.words(old) != task.words(before)), tuple(unseen))

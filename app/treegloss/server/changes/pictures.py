"""What a preview draws of a proposal."""

from typing import NamedTuple

from treegloss.server.changes.interface import Change
from treegloss.server.changes.proposals import ProposalOut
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


def draw(task: Task, change: Change, proposal: ProposalOut) -> Pictures:
    before, after = proposal.before, proposal.after
    if not (before and after):
        marks = {"hit": change.marks(proposal.places)}
        return Pictures([(title, one, marks) for title, one in (("Now", before), ("New", after)) if one])
    compared = task.compare(before, after)
    (old, old_marks), (new, new_marks) = task.excerpts(before, after, compared)
    sides = [("Now", old, {"differs": old_marks}), ("Afterwards", new, {"added": new_marks})]
    said = " ".join(task.words(before)) if task.words(old) != task.words(before) else ""
    unseen = [f"{one.description}." for one in compared.differences if one.kind in task.undrawn]
    if not compared.differences:
        unseen = ["Only what is not drawn changes, such as metadata or further attributes."]
    return Pictures(sides, said[:MAX_SAID] + "…" * (len(said) > MAX_SAID), tuple(unseen[:5]))

"""The menu of empty elements for a place in a draft."""

from collections import Counter
from typing import Literal

from pydantic import Field

from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Answer
from treegloss.server.projects import assistance
from treegloss.server.scheme import unlearned
from treegloss.server.workspace.trees import drafting, imported
from treegloss.trees.editing.drafts import InvalidDraft
from treegloss.trees.scheme.empties import offers, uses
from treegloss.trees.tree import ROOT, Tree

ENOUGH = 200
"""While the model knows fewer empty elements, imported trees are read as well."""
LISTED = 100


class EmptyElement(Answer):
    category: str = Field(description="Of a node over the gap alone, if it has one")
    function: str = Field(description="Of that node, or else of the gap")
    pos: str
    form: str
    share: float = Field(description="Among the empty elements in such a place")
    indexed: Literal["", "gap", "node"] = Field(description="Which of the two usually has an index")
    antecedent: str | None = Field(description="The likeliest part to share that index")


def usual(access: Access, models: Models, item_id: int, tree: Tree, parent: int) -> list[EmptyElement]:
    """The project's empty elements, first those that are likeliest among the children of a node."""
    if parent != ROOT and all(node.id != parent for node in tree.nodes):
        raise InvalidDraft(f"The tree has no node {parent}.")
    with drafting.model(access, models, item_id) as live:
        learned = live.model.usage.empties()
    renamings, seen = unlearned.renamings(access), Counter(uses(tree))
    for use, times in learned.items():
        for renaming in renamings:
            use = use.renamed(*renaming)
        seen[use] += times
    if learned.total() < ENOUGH:
        with_gaps = (one for one in imported.trees(access, item_id) if one.get("gaps"))
        seen.update(use for one in with_gaps for use in uses(Tree.from_json(one)))
    suggests = assistance.allowed(access.project).suggestions
    return [
        EmptyElement.model_validate(
            empty._asdict()
            | {"share": share, "indexed": indexed, "antecedent": partner if suggests else None}
        )
        for empty, share, indexed, partner in offers(seen, tree, parent)[:LISTED]
    ]

"""What the menu of dash tags offers besides the model's ranking."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access
from treegloss.server.workspace.trees import drafting, imported


class Tagged(BaseModel):
    label: str = Field(description="A category or POS tag")
    field: Literal["function", "morph"] = Field(description="What follows its dash")


def usual(access: Access, models: Models, item_id: int, asked: Tagged) -> list[str]:
    """The values that the project has in a field, first those that are commonest with the label."""
    seen = Counter[tuple[str, str]]()
    with drafting.model(access, models, item_id) as live:
        if asked.field == "morph":
            for tag, morphs in live.model.parser.inflector.morphologies().items():
                seen.update({(tag, morph): times for morph, times in morphs.items()})
    for tree in imported.trees(access, item_id):
        parts = (part for kind in ("tokens", "nodes", "gaps") for part in tree.get(kind, ()))
        seen.update((part.get("category", part.get("pos", "")), part.get(asked.field, "")) for part in parts)
    ranked = sorted(seen, key=lambda pair: (pair[0] != asked.label, -seen[pair]))
    return list(dict.fromkeys(value for label, value in ranked if value or label == asked.label))

"""Previewing rewrite rules, deriving one from a correction, and saving them."""

from pydantic import Field

from treegloss.server.changes.proposals import PreviewOut
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.web import Api, Body, Name
from treegloss.server.rewriting import rewrites, saved
from treegloss.trees.editing.drafts import check_size
from treegloss.trees.rewriting import deriving
from treegloss.trees.tree import Tree

api = Api("rewriting", task="trees")


class Correction(Body):
    before: Json = Field(description="A tree")
    after: Json = Field(description="The tree corrected. Parts that stay should keep their ids")


class DerivedRewrite(Answer):
    rules: str


class NamedRewrite(Body):
    name: Name
    rules: rewrites.RuleText


@api.post("/rewriting/previews", Permission.MANAGE)
def preview(access: Access, cache: Cache, body: rewrites.Rewriting) -> PreviewOut:
    """Begin the preview of rewrite rules. The routes under /changes/previews show it and apply it."""
    return rewrites.preview(access, cache, body)


@api.post("/rewriting/derivations", Permission.MANAGE)
def derive(body: Correction) -> DerivedRewrite:
    """The rule that makes the same correction elsewhere. Nothing is changed."""
    before, after = Tree.from_json(body.before), Tree.from_json(body.after)
    check_size(before)
    check_size(after)
    return DerivedRewrite(rules=deriving.derive(before, after))


@api.get("/rewriting/rules", Permission.MANAGE, key="saved")
def list_rules(access: Access) -> list[saved.SavedRewrite]:
    """The project's saved rewrite rules."""
    return saved.listed(access)


@api.post("/rewriting/rules", Permission.MANAGE)
def save_rule(access: Access, body: NamedRewrite) -> saved.SavedRewrite:
    """Save rewrite rules under a new name."""
    return saved.save(access, body.name, body.rules)


@api.put("/rewriting/rules/<int:rule_id>", Permission.MANAGE)
def replace_rule(access: Access, rule_id: int, body: NamedRewrite) -> saved.SavedRewrite:
    """Give a saved rule another name or text."""
    return saved.save(access, body.name, body.rules, rule_id)


@api.delete("/rewriting/rules/<int:rule_id>", Permission.MANAGE)
def remove_rule(access: Access, rule_id: int) -> None:
    """Remove a saved rule. What it has changed stays."""
    saved.remove(access, rule_id)

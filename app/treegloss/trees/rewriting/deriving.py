"""The rule that does elsewhere what a correction has done to one tree."""

import re
from itertools import product

from treegloss.errors import UserError
from treegloss.trees.editing.matching import changed, matched_ids, with_ids
from treegloss.trees.parts import parts, sharing, with_parts
from treegloss.trees.rewriting.contexts import WIDTHS, Context
from treegloss.trees.rewriting.running import Stopped, found_in, rewrite
from treegloss.trees.rewriting.scripts import Script
from treegloss.trees.rewriting.surgery import Impossible
from treegloss.trees.rewriting.syntax import BadRule, read_rules
from treegloss.trees.tree import InvalidTree, Tree

MAX_CHANGES = 30
"""A pattern could not name more parts than this."""


class NoRule(UserError):
    """No rule can be made from a correction."""

    code = "no_rule"


def derive(before: Tree, after: Tree) -> str:
    """The text of a rule that makes the correction, with the least context in which it makes no other.

    Where the sentence has the same thing twice, the rule corrects both.
    """
    if len(before.tokens) != len(after.tokens):
        raise NoRule("No rule can be made from splitting or merging words.")
    if essence(before) == essence(after):
        raise NoRule("The tree is as it was, so there is nothing to make a rule from.")
    renumbered = with_ids(before, after, matched_ids(before, after))
    for target in sorted([after, renumbered], key=lambda tree: _distance(before, tree)):
        if _distance(before, target) > MAX_CHANGES:
            break
        try:
            script = Script(before, target)
            if essence(script.result) != essence(after):
                continue
        except (Impossible, InvalidTree):
            continue
        plain = "\n".join(script.lines)
        # Elsewhere a part may be the only child of its parent.
        pruning = re.sub("(?m)^move ", "moveprune ", re.sub("(?m)^delete ", "prune ", plain))
        for width, operations in product(WIDTHS, dict.fromkeys([pruning, plain])):
            text = f"{Context(script, width).pattern()}\n\n{operations}\n"
            if _reproduces(text, before, script.result):
                return text
    raise NoRule("No rule can be made from this correction. Make it in smaller steps, or write the rule.")


def essence(tree: Tree) -> tuple:
    """What is equal in two trees that differ only in their ids and in the names of their indices."""
    tree = tree.canonical()
    table = parts(tree)
    bare = with_parts(tree, {ref: p._replace(coindex="=" * ("=" in p.coindex)) for ref, p in table.items()})
    return bare[:4], sorted(sharing(table).values())


def _distance(before: Tree, after: Tree) -> int:
    return len(changed(before, after)) + len(parts(before).keys() - parts(after).keys())


def _reproduces(text: str, before: Tree, after: Tree) -> bool:
    """Whether the rule arrives at the correction, which gives it no new place to go on from."""
    try:
        rules = read_rules(text)
        first, second = rewrite(rules, [before, after])
    except (BadRule, Stopped):
        return False
    old, new = (found_in(rules[0], tree) for tree in (before, after))
    return essence(first) == essence(second) and all(match in old for match in new)

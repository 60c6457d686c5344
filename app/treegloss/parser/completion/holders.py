"""Nodes that are there only to hold a trace, such as the upper VP of ``(VP (VP …) (GAP-Mod))``.

Without its gap, such a *holder* is a unary node that no word speaks for, and the chart mostly leaves it out.
So each tree is also counted without its holders, with templates that say how to put them back.
"""

import json
from collections.abc import Iterator

from treegloss.parser.completion.empty_parts import Part, Template, decoded, link_up
from treegloss.trees.parts import all_ids, parts, with_parts
from treegloss.trees.tree import Node, Tree


def is_holder(template: Template) -> bool:
    """Such a template ends in the labels of the chain that goes on top of a node, and of that node."""
    return isinstance(decoded(template)[2], dict)


def template(chain: list[Part], trace: Part, antecedent: Part | None = None) -> Template:
    """How to make a chain from its lowest node. An ``antecedent`` beside it gets its function back too."""
    labels = {
        "categories": [node.category for node in chain[:-1]],
        "functions": [node.function for node in chain[1:]],
    }
    own = {"antecedent": antecedent.function} if antecedent else {}
    return json.dumps([trace.category, trace.function, labels | own], ensure_ascii=False)


def chains(hosts: list[Part]) -> Iterator[tuple[list[Part], Part]]:
    """Each holder's unary chain, down to a node of its own category or else to its child; and its trace."""
    for host in hosts[1:]:
        empties, chain = [part for part in host.children if part.template], [host]
        if len(empties) == 1 and empties[0].link:
            while len(chain[-1].overt) == 1 and (below := chain[-1].overt[0]).ref > 0:
                chain.append(below)
            like = next((n for n in range(1, len(chain)) if chain[n].category == host.category), 1)
            if len(chain) > 1:
                yield chain[: like + 1], empties[0]


def without_holder(tree: Tree, chain: list[Part], trace: Part) -> tuple[list[Part], Part]:
    """The hosts of a tree in which a chain's lowest node stands for it all, and the trace among them."""
    gone, table = {node.name for node in chain[:-1]}, parts(tree)
    new = {r: p._replace(parent=chain[-1].ref) if f"n{p.parent}" in gone else p for r, p in table.items()}
    top, kept = table[chain[0].name], chain[-1].name
    new[kept] = new[kept]._replace(parent=top.parent, function=top.function)
    hosts = link_up(with_parts(tree, {ref: part for ref, part in new.items() if ref not in gone}))
    same = next(p for host in hosts for p in host.children if p.gaps and p.gaps[0].id == trace.gaps[0].id)
    same.template = template(chain, trace)
    return hosts, same


def with_holder(tree: Tree, node: Part, template: Template) -> tuple[Tree, int]:
    """The tree with a holder, still without its gap, on top of a node; and the holder's id."""
    labels, table, top = decoded(template)[2], parts(tree), max(all_ids(tree)) + 1
    parent, functions = table[node.name].parent, [table[node.name].function, *labels["functions"]]
    for id, (category, function) in enumerate(zip(labels["categories"], functions, strict=False), top):
        table[f"n{id}"], parent = Node(id, category, function, parent), id
    table[node.name] = table[node.name]._replace(parent=parent, function=functions[-1])
    if "antecedent" in labels and node.left:
        table[node.left.name] = table[node.left.name]._replace(function=labels["antecedent"])
    return with_parts(tree, table), top

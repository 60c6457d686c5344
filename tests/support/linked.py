"""Trees in which a verb shares its subject or its object with an infinitive, by a secondary edge."""

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.trees.tree import SecondaryEdge, Tree


def controlled(subject: str, verb: str, infinitive: str, other: str = "") -> Tree:
    """Only “asks” shares its object."""
    first = f"(PROPN-subj {subject}) (VERB-head {verb}) {other and f'(PROPN-obj {other})'}"
    tree = from_text(f"(S {first} (INF-comp (PART-mark to) (VERB-head {infinitive})))")
    parent = next(node.id for node in tree.nodes if node.category == "INF")
    return tree._replace(secondary=(SecondaryEdge("t2" if verb == "asks" else "t0", f"n{parent}", "subj"),))


def linked_trees() -> list[Tree]:
    return [from_text("(S (VERB-head go))")] + [
        controlled(subject, verb, infinitive, other * (verb != "tries"))
        for subject, other in (("Ann", "Tom"), ("Tom", "Ida"), ("Ida", "Ann"))
        for verb in ("tries", "asks", "promises")
        for infinitive in ("leave", "stay")
    ]

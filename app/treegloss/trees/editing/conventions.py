"""What a treebank's habits say about an edit: which morphology suits a tag, and what a typed tag means."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from treegloss.trees.shape import COMMENT
from treegloss.trees.tree import Token, Tree

_SUFFIX = re.compile(r"[\w$+-]*")


class Conventions(NamedTuple):
    suffix: str
    """The field that follows a hyphen in a tag: ``morph`` as in ``PRO-A``, or ``function`` as in ``N-hd``."""
    tags: Mapping[str, Collection[str]]
    """For each morphology in the tree, the tags that it has been seen with."""
    gaps: list[tuple[str, str]]
    """The tags and forms of empty elements, the commonest first."""

    @classmethod
    def for_tree(
        cls,
        tree: Tree,
        morphologies: Mapping[str, Collection[str]] = {},
        has_functions: bool = False,
        gaps: Iterable[tuple[str, str]] = (),
    ) -> "Conventions":
        """The conventions of a tree and of its treebank's morphologies by tag, word functions and gaps."""
        tags: dict[str, set[str]] = {}
        for token in tree.tokens:
            if token.morph:
                tags.setdefault(
                    token.morph, {tag for tag in morphologies if token.morph in morphologies[tag]}
                )
                tags[token.morph].add(token.pos)
        known = [*tags, *(morph for some in morphologies.values() for morph in some)]
        has_functions = has_functions or any(token.function for token in tree.tokens)
        is_morph = not has_functions and any(known) and all(map(_SUFFIX.fullmatch, known))
        kinds = dict.fromkeys([*gaps, *((gap.pos, gap.form) for gap in tree.gaps)])
        return cls("morph" if is_morph else "function", tags, [kind for kind in kinds if kind[0] != COMMENT])

    def outdates(self, was: Token, token: Token) -> bool:
        """Whether a retagged token still has a morphology that its new tag has never had."""
        is_retagged = was.pos not in ("", token.pos) and was.morph == token.morph != ""
        return is_retagged and token.pos not in self.tags.get(token.morph, ())

    def written(self, tree: Tree) -> Tree:
        """The tree for the bracket text, in which a morphology follows its tag if the treebank's does."""
        if self.suffix != "morph":
            return tree
        return tree._replace(tokens=tuple(token._replace(function=token.morph) for token in tree.tokens))

    def to_json(self) -> dict[str, Any]:
        return {
            "suffix": self.suffix,
            "tags": {morph: sorted(tags) for morph, tags in self.tags.items()},
            "gaps": [{"pos": pos, "form": form} for pos, form in self.gaps],
        }

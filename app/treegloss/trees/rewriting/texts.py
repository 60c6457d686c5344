"""Keeping a sentence's metadata ``text`` in step with its words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from treegloss.tiers.cells import values_in
from treegloss.trees.tree import Tree

TEXT = "text"
_MULTIWORD = re.compile(r"[0-9]{1,6}-([0-9]{1,6})\t([^\t]+)")
"""CoNLL-U's line of a multiword token, with the number of its last word and its form."""


def with_current_text(old: Tree, new: Tree) -> Tree:
    """The new tree with its own words in its text, unless that has been set too."""
    text = dict(old.meta).get(TEXT)
    if text is None or new.words == old.words or dict(new.meta).get(TEXT) != text:
        return new
    text = _reworded(text, _as_written(old), _as_written(new))
    return new._replace(meta=tuple((name, text if name == TEXT else value) for name, value in new.meta))


def _as_written(tree: Tree) -> list[str]:
    """The words, with each multiword token in the place of those that it stands for."""
    forms, covered = [], 0
    for number, token in enumerate(tree.tokens, 1):
        if whole := next(filter(None, map(_MULTIWORD.match, values_in(token.extra, "before"))), None):
            forms.append(whole[2])
            covered = int(whole[1])
        elif number > covered:
            forms.append(token.form)
    return forms


def _reworded(text: str, old: Sequence[str], new: Sequence[str]) -> str:
    """The new words, with spaces between them except where the text had none."""
    attached, at = set(), 0
    for position, word in enumerate(old):
        start = text.find(word, at)
        if start == at:
            attached.add(position)
        if start >= 0:  # The text may spell it otherwise, as in a contraction.
            at = start + len(word)
    was: dict[int, int] = {}
    for _, first, end, new_first, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if end - first == new_end - new_first:
            was.update(zip(range(new_first, new_end), range(first, end), strict=True))

    def is_attached(n: int) -> bool:
        return n in was and n - 1 in was and attached.issuperset(range(was[n - 1] + 1, was[n] + 1))

    return "".join(word if n == 0 or is_attached(n) else f" {word}" for n, word in enumerate(new))

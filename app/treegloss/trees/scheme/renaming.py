"""Giving a label another name, in a tree, a draft and a scheme. A name that is in use merges the two."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from treegloss.search.quoting import quoted
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.parts import parts, with_parts
from treegloss.trees.scheme import RULE_KINDS, Rule, Scheme
from treegloss.trees.tree import SecondaryEdge, Tree

_FIELDS = {"categories": "category", "functions": "function", "tags": "pos"}
_MARKS = {"categories": "node", "tags": "pos"}


class Renaming(NamedTuple):
    """A label's old and new name, in the list of a scheme that ``kind`` names."""

    kind: str
    old: str
    new: str

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Renaming":
        return cls(data["kind"], data["old"], data["new"])

    def pattern(self, label: str) -> str:
        """The search pattern for a word, phrase or empty element with this label in the renaming's list."""
        return f"{{{_FIELDS[self.kind]}={quoted(label)}}}"

    def stored(self, data: Mapping[str, Any]) -> dict[str, Any] | None:
        """A renamed tree in JSON, if it has the old name. That is many times quicker than making a value."""
        field, lists = _FIELDS[self.kind], ("tokens", "nodes", "gaps", "secondary")
        changed = {
            name: [part | {field: self.new} if part.get(field) == self.old else part for part in data[name]]
            for name in lists
            if any(part.get(field) == self.old for part in data.get(name, ()))
        }
        return {**data, **changed} if changed else None

    def guesses(self, draft: Draft) -> Draft:
        """A draft with the new name wherever the old one is not locked."""
        lock, table = _FIELDS[self.kind], parts(draft.tree)
        new = {
            ref: p if draft.has(ref, lock) or draft.has(ref, "gap") else self._renamed(p)
            for ref, p in table.items()
        }
        edges = tuple(self.edge(e) if e[:2] in draft.guessed else e for e in draft.tree.secondary)
        return replace(draft, tree=with_parts(draft.tree, new)._replace(secondary=edges))

    def edge(self, edge: SecondaryEdge) -> SecondaryEdge:
        return self._renamed(edge)

    def ranking(self, ranked: Sequence[tuple[str, float]]) -> list[tuple[str, float]]:
        """Labels with their probabilities, the likeliest first."""
        summed: dict[str, float] = defaultdict(float)
        for label, probability in ranked:
            summed[self.new if label == self.old else label] += probability
        return sorted(summed.items(), key=lambda pair: -pair[1])

    def tree(self, tree: Tree) -> Tree:
        return Tree.from_json(new) if (new := self.stored(tree.to_json())) else tree

    def draft(self, draft: Draft) -> Draft:
        def marks(old: tuple[Mark, ...]) -> tuple[Mark, ...]:
            target = (self.old, _MARKS.get(self.kind))
            return tuple(m._replace(label=self.new) if (m.label, m.kind) == target else m for m in old)

        return replace(
            draft, tree=self.tree(draft.tree), required=marks(draft.required), blocked=marks(draft.blocked)
        )

    def scheme(self, scheme: Scheme) -> Scheme:
        listed = scheme.labels(self.kind)
        description = listed.get(self.new) or listed.get(self.old, "")
        labels = {name: listed.get(name, "") for name in self._names((*listed, self.old))}
        rules = tuple(self._rule(rule, scheme) for rule in scheme.rules)
        return replace(scheme.with_labels(self.kind, labels | {self.new: description}), rules=rules)

    def _rule(self, rule: Rule, scheme: Scheme) -> Rule:
        takes = RULE_KINDS[rule.kind].takes
        if self.kind in takes and self.old in rule.labels:
            # A category and a tag may share their name, and the other one keeps it.
            stays = any(self.old in scheme.labels(kind) for kind in takes if kind != self.kind)
            rule = rule._replace(labels=self._names(rule.labels) + (self.old,) * stays)
        return rule._replace(parents=self._names(rule.parents)) if self.kind == "categories" else rule

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.new if name == self.old else name for name in names))

    def _has(self, part: Any) -> bool:
        return getattr(part, _FIELDS[self.kind], None) == self.old

    def _renamed(self, part: Any) -> Any:
        return part._replace(**{_FIELDS[self.kind]: self.new}) if self._has(part) else part

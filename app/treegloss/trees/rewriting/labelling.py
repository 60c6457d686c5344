"""What a label in a rule does to a part. It changes what it spells out, and the rest stays."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from treegloss.search.conditions import TIER
from treegloss.trees.labels import NUMERIC_INDEX, index_suffix, join_label, split_index, split_label
from treegloss.trees.parts import Part, label
from treegloss.trees.rewriting.operations import Label, Reference, Value
from treegloss.trees.rewriting.surgery import Branch, Impossible
from treegloss.trees.searching import tag_ending
from treegloss.trees.tree import ROOT, Gap, Node, Token

EXPRESSION_SECONDS = 1
MAX_TEXT = 10_000
"""The length to which a rule may bring a label or value. One that loops can double it in every round."""

_SHARED = {"function": "function", "index": "coindex"}
FIELDS: dict[type, dict[str, str]] = {
    Node: {"category": "category", **_SHARED},
    Token: {"pos": "pos", "word": "form", "lemma": "lemma", "morph": "morph", **_SHARED},
    Gap: {"pos": "pos", "gap": "form", **_SHARED},
}
"""The attributes of patterns that are fields of each kind of part. Tiers are its ``extra``."""


class Named(NamedTuple):
    """What a name stands for."""

    branch: Branch
    is_word: bool = False
    """Whether it is the word below the tag."""
    depth: int = 1
    """How many pieces of its label the pattern has spelled out. A new label replaces at least those."""


def _is_root(part: Part) -> bool:
    return isinstance(part, Node) and part.id == ROOT


def attribute(part: Part, name: str) -> str:
    if name.startswith(TIER):
        return dict(part.extra).get(name.removeprefix(TIER), "")
    return getattr(part, FIELDS[type(part)].get(name, ""), "")


def _with(part: Any, name: str, text: str) -> Part:
    """The part with another value of an attribute. An empty value removes it."""
    if not _is_root(part) and (field := FIELDS[type(part)].get(name)):
        return part._replace(**{field: text})
    if not name.startswith(TIER):
        raise Impossible(f"would set “{name}” on {label(part)}, which cannot have that")
    name, keys = name.removeprefix(TIER), [key for key, _ in part.extra]
    at = len(keys) - 1 - keys[::-1].index(name) if name in keys else len(keys)
    return part._replace(extra=(*part.extra[:at], *[(name, text)] * bool(text), *part.extra[at + 1 :]))


def _buries(new: str, index: str) -> bool:
    """Whether a new label has the old index inside it, as ``NP-1-OBJ`` has, where it would be none."""
    rest, last = split_index(new)
    return bool(index and not last and re.search(rf"{index_suffix(index)}(?![0-9])", rest))


class Labeller:
    """The names and variables of one match, and the labels that they make.

    ``suffix`` is the field that follows the hyphen in a tag: ``function`` or, as in ``N-D``, ``morph``.
    """

    def __init__(self, names: dict[str, Named], variables: Mapping[str, str], suffix: str) -> None:
        self.names, self.variables, self.suffix = names, variables, suffix
        self.sets_details = False
        """Whether it has set something that a bare category or tag in a pattern does not look at."""

    def named(self, name: str) -> Named:
        if name not in self.names:
            raise Impossible(f"needs “{name}”, which this match lacks. Put “if exists {name}” first")
        return self.names[name]

    def relabel(self, named: Named, new: Label) -> None:
        branch = named.branch
        part = self._relabelled(named, new.text) if new.text else branch.part
        for name, value in new.attributes:
            part = _with(part, name, self.text(value, attribute(part, name), name))
            self.sets_details = True
        branch.part = part

    def text(self, value: Value, old: str = "", of: str = "") -> str:
        """A value's text. For an attribute, ``={name}`` is the same attribute of that node."""

        def joined(found: Any = None) -> str:
            return "".join(p if isinstance(p, str) else self._referred(p, found, of) for p in value.pieces)

        new = value.expression.sub(joined, old, timeout=EXPRESSION_SECONDS) if value.expression else joined()
        if len(new) > max(MAX_TEXT, len(old)):
            raise Impossible(
                f"would make a label or value of over {MAX_TEXT:,} characters. Perhaps it never ends, "
                "because its pattern still matches after its operations"
            )
        return new

    def _referred(self, reference: Reference, found: Any, of: str) -> str:
        sign, name = reference
        if sign == "$":
            return found[int(name)] or ""
        if sign == "%":
            return self.variables.get(name, "")
        named = self.named(name)
        part = named.branch.part
        if named.is_word:
            assert not isinstance(part, Node)
            return part.form
        if of:
            return label(part) if of in ("category", "pos") else attribute(part, of)
        return join_label(label(part), getattr(part, self._tail(named)) if named.depth > 1 else "")

    def _tail(self, named: Named) -> str:
        """The field after a label's hyphen. If the pattern has spelled one out, it is that one."""
        part = named.branch.part
        if not isinstance(part, Token) or (named.depth > 1 and part.function):
            return "function"
        return "morph" if named.depth > 1 and tag_ending(part.morph) else self.suffix

    def _relabelled(self, named: Named, value: Value) -> Part:
        part: Any = named.branch.part
        if _is_root(part):
            raise Impossible("would change the label of ROOT")
        if named.is_word and isinstance(part, Token):
            return part._replace(form=self.text(value, part.form))
        head = "form" if named.is_word else "category" if isinstance(part, Node) else "pos"
        fields = [head, "coindex"] if named.is_word else [head, self._tail(named), "coindex"]
        if value.is_quoted:
            return part._replace(**{head: self.text(value)})
        seen, old = self._seen(part, fields, value) if value.expression else (named.depth, "")
        text = self.text(value, old)
        new = dict(zip(fields, split_index(text) if named.is_word else split_label(text), strict=True))
        if not new[head] and not named.is_word:
            if value.expression and isinstance(part, Token) and not part.pos:
                return part
            raise Impossible(f"would leave {named.branch} without a label")
        self.sets_details |= any(new[field] for field in fields[1:])
        return part._replace(
            **{field: new[field] for n, field in enumerate(fields) if n < seen or new[field]}
        )

    def _seen(self, part: Part, fields: list[str], value: Value) -> tuple[int, str]:
        """The longest form of a label in which an expression finds something, and how many fields it has."""
        head, *tail, index = (getattr(part, field) for field in fields)
        forms = [(1, head), *((2, join_label(head, text)) for text in tail)]
        if NUMERIC_INDEX.fullmatch(index):
            whole = forms[-1][1] + index_suffix(index)
            if not _buries(self.text(value, whole), index):
                forms.append((len(fields), whole))
        changing = (form for form in reversed(forms) if self.text(value, form[1]) != form[1])
        self.sets_details |= bool(index or any(tail))
        return next(changing, forms[0])

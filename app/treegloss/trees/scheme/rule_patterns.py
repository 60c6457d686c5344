"""Rules as search patterns, whose hits are the parts that break them. So a corpus's index can count those."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import compress
from unicodedata import normalize

import numpy as np

from treegloss.search.index import Index
from treegloss.trees.scheme import Rule, Scheme

_OWN_INDEX, _GAPPED_INDEX = "{index=/^([^=]+)/#1%i}", "{index=/=(.+)/#1%i}"

BUILT_IN = {
    "Every index has a partner": (
        f"({_OWN_INDEX} | {_GAPPED_INDEX}) == __=n >> (_ROOT_ !<< (({_OWN_INDEX} | {_GAPPED_INDEX}) !== =n))"
    ),
    "Every node has a category": "{category!=*} > __ < (__ < __)",
    "No secondary edge leads to a part's own parent": "__=n > __=parent [>^ =parent | >^ =n]",
}
"""The patterns of a tree's ``flaws``, by what must hold."""

_ATTRIBUTES = {"categories": "category", "functions": "function", "tags": "pos"}


def labels_in(indexes: Iterable[tuple[Index, np.ndarray]]) -> dict[str, list[str]]:
    """The labels of the trees that are marked in each index, by a scheme's list or as secondary ``edges``."""
    found: dict[str, set[str]] = {kind: set() for kind in (*_ATTRIBUTES, "edges")}
    for index, is_wanted in indexes:
        parts = is_wanted.repeat(np.diff(index.starts))
        for kind, name in _ATTRIBUTES.items():
            column = index.column(name)
            found[kind].update(compress(column.values, np.bincount(column.codes[parts])))
        _, children, codes = index.edges.T
        found["edges"].update(compress(index.values("edges"), np.bincount(codes[parts[children]])))
    return {kind: sorted(labels - {""}) for kind, labels in found.items()}


def pattern(rule: Rule, scheme: Scheme, used: Mapping[str, Collection[str]]) -> str:
    """The pattern of a rule in a corpus that has no other labels than those ``used``, from ``labels_in``.

    It is empty if those labels cannot break the rule.
    """
    node = f"{{category={_any_of(rule.parents) or '*'}}}"
    having = f"{{function={_any_of(rule.labels)}}}"
    match rule.kind:
        case "listed":
            return " | ".join(_unlisted(scheme, used))
        case "at_least_one":
            return f"{node} !< {having}"
        case "exactly_one":
            return f"{node} [!< {having} | < ({having} $ {having})]"
        case "at_most_one":
            return f"{node} < ({having} == {{function=/(.+)/#1%f}} $ {{function=/(.+)/#1%f}})"
        case "continuous":
            return f"{node}=n << ({{word=*}} . ({{word=*}} !>> =n .. ({{word=*}} >> =n)))"
    kinds = ("functions",) if rule.kind == "functions" else ("categories", "tags")
    others = [test for kind in kinds for test in _outside(kind, rule.labels, used[kind])]
    return f"({' | '.join(others)}) > {node}" if others else ""


def _unlisted(scheme: Scheme, used: Mapping[str, Collection[str]]) -> Iterable[str]:
    for kind in _ATTRIBUTES:
        if listed := scheme.labels(kind):
            yield from _outside(kind, listed, used[kind])
    if scheme.functions and (others := _others(scheme.functions, used["edges"])):
        yield f"(__ >^({_any_of(others)}) __)"
    if scheme.tags:
        yield "{word=* pos!=*}"


def _outside(kind: str, allowed: Collection[str], used: Collection[str]) -> list[str]:
    """The shorter way to ask for a label that is not allowed; none if no such label is in use."""
    name, others = _ATTRIBUTES[kind], _others(allowed, used)
    ways = f"{{{name}={_any_of(others)}}}", f"{{{name}=* {name}!={_any_of(allowed)}}}"
    return [min(ways, key=len)] if others else []


def _others(allowed: Collection[str], used: Collection[str]) -> list[str]:
    composed = {normalize("NFC", label) for label in allowed}
    return [label for label in used if label not in composed]


def _any_of(labels: Iterable[str]) -> str:
    return "|".join(label if re.fullmatch(r"[^\W_][\w+-]*", label) else _quoted(label) for label in labels)


def _quoted(label: str) -> str:
    return '"{}"'.format(re.sub(r'(["“”\\])', r"\\\1", label))

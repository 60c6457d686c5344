"""Short glosses from a dictionary's definitions. Only English articles and grammatical terms are known."""

import re
from functools import lru_cache

from treegloss.glosses.scheme.leipzig import STANDARD

MOST_WORDS = 3
"""The most words of a gloss that is made from a definition."""
_LONGEST = 300  # letters of a definition that are read
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CLAUSE_END = re.compile(r"[,;/]|[.:] | or ")
_FILLERS = re.compile(r"^(?:to|an?|the) (?=\S)| (?:sth|sb|something|someone|somebody)\b\.?")
_PERSON = re.compile(r"\b(first|second|third)[ -]person ")
_TERM = re.compile(r"([1-3]?)([a-z]+)")
_LABELS = {
    label: meaning for label, meaning in STANDARD.items() if label != "AGR"
}  # Its features say enough.
_TERMS = {meaning: label for label, meaning in _LABELS.items()} | {"negative": "NEG"}
_SHORT_TERMS = {label.lower(): label for label in _LABELS if len(label) > 1} | {"masc": "M", "fem": "F"}


@lru_cache(maxsize=2**14)
def clauses(definition: str) -> tuple[str, ...]:
    """The parts of a definition, without what is in brackets.

    >>> clauses("to look at sth, see (a film); a glance.")
    ('look at', 'see', 'glance')
    """
    parts = _CLAUSE_END.split(_BRACKETS.sub(" ", definition[:_LONGEST]))
    found = (_FILLERS.sub("", " ".join(part.split())).strip(' .*!?"“”') for part in parts)
    return tuple(dict.fromkeys(filter(None, found)))


@lru_cache(maxsize=2**14)
def abbreviated(definition: str) -> str:
    """The Leipzig label for the grammatical terms of a definition, or else for those in its brackets.

    >>> abbreviated("Third person plural suffix"), abbreviated("us (1pl acc)"), abbreviated("all")
    ('3PL', '1PL.ACC', '')
    """
    text = _PERSON.sub(lambda person: str("fst".index(person[1][0]) + 1), definition[:_LONGEST].lower())
    outside, inside = _BRACKETS.sub(" ", text), " ".join(_BRACKETS.findall(text)[:1])
    for part, terms in ((outside, _TERMS), (inside, _SHORT_TERMS)):
        if labels := [person + terms[term] for person, term in _TERM.findall(part) if term in terms]:
            return ".".join(list(dict.fromkeys(labels))[:MOST_WORDS])
    return ""

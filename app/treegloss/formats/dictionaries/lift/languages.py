"""The languages that a LIFT file names. Other formats of dictionaries only suggest theirs."""

from collections import Counter

from treegloss.formats.dictionaries.fields import OBJECT_LANGUAGE
from treegloss.formats.dictionaries.lift.reading import NAME
from treegloss.formats.dictionaries.reading import Dictionary
from treegloss.tiers.languages import Languages, is_named


def named_languages(dictionary: Dictionary) -> Languages:
    """That of the headwords, and the one in which most senses are glossed."""
    if dictionary.format != NAME:
        return Languages()
    vernacular = str(dictionary.header.get(OBJECT_LANGUAGE, ""))
    senses = (sense for entry in dictionary.entries for sense in entry.senses)
    counts = Counter(code for sense in senses for code, _ in sense.glosses if is_named(code))
    return Languages(vernacular * is_named(vernacular), tuple(code for code, _ in counts.most_common(1)))

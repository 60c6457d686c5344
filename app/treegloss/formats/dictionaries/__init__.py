"""The formats of dictionaries and word lists.

An entry carries the record from which it was read, in ``extra``. A writer of the same format reads that
again, and changes in it only what differs from the entry. So whatever Treegloss does not edit comes back.
"""

from treegloss.formats.dictionaries.fields import GLOSS_LANGUAGE, OBJECT_LANGUAGE
from treegloss.formats.dictionaries.reading import Dictionary, is_dictionary, lone_word_list, read_dictionary
from treegloss.formats.dictionaries.writing import dictionary_losses, write_dictionary

__all__ = [
    "GLOSS_LANGUAGE",
    "OBJECT_LANGUAGE",
    "Dictionary",
    "dictionary_losses",
    "is_dictionary",
    "lone_word_list",
    "read_dictionary",
    "write_dictionary",
]

"""What an element of a FLEx file remembers: its attributes, and the kinds and order of its items.

That is a list of attribute sets, first the element's own. Names that XML forbids are ours: ``=`` says what an
item holds, and ``<`` has markup to put back.
"""

import json
import re
from functools import lru_cache

from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.formats.glosses.interlinear.morphs import Style
from treegloss.glosses.sentence import Attributes
from treegloss.tiers.declaration import LANGUAGE, Holder

NAME = "flextext"
KEY, TEXT_KEY, PARAGRAPH_KEY = "_flextext", "_flextext_text", "_flextext_paragraph"
STYLE = Style(NAME, marks_labels=False, notation=False)
UNKNOWN = "und"
"""The language tag for a language that is not known."""
UNLISTED = "qaa"
"""FLEx's tag for the language of a text, where it has no other."""
STATUS = "analysisStatus"
POSITION = "infix-position"
SIZE = "#sentences"
"""The name under which a paragraph remembers how many sentences it had."""
META, UNALIGNED = "meta:", "unaligned:"
"""How the types of items start that hold metadata, and a line that does not match the words."""
TIMES = {"start": "begin-time-offset", "end": "end-time-offset"}
BOUND = ("bound root", "bound stem")

HOLDERS: dict[str, Holder] = {"text": "sentence", "phrase": "sentence", "word": "word", "morph": "morpheme"}
TYPES = {
    "phrase": {"segnum": "id", "txt": "text", "gls": "translation", "note": "note"},
    "word": {"txt": "words", "punct": "words", "gls": "gloss", "pos": "pos"},
    "morph": {"txt": "morphemes", "gls": "gloss", "msa": "pos"},
    "text": {},
}
"""For each level, the role that a type of item usually has."""

Memory = list[dict[str, str]]
_XML_NAME = re.compile(r"(?!xml)[A-Za-z_][A-Za-z0-9_.-]*")


def memo(memory: Memory) -> str:
    return json.dumps(memory, ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=2**12)
def _decoded(text: str) -> Memory:
    try:
        memory = json.loads(text)
        return memory if all(type(value) is str for entry in memory for value in entry.values()) else []
    except (ValueError, TypeError, AttributeError, RecursionError):
        return []


def recalled(attributes: Attributes, key: str = KEY) -> Memory:
    """The memory in some attributes, or none if it is unsound. It is cached, so do not change it."""
    memory = _decoded(text) if (text := hidden(attributes, key)) else []
    return memory if isinstance(memory, list) else []


def language(attributes: Attributes, role: str, otherwise: str) -> str:
    """The language in which an element had its item of a role."""
    own = next((entry.get("lang") for entry in recalled(attributes)[1:] if entry.get("=") == role), None)
    return own if own and own != UNKNOWN else otherwise


def in_languages(attributes: Attributes, prefix: str) -> list[tuple[str, str]]:
    """The languages and the values of tiers such as ``gls-ru``, but for guesses."""
    found = ((name.removeprefix(prefix), value) for name, value in attributes if name.startswith(prefix))
    return [pair for pair in found if LANGUAGE.fullmatch(pair[0]) and not pair[0].endswith("-guess")]


def public(attributes: dict[str, str]) -> list[tuple[str, str]]:
    return [pair for pair in attributes.items() if _XML_NAME.fullmatch(pair[0])]

"""Where an example comes from, as a paper cites it."""

import re
import unicodedata
import zlib
from typing import NamedTuple

from treegloss.formats.base import one_line
from treegloss.glosses.sentence import Attributes, Sentence

_LONGEST_LABEL = 60


class Citation(NamedTuple):
    source: str = ""
    """The text and the sentence, the speaker and the time, as far as they are known."""
    label: str = ""
    """A name for cross-references, in letters that any TeX takes."""


UNCITED = Citation()


def clock(seconds: float) -> str:
    """A time in a recording.

    >>> clock(3.86), clock(59.97), clock(3725)
    ('0:03.9', '1:00.0', '1:02:05.0')
    """
    minutes, tenths = divmod(round(seconds * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{tenths / 10:04.1f}"


def _label(name: str) -> str:
    """A name that loses letters gets a checksum, which keeps it apart from others.

    >>> _label("The Fox, 12"), _label("Лиса, 12")
    ('the-fox-12', '12-711ad87c')
    """
    plain = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", name).lower()).strip("-")
    kept = "-".join(
        re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", plain)))
    )
    if kept == plain and len(kept) <= _LONGEST_LABEL:
        return kept
    return f"{kept[:_LONGEST_LABEL]}-{zlib.crc32(plain.encode(errors='replace')):08x}".strip("-")


def cited(meta: Attributes, name: str, document: str = "", remark: str = "") -> Citation:
    """The citation of the sentence ``name``. The document stands for a text that has no title.

    >>> cited((("speaker", "Ayşe"), ("start", "3.5"), ("end", "65")), "12", "fox.eaf")
    Citation(source='fox.eaf, 12; Ayşe; 0:03.5–1:05.0', label='fox-eaf-12')
    """
    said = dict(reversed(meta))
    titles = (text for key, text in meta if re.fullmatch(r"title(-[a-z]{2,3}(-.+)?)?", key) and text.strip())
    place = ", ".join(filter(None, (next(titles, document), name)))
    times = Sentence(meta=meta).times()
    facts = (place, said.get("speaker", ""), "–".join(map(clock, times or ())), remark)
    return Citation(one_line("; ".join(fact for fact in facts if fact.strip())), _label(place))

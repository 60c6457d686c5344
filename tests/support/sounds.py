"""A recording and a timed text."""

import io
import wave

from treegloss.formats import render
from treegloss.glosses.sentence import Sentence


def recording(seconds, rate=8000):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, rate, 0, "NONE", ""))
        sound.writeframes((bytes(range(251)) * (1 + seconds * rate // 251))[: seconds * rate])
    return file.getvalue()


def timed(*sentences):
    """Each is its text, its recording, and its start and end."""
    made = [
        Sentence.plain(text.split())._replace(
            meta=(("media", media), ("start", str(start)), ("end", str(end)))
        )
        for text, media, start, end in sentences
    ]
    return render(made, "gloss-jsonl").text.encode()


def segmented(*said):
    """An ELAN file with a segment for each second. Only those in which something is said have a text."""
    slots = (f'<TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{n}000"/>' for n in range(len(said) + 1))
    segments = (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n + 1}" TIME_SLOT_REF1="ts{n}" '
        f'TIME_SLOT_REF2="ts{n + 1}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>'
        "</ANNOTATION>"
        for n, text in enumerate(said)
    )
    return f"""<ANNOTATION_DOCUMENT VERSION="3.0"><HEADER/><TIME_ORDER>{"".join(slots)}</TIME_ORDER>
    <TIER TIER_ID="tx" LINGUISTIC_TYPE_REF="said" PARTICIPANT="Ayşe">{"".join(segments)}</TIER>
    <TIER TIER_ID="ft" LINGUISTIC_TYPE_REF="free" PARENT_REF="tx"/>
    <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="said" TIME_ALIGNABLE="true"/>
    <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="free" CONSTRAINTS="Symbolic_Association"/>
    </ANNOTATION_DOCUMENT>""".encode()

"""Subtitles as sentences to annotate, one a cue: SubRip, WebVTT and SubStation Alpha.

pysubs2 reads SubStation Alpha. Of the other two it would drop voices, and take ids and notes for speech.
"""

import html
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from treegloss.formats.base import GLOSSES, TREES, Format, Header, Located, Malformed, excerpt, one_line
from treegloss.formats.glosses import gloss_sentences
from treegloss.formats.glosses.interlinear.fields import stamp
from treegloss.formats.io.source import Source
from treegloss.formats.plain.sentences import Splitter
from treegloss.formats.timed.times import timed
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.patching import Patch, Patchable, patched
from treegloss.glosses.sentence import Sentence, seconds
from treegloss.tiers.naming import TRANSLATION

SRT, VTT, ASS = "srt", "vtt", "ass"
_TIME = r"(?:\d{1,4}:)?\d\d?:\d\d?[.,]\d{1,3}"
_TIMES = re.compile(rf"[ \t]*+({_TIME})[ \t]*+-->[ \t]*+({_TIME})(?!\S)[^\n]*+")
_TIMED_LINE = re.compile(rf"(?m)^(?:[ \t]*+{_TIME}[ \t]*+[-–—>]|[^\n]{{0,40}}-->)[^\n]*+")
_EVENT = re.compile(r"(?m)^[ \t]*+Dialogue:(?:[^,\n]*+,){0,9}([^\n]*+)")
_TAG = re.compile(
    r"<rt>[^<>]{0,200}|"  # The reading of the characters before it is no more speech.
    r"</?(?:[biusv]|c|font|lang|ruby|rt)(?:[ .][^<>\n]{0,200})?>|<[\d:.]{9,14}>|\{\\[^{}\n]{0,200}\}",
    re.I,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,99})? ([^<>\n]{1,200})>")
_NAME = re.compile(r"(?:- ?)?([^\W\d_][\w .'-]{0,29}): +(?=\S)")
_OPENING = re.compile(rf"(?:{_TAG.pattern})*+", re.I)
_CLOSING = re.compile(r"(?:</\w{1,9}>){1,9}\Z")
_SECOND = {"text": "More of the sentence", TRANSLATION: "Its translation"}


class _Cue(NamedTuple):
    start: int
    at: int
    """Where its speech starts."""
    end: int
    id: str
    times: tuple[int, int]
    """In milliseconds."""
    speaker: str
    lines: list[str]


def _recognises(dialect: str, source: Source) -> bool:
    head = source.head.lstrip()
    if dialect == SRT:
        return bool(re.match(rf"(?:\d{{1,9}}\s*\n)?{_TIMES.pattern}", head))
    return head.startswith("WEBVTT" if dialect == VTT else "[Script Info]")


def _opening(text: str, line: int, dialect: str) -> tuple[int, str]:
    """Where the cue starts whose times are on this line, and its id."""
    above = text.rfind("\n", 0, max(line - 1, 0)) + 1
    id = text[above:line].strip()
    is_id = text.endswith("\n\n", 0, above) and "-->" not in id if dialect == VTT else id.isdigit()
    return (above, id) if id and is_id else (line, "")


def _cues(text: str, dialect: str) -> Iterator[_Cue]:
    timings = list(_TIMED_LINE.finditer(text))
    openings = [_opening(text, line.start(), dialect) for line in timings]
    if not timings and dialect == SRT and text.strip():
        raise Malformed(0, "There is no subtitle here, with times such as 00:00:01,000 --> 00:00:02,500.")
    for line, (start, id), (end, _) in zip(timings, openings, [*openings[1:], (len(text), "")], strict=False):
        if not (times := _TIMES.fullmatch(line[0])):
            mark = "." if dialect == VTT else ","
            raise Malformed(
                line.start(),
                f"Write the times {excerpt(line[0])} as 00:00:01{mark}000 --> 00:00:02{mark}500.",
            )
        first, last = (round(1000 * (seconds(time) or 0)) for time in times.groups())
        if last < first:
            raise Malformed(line.start(), "The subtitle ends before it starts. Correct its times.")
        raw = (
            text[line.end() : end].partition("\n\n")[0] if dialect == VTT else text[line.end() : end]
        ).rstrip()
        end, at = line.end() + len(raw), line.end() + len(raw) - len(raw.lstrip())
        speaker = ", ".join(dict.fromkeys(html.unescape(name).strip() for name in _VOICE.findall(raw)))
        if not speaker and (name := _NAME.match(text, at, end)) and name[1].isupper():
            speaker, at = name[1], name.end()
        said = _TAG.sub("", text[at:end])
        yield _Cue(
            start,
            at,
            end,
            id,
            (first, last),
            speaker,
            (html.unescape(said) if dialect == VTT else said).split("\n"),
        )


def _events(text: str) -> Iterator[_Cue]:
    from pysubs2 import SSAFile

    for line in _EVENT.finditer(text):
        try:
            if line[0].count(",") < 9:
                raise ValueError
            (event,) = SSAFile.from_string(
                f"[Events]\n{line[0][:100_000]}", "ssa" if "Marked=" in line[0][:30] else ASS
            )
        except (ValueError, IndexError):
            raise Malformed(
                line.start(), "The dialogue needs ten fields, with times as 0:00:01.50."
            ) from None
        if len(line[0]) > 100_000:
            raise Malformed(line.start(), "The subtitle has over 100,000 characters. Split it up.")
        lines = [] if event.is_drawing else event.plaintext.split("\n")
        yield _Cue(
            line.start(),
            line.start(1),
            line.end(),
            "",
            (max(event.start, 0), max(event.end, 0)),
            event.name.strip(),
            lines,
        )


def _found(source: Source, dialect: str) -> tuple[Iterator[_Cue], bool]:
    """The cues, and whether their last lines are translations."""
    cues = _events(source.text) if dialect == ASS else _cues(source.text, dialect)
    return cues, source.option("second line", "text", _SECOND) == TRANSLATION


def _read(dialect: str, kind: str, source: Source) -> Located:
    cues, is_bilingual = _found(source, dialect)
    splitter = Splitter(source, [source.head], kind == TREES or bool(source.notes.languages.vernacular))
    for cue in cues:
        lines = [" ".join(line.split()) for line in cue.lines if line.strip()]
        translation = lines.pop() if is_bilingual and len(lines) > 1 else ""
        meta = {"speaker": cue.speaker, "start": stamp(cue.times[0]), "end": stamp(cue.times[1])}
        said = tuple(pair for pair in (*meta.items(), (TRANSLATION, translation)) if pair[1])
        tree = splitter.tree(" ".join(lines), cue.id, said)
        yield cue.start, tree if kind == TREES else gloss_sentences.sentence_of(tree)


def _said(value: Any, is_bilingual: bool) -> list[str]:
    """The text as it was written, unless the words have changed since, and perhaps the translation."""
    if isinstance(value, Sentence):
        lines = [value.line, next((text for _, text in value.translations), "")]
    else:
        meta = dict(value.meta)
        is_current = "".join(meta.get("text", "").split()) == "".join(value.words)
        lines = [meta["text"] if is_current else " ".join(value.words), meta.get(TRANSLATION, "")]
    return list(filter(None, map(one_line, lines[: 1 + is_bilingual])))


def _speech(dialect: str, lines: list[str]) -> str:
    if dialect == ASS:
        return "\\N".join(lines)
    return "\n".join(
        html.escape(line, False) if dialect == VTT else line.replace("-->", "->") for line in lines
    )


def _cue(dialect: str, is_bilingual: bool, number: int, start: float, end: float, value: Any) -> str:
    from pysubs2.time import ms_to_times

    def time(at: float) -> str:
        h, m, s, ms = ms_to_times(round(1000 * at))
        return (
            f"{h}:{m:02}:{s:02}.{ms // 10:02}"
            if dialect == ASS
            else f"{h:02}:{m:02}:{s:02}{'.,'[dialect == SRT]}{ms:03}"
        )

    speaker = one_line(dict(value.meta).get("speaker", ""))
    speech = _speech(dialect, _said(value, is_bilingual)) or "…"
    if dialect == ASS:
        return f"Dialogue: 0,{time(start)},{time(end)},Default,{speaker.replace(',', ' ')},0,0,0,,{speech}"
    if dialect == VTT:
        id, speech = (
            one_line(value.id).replace("-->", "->"),
            f"<v {html.escape(speaker)}>" * bool(speaker) + speech,
        )
    else:
        id = value.id if re.fullmatch("[0-9]{1,9}", value.id) else str(number)
        speech = f"{speaker}: " * bool(speaker.isupper() and _NAME.match(f"{speaker}: x")) + speech
    return f"{id}\n" * bool(id) + f"{time(start)} --> {time(end)}\n{speech}"


def _write(dialect: str, values: Collection[Any], header: Header) -> Iterator[str]:
    from pysubs2 import SSAFile

    yield {SRT: "", VTT: "WEBVTT\n\n", ASS: SSAFile().to_string(ASS)}[dialect]
    for number, one in enumerate(timed(values), 1):
        yield _cue(dialect, False, number, *one) + ("\n" if dialect == ASS else "\n\n")


def _revise(dialect: str, edition: Edition) -> bytes:
    text = edition.scan.source.text
    cues, is_bilingual = _found(edition.scan.source, dialect)

    def patches(cue: _Cue, was: Any, now: Any) -> Iterator[Patch]:
        """The tags around all the speech stay."""
        if (lines := _said(now, is_bilingual)) != _said(was, is_bilingual):
            opening, closing = _OPENING.match(text, cue.at, cue.end), _CLOSING.search(text, cue.at, cue.end)
            start = opening.end() if opening else cue.at
            yield start, closing.start() if closing else cue.end, _speech(dialect, lines)

    def fresh(cue: _Cue, value: Any) -> str:
        is_timed = "start" in dict(value.meta)
        times = next(timed([value]))[:2] if is_timed else (cue.times[0] / 1000, cue.times[1] / 1000)
        return _cue(
            dialect, is_bilingual, int(cue.id) if re.fullmatch("[0-9]{1,9}", cue.id) else 0, *times, value
        )

    between = "\n" if dialect == ASS else "\n\n"
    records = (
        Patchable(cue.start, cue.end, partial(patches, cue), partial(fresh, cue), between) for cue in cues
    )
    return patched(edition, [(record.start, record) for record in records])


def formats(kind: str) -> list[Format]:
    prefix = "gloss-" * (kind == GLOSSES)
    return [
        Format(
            prefix + dialect,
            f"{title} subtitles",
            (f".{dialect}", *[".ssa"] * (dialect == ASS)),
            partial(_recognises, dialect),
            partial(_read, dialect, kind),
            partial(_write, dialect),
            kind,
            analysed=False,
            only_on_request=kind == GLOSSES,
            revise=partial(_revise, dialect),
            is_offered=False,
        )
        for dialect, title in ((SRT, "SubRip"), (VTT, "WebVTT"), (ASS, "SubStation Alpha"))
    ]

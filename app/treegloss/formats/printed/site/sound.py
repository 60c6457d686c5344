"""Cutting each sentence's sound out of its recording.

No recording is copied, since it may hold speech that is not published, a picture, or the names and places in
its tags. Each sentence's stretch is decoded and written anew as MP3, which every browser plays.
"""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from math import ceil, gcd
from typing import Self

import numpy as np
import soundfile

from treegloss.formats.printed.publication import Clip, Publication, Recording, Text
from treegloss.wording import counted

_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
"""Those that MP3 has."""
_BLOCK = 2**20
_FAULTS = (soundfile.SoundFileError, OSError)

_UNREADABLE = "The recording cannot be cut. Convert it to WAV, FLAC, Ogg or MP3"
_UNTIMED = "There are no times, and the recording may have more than is published"
_OUTSIDE = "The times are not within the recording"


class Cutter:
    """It keeps the last recording open."""

    def __init__(self) -> None:
        self._open = ExitStack()
        self._key: str | None = None
        self._file: soundfile.SoundFile | None = None

    def _opened(self, recording: Recording) -> soundfile.SoundFile | None:
        if recording.key != self._key:
            self._open.close()
            self._key = recording.key
            try:
                source = self._open.enter_context(recording.open())
                self._file = self._open.enter_context(soundfile.SoundFile(source))
            except _FAULTS:
                self._file = None
        return self._file

    def fault(self, clip: Clip) -> str:
        """Why a sentence can have no sound, if so."""
        if (file := self._opened(clip.recording)) is None:
            return _UNREADABLE
        if clip.start is None and not clip.recording.is_public:
            return _UNTIMED
        return "" if _frames(clip, file) else _OUTSIDE

    def cut(self, clip: Clip) -> bytes:
        """The sound as MP3 in one channel, or nothing if it has a fault. A damaged one is cut short."""
        if self.fault(clip) or (file := self._file) is None:
            return b""
        rate = next((rate for rate in _RATES if rate >= file.samplerate), _RATES[-1])
        written = io.BytesIO()
        with soundfile.SoundFile(written, "w", rate, 1, format="MP3", compression_level=0.5) as target:
            for block in _blocks(clip, file):
                target.write(np.clip(_resampled(block, file.samplerate, rate), -1, 1))
        return written.getvalue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()


def _frames(clip: Clip, file: soundfile.SoundFile) -> range:
    if clip.start is None or clip.end is None:
        return range(file.frames)
    return range(
        max(round(clip.start * file.samplerate), 0), min(round(clip.end * file.samplerate), file.frames)
    )


def _blocks(clip: Clip, file: soundfile.SoundFile) -> Iterator[np.ndarray]:
    frames, rate = _frames(clip, file), file.samplerate
    for at in frames[::_BLOCK]:
        try:
            file.seek(at)
            block = file.read(min(_BLOCK, frames.stop - at), "float32", always_2d=True).mean(axis=1)
        except _FAULTS:
            return
        for start, end in clip.recording.silenced:
            block[max(int(start * rate) - at, 0) : max(ceil(end * rate) - at, 0)] = 0
        yield np.nan_to_num(block)


def _resampled(block: np.ndarray, old: int, new: int) -> np.ndarray:
    if old == new:
        return block
    from scipy.signal import resample_poly

    return resample_poly(block, new // gcd(old, new), old // gcd(old, new))


def clips_of(publication: Publication, text: Text) -> tuple[Clip | None, list[Clip | None]]:
    """The recording of a text that has no times at all, or else the sound of each sentence.

    A sentence without times has a recording only if no other sentence has that.
    """
    clips = [publication.clip(text, sentence) for _, sentence in text.sentences]
    counts = Counter(clip.recording.key for clip in clips if clip)
    if len(counts) == 1 < len(clips) and all(clip and clip.start is None for clip in clips):
        return clips[0], [None] * len(clips)
    return None, [c if c and (c.start is not None or counts[c.recording.key] == 1) else None for c in clips]


def omissions(publication: Publication) -> Iterator[str]:
    with Cutter() as cutter:
        clips = (publication.clip(text, one) for text in publication.texts() for _, one in text.sentences)
        faults = Counter(cutter.fault(clip) for clip in clips if clip)
    return (
        f"Sound is left out of {counted(count, 'sentence')}. {why}" for why, count in faults.items() if why
    )

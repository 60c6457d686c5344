"""Converted models on disk. Each is made once, by whichever process comes first, for all projects."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from treegloss.memory import give_back
from treegloss.parser.encoder.architecture import CONFIG, WEIGHTS, EncoderError, read_architecture
from treegloss.parser.encoder.pieces import TOKENIZER, TOKENIZER_CONFIG, VOCABULARY, save_tokenizer
from treegloss.parser.encoder.sources import REVISIONS, Folder, Hub, Source, is_hub_name
from treegloss.progress import Progress, quietly

VERSION = 1
"""Raise it when the same files come to give other vectors. It is part of every fingerprint."""
_ABOUT = "encoder.json"
_ORIGIN = "origin"
_MADE = _ABOUT, CONFIG, TOKENIZER, "model.bin", "vocabulary.json"
_FILES = CONFIG, WEIGHTS, TOKENIZER, TOKENIZER_CONFIG, VOCABULARY


class Converted(NamedTuple):
    """A model as CTranslate2 reads it."""

    folder: Path
    fingerprint: str  # of the files that it was made from
    pieces: int
    positions: int


def is_at_hand(name: str) -> bool:
    """Whether this machine has converted the model already."""
    return _is_whole(_place(name))


def prepare(name: str, progress: Progress = quietly) -> Converted:
    """A model by its name on the hub or its folder, downloaded and converted unless it has been."""
    with explaining(name):
        folder = _place(name)
        if not _is_whole(folder):
            source = (
                Hub(name, folder.with_suffix(".download"), progress) if is_hub_name(name) else Folder(name)
            )
            with _alone(folder, progress):
                if not _is_whole(folder):
                    _make(source, folder, progress)
                    _remove_earlier(name, folder)
        return Converted(folder, **json.loads((folder / _ABOUT).read_bytes()))


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn what bad files raise into an error that names the encoder."""
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        raise EncoderError(f"The encoder “{name}” could not be loaded. {error}") from error


def _place(name: str) -> Path:
    """Where a model belongs. A folder whose files change belongs elsewhere."""
    from huggingface_hub.constants import HF_HOME

    state: object = name, REVISIONS.get(name)
    if not is_hub_name(name):
        folder = Path(name).expanduser().resolve()
        files = filter(Path.is_file, (folder / filename for filename in _FILES))
        state = str(folder), [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return Path(HF_HOME, "treegloss", hashlib.sha256(json.dumps([VERSION, state]).encode()).hexdigest()[:16])


def _is_whole(folder: Path) -> bool:
    return all((folder / filename).exists() for filename in _MADE)


@contextmanager
def _alone(folder: Path, progress: Progress) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_suffix(".lock"))
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=1)
            break
        progress("Waiting for the encoder, which another job is fetching", 0)
    try:
        yield
    finally:
        lock.release()


def _make(source: Source, folder: Path, progress: Progress) -> None:
    """The small files come first, so that a model is refused before its weights are downloaded."""
    from treegloss.parser.encoder.conversion import convert

    if not (config := source.find(CONFIG)):
        raise ValueError(f"It has no file {CONFIG}.")
    architecture, unfinished = read_architecture(config), folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    save_tokenizer(source, unfinished)
    if not (weights := source.find(WEIGHTS)):
        raise ValueError(f"It has no file {WEIGHTS}. Weights in other formats must be saved in that one.")
    pieces, positions = convert(architecture, weights, unfinished, progress)
    fingerprint = _fingerprint(config, unfinished / TOKENIZER, weights)
    about = {"fingerprint": fingerprint, "pieces": pieces, "positions": positions}
    (unfinished / _ABOUT).write_text(json.dumps(about))
    for filename in _MADE:  # Or a power cut could leave a short file under the final name.
        with (unfinished / filename).open("ab") as file:
            os.fsync(file)
    shutil.rmtree(folder, ignore_errors=True)
    unfinished.rename(folder)
    shutil.rmtree(folder.with_suffix(".download"), ignore_errors=True)
    give_back(collect=True)


def _remove_earlier(name: str, folder: Path) -> None:
    """Remove the copies that were made of this model before its files changed."""
    origin = os.fsencode(name if is_hub_name(name) else Path(name).expanduser().resolve())
    for other in list(folder.parent.glob(f"*/{_ORIGIN}")):
        with suppress(OSError):  # Another process may be removing it too.
            if other.read_bytes() == origin:
                shutil.rmtree(other.parent)
    (folder / _ORIGIN).write_bytes(origin)


def _fingerprint(*paths: Path) -> str:
    checksum = hashlib.sha256(str(VERSION).encode())
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: checksum)
    return checksum.hexdigest()[:12]

"""Where a model's files come from: a folder, or the Hugging Face hub."""

import hashlib
import io
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from treegloss.parser.encoder.architecture import WEIGHTS
from treegloss.progress import Progress

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
DEFAULT_SIZE = "1.1 GB"
REVISIONS = {DEFAULT_ENCODER: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"}
"""Any other model is taken as it is on the day of its download, and then kept."""
_STAGE = "Downloading the encoder"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def is_hub_name(name: str) -> bool:
    return bool(_HUB_NAME.fullmatch(name)) and not Path(name).is_dir()


class Folder:
    """A model's files on this machine."""

    def __init__(self, name: str) -> None:
        self._path = Path(name).expanduser()
        if not self._path.is_dir():
            raise ValueError("There is no such folder.")

    def find(self, filename: str) -> Path | None:
        return path if (path := self._path / filename).is_file() else None


class Hub:
    """A model's files on the hub, all of one revision. They are downloaded into a folder when asked for."""

    def __init__(self, name: str, folder: Path, progress: Progress) -> None:
        self._name, self._folder, self._progress = name, folder, progress
        self._revision = REVISIONS.get(name)

    def find(self, filename: str) -> Path | None:
        """None if the model has no such file. A copy in the cache of Hugging Face's libraries will do."""
        from huggingface_hub import errors, try_to_load_from_cache

        if isinstance(cached := try_to_load_from_cache(self._name, filename, revision=self._revision), str):
            self._revision = Path(cached).parent.name
            return Path(cached)
        try:
            return self._download(filename)
        except errors.RemoteEntryNotFoundError:
            return None
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
            raise ValueError("There is no such folder, and the hub offers no model of that name.") from error
        except (errors.HTTPError, errors.OfflineModeIsEnabled) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise ValueError(
                f"The download from the Hugging Face hub failed ({cause}). "
                "Check the server's connection and try again: the download goes on where it stopped."
            ) from error

    def _download(self, filename: str) -> Path:
        """``hf_hub_download`` would begin anew after a restart, so this takes the two steps below it."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url
        from huggingface_hub.file_download import http_get
        from huggingface_hub.utils import build_hf_headers, tqdm

        self._progress(_STAGE, 0)
        about = get_hf_file_metadata(hf_hub_url(self._name, filename, revision=self._revision))
        self._revision = self._revision or about.commit_hash
        size, checksum = about.size, about.etag
        if not (size and checksum and checksum.isalnum()):
            raise ValueError(f"The hub gave no size or checksum for its file {filename}.")
        path, url = self._folder / checksum, hf_hub_url(self._name, filename, revision=self._revision)

        def report(written: int) -> None:
            if filename == WEIGHTS:
                self._progress(f"{_STAGE} ({max(size / 1e9, 0.1):.1f} GB)", written / size)

        self._folder.mkdir(exist_ok=True)
        with _Appending(path, report) as file:
            if (start := file.tell()) < size:
                silent: Any = partial(tqdm, disable=True)
                headers = build_hf_headers()
                http_get(url, file, resume_size=start, headers=headers, expected_size=size, tqdm_class=silent)
        if _checksum(path, like=checksum) != checksum:
            path.unlink()
            raise ValueError(f"Its file {filename} was damaged on the way. Try again.")
        return path


Source = Folder | Hub


class _Appending(io.FileIO):
    """A file that grows at its end, and tells its size whenever it has."""

    def __init__(self, path: Path, tell: Callable[[int], None]) -> None:
        super().__init__(path, "ab")
        self._report = tell

    def write(self, data: Any, /) -> int:
        written = super().write(data)
        self._report(self.tell())
        return written


def _checksum(path: Path, like: str) -> str:
    """The hub gives a large file's SHA-256, and a small one's id in Git."""
    if len(like) == 64:
        start = hashlib.sha256()
    else:
        start = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()

"""Running a converted model over sentences."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from treegloss.memory import give_back
from treegloss.numerics.kernels import Array
from treegloss.parser.encoder.pieces import Pieces, windows
from treegloss.parser.encoder.store import explaining, prepare
from treegloss.progress import Progress, quietly

log = logging.getLogger(__name__)

_BATCH_PIECES = 512
_MAX_POSITIONS = 512


class Encoder:
    """An encoder. A token's vector is the mean over its pieces, in the last layer that is run."""

    def __init__(self, name: str, progress: Progress = quietly, words: Iterable[str] | None = None) -> None:
        """Load a model from a folder, or by its name on the Hugging Face hub, which downloads it once.

        Given all the ``words`` that it will meet, it needs half the memory: the tokenizer, which is as large
        as the weights, is gone before they are loaded.
        """
        converted = prepare(name, progress)
        self.name, self.fingerprint = name, converted.fingerprint
        self._room = min(converted.positions, _MAX_POSITIONS) - 2
        progress("Loading the encoder", 0)
        with explaining(name):
            pieces = Pieces(converted.folder)
            if not converted.pieces / 2 < len(pieces) <= converted.pieces:
                raise ValueError("Its tokenizer does not belong to its weights.")
            self._marks = pieces.marks
            self._split: Callable[[str], list[int]] = pieces.split
            if words is not None:
                self._split = {word: pieces.split(word) for word in set(words)}.__getitem__
            del pieces
            give_back()
            self._model = _load(converted.folder, self._marks)

    def encode(self, sentences: Sequence[Sequence[str]], progress: Progress = quietly) -> list[Array]:
        """One float16 array for each sentence, with a row for each token."""
        runs = [
            (n, run) for n, words in enumerate(sentences) for run in windows(words, self._split, self._room)
        ]
        order = sorted(range(len(runs)), key=lambda i: -sum(map(len, runs[i][1])))
        vectors: dict[int, Array] = {}
        done = 0
        while done < len(order):
            progress("Encoding sentences", done / len(order))
            chosen = order[done : done + max(1, _BATCH_PIECES // sum(map(len, runs[order[done]][1])))]
            vectors.update(zip(chosen, self._run([runs[i][1] for i in chosen]), strict=True))
            done += len(chosen)
        parts: list[list[Array]] = [[] for _ in sentences]
        for i, (number, _) in enumerate(runs):
            parts[number].append(vectors[i])
        return [np.concatenate(arrays) if arrays else np.empty((0, 0), np.float16) for arrays in parts]

    def _run(self, runs: list[list[list[int]]]) -> list[Array]:
        from ctranslate2 import Device

        opening, closing = self._marks
        rows = [[opening, *(piece for word in run for piece in word), closing] for run in runs]
        with explaining(self.name):
            states = np.array(self._model.forward_batch(rows).last_hidden_state.to_device(Device.cpu))
        found = []
        for state, run in zip(states, runs, strict=True):
            sizes = np.array([len(word) for word in run])
            sums = np.add.reduceat(state[1 : 1 + sizes.sum()], sizes.cumsum() - sizes)
            found.append((sums / sizes[:, None]).astype(np.float16))
        return found


def _load(folder: Path, sample: list[int]) -> Any:
    """CTranslate2's model, on a GPU if one can run the sample. Only running it shows a missing cuBLAS."""
    import ctranslate2

    load = partial(ctranslate2.Encoder, str(folder), compute_type="int8_float32", intra_threads=1)
    if ctranslate2.get_cuda_device_count():
        try:
            (model := load("cuda")).forward_batch([sample])
            return model
        except (RuntimeError, ValueError) as error:
            log.warning("The encoder runs on the processor, because the GPU cannot be used: %s", error)
    return load("cpu")

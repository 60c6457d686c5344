"""Running a converted model over sentences."""

from collections.abc import Sequence

import numpy as np

from treegloss.memory import give_back
from treegloss.numerics.kernels import Array
from treegloss.parser.encoder.pieces import Pieces
from treegloss.parser.encoder.store import explaining, prepare
from treegloss.progress import Progress, quietly

_BATCH_PIECES = 512
_MAX_POSITIONS = 512


class Encoder:
    """An encoder. A token's vector is the mean over its pieces, in the last layer that is run."""

    def __init__(self, name: str, progress: Progress = quietly, threads: int = 1) -> None:
        """Load a model from a folder, or by its name on the Hugging Face hub, which downloads it once."""
        import ctranslate2

        converted = prepare(name, progress)
        self.name, self.fingerprint = name, converted.fingerprint
        self._positions = min(converted.positions, _MAX_POSITIONS)
        with explaining(name):
            self._pieces = Pieces(converted.folder)
            if not converted.pieces / 2 < len(self._pieces) <= converted.pieces:
                raise ValueError("Its tokenizer does not belong to its weights.")
            give_back()
            self._model = ctranslate2.Encoder(
                str(converted.folder), "auto", compute_type="int8_float32", intra_threads=threads
            )

    def encode(self, sentences: Sequence[Sequence[str]], progress: Progress = quietly) -> list[Array]:
        """One float16 array for each sentence, with a row for each token."""
        windows = [
            (number, window)
            for number, words in enumerate(sentences)
            for window in self._pieces.windows(words, self._positions)
        ]
        order = sorted(range(len(windows)), key=lambda i: -sum(map(len, windows[i][1])))
        vectors: dict[int, Array] = {}
        done = 0
        while done < len(order):
            progress("Encoding sentences", done / len(order))
            chosen = order[done : done + max(1, _BATCH_PIECES // sum(map(len, windows[order[done]][1])))]
            vectors.update(zip(chosen, self._run([windows[i][1] for i in chosen]), strict=True))
            done += len(chosen)
        parts: list[list[Array]] = [[] for _ in sentences]
        for i, (number, _) in enumerate(windows):
            parts[number].append(vectors[i])
        return [np.concatenate(arrays) for arrays in parts]

    def _run(self, windows: list[list[list[int]]]) -> list[Array]:
        from ctranslate2 import Device

        opening, closing = self._pieces.opening, self._pieces.closing
        rows = [[opening, *(piece for word in window for piece in word), closing] for window in windows]
        with explaining(self.name):
            states = np.array(self._model.forward_batch(rows).last_hidden_state.to_device(Device.cpu))
        found = []
        for state, window in zip(states, windows, strict=True):
            sizes = np.array([len(word) for word in window])
            sums = np.add.reduceat(state[1 : 1 + sizes.sum()], sizes.cumsum() - sizes)
            found.append((sums / sizes[:, None]).astype(np.float16))
        return found

"""A frozen pretrained model that turns each token into a vector. It needs the ``encoder`` extra."""

import json
import zlib
from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from treegloss.errors import UserError
from treegloss.numerics.kernels import Array
from treegloss.progress import Progress, quietly

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
_BATCH_PIECES = 1500
_PIECES_A_WORD = 12


class EncoderError(UserError):
    """The model cannot be loaded or run."""


def available() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


class Encoder:
    """An encoder. A token's vector is the mean over its pieces and over the layers from half to three
    quarters of the way up, where such models keep most of their syntax. Higher layers are not run."""

    def __init__(self, name: str) -> None:
        """Load a model, by its name on the Hugging Face hub or from a folder."""
        if not available():
            raise EncoderError(
                'The encoder needs PyTorch and transformers. Install them: pip install ".[encoder]"'
            )
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name, self._device = name, "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._layers = slice(config.num_hidden_layers // 2 + 1, None)
            config.num_hidden_layers = max(config.num_hidden_layers * 3 // 4, self._layers.start)
            if 2 * len(self._tokenizer) < config.vocab_size:
                raise ValueError("Its tokenizer's files are missing, so every word would be unknown.")
            model, loading = transformers.AutoModel.from_pretrained(
                name, config=config, trust_remote_code=False, output_loading_info=True
            )
            self.fingerprint = _fingerprint(self._tokenizer, model, loading["missing_keys"])
            self._model = model.to(self._device, _fastest_type(torch, self._device)).eval()
            self._room = min(self._tokenizer.model_max_length, 512) - 8
            marked = self._tokenizer("a", return_special_tokens_mask=True)
            plain = np.flatnonzero(np.array(marked["special_tokens_mask"]) == 0)
            self._opening = marked["input_ids"][: plain[0]]
            self._closing = marked["input_ids"][plain[-1] + 1 :]
            self.encode([["a"]])
        except Exception as error:  # transformers has no common base for its errors
            cause = str(error).strip().split("\n")[0]
            raise EncoderError(f"The encoder “{name}” could not be loaded: {cause}") from error

    def encode(self, sentences: Sequence[Sequence[str]], progress: Progress = quietly) -> list[Array]:
        """One float16 array for each sentence, with a row for each token."""
        windows = [(number, w) for number, words in enumerate(sentences) for w in self._windows(words)]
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

    def _windows(self, words: Sequence[str]) -> list[list[list[int]]]:
        """The pieces of each word, in as many runs as the model needs."""
        windows: list[list[list[int]]] = [[]]
        size = 0
        for pieces in self._tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]:
            pieces = pieces[:_PIECES_A_WORD] or [self._tokenizer.unk_token_id or 0]
            if size + len(pieces) > self._room:
                windows.append([])
                size = 0
            windows[-1].append(pieces)
            size += len(pieces)
        return windows

    def _run(self, windows: list[list[list[int]]]) -> list[Array]:
        import torch

        rows = [
            [*self._opening, *(piece for word in window for piece in word), *self._closing]
            for window in windows
        ]
        width, padding = max(map(len, rows)), self._tokenizer.pad_token_id or 0
        ids = torch.tensor([row + [padding] * (width - len(row)) for row in rows], device=self._device)
        mask = torch.tensor([[1] * len(row) + [0] * (width - len(row)) for row in rows], device=self._device)
        with torch.inference_mode():
            layers = self._model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
            states = torch.stack(layers[self._layers]).float().mean(0).cpu().numpy()
        found = []
        for state, window in zip(states, windows, strict=True):
            sizes = np.array([len(word) for word in window])
            sums = np.add.reduceat(state[len(self._opening) :][: sizes.sum()], sizes.cumsum() - sizes)
            found.append((sums / sizes[:, None]).astype(np.float16))
        return found


def _fingerprint(tokenizer: Any, model: Any, missing: Collection[str]) -> str:
    """A checksum of the vocabulary and the weights, apart from those that the model's files lack."""
    checksum = zlib.crc32(json.dumps(sorted(tokenizer.get_vocab().items())).encode())
    for name, weights in sorted(model.named_parameters()):
        if name not in missing:
            checksum = zlib.crc32(weights.detach().float().contiguous().numpy(), checksum)
    return f"{checksum:08x}"


def _fastest_type(torch: Any, device: str) -> Any:
    """The type of floats: bfloat16 is much faster where the processor has it, and else much slower."""
    if device == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return torch.bfloat16 if has_instructions() else torch.float32

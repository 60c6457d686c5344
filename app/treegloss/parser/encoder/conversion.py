"""A model's weights, from the Hugging Face layout to CTranslate2's in int8, with little of them in memory."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from safetensors import SafetensorError, safe_open

from treegloss.numerics.kernels import Array
from treegloss.parser.encoder.architecture import WEIGHTS, Architecture
from treegloss.progress import Progress

_WORDS = "embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 8192
_LARGEST_WEIGHT = 63
"""Processors without VNNI add two products in 16 bits, which larger weights would overflow."""


class _Weights:
    """A file's tensors, by their names within the encoder. Each read maps it anew, to let its pages go."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with safe_open(path, "numpy") as file:
            names = file.keys()
            prefix = next((name.removesuffix(_WORDS) for name in names if name.endswith(_WORDS)), "")
            self._names = {_modern(name.removeprefix(prefix)): name for name in names}
            self._shapes = {short: file.get_slice(name).get_shape() for short, name in self._names.items()}
            if (kind := file.get_slice(self._find(_WORDS)).get_dtype()) not in ("F32", "F16"):
                raise ValueError(f"Its weights are of type {kind}. Save them as float32 or float16.")

    def _find(self, name: str) -> str:
        if name not in self._names:
            raise ValueError(f"Its weights lack “{name}”.")
        return self._names[name]

    def read(self, name: str, start: int = 0, count: int | None = None) -> Array:
        stored, rows = self._find(name), self._shapes[name][0]
        with safe_open(self._path, "numpy") as file:
            return file.get_slice(stored)[start : min(start + (count or rows), rows)].astype(np.float32)

    def quantised(self, name: str, largest: int) -> tuple[Array, Array]:
        """A matrix in int8, and the factor by which each row was multiplied."""
        self._find(name)
        shape = self._shapes[name]
        matrix, scales = np.empty(shape, np.int8), np.empty(shape[0], np.float32)
        for start in range(0, shape[0], _ROWS_AT_ONCE):
            rows, block = self.read(name, start, _ROWS_AT_ONCE), slice(start, start + _ROWS_AT_ONCE)
            scales[block] = largest / np.maximum(np.abs(rows).max(axis=1), 1e-12)
            rows *= scales[block, None]
            matrix[block] = np.rint(rows, out=rows)
        return matrix, scales

    def set_linear(self, spec: Any, *names: str) -> None:
        """Several layers that take the same input become one."""
        matrices, scales = zip(
            *(self.quantised(f"{name}.weight", _LARGEST_WEIGHT) for name in names), strict=True
        )
        spec.weight, spec.weight_scale = np.concatenate(matrices), np.concatenate(scales)
        spec.bias = np.concatenate([self.read(f"{name}.bias") for name in names])

    def set_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.read(f"{name}.LayerNorm.weight"), self.read(f"{name}.LayerNorm.bias")


def _modern(name: str) -> str:
    """The first BERT models have TensorFlow's names for a layer norm's parameters."""
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def convert(architecture: Architecture, file: Path, folder: Path, progress: Progress) -> tuple[int, int]:
    """Write the layers that are run into a folder. Returns how many pieces and positions the model has."""
    try:
        weights = _Weights(file)
    except SafetensorError as error:
        raise ValueError(f"Its file {WEIGHTS} is damaged ({error}).") from error
    encoder = specs.TransformerEncoderSpec(
        architecture.layers,
        architecture.heads,
        pre_norm=False,
        activation=Activation[architecture.activation],
        embeddings_merge=EmbeddingsMerge.ADD,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words = encoder.embeddings[0]
    words.weight, words.weight_scale = weights.quantised(_WORDS, 127)
    pieces = len(words.weight)
    # Every piece is of the first segment, so that segment's vector can go with the positions'.
    positions = weights.read("embeddings.position_embeddings.weight", architecture.first_position)
    positions += weights.read("embeddings.token_type_embeddings.weight")[0]
    encoder.position_encodings.encodings = positions
    weights.set_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        progress("Preparing the encoder", number / architecture.layers)
        name, attention = f"encoder.layer.{number}", layer.self_attention
        inputs = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.set_linear(attention.linear[0], *inputs)
        weights.set_linear(attention.linear[1], f"{name}.attention.output.dense")
        weights.set_norm(attention.layer_norm, f"{name}.attention.output")
        weights.set_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        weights.set_linear(layer.ffn.linear_1, f"{name}.output.dense")
        weights.set_norm(layer.ffn.layer_norm, f"{name}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = architecture.epsilon
    # The model is given ids, so its pieces need no real names.
    model.register_vocabulary([str(id) for id in range(pieces)])
    model.config.unk_token = "0"
    model.validate()
    model.save(str(folder))
    return pieces, len(positions)

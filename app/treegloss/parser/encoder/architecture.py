"""Which models can be encoders, as their ``config.json`` describes them."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from treegloss.errors import UserError

CONFIG, WEIGHTS = "config.json", "model.safetensors"
ACTIVATIONS = {"gelu": "GELU", "gelu_new": "GELUTanh", "gelu_pytorch_tanh": "GELUTanh", "relu": "RELU"}
"""CTranslate2's names for them."""
# CamemBERT is RoBERTa under another name.
_MODEL_TYPES = "bert", "roberta", "xlm-roberta", "camembert"


class EncoderError(UserError):
    """The model cannot be downloaded, loaded or run."""


class Architecture(NamedTuple):
    layers: int  # that are run: two thirds of the way up, such models have most of their syntax
    heads: int
    activation: str
    epsilon: float  # of the layer norms
    first_position: int  # RoBERTa counts its positions from after the padding's id


def read_architecture(config_file: Path) -> Architecture:
    """Raises a ValueError that names any other architecture."""
    try:
        return _architecture(json.loads(config_file.read_bytes()))
    except (json.JSONDecodeError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(
            f"Its file {CONFIG} describes no model ({type(error).__name__}: {error})."
        ) from error


def _architecture(config: dict[str, Any]) -> Architecture:
    kind = config.get("model_type") or ("bert" if "type_vocab_size" in config else "unknown")
    if kind not in _MODEL_TYPES:
        raise ValueError(f"Its architecture is “{kind}”. Choose a BERT, RoBERTa or XLM-R model.")
    for key, known in (
        ("hidden_act", ACTIVATIONS),
        ("position_embedding_type", ["absolute"]),
        ("is_decoder", [False]),
        ("num_attention_heads", range(1, 1000)),
    ):
        if key in config and config[key] not in known:
            raise ValueError(f"Its “{key}” is “{config[key]}”, which Treegloss cannot run.")
    return Architecture(
        layers=max(1, round(config["num_hidden_layers"] * 2 / 3)),
        heads=config["num_attention_heads"],
        activation=ACTIVATIONS[config.get("hidden_act", "gelu")],
        epsilon=config.get("layer_norm_eps", 1e-12),
        first_position=0 if kind == "bert" else config.get("pad_token_id", 1) + 1,
    )

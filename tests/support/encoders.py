"""Tiny models with random weights, saved as the Hugging Face libraries save real ones."""

import json
from string import ascii_letters, digits, punctuation

import numpy as np
from safetensors.numpy import save_file

WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 3, 40
LETTERS = ascii_letters + digits + punctuation
MARKS = ["<s>", "<pad>", "</s>", "<unk>"]


def _tokenizer(kind):
    """Each letter is a piece, by the method of that kind of model."""
    marks = MARKS
    if kind == "bert":
        marks = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
        pieces = [*marks, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
        splitter = {"type": "BertPreTokenizer"}
        model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
        model |= {"max_input_chars_per_word": 100, "vocab": {piece: id for id, piece in enumerate(pieces)}}
    elif kind == "roberta":
        pieces = [*marks, *map(chr, (*range(33, 127), *range(161, 173), *range(174, 324)))]
        splitter = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
        model = {"type": "BPE", "merges": [], "vocab": {piece: id for id, piece in enumerate(pieces)}}
    else:
        pieces = [*marks, "▁", *LETTERS]
        splitter = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
        model = {"type": "Unigram", "unk_id": 3, "vocab": [[piece, -1.0] for piece in pieces]}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return len(pieces), {
        "version": "1.0",
        "added_tokens": [{"id": id, "content": m, "special": True, **flags} for id, m in enumerate(marks)],
        "pre_tokenizer": splitter,
        "post_processor": {"type": "BertProcessing", "cls": [marks[0], 0], "sep": [marks[2], 2]},
        "model": model,
    }


def save_encoder(folder, kind="xlm-roberta", seed=0, **config):
    """With another ``seed``, it is another model. Returns its weights, by their names within the encoder."""
    random, (pieces, tokenizer) = np.random.default_rng(seed), _tokenizer(kind)
    tables = {"word": pieces, "position": POSITIONS, "token_type": 2 if kind == "bert" else 1}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(rows, WIDTH))
        for name, rows in tables.items()
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += f"{layer}.attention.output", f"{layer}.output"
        shapes = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
        shapes |= {"attention.output.dense": (WIDTH, WIDTH)}
        shapes |= {"intermediate.dense": (2 * WIDTH, WIDTH), "output.dense": (WIDTH, 2 * WIDTH)}
        for name, shape in shapes.items():
            weights[f"{layer}.{name}.weight"] = random.normal(size=shape) / shape[1] ** 0.5
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.2, shape[0])
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.2, WIDTH)
    stored = {f"roberta.{name}": array.astype(np.float32) for name, array in weights.items()}
    if kind == "bert":  # as the first BERT models have them
        stored = {
            f"bert.{name}".replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
            for name, array in zip(weights, stored.values(), strict=True)
        }
    folder.mkdir(exist_ok=True)
    save_file(stored, folder / "model.safetensors")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    sizes = {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "layer_norm_eps": 1e-5}
    (folder / "config.json").write_text(
        json.dumps({"model_type": kind, "hidden_act": "gelu"} | sizes | config)
    )
    return weights

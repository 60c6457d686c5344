"""The encoder against a plain forward pass, on tiny models."""

import json
import shutil

import ctranslate2
import numpy as np
import pytest
from pytest import approx
from scipy.special import erf, softmax
from tests.support.encoders import HEADS, POSITIONS, WIDTH, save_encoder

from treegloss.parser.encoder import Encoder, EncoderError, prepare

KINDS = "bert", "roberta", "xlm-roberta"
ODD_WORDS = ["in spite", "🌳", "\u200b", " ", "\0", "\ud800", "x" * 90_000, "<s>", "[SEP]", "e\u0301", "你好"]


def forward(weights, ids, first_position):
    """Two of the three layers, in float64, as the papers define them."""

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": first_position + np.arange(len(ids)), "token_type": 0}
    x = norm("embeddings", sum(weights[f"embeddings.{n}_embeddings.weight"][at] for n, at in rows.items()))
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        parts = (
            np.hsplit(linear(f"{layer}.attention.self.{p}", x), HEADS) for p in ("query", "key", "value")
        )
        heads = [softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, 1) @ v for q, k, v in zip(*parts, strict=True)]
        x = norm(f"{layer}.attention.output", x + linear(f"{layer}.attention.output.dense", np.hstack(heads)))
        inner = linear(f"{layer}.intermediate.dense", x)
        inner *= (1 + erf(inner / 2**0.5)) / 2
        x = norm(f"{layer}.output", x + linear(f"{layer}.output.dense", inner))
    return x


@pytest.mark.parametrize(
    ("kind", "first_position", "pieces"),
    [
        ("bert", 0, ["I", "a ##m", "< s >", "[UNK]"]),
        ("roberta", 2, ["Ġ I", "Ġ a m", "Ġ < s >", "Ġ Ã ©"]),
        ("xlm-roberta", 2, ["▁ I", "▁ a m", "▁ <unk>", "▁ <unk>"]),
    ],
)
def test_a_token_has_the_mean_of_its_pieces_in_a_plain_forward_pass(tmp_path, kind, first_position, pieces):
    weights = save_encoder(tmp_path, kind)
    vocabulary = json.loads((tmp_path / "tokenizer.json").read_text())["model"]["vocab"]
    names = list(dict(vocabulary))
    ids = [0, *(names.index(piece) for word in pieces for piece in word.split()), 2]
    ends = np.cumsum([len(word.split()) for word in pieces])
    words = np.split(forward(weights, ids, first_position)[1:-1], ends[:-1])
    found = Encoder(str(tmp_path)).encode([["a", "longer", "one", "pads", "it"], ["I", "am", "<s>", "é"]])[1]
    assert found == approx(np.array([word.mean(0) for word in words]), abs=0.15)


@pytest.mark.parametrize("kind", KINDS)
def test_every_token_gets_a_vector_whatever_its_form_its_sentence_and_the_batch(tmp_path, kind):
    save_encoder(tmp_path, kind)
    encoder = Encoder(str(tmp_path))
    sentences = [["A", "bank"], ODD_WORDS, ["a"] * (10 * POSITIONS), ["a"] * POSITIONS + ["bank"]]
    together = encoder.encode(sentences)
    for words, vectors in zip(sentences, together, strict=True):
        assert vectors.shape == (len(words), WIDTH) and np.isfinite(vectors).all()
        assert encoder.encode([words])[0] == approx(vectors, abs=0.05)
    assert together[2][:15] == approx(together[3][:15], abs=0.05)
    assert np.abs(together[2][POSITIONS] - together[3][POSITIONS]).max() > 0.5


def test_the_processor_stands_in_for_a_gpu_that_cannot_be_used(tmp_path, monkeypatch):
    save_encoder(tmp_path)
    wanted = Encoder(str(tmp_path)).encode([["a", "b"]])[0]
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert Encoder(str(tmp_path)).encode([["a", "b"]])[0] == approx(wanted, abs=0.15)


@pytest.mark.parametrize("name", ["encoder.json", "config.json", "tokenizer.json", "model.bin"])
def test_a_converted_model_that_has_lost_a_file_is_made_again(tmp_path, name):
    save_encoder(tmp_path)
    converted = prepare(str(tmp_path))
    (converted.folder / name).unlink()
    assert Encoder(str(tmp_path)).fingerprint == converted.fingerprint and (converted.folder / name).exists()


def test_the_fingerprint_follows_the_files_and_not_their_place(tmp_path):
    save_encoder(first := tmp_path / "first")
    fingerprint = Encoder(str(first)).fingerprint
    assert Encoder(str(shutil.copytree(first, tmp_path / "copy"))).fingerprint == fingerprint
    outdated, other = prepare(str(first)).folder, prepare(str(tmp_path / "copy")).folder
    save_encoder(first, seed=1)
    assert Encoder(str(first)).fingerprint != fingerprint
    assert other.exists() and not outdated.exists()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "deberta-v2"}, "architecture is “deberta-v2”. Choose a BERT, RoBERTa or XLM-R"),
        ({"position_embedding_type": "relative_key"}, "“relative_key”"),
        ({"hidden_act": "swish"}, "“swish”"),
        ({"num_hidden_layers": 12}, "weights lack “encoder.layer.3"),
        ({"num_attention_heads": 0}, "“num_attention_heads” is “0”"),
    ],
)
def test_other_architectures_are_refused_by_name(tmp_path, config, message):
    save_encoder(tmp_path, **config)
    with pytest.raises(EncoderError, match=message):
        Encoder(str(tmp_path))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_explained(tmp_path, name):
    save_encoder(tmp_path)
    (tmp_path / name).write_text("[1]")
    with pytest.raises(EncoderError, match="could not be loaded"):
        Encoder(str(tmp_path))
    (tmp_path / name).unlink()
    with pytest.raises(EncoderError, match=f"no file {name}"):
        Encoder(str(tmp_path))


def test_a_bert_needs_only_its_vocabulary_and_known_words_need_no_tokenizer(tmp_path):
    save_encoder(tmp_path, "bert")
    words, tokenizer = ["A", "well-known", "b"], tmp_path / "tokenizer.json"
    wanted = Encoder(str(tmp_path)).encode([words])[0]
    (tmp_path / "vocab.txt").write_text("\n".join(json.loads(tokenizer.read_text())["model"]["vocab"]))
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    tokenizer.unlink()
    assert (Encoder(str(tmp_path), words=words).encode([words])[0] == wanted).all()
    on_another_host = shutil.copytree(tmp_path, tmp_path / "copy")
    assert prepare(str(on_another_host)).fingerprint == prepare(str(tmp_path)).fingerprint

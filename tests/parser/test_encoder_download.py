"""Fetching a model from a hub of the tests' own, and the real default model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tests.support import seed_trees
from tests.support.encoders import save_encoder

from treegloss.parser.encoder import DEFAULT_ENCODER, Encoder, EncoderError, is_at_hand, prepare
from treegloss.parser.encoder.sources import REVISIONS

WEIGHTS, PINNED = "model.safetensors", REVISIONS[DEFAULT_ENCODER]


def test_the_pinned_revision_is_downloaded_once_for_all_who_ask(hub):
    with ThreadPoolExecutor(3) as pool:
        (converted,) = set(pool.map(prepare, [DEFAULT_ENCODER] * 3))
    assert hub.downloads == [(name, PINNED, 0) for name in ("config.json", "tokenizer.json", WEIGHTS)]
    hub.is_down = True
    assert (
        Encoder(DEFAULT_ENCODER).fingerprint == converted.fingerprint == prepare(str(hub.folder)).fingerprint
    )
    assert not list(converted.folder.parent.glob("*.download"))


def test_another_model_is_taken_from_one_revision(hub):
    hub.name = "somebody/model"
    prepare(hub.name)
    assert {revision for _, revision, _ in hub.downloads} == {"c" * 40}
    with pytest.raises(EncoderError, match="the hub offers no model of that name"):
        prepare("somebody/misspelt")


def test_a_download_tells_its_progress_and_goes_on_where_it_stopped(hub):
    told = []

    def stop_halfway(stage, done):
        told.append(done)
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare(DEFAULT_ENCODER, stop_halfway)
    assert told == sorted(told) and len(set(told)) > 3 and not is_at_hand(DEFAULT_ENCODER)
    assert prepare(DEFAULT_ENCODER).fingerprint == prepare(str(hub.folder)).fingerprint
    assert hub.downloads[3:] == [(WEIGHTS, PINNED, round(told[-1] * (hub.folder / WEIGHTS).stat().st_size))]


@pytest.mark.parametrize(("fault", "cause"), [("is_down", "hub failed .*403"), ("is_damaging", "damaged")])
def test_a_download_that_fails_says_why_and_can_be_tried_again(hub, fault, cause):
    setattr(hub, fault, True)
    with pytest.raises(EncoderError, match=cause):
        prepare(DEFAULT_ENCODER)
    setattr(hub, fault, False)
    assert prepare(DEFAULT_ENCODER).fingerprint == prepare(str(hub.folder)).fingerprint


def test_another_architecture_is_refused_before_its_weights_are_downloaded(hub):
    save_encoder(hub.folder, model_type="distilbert")
    with pytest.raises(EncoderError, match="“distilbert”"):
        prepare(DEFAULT_ENCODER)
    assert [name for name, _, _ in hub.downloads] == ["config.json"]


@pytest.mark.slow
def test_the_default_model_knows_words_across_languages_and_their_tags(default_encoder):
    def cosines(these, those):
        these, those = (np.float32(part) - those.mean(0, dtype=np.float32) for part in (these, those))
        return these @ those.T / np.linalg.norm(those, axis=1)

    english, dutch = default_encoder.encode(
        [
            ["Yesterday", "the", "children", "saw", "a", "big", "dog", "."],
            ["Gisteren", "zagen", "de", "kinderen", "een", "grote", "hond", "."],
        ]
    )
    assert english.shape == (8, 768) and cosines(dutch, english).argmax(1).tolist() == [
        0,
        3,
        1,
        2,
        4,
        5,
        6,
        7,
    ]
    trees = seed_trees(60)
    vectors = np.concatenate(default_encoder.encode([tree.words for tree in trees]))
    forms, tags = np.array([(token.form.lower(), token.pos) for tree in trees for token in tree.tokens]).T
    likeness = np.where(forms[:, None] == forms, -np.inf, cosines(vectors, vectors))
    assert np.mean(tags[likeness.argmax(1)] == tags) > 0.6  # by the nearest word of another form

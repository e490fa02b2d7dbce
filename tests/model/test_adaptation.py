from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import timbrel
from timbrel.adaptation import adapted_heads, fit_head
from timbrel.calibration import calibrate
from timbrel.data.corpus import load_clips
from timbrel.data.turns import make_turn, read_turns
from timbrel.evaluation.recording import recordings
from timbrel.normalisation import match_means, signals_of


def blobs(centres, seed, count=90):
    y = np.arange(count) % len(centres)
    return np.array(centres, float)[y] + np.random.default_rng(seed).normal(size=(count, 2)), y


def accuracy(theta, x, y):
    return np.mean((x @ theta[:, :-1].T + theta[:, -1]).argmax(axis=1) == y)


def test_equation_13_is_logistic_regression():
    x, y = blobs([(0, 0), (2, 0), (0, 2)], 0, count=91)
    oracle = LogisticRegression(
        C=1 / (0.1 * 91), fit_intercept=False, class_weight="balanced", tol=1e-8
    )
    expected = oracle.fit(np.c_[x, np.ones(91)], y).coef_
    assert fit_head(x, y, np.zeros((3, 3)), 0.1) == pytest.approx(expected, abs=1e-3)


def test_equation_15_ends_at_the_guide_as_its_penalty_grows():
    guide = np.random.default_rng(0).normal(size=(2, 3))
    assert fit_head(*blobs([(0, 0), (2, 0)], 0), guide, 1e4) == pytest.approx(guide, abs=1e-3)


def test_both_methods_turn_the_boundary_towards_the_targets():
    source, target = blobs([(-2, 0), (2, 0)], 0), blobs([(0, -2), (0, 2)], 1)
    held_out = blobs([(0, -2), (0, 2)], 2)
    assert accuracy(fit_head(*source, np.zeros((2, 3)), 0.03), *held_out) < 0.7
    for theta in adapted_heads(source, target).values():
        assert accuracy(theta, *held_out) > 0.8


def test_selection_keeps_a_class_that_the_guide_always_misses():
    source, target = blobs([(-6, 0), (6, 0), (-6, 9)], 0), blobs([(-6, 4), (6, 0), (0, -9)], 1)
    assert accuracy(adapted_heads(source, target)["select"], *source) > 0.95


@pytest.mark.parametrize("by_ratio", [False, True])
def test_matching_means_undoes_a_change_of_level(toy_model, toy_manifest, by_ratio):
    loud = read_turns(load_clips(toy_manifest))
    quiet = [make_turn(turn.clip, turn.samples() >> 6) for turn in loud]

    def centre(model, turns):
        return signals_of(model.network, turns)["projection"].real.mean(axis=0)

    wanted = centre(toy_model, loud)
    assert np.abs(centre(toy_model, quiet) - wanted).max() > 1
    matched = match_means(toy_model, loud, quiet, by_ratio=by_ratio)
    assert centre(matched, quiet) == pytest.approx(wanted, abs=0.02)


@pytest.mark.parametrize(("recipe", "method"), [("srsm", "select"), ("is09", "regularise")])
def test_an_adapted_model_is_an_ordinary_one(toy_manifest, toy_model, tmp_path, recipe, method):
    model = toy_model if recipe == "srsm" else timbrel.train(toy_manifest, recipe=recipe)
    other = [
        replace(c, speaker=f"x{c.speaker}") for c in load_clips(toy_manifest) if c.label != "happy"
    ]
    timbrel.adapt(model, toy_manifest, other, method).save(tmp_path / "adapted")
    adapted, turns = timbrel.load(tmp_path / "adapted"), read_turns(other)
    assert adapted.labels == ("angry", "neutral")
    assert {"00", "x00"} < set(adapted.training["speakers"])
    assert adapted.program.vector_size <= model.program.vector_size
    for each in (adapted, calibrate(adapted, turns)):
        assert [heard.predict(each).label for heard in recordings(turns)] == [
            c.label for c in other
        ]


def test_what_cannot_be_adapted_is_refused(toy_manifest, toy_model):
    strange = [replace(clip, label=clip.label + "?") for clip in load_clips(toy_manifest)]
    with pytest.raises(timbrel.TimbrelError, match="share 0 labels"):
        timbrel.adapt(toy_model, toy_manifest, strange)
    with pytest.raises(timbrel.TimbrelError, match="no method 'guess'"):
        timbrel.adapt(toy_model, toy_manifest, toy_manifest, "guess")

import numpy as np
import pytest
import soundfile
from random_models import small_model

import timbrel
from timbrel.calibration import calibrate, kinds_of_speech
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.data.turns import make_turn, read_turns
from timbrel.errors import TimbrelError
from timbrel.frontend.definition import RATE
from timbrel.norms import Norms
from timbrel.synthetic import babble


@pytest.fixture(scope="module")
def high_voice():
    """A speaker whose neutral is nearly as high as the training speakers' happy."""
    pitches = {"neutral": 160, "happy": 260, "angry": 410}
    return [
        make_turn(Clip(None, label), babble(0.9, pitch, seed=200 + take))
        for label, pitch in pitches.items()
        for take in range(6)
    ]


def results(model, turns):
    return [model.prediction([model.golden_from_frames(t.frames, t.speech).result]) for t in turns]


def accuracy(model, turns):
    return np.mean(
        [p.label == t.clip.label for p, t in zip(results(model, turns), turns, strict=True)]
    )


def layout(model):
    return [(type(each), each.to, each.count) for each in model.program.operations]


@pytest.mark.parametrize("recipe", ["default", "srsm", "is09", "pairs"])
def test_any_recipe_gets_new_weights_of_the_same_shape(toy_manifest, high_voice, recipe):
    model = small_model(toy_manifest, recipe)
    calibrated = calibrate(model, high_voice)
    assert layout(calibrated) == layout(model)
    assert accuracy(calibrated, high_voice) > accuracy(model, high_voice)


def test_a_regression_is_centred_on_the_speaker(toy_manifest, high_voice):
    model = small_model(toy_manifest, "is09", target="pitch")
    before, after = (
        np.mean([each.value for each in results(each_model, high_voice)]) - model.target.mean
        for each_model in (model, calibrate(model, high_voice))
    )
    assert abs(after) < abs(before) / 4


@pytest.mark.parametrize("label", ["neutral", "angry"])
def test_speech_of_one_emotion_is_not_taken_for_the_voice(toy_manifest, label):
    model, turns = small_model(toy_manifest, "default"), read_turns(load_clips(toy_manifest))
    calibrated = calibrate(model, [turn for turn in turns if turn.clip.label == label])
    before, after = ([p.logits for p in results(each, turns)] for each in (model, calibrated))
    assert np.abs(np.subtract(after, before)).max() < np.abs(before).max() / 20


@pytest.mark.parametrize(
    ("classes", "neutral_shares", "kind"),
    [
        ([0, 1, 2], [1, 0, 0], "varied"),
        ([0], [1, 0, 0], "neutral"),
        ([1], [1, 0, 0], "all alike"),
        ([0], [0, 0, 0], "all alike"),
    ],
)
def test_the_kind_of_speech_is_found_despite_an_offset(classes, neutral_shares, kind):
    rng = np.random.default_rng(0)
    centres = 12 * (np.eye(3, 8) - np.eye(3, 8).mean(axis=0))[[0, 1, 2, 0]]
    norms = Norms(np.full(3, 1 / 3), np.array(neutral_shares), None, None, None, centres)
    points = 0.6 * centres[np.resize(classes, 12)] + rng.normal(size=(12, 8)) + rng.normal(size=8)
    assert kinds_of_speech(points, norms)[kind] > 0.95


def test_the_command_writes_a_model_and_will_not_calibrate_it_twice(cli, toy_manifest, tmp_path):
    small_model(toy_manifest, "default").save(tmp_path / "model")
    soundfile.write(tmp_path / "silence.wav", np.zeros(RATE), RATE)
    audio = [tmp_path / "silence.wav", *sorted(toy_manifest.parent.glob("0_*.wav"))]

    code, _, messages = cli("calibrate", tmp_path / "model", *audio, "-o", tmp_path / "mine")
    assert code == 0
    assert "silence.wav: no_speech" in messages
    record = timbrel.load(tmp_path / "mine").training["calibrated"]
    assert record == {"turns": 9, "speech": "varied"}

    code, _, messages = cli("calibrate", tmp_path / "mine", *audio, "-o", tmp_path / "again")
    assert code == 2
    assert "calibrated already" in messages
    assert not (tmp_path / "again").exists()


def test_silence_is_refused(toy_manifest):
    with pytest.raises(TimbrelError, match="enough speech"):
        calibrate(small_model(toy_manifest, "default"), [make_turn(None, np.zeros(RATE, np.int32))])

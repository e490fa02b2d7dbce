from dataclasses import replace

import numpy as np
import pytest

import timbrel
from timbrel import search
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.frontend.definition import RATE
from timbrel.settings import Settings
from timbrel.synthetic import babble
from timbrel.training import fit

SMALL = {"recipe": "vq", "words": 16}


@pytest.fixture
def clips(toy_manifest):
    return load_clips(toy_manifest)


def hear(model, pitch, backend="fixed"):
    return model.predict(babble(1, pitch, seed=99) << 8, RATE, backend)


def test_a_regression_answers_in_the_units_of_its_column(clips):
    model = timbrel.train(clips, target=" Pitch ", **SMALL)
    assert model.labels == ("pitch",)
    for pitch in (110, 290):
        fixed, floating = hear(model, pitch), hear(model, pitch, "float")
        assert (fixed.label, fixed.scores) == (None, {})
        assert fixed.value == pytest.approx(pitch, abs=45)
        assert fixed.value == pytest.approx(floating.value, abs=5)
    assert model.predict(np.zeros(RATE), RATE).value is None


@pytest.mark.parametrize(
    ("target", "answers"),
    [
        ("pitch", ["low", "low", "high"]),
        ("arousal", ["low", "high", "high"]),
        ("valence", ["positive", "positive", "negative"]),
    ],
)
def test_binary_targets(clips, target, answers):
    model = timbrel.train(clips, target=target, binary=True, **SMALL)
    assert [hear(model, pitch).label for pitch in (110, 180, 290)] == answers


def test_a_class_with_no_side_is_left_out_and_an_unknown_one_is_refused(clips):
    def train(label):
        renamed = [replace(c, label=label) if c.label == "happy" else c for c in clips]
        return timbrel.train(renamed, target="arousal", binary=True, **SMALL)

    assert train("Disgust").training["turns"] == 24
    with pytest.raises(timbrel.TimbrelError, match="the arousal of 'smug' is not known"):
        train("smug")


@pytest.mark.parametrize("recipe", ["vq", "srsm"])
def test_weights_settle_which_of_two_labellings_is_learned(clips, recipe):
    def train(true, swapped):
        swap = {"angry": "neutral", "neutral": "angry", "happy": "happy"}
        both = [replace(c, columns={"w": true}) for c in clips]
        both += [replace(c, label=swap[c.label], columns={"w": swapped}) for c in clips]
        return timbrel.train(both, weights="w", recipe=recipe, words=16)

    assert hear(train("9", "1"), 290).label == "angry"
    assert hear(train("0,1", "0,9"), 290).label == "neutral"
    assert train("1", "0").training["turns"] == len(clips)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "best"}, "no recipe 'best'"),
        ({"head": "big"}, "no head 'big'"),
        ({"recipe": "srsm", "tree": "(a, b)"}, "for the tree head"),
        ({"words": 1}, "words must be from 2"),
        ({"binary": True}, "needs a --target"),
        ({"target": "age"}, "row 2.*no numeric column 'age'; there are text, same, owed"),
        ({"target": "text"}, "row 2.*text is 'n/a', which is not a number"),
        ({"target": "same"}, "all have the same"),
        ({"target": "arousal"}, "add --binary"),
        ({"weights": "owed"}, "row 2.*0 or more"),
        ({"recipe": "is09", "search": True}, "--search is for"),
    ],
)
def test_bad_options_are_refused_before_any_audio_is_read(clips, options, message):
    columns = {"text": "n/a", "same": "1", "owed": "-1"}
    absent = [replace(c, path=c.path.with_suffix(".gone"), columns=columns) for c in clips]
    with pytest.raises(timbrel.TimbrelError, match=message):
        timbrel.train(absent, **options)


def test_the_search_picks_the_size_that_does_best_on_held_out_speakers(clips, monkeypatch):
    monkeypatch.setattr(search, "WORDS", (2, 16))
    turns, speakers = read_turns(clips), []

    def watched(training, settings):
        speakers.append({turn.clip.speaker for turn in training})
        return fit(training, settings)

    assert search.choose_sizes(turns, Settings("vq", search=True), watched).words == 16
    assert speakers == [{"01", "02"}, {"00", "02", "03"}, {"00", "01", "03"}] * 2
    assert timbrel.train(clips, recipe="vq", search=True).settings.words == 16


def test_the_published_grid():
    grid = search.candidates(Settings("lda", as_published=True))
    assert [(each.words, each.topics) for each in grid] == [
        (words, words // share) for words in (64, 128, 256, 512) for share in (4, 2)
    ]
    assert {each.words for each in search.candidates(Settings("lda", words=40))} == {40}

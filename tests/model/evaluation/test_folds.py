import csv
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from joblib import parallel_config

import timbrel
from timbrel.data.corpus import load_clips
from timbrel.evaluation import folds, trials
from timbrel.evaluation.leaks import speaker_warnings
from timbrel.evaluation.stress import STRESSES
from timbrel.frontend.definition import RATE
from timbrel.recipes import RECIPES
from timbrel.synthetic import babble
from timbrel.target import Target

SMALL = {"recipe": "vq", "words": 16}


@pytest.fixture(autouse=True)
def in_this_process():
    with parallel_config("sequential"):
        yield


@pytest.fixture
def clips(toy_manifest):
    return load_clips(toy_manifest)


@pytest.fixture
def spy(monkeypatch):
    """Record the clips of the turns that a function is given, call by call."""

    def on(module, name, position):
        calls, original = [], getattr(module, name)

        def recording(*arguments):
            calls.append([turn.clip for turn in arguments[position]])
            return original(*arguments)

        monkeypatch.setattr(module, name, recording)
        return calls

    return on


def test_each_speaker_is_tested_by_a_model_that_never_heard_them(clips, spy):
    trained_on = spy(folds, "fit", 0)
    evaluation = timbrel.evaluate(clips, **SMALL)
    assert [case.clip for case in evaluation.cases] == clips
    for fold, training in enumerate(trained_on):
        tested = {case.clip.speaker for case in evaluation.cases if case.fold == str(fold)}
        assert {clip.speaker for clip in training} == {"00", "01", "02", "03"} - tested
    summary = evaluation.summary()
    assert summary["ua"] > 90
    assert summary["folds"] == len(trained_on) == 4
    assert not summary["calibrated"]


@pytest.mark.full
def test_worker_processes_give_the_same_predictions(clips):
    alone = timbrel.evaluate(clips, **SMALL)
    with parallel_config("loky"):
        assert timbrel.evaluate(clips, **SMALL).predictions == alone.predictions


def test_a_split_column_tests_only_the_test_split(clips):
    split = [replace(c, split="Test" if c.speaker == "02" else "train") for c in clips]
    assert {case.clip.speaker for case in timbrel.evaluate(split, **SMALL).cases} == {"02"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda n: {"fold": str(n % 2)}, "fold column splits speaker '00'"),
        (lambda n: {"split": ("train", "test")[n % 2]}, "split column splits speaker '00'"),
        (lambda n: {"speaker": ""}, "has no speaker"),
        (lambda n: {"speaker": "one"}, "needs two speakers"),
    ],
)
def test_a_leak_is_refused_unless_a_random_split_is_asked_for(clips, change, message, caplog):
    leaky = [replace(clip, **change(n)) for n, clip in enumerate(clips[:18])]
    with pytest.raises(timbrel.TimbrelError, match=message):
        timbrel.evaluate(leaky, **SMALL)
    assert timbrel.evaluate(leaky, random_split=True, **SMALL).summary()["folds"] == 10
    assert "random split" in caplog.text


def test_audio_that_is_tested_is_not_trained_on_under_another_name(clips, spy, tmp_path, caplog):
    copy = replace(clips[0], path=tmp_path / "copy.flac", speaker="01")
    soundfile.write(copy.path, clips[0].samples() << 8, RATE, "PCM_24")
    trained_on = spy(folds, "fit", 0)
    timbrel.evaluate([*clips, copy], **SMALL)
    assert [(clips[0] in used) + (copy in used) for used in trained_on] == [0, 0, 2, 2]
    assert "copy.flac has the same audio as" in caplog.text


def test_voices_that_stand_in_for_labels_are_warned_of(clips):
    assert not list(speaker_warnings(clips, Target()))
    typecast = [replace(clip, speaker=clip.speaker + clip.label) for clip in clips]
    assert "the speaker gives away 100%" in "".join(speaker_warnings(typecast, Target()))
    rare = [clip for clip in clips if clip.label != "happy" or clip.speaker == "00"]
    assert "'happy' has only 1" in "".join(speaker_warnings(rare, Target()))


def test_a_silent_clip_is_an_error_and_a_long_one_counts_once(clips, tmp_path):
    silent, long = (replace(clips[0], path=tmp_path / f"{name}.wav") for name in "ab")
    soundfile.write(silent.path, np.zeros(RATE), RATE)
    soundfile.write(long.path, np.tile(babble(1, 110) << 8, 61), RATE, "PCM_24")
    summary = timbrel.evaluate([*clips, silent, long], **SMALL).summary()
    assert (summary["clips"], summary["unlabelled"]) == (38, 1)
    assert summary["recall"]["neutral"] == pytest.approx(100 * 13 / 14)
    assert [row["clips"] for row in summary["duration"].values()] == [37, 0, 1]


def test_calibration_is_named_and_its_few_turns_are_not_the_tested_ones(clips, spy):
    heard = spy(trials, "calibrate", 1)
    split = [replace(c, split="test" if c.speaker == "02" else "train") for c in clips]
    summary = timbrel.evaluate(split, calibrate=True, **SMALL).summary()
    names = ["none", "all_turns", "10_turns", "20_turns", "neutral_turns"]
    assert list(summary["calibration"]) == names
    assert summary["calibrated"]
    assert summary["ua"] == summary["calibration"]["all_turns"]
    assert {clip.speaker for call in heard for clip in call} == {"02"}
    sizes = [len(call) for call in heard if {clip.label for clip in call} != {"neutral"}]
    assert sizes == [9] + [6] * 6


def test_stress_and_long_turns_reuse_each_folds_model(clips, spy):
    trained_on = spy(folds, "fit", 0)
    evaluation = timbrel.evaluate(clips[:18], stress=True, long_turns=True, **SMALL)
    summary = evaluation.summary()
    assert len(trained_on) == 2
    assert list(summary["stress"]) == list(STRESSES)
    for row in summary["stress"].values():
        assert row["ua"] + row["loss"] == pytest.approx(summary["ua"])
    assert summary["stress"]["padded"]["same_label"] > 90
    assert min(each.turns[0].speech_frames for each in evaluation.predictions[trials.LONG]) > 450


def test_regression_against_another_recipe(clips):
    summary = timbrel.evaluate(clips, target="pitch", against="is09", **SMALL).summary()
    assert min(summary["cor"], summary["float_cor"], summary["against"]["cor"]) > 0.8
    assert summary["interval"][0] <= summary["cor"] <= summary["interval"][1]
    assert summary["against"]["lead"] == pytest.approx(summary["cor"] - summary["against"]["cor"])
    assert 0.6 < summary["ccc"] <= summary["cor"]


def test_a_binary_target_is_split_at_the_training_mean_and_not_the_tests(clips):
    def rated(clip):
        rating = float(clip.columns["pitch"]) + 200 * (clip.speaker == "03")
        split = "test" if clip.speaker == "03" else "train"
        return replace(clip, split=split, columns={"rating": str(rating)})

    evaluation = timbrel.evaluate(list(map(rated, clips)), target="rating", binary=True, **SMALL)
    assert set(evaluation.truth) == {"high"}


def test_mean_matching_is_reported_as_calibration(clips):
    summary = timbrel.evaluate(clips, as_published=True, **SMALL).summary()
    assert summary["calibrated"]
    assert list(summary["calibration"]) == ["none", "matched_means"]


def test_another_corpus_is_tested_on_the_shared_labels_and_adapted_on_other_speakers(clips, spy):
    names = {"angry": "Anger", "neutral": "NEU", "happy": "giddy"}
    other = [replace(clip, label=names[clip.label]) for clip in clips[18:]]
    trained_on, adapted_on = spy(folds, "fit", 0), spy(folds.Adaptation, "to", 1)
    summary = timbrel.evaluate(clips[:18], test=other, adapt=True, **SMALL).summary()
    assert [{clip.speaker for clip in call} for call in trained_on] == [{"00", "01"}]
    assert [{clip.speaker for clip in call} for call in adapted_on] == [{"03"}, {"02"}]
    assert list(summary["recall"]) == ["angry", "neutral"]
    assert list(summary["adaptation"]) == ["select", "regularise", "target_only"]
    assert min(summary["ua"], *summary["adaptation"].values()) > 90


@pytest.mark.parametrize("source_is_rated", [False, True])
def test_each_corpus_splits_a_rating_on_its_own_scale(clips, source_is_rated):
    def rated(clip, low, high):
        return replace(clip, columns={"arousal": low if clip.label == "neutral" else high})

    source = [rated(clip, "1", "5") if source_is_rated else clip for clip in clips[:18]]
    other = [rated(clip, "-0.5", "0.5") for clip in clips[18:]]
    options = {"target": "arousal", "binary": True, "adapt": True, **SMALL}
    summary = timbrel.evaluate(source, test=other, **options).summary()
    assert list(summary["recall"]) == ["high", "low"]
    assert min(summary["ua"], *summary["adaptation"].values()) > 90


def test_a_corpus_is_not_tested_on_itself(clips):
    with pytest.raises(timbrel.TimbrelError, match="every training clip is also tested"):
        timbrel.evaluate(clips, test=clips, **SMALL)


def test_predictions_keep_awkward_labels_as_text(clips, tmp_path):
    odd = [replace(clip, label=f'={clip.label},"é"') for clip in clips]
    evaluation = timbrel.evaluate(odd, **SMALL)
    evaluation.write_predictions(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["truth"] for row in rows] == [f"'{clip.label}" for clip in odd]
    right = np.mean([row["truth"] == row["prediction"] for row in rows])
    assert 100 * right == pytest.approx(evaluation.summary()["wa"])


@pytest.mark.parametrize(
    "recipe",
    [pytest.param(name, marks=pytest.mark.full) if name == "default" else name for name in RECIPES],
)
def test_with_shuffled_labels_every_recipe_scores_chance(corpora, recipe):
    """Two classes of 60 clips: chance is 50 with a deviation of 4.6, and true labels give 95."""
    emodb = load_clips(corpora / "emodb")
    angry, sad = ([c for c in emodb if c.label == label][:60] for label in ("angry", "sad"))
    labels = np.random.default_rng(0).permutation([clip.label for clip in angry + sad]).tolist()
    shuffled = [
        replace(clip, label=label, fold=str(int(clip.fold) % 2))
        for clip, label in zip(angry + sad, labels, strict=True)
    ]
    sizes = {"words": 32} if recipe in timbrel.settings.WORD_RECIPES else {}
    assert timbrel.evaluate(shuffled, recipe=recipe, **sizes).summary()["ua"] == pytest.approx(
        50, abs=14
    )


@pytest.mark.full
def test_srsm_reaches_70_on_emodb_and_loses_nothing_to_fixed_point(corpora):
    with parallel_config("loky"):
        emodb, *_ = summaries = [
            timbrel.evaluate(corpora / name, recipe="srsm").summary()
            for name in ("emodb", "ravdess", "nemo")
        ]
    assert emodb["ua"] >= 70
    assert np.mean([each["float_ua"] - each["ua"] for each in summaries]) <= 0.5
    assert min(each["agreement"] for each in summaries) >= 95

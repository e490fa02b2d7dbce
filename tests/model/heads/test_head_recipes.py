import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import timbrel
from timbrel.calibration import calibrate
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.draft import Draft, Signal
from timbrel.extension import extend
from timbrel.heads import HEADS
from timbrel.network import FRAMES
from timbrel.pair_histogram import pair_histogram
from timbrel.program.machine import Machine
from timbrel.recipes.heads import add_head
from timbrel.recipes.task import Task
from timbrel.training import fit

SIZES = {"is09": {}, "vq": {"words": 16}}


@pytest.fixture(scope="module")
def turns(toy_manifest):
    return read_turns(load_clips(toy_manifest))


def result(model, turn):
    return model.golden_from_frames(turn.frames, turn.speech).result


def shape(model):
    return [(type(o), o.to, o.count, getattr(o, "a", 0)) for o in model.program.operations]


@pytest.mark.parametrize("recipe", SIZES)
@pytest.mark.parametrize("head", HEADS)
def test_any_turn_vector_takes_any_head(turns, recipe, head, tmp_path):
    settings = timbrel.Settings(recipe, head, **SIZES[recipe])
    fit(turns[9:], settings).save(tmp_path / "model")
    model = timbrel.load(tmp_path / "model")
    right = [model.labels[result(model, turn).best] == turn.clip.label for turn in turns[:9]]
    assert sum(right) >= 7

    machine = Machine(model.program.vector_size, model.program.sums_size)
    logits = machine.run_turn(model.program, turns[0].frames, turns[0].speech)
    assert tuple(logits) == result(model, turns[0]).logits
    assert shape(fit(turns[:20], settings)) == shape(model)


@pytest.mark.parametrize("head", HEADS)
def test_two_classes(turns, head):
    model = fit(turns[9:], timbrel.Settings("is09", head, target="arousal", binary=True))
    found = [model.labels[result(model, turn).best] for turn in turns[:9]]
    assert found == [model.target.truth(turn.clip) for turn in turns[:9]]


@pytest.mark.parametrize("head", ["svm", "softmax"])
def test_regression(turns, head):
    model = fit(turns[9:], timbrel.Settings("is09", head, target="pitch"))
    values = [model.prediction([result(model, turn)]).value for turn in turns[:9]]
    assert np.corrcoef(values, [model.target.truth(turn.clip) for turn in turns[:9]])[0, 1] > 0.9


@pytest.mark.parametrize("head", ["pairs", "vote", "tree"])
def test_many_classes_keep_their_label_in_fixed_point(head):
    classes = 24
    y = np.repeat(np.arange(classes), 3)
    x = 1000 * np.eye(classes)[y] + np.random.default_rng(0).normal(0, 30, (len(y), classes))
    turns = [SimpleNamespace(frames=row[None], speech=None, clip=Clip("")) for row in np.int16(x)]
    labels = tuple(map(str, range(classes)))
    task = Task(turns, y, labels, np.ones(len(y)), timbrel.Settings(head=head))
    draft = Draft(turns)
    add_head(draft, [Signal(FRAMES, [turn.frames for turn in turns], np.ones(classes))], task)
    logits = draft.network().golden(np.int16(x), None)[0]["logits"]
    np.testing.assert_array_equal(logits.argmax(axis=1), y)


@pytest.mark.parametrize("head", HEADS)
def test_weights_decide_between_clips_that_contradict_each_other(turns, head):
    def weighed(turn, label, weight):
        return replace(turn, clip=replace(turn.clip, label=label, columns={"trust": weight}))

    two = [turn for turn in turns if turn.clip.label != "happy"]
    other = {"angry": "neutral", "neutral": "angry"}
    for true, false in (("9", "1"), ("1", "9")):
        both = [weighed(turn, turn.clip.label, true) for turn in two]
        both += [weighed(turn, other[turn.clip.label], false) for turn in two]
        model = fit(both, timbrel.Settings("is09", head, weights="trust"))
        right = {model.labels[result(model, turn).best] == turn.clip.label for turn in two}
        assert right == {true == "9"}


def test_the_users_tree_is_the_one_trained(turns):
    model = fit(turns, timbrel.Settings("tree", tree="(happy, (neutral, angry))"))
    assert np.sign(model.network["logits"].weights).T.tolist() == [[1, -1, 1], [1, 0, -1]]


def test_a_notice_says_when_no_label_is_neutral(turns, caplog):
    fit(turns, timbrel.Settings("pairs"))
    assert "neutral" not in caplog.text
    fit([turn for turn in turns if turn.clip.label != "neutral"], timbrel.Settings("pairs"))
    assert "normalised on all turns" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "pairs", "target": "pitch"}, "needs classes"),
        ({"recipe": "pairs", "tree": "(a, b)"}, "for the tree head"),
        ({"recipe": "is09", "words": 8}, "no words"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(turns, options, cause):
    with pytest.raises(timbrel.TimbrelError, match=cause):
        fit(turns, timbrel.Settings(**options))


@pytest.mark.parametrize("options", [{"recipe": "pairs"}, {"recipe": "is09", "head": "vote"}])
def test_extend_adds_a_label_and_keeps_the_old_pair(cli, toy_manifest, turns, tmp_path, options):
    old = fit([t for t in turns[9:] if t.clip.label != "happy"], timbrel.Settings(**options))
    old.save(tmp_path / "old")
    assert cli("extend", tmp_path / "old", toy_manifest, "-o", tmp_path / "new")[0] == 0
    new = timbrel.load(tmp_path / "new")
    assert new.labels == ("angry", "happy", "neutral")
    assert new.training["speakers"] == ["00", "01", "02", "03"]
    for name, kept in {"margins": np.s_[1:2], "logits": np.s_[::2, 1:2]}.items():
        before, after = old.network[name].real_weights, new.network[name].real_weights
        np.testing.assert_array_equal(after[kept], before)
    assert all(new.labels[result(new, turn).best] == turn.clip.label for turn in turns)


def test_extend_says_what_it_needs(turns, toy_model):
    clips, model = [turn.clip for turn in turns], fit(turns, timbrel.Settings("pairs"))
    renamed = [replace(clip, label=clip.label.replace("angry", "cross")) for clip in clips]
    cases = {
        "pairs or the vote head": (toy_model, clips),
        "already has every label": (model, clips),
        "none is 'angry'": (model, renamed),
        "is adapted": (timbrel.adapt(model, clips, renamed), clips),
        "is calibrated": (calibrate(model, turns), clips),
    }
    for cause, arguments in cases.items():
        with pytest.raises(timbrel.TimbrelError, match=cause):
            extend(*arguments)


def test_the_histogram_counts_every_pair_on_held_out_turns(cli, toy_manifest, tmp_path):
    code, output, _ = cli("pairs", toy_manifest, "--json", "-o", tmp_path / "pairs.svg")
    histogram = json.loads(output)
    assert code == 0
    # A label wins both of its pairs, and the third goes to the nearer pitch.
    assert histogram["angry"] == pytest.approx({"angry": 200 / 3, "happy": 100 / 3, "neutral": 0})
    assert "neutral" in (tmp_path / "pairs.svg").read_text()
    assert cli("pairs", toy_manifest, "-o", tmp_path / "pairs.doc")[0] == 2


def test_the_histogram_does_not_train_on_a_copy_of_what_it_tests(turns, caplog):
    clips = [turn.clip for turn in turns]
    pair_histogram([*clips, replace(clips[0], speaker="03")])
    assert "so it is left out when that is tested" in caplog.text


@pytest.mark.filterwarnings("error")
def test_the_histogram_draws_any_label_as_text(turns, tmp_path):
    clips = [replace(turn.clip, label=f"$怒{turn.clip.label}$") for turn in turns]
    pair_histogram(clips, figure=tmp_path / "pairs.svg")
    assert r"\u6012angry" in (tmp_path / "pairs.svg").read_text()


@pytest.mark.full
def test_is09_is_within_three_points_of_opensmile_and_half_a_point_of_float(corpora):
    losses = []
    for corpus, opensmile in {"emodb": 74.1, "ravdess": 50.1, "nemo": 40.4}.items():
        summary = timbrel.evaluate(corpora / corpus, recipe="is09").summary()
        assert summary["ua"] >= opensmile - 3
        losses.append(summary["float_ua"] - summary["ua"])
    assert np.mean(losses) <= 0.5

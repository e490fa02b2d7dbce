from dataclasses import replace

import numpy as np
import pytest
import soundfile

import timbrel
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.frontend.definition import CEPSTRA, CEPSTRUM_STEP, RATE
from timbrel.quantisation.comparison import compare


@pytest.fixture(scope="module")
def clips(toy_manifest):
    return load_clips(toy_manifest)[::3]


def damaged(model, name, **changes):
    stages = [replace(s, **changes) if s.name == name else s for s in model.network.stages]
    return replace(model, network=replace(model.network, stages=tuple(stages)))


def test_the_figures_are_those_of_the_two_back_ends(toy_model, clips):
    summary = compare(toy_model, clips).summary()
    fixed = [toy_model.golden(clip.samples()).signals for clip in clips]
    exact = [toy_model.reference(clip.samples()).signals for clip in clips]

    def both(name):
        return (np.vstack([turn[name] for turn in side]) for side in (fixed, exact))

    def snr(ours, theirs):
        return pytest.approx(10 * np.log10(np.sum(theirs**2) / np.sum((ours - theirs) ** 2)))

    ours, theirs = both("frames")
    assert summary["mfcc_snr_db"] == snr(ours[:, :CEPSTRA] * CEPSTRUM_STEP, theirs[:, :CEPSTRA])
    ours, theirs = both("logits")
    logits = summary["stages"]["logits"]
    assert logits["snr_db"] == snr(ours * toy_model.network["logits"].steps, theirs)
    assert logits["range_used"] == pytest.approx(np.abs(ours).max() / 327.68)
    assert summary["codeword_agreement"] == pytest.approx(100 * np.equal(*both("words")).mean())
    assert summary["float_ua"] == summary["fixed_ua"] == summary["agreement"] == 100
    assert summary["flips"] == []


def test_a_loss_is_traced_to_the_stage_that_causes_it(toy_model, clips):
    model = damaged(toy_model, "topic_sums", weights=-toy_model.network["topic_sums"].weights)
    summary = compare(model, clips).summary()
    stages = summary["stages"]
    assert summary["float_ua"] == 100 and summary["drop"] == 100 - summary["fixed_ua"] > 50
    assert [name for name in stages if stages[name]["own_ua"] < 100] == ["topic_sums"]
    assert stages["topic_sums"]["own_snr_db"] < 3 and stages["logits"]["own_snr_db"] > 40
    assert stages["projection"]["snr_db"] > 20 and stages["logits"]["snr_db"] < 3

    said = {str(clip.path): model.predict(clip.samples() << 8, RATE).label for clip in clips}
    wrong = [(str(c.path), c.label, said[str(c.path)]) for c in clips]
    wrong = [(path, truth, label) for path, truth, label in wrong if truth != label]
    assert [(flip["path"], flip["float"], flip["fixed"]) for flip in summary["flips"]] == wrong
    assert summary["agreement"] == pytest.approx(100 - 100 * len(wrong) / len(clips))
    assert summary["float_confusion"]["angry"]["angry"] == 4
    assert summary["fixed_confusion"] != summary["float_confusion"]


def test_saturations_are_counted_at_their_stage(toy_model, clips):
    model = damaged(toy_model, "projection", shift=0)
    stages = compare(model, clips).summary()["stages"]
    counted = sum(model.golden(clip.samples()).saturations["projection"] for clip in clips)
    assert stages["projection"]["saturations"] == counted > 0
    assert stages["projection"]["range_used"] == 100
    assert stages["context"]["saturations"] == 0


def test_it_says_when_training_heard_the_speakers_or_may_have(toy_model, clips):
    def notices(*speakers):
        named = [replace(clip, speaker=name) for clip, name in zip(clips, speakers, strict=False)]
        return compare(toy_model, named).summary()["notices"]

    assert notices("new", "other") == []
    assert "trained on speakers named 02;" in notices("new", "02")[0]
    assert "may have been trained" in notices("new", "")[0]


def test_labels_are_matched_to_the_models_and_others_left_out(toy_model, clips):
    names = {"angry": "Anger", "happy": "HAPPY", "neutral": "smug"}
    renamed = [replace(clip, label=names[clip.label]) for clip in clips]
    summary = compare(toy_model, renamed).summary()
    assert (summary["clips"], summary["fixed_ua"]) == (8, 100)
    assert summary["notices"][-1].startswith("4 clips are left out")
    with pytest.raises(timbrel.TimbrelError, match="no clip has one of the model's labels"):
        compare(toy_model, renamed[:1])


@pytest.mark.parametrize("samples", [100, RATE])
def test_a_clip_without_speech_is_an_error_in_both(toy_model, tmp_path, samples):
    soundfile.write(tmp_path / "silence.wav", np.zeros(samples), RATE)
    summary = compare(toy_model, [Clip(tmp_path / "silence.wav", "angry")]).summary()
    assert (summary["unlabelled"], summary["float_ua"], summary["fixed_ua"]) == (1, 0, 0)
    assert summary["codeword_agreement"] is None

from dataclasses import replace

import numpy as np
import pytest

import timbrel
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.heads import HEADS
from timbrel.program.machine import Machine
from timbrel.settings import WORD_RECIPES, Settings
from timbrel.topics.pretraining import SHARES, STARTS, compare_starts
from timbrel.training import fit
from timbrel_hw.engine.image import pack


@pytest.fixture(scope="module")
def turns(toy_manifest):
    return read_turns(load_clips(toy_manifest))


def held_out(turns, recipe, **options):
    """A small model, and its predictions for the speaker that it never heard."""
    settings = Settings(recipe, words=16, topics=None if recipe == "vq" else 8, **options)
    model = fit(turns[:27], settings)
    results = [model.golden_from_frames(turn.frames, turn.speech).result for turn in turns[27:]]
    machine = Machine(model.program.vector_size, model.program.sums_size)
    logits = machine.run_turn(model.program, turns[-1].frames, turns[-1].speech)
    assert (tuple(logits), machine.saturations) == (results[-1].logits, results[-1].saturations)
    truth = [model.target.truth(turn.clip) for turn in turns[27:]]
    return model, truth, [model.prediction([result]) for result in results]


@pytest.mark.parametrize(
    "options", [{}, {"target": "pitch", "binary": True}], ids=["classes", "binary"]
)
@pytest.mark.parametrize("recipe", WORD_RECIPES)
def test_classes_are_learned(turns, recipe, options):
    _, truth, predictions = held_out(turns, recipe, **options)
    assert [prediction.label for prediction in predictions] == truth


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("recipe", WORD_RECIPES)
def test_a_number_is_learned(turns, recipe, published):
    _, truth, predictions = held_out(turns, recipe, target="pitch", as_published=published)
    assert np.corrcoef(truth, [prediction.value for prediction in predictions])[0, 1] > 0.8


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("recipe", ["slda", "srsm"])
def test_supervised_topics_take_any_head(turns, recipe, head):
    model, truth, predictions = held_out(turns, recipe, head=head)
    assert [prediction.label for prediction in predictions] == truth
    decides = "decisions" in {stage.name for stage in model.network.stages}
    assert decides == (head in ("pairs", "vote", "tree"))


def test_as_published_has_the_papers_features_and_raw_counts(turns):
    network = fit(turns, Settings("srsm", words=16, topics=8, as_published=True)).network
    assert network["projection"].weights.shape == (13, 42)
    signals, _ = network.golden(turns[0].frames, turns[0].speech)
    assert signals["counts"].sum() == turns[0].speech.sum()


def test_an_lda_model_is_the_same_after_saving(turns, tmp_path):
    model = fit(turns, Settings("lda", words=16, topics=8))
    model.save(tmp_path / "lda.timbrel")
    assert pack(timbrel.load(tmp_path / "lda.timbrel")).data == pack(model).data


@pytest.mark.parametrize("recipe", ["lda", "srsm"])
def test_the_usual_sizes_fit_the_up5k(turns, recipe):
    shape = pack(fit(turns, Settings(recipe))).shape
    assert shape.rows <= 15_000
    assert shape.vector_size <= 2048


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"recipe": "vq", "topics": 8}, "no topics"), ({"recipe": "lda", "words": 2048}, "too few")],
)
def test_what_cannot_be_trained_is_refused(turns, options, complaint):
    with pytest.raises(timbrel.TimbrelError, match=complaint):
        fit(turns[:6], Settings(**options))


def test_starts_are_compared_by_epoch_and_by_share(toy_manifest):
    clips = [replace(clip, fold=str(int(clip.speaker) % 2)) for clip in load_clips(toy_manifest)]
    starts = compare_starts(clips, words=16, topics=8)
    for start in STARTS:
        assert len(starts.by_share[start]) == len(SHARES)
        assert starts.by_share[start][-1] == starts.by_epoch[start][-1] < 10
    assert starts.by_epoch["pretrained"][0] < starts.by_epoch["random"][0]
    with pytest.raises(timbrel.TimbrelError, match="needs classes"):
        compare_starts(clips, target="pitch")


@pytest.mark.full
def test_srsm_reaches_70_on_emodb_and_follows_float(corpora):
    summary = timbrel.evaluate(corpora / "emodb", recipe="srsm").summary()
    assert summary["ua"] >= 70
    assert summary["agreement"] >= 95

import numpy as np
import pytest

import timbrel
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.draft import Draft
from timbrel.program import operations as op
from timbrel.quantisation.requantise import requantise
from timbrel.settings import WORD_RECIPES
from timbrel.stages.dense import Dense
from timbrel_firmware.backend import c_backend


@pytest.mark.parametrize(
    ("recipe", "bits"), [("default", 7), ("lda", 8), ("srsm", 4), ("srsm", 15), ("pairs", 6)]
)
def test_every_weight_fits_the_width_and_the_model_still_works(toy_manifest, recipe, bits):
    sizes = {"words": 16, "topics": 8} if recipe in WORD_RECIPES else {}
    model = timbrel.train(toy_manifest, recipe=recipe, weight_bits=bits, **sizes)
    layers = [each.weights for each in model.program.operations if isinstance(each, op.Grouped)]
    widths = [int(np.max(weights ^ weights >> 15)).bit_length() + 1 for weights in layers]
    assert max(widths) == bits == model.program.weight_bits == model.settings.weight_bits

    clips = load_clips(toy_manifest)
    turns = [clip.samples() for clip in clips]
    results = model.backend("fixed")(turns)
    assert [model.labels[result.best] for result in results] == [clip.label for clip in clips]
    assert c_backend(model)(turns[:3]) == results[:3]


def test_feedback_beats_rounding_each_weight_on_its_own(toy_manifest, toy_model):
    turns = read_turns(load_clips(toy_manifest))
    context = Draft(turns).add(toy_model.network["context"])
    layer = toy_model.network["projection"]
    real = layer.real_weights, layer.real_biases
    plain = Dense.quantise("plain", [context], *real, bits=5, step=layer.steps[0])
    ours = requantise(toy_model.network, turns, 5)["projection"]

    def error(stage):
        return np.var(stage.golden(context.words)[0] * stage.steps - layer.reference(context.real))

    assert error(ours) < 0.8 * error(plain)


def test_a_width_that_a_layer_cannot_take_is_refused(toy_manifest):
    with pytest.raises(timbrel.TimbrelError, match=r"stage '\w+' are too large for 4 bits"):
        timbrel.train(toy_manifest, weight_bits=4)

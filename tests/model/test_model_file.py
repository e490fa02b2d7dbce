import numpy as np
import pytest
import safetensors.numpy

import timbrel
from timbrel import model_file
from timbrel.frontend import definition
from timbrel.recipes import RECIPES
from timbrel.settings import WORD_RECIPES
from timbrel.stages.dense import Dense
from timbrel.synthetic import babble

CASES = [{"recipe": name} for name in RECIPES] + [
    {"recipe": "vq", "target": "pitch"},
    {"recipe": "vq", "target": "pitch", "binary": True},
]


@pytest.mark.parametrize("options", CASES, ids=lambda case: "-".join(map(str, case.values())))
def test_every_recipe_comes_back_whole(toy_manifest, tmp_path, options):
    sizes = {"words": 16} if options["recipe"] in WORD_RECIPES else {}
    model = timbrel.train(toy_manifest, **options, **sizes)
    model.save(tmp_path / "first")
    loaded = timbrel.load(tmp_path / "first")
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert (loaded.settings, loaded.target) == (model.settings, model.target)
    audio = babble(1, 150) << 8, definition.RATE
    assert loaded.predict(*audio) == model.predict(*audio)
    exact = model.predict(*audio, "float").logits
    assert loaded.predict(*audio, "float").logits == pytest.approx(exact, abs=1e-3)


def test_a_changed_bit_or_a_cut_anywhere_is_refused(toy_model, tmp_path):
    path = tmp_path / "model"
    toy_model.save(path)
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    header = int.from_bytes(whole[:8], "little")
    for at in [*range(8), *rng.integers(header, size=300), *rng.integers(len(whole), size=50)]:
        flipped = bytearray(whole)
        flipped[at] ^= 1 << rng.integers(8)
        for damaged in (flipped, whole[:at]):
            path.write_bytes(damaged)
            with pytest.raises(timbrel.TimbrelError, match=r"damaged|newer"):
                timbrel.load(path)


@pytest.mark.parametrize(
    ("module", "name", "value", "message"),
    [
        (model_file, "FORMAT_VERSION", 99, "version 99 needs a newer Timbrel"),
        (definition, "HOP", 80, "another front end"),
        (model_file, "asdict", lambda _: {"unheard_of": 1}, "from another version"),
        (Dense, "__name__", "Wormhole", "Wormhole stage needs a newer"),
    ],
)
def test_a_file_of_another_version_is_refused(toy_model, tmp_path, module, name, value, message):
    original = getattr(module, name)
    setattr(module, name, value)
    try:
        toy_model.save(tmp_path / "model")
    finally:
        setattr(module, name, original)
    with pytest.raises(timbrel.TimbrelError, match=message):
        timbrel.load(tmp_path / "model")


def test_other_files_are_named_for_what_they_are_not(toy_manifest, tmp_path):
    safetensors.numpy.save_file({"x": np.zeros(3)}, tmp_path / "foreign")
    for path in (tmp_path / "foreign", toy_manifest):
        with pytest.raises(timbrel.TimbrelError, match="not a Timbrel model"):
            timbrel.load(path)
    with pytest.raises(timbrel.TimbrelError, match="no such model file"):
        timbrel.load(tmp_path)

import json
from dataclasses import replace

import numpy as np
import pytest

import timbrel
from timbrel.data.corpus import load_clips
from timbrel.topics.figures import write_figures
from timbrel.topics.interpretation import interpret, normalised_pmi


@pytest.mark.parametrize("recipe", ["lda", "srsm"])
def test_each_label_gets_a_topic_of_its_own(cli, toy_manifest, tmp_path, recipe):
    timbrel.train(toy_manifest, recipe=recipe, words=32, topics=8).save(tmp_path / "m")
    code, out, _ = cli("topics", tmp_path / "m", toy_manifest, "-o", tmp_path, "--json")
    assert code == 0
    assert len({top["topic"] for top in json.loads(out).values()}) == 3
    for name in "npmi.png", "spectra.png":
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    # The lowest band lies below all voices but the deepest.
    numbers = json.loads((tmp_path / "topics.json").read_text())
    lowest = dict(zip(numbers["labels"], np.mean(numbers["spectra_db"], axis=1)[:, 0], strict=True))
    assert lowest["neutral"] > lowest["angry"] + 10


def test_the_shipped_model_is_interpreted_for_one_speaker(cli, toy_manifest, tmp_path):
    code, out, _ = cli("topics", "emodb", toy_manifest, "-o", tmp_path, "--speaker", "01", "--json")
    assert (code, set(json.loads(out))) == (0, {"angry", "happy", "neutral"})


def test_npmi_is_that_of_equations_9_and_10():
    topics = np.array([[1, 1, 0.5], [1, 0, 0.5], [0, 0, 0.5], [0, 1, 0.5], [0, 1, 0.5]])
    npmi = normalised_pmi(topics, np.array([0, 0, 1, 1, 1]))
    np.testing.assert_allclose(npmi[:, [0, 2]], [[1, 0], [-1, 0]], atol=1e-12)
    assert npmi[0, 1] == pytest.approx(np.log(0.2 / (0.6 * 0.4)) / -np.log(0.2))


@pytest.mark.filterwarnings("error")
def test_labels_are_drawn_as_text(toy_model, toy_manifest, tmp_path):
    clips = [replace(clip, label=f"$\\{clip.label}$怒") for clip in load_clips(toy_manifest)[:6]]
    assert len(write_figures(interpret(toy_model, clips), tmp_path)) == 3


def test_what_cannot_be_interpreted_is_refused(toy_model, toy_manifest):
    clips = load_clips(toy_manifest)
    for model, data, speaker, complaint in [
        (timbrel.train(clips, recipe="vq", words=8), clips, None, "no topics"),
        (toy_model, clips, "nobody", "no clip has the speaker"),
        (toy_model, clips[:3], None, "two labels"),
        (toy_model, [replace(clips[0], label="")], None, "no label"),
    ]:
        with pytest.raises(timbrel.TimbrelError, match=complaint):
            interpret(model, data, speaker)

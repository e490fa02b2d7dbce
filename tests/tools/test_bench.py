import numpy as np
import pytest
import soundfile
from scipy import signal

import timbrel
from timbrel.audio import FULL_SCALE
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.frontend.definition import RATE
from timbrel.listening import TurnRule
from timbrel_tools.bench import channels, listening, scale
from timbrel_tools.bench.costs import command_cost
from timbrel_tools.bench.perplexity import perplexity
from timbrel_tools.bench.tables import fill, table


def test_a_table_replaces_only_its_own_place(tmp_path):
    page = tmp_path / "page.md"
    text = "a\n<!-- one -->\nold\n<!-- /one -->\n<!-- two -->\nkept\n<!-- /two -->\n"
    page.write_text(text)
    fill(page, "one", table(["x"], [[r"\1"]]))
    assert page.read_text() == text.replace("old", "| x |\n| --- |\n| \\1 |")
    with pytest.raises(timbrel.TimbrelError, match="no place"):
        fill(page, "three", "")


def test_perplexity_counts_the_words_that_a_topic_leaves_open():
    counts = np.kron(np.eye(2, dtype=int), np.full(4, 500))
    assert perplexity(np.ones((2, 8)), counts) == pytest.approx(8)
    assert perplexity(counts + 1e-6, counts) == pytest.approx(4, abs=0.01)


def test_a_weighting_is_the_standards():
    gains = channels.a_weighting(np.array([100, 1000, 2500, 10_000.0]))
    assert 20 * np.log10(gains) == pytest.approx([-19.1, 0, 1.3, -2.5], abs=0.06)


@pytest.mark.parametrize("name", channels.CAPSULES)
def test_a_microphone_has_its_noise_level_band_and_offset(name):
    capsule, rng = channels.CAPSULES[name], np.random.default_rng(0)

    def heard(hertz):
        tone = np.sqrt(2) * np.sin(2 * np.pi * hertz * np.arange(2 * RATE) / RATE)
        return capsule.words(tone, rng)[1000:-1000] / FULL_SCALE

    hertz, density = signal.welch(heard(0), capsule.rate)
    noise = np.sum(density * channels.a_weighting(hertz) ** 2) * hertz[1]
    assert 10 * np.log10(noise) == pytest.approx(capsule.noise_dbfs, abs=0.3)
    assert heard(0).mean() == pytest.approx(capsule.offset, abs=1e-5)
    levels = [20 * np.log10(heard(hertz).std()) for hertz in (60, 1000, 6700)]
    assert levels == pytest.approx([-63, -60, -60], abs=0.3)


@pytest.mark.parametrize(
    ("rule", "found", "split", "false"),
    [(TurnRule(), 100, 0, 0), (TurnRule(longest=0.3), 0, 6, 0), (TurnRule(pause=5), 0, 0, 1)],
)
def test_turns_are_counted_as_found_split_or_false(
    toy_manifest, toy_model, rule, found, split, false
):
    models = dict.fromkeys(load_clips(toy_manifest)[::6], toy_model)
    figures = listening.hear(models, rule)["noise"]
    assert (figures.found, figures.split, figures.false_turns) == (found, split, false)
    assert (figures.stream_ua == 0) == bool(false)


def test_no_clip_is_labelled_by_a_model_that_heard_its_speaker(toy_manifest):
    clips, settings = load_clips(toy_manifest), timbrel.Settings("vq", words=16)
    models = listening.held_out_models(clips, settings)
    assert models.keys() == set(clips)
    assert all(clip.speaker not in model.training["speakers"] for clip, model in models.items())


def test_the_many_clips_all_differ(toy_manifest, tmp_path):
    scale.write_many(load_clips(toy_manifest)[:2], 7, tmp_path / "many.csv")
    assert len({turn.digest for turn in read_turns(load_clips(tmp_path / "many.csv"))}) == 7


@pytest.mark.full
def test_default_keeps_its_accuracy_on_a_stream_and_through_each_microphone(corpora):
    models = listening.held_out_models(load_clips(corpora / "emodb"), timbrel.Settings("default"))
    drawn = listening.draws(models).items()
    figures = {name: listening.Figures(*np.mean(each, axis=0)) for name, each in drawn}
    noise = figures.pop("noise")
    assert noise.found >= 97 and noise.false_turns <= 1
    assert noise.stream_ua >= noise.cut_ua - 3
    for heard in figures.values():
        assert min(heard.cut_ua, heard.stream_ua) >= heard.files_ua - 3


@pytest.mark.full
@pytest.mark.parametrize("options", [[], ["--segment"]])
def test_two_hours_take_under_500_mb(toy_manifest, tmp_path, options):
    scale.write_long(load_clips(toy_manifest), 7200, tmp_path / "long.wav")
    assert soundfile.info(tmp_path / "long.wav").duration == 7200
    assert command_cost("predict", "emodb", tmp_path / "long.wav", *options).megabytes < 500

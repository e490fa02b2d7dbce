from dataclasses import replace

import numpy as np
import pytest
from random_models import voice

import timbrel
from timbrel.augmentation import SPEEDS, perturb
from timbrel.contours import examples
from timbrel.contours.branches import CONFIDENCE, Branches, confidence
from timbrel.data.corpus import load_clips
from timbrel.data.turns import make_turn, read_turns
from timbrel.errors import TimbrelError
from timbrel.frontend import definition as d
from timbrel.program import operations as op
from timbrel.program.machine import Machine
from timbrel.settings import Settings
from timbrel.synthetic import babble
from timbrel.target import Target
from timbrel.training import fit, make_task

PITCHES = {"neutral": 112, "happy": 184, "angry": 294}


@pytest.fixture(scope="module")
def turns(toy_manifest):
    return read_turns(load_clips(toy_manifest))


@pytest.fixture(scope="module")
def model(turns):
    return fit(turns, Settings("default"))


def task_of(turns):
    settings = Settings("default")
    return make_task(turns, Target.fit([turn.clip for turn in turns], settings), settings)


def predictions(model, shift=0):
    voices = (babble(0.9, pitch, seed=100) >> shift for pitch in PITCHES.values())
    return [model.prediction(model.backend("fixed")([samples])) for samples in voices]


@pytest.mark.parametrize("shift", [0, 7])
def test_it_labels_new_voices_at_any_level(model, shift):
    assert [each.label for each in predictions(model, shift)] == list(PITCHES)


def test_the_network_is_the_one_that_was_trained(turns):
    task = task_of(turns)
    made = examples.make_examples(turns, seed=0)
    branches = Branches.fit(task, made, np.arange(len(turns)))
    expected = confidence(task, made) * branches.outputs([each[0] for each in made])
    network = fit(turns, task.settings).network
    logits = [network.golden(turn.frames, turn.speech)[0]["logits"][0] for turn in turns]
    np.testing.assert_allclose(logits * network["logits"].steps, expected, atol=0.2)


def test_its_program_gives_the_golden_logits_and_fits_the_up5k(model):
    program, trace = model.program, model.golden(voice())
    machine = Machine(program.vector_size, program.sums_size)
    logits = machine.run_turn(program, trace.signals["frames"], trace.signals["speech"])
    assert tuple(logits) == trace.result.logits
    assert program.vector_size <= 2048
    assert not any(isinstance(each, op.MultiplySums) for each in program.operations)


def test_a_seed_gives_one_file_whatever_was_trained_before(turns, model, tmp_path):
    def saved(model):
        model.save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    assert saved(fit(turns, Settings("default", seed=1))) != saved(model)
    examples.make_examples(turns[::-2], seed=0)
    assert saved(fit(turns, Settings("default"))) == saved(model)


def test_head_words_and_topics_are_honoured(turns):
    model = fit(turns, Settings("default", head="vote", words=40, topics=3))
    assert model.network["words"].codewords.shape[:2] == (3, 40)
    assert len(model.network["topics"].steps) == 3
    assert model.network.stages[-2].name == "decisions"
    assert [each.label for each in predictions(model)] == list(PITCHES)


def test_it_predicts_a_number(turns):
    values = [each.value for each in predictions(fit(turns, Settings("default", target="pitch")))]
    np.testing.assert_allclose(values, list(PITCHES.values()), atol=25)


def test_it_has_no_published_form(toy_manifest):
    with pytest.raises(TimbrelError, match="published"):
        timbrel.train(toy_manifest, recipe="default", as_published=True)


def test_labels_that_do_not_carry_over_to_new_speakers_make_it_unsure(turns):
    task, made = task_of(turns), examples.make_examples(turns, seed=0)
    speakers = np.array([int(turn.clip.speaker) for turn in turns])
    assert confidence(task, made) > 1
    private = replace(task, y=(task.y + speakers) % 3)
    assert confidence(private, made) == pytest.approx(CONFIDENCE[0], abs=0.01)


def test_it_trains_on_one_clip_a_label_and_no_speakers(turns):
    few = [replace(turn, clip=replace(turn.clip, speaker="")) for turn in turns[:9:3]]
    model = fit(few, Settings("default"))
    for turn in few:
        best = model.golden_from_frames(turn.frames, turn.speech).result.best
        assert model.labels[best] == turn.clip.label


def test_copies_differ_but_keep_the_voice():
    def octaves(samples):
        turn = make_turn(None, samples)
        return np.median(turn.frames[turn.frames[:, d.VOICED] > 0, d.LOG_F0]) * d.STEPS[d.LOG_F0]

    samples, rng = babble(1, 180), np.random.default_rng(0)
    speeds = 2 ** (np.array([octaves(perturb(samples, rng)) for _ in range(30)]) - octaves(samples))
    np.testing.assert_allclose(np.percentile(speeds, [5, 95]), SPEEDS, atol=0.05)


def test_a_copy_of_the_longest_turn_is_one_turn():
    rng, samples = np.random.default_rng(0), np.resize(voice(), d.MAX_TURN)
    assert max(len(perturb(samples, rng)) for _ in range(4)) == d.MAX_TURN


def test_copies_outlast_a_fold_but_not_a_corpus(turns):
    def first_copy(some):
        return examples.make_examples(some, seed=7)[0][1]

    first = first_copy(turns[:3])
    first_copy(turns[1:4])
    assert first_copy(turns[:3]) is first
    first_copy(turns[4:7])
    assert first_copy(turns[:3]) is not first


def test_some_copies_are_long_turns(turns):
    made = examples.make_examples(turns, seed=0)
    ratios = np.array([len(e.contours) / len(each[0].contours) for each in made for e in each[1:]])
    assert 0.05 < np.mean(ratios > 1.6) < 0.2
    assert ratios.max() > 10


@pytest.mark.full
def test_new_speakers_of_real_speech_in_short_and_long_turns(corpora):
    clips = load_clips(corpora / "emodb" / "manifest.csv")
    held = [clip for clip in clips if clip.speaker in ("03", "08", "13")]
    model = timbrel.train([clip for clip in clips if clip not in held])
    joined = {}
    for clip in held:
        joined.setdefault((clip.speaker, clip.label), []).append(clip.samples())

    def accuracy(cases):
        return np.mean([model.predict(x << 8, d.RATE).label == label for x, label in cases])

    short = accuracy((clip.samples(), clip.label) for clip in held)
    assert short > 0.75
    long_turns = ((np.resize(np.hstack(x), 40 * d.RATE), key[1]) for key, x in joined.items())
    assert accuracy(long_turns) > short - 0.05

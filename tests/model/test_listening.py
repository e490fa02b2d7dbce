import json
import tracemalloc
from itertools import repeat

import numpy as np
import pytest
import soundfile

from timbrel import TimbrelError
from timbrel.frontend.definition import MAX_TURN, RATE
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import gate
from timbrel.listening import TurnRule, find_turns, listen
from timbrel.microphones import MICROPHONES
from timbrel.synthetic import babble

PAUSE = np.zeros(3 * RATE // 2, np.int32)
STREAM = np.r_[PAUSE, babble(1, 110), PAUSE, babble(2, 290, 1), PAUSE, babble(1, 180, 2)]
TIMES = [(1.5, 2.5), (4, 6), (7.5, 8.5)]


def test_turns_have_their_times_and_labels(toy_model):
    segments = list(listen(toy_model, [STREAM], TurnRule()))
    assert np.array([segment[:2] for segment in segments]) == pytest.approx(
        np.array(TIMES), abs=0.15
    )
    assert [segment.prediction.label for segment in segments] == ["neutral", "angry", "happy"]


@pytest.mark.parametrize("size", [1, 159, 400, 4001])
def test_chunking_changes_nothing(toy_model, size):
    stream, rule = STREAM[RATE : 5 * RATE], TurnRule(0.3, 0.6)
    blocks = np.split(stream, range(size, len(stream), size))
    assert list(listen(toy_model, blocks, rule)) == list(listen(toy_model, [stream], rule))


def test_long_turns_are_closed_and_no_speech_frame_is_lost(toy_model):
    turns = list(find_turns([STREAM], toy_model.tables, TurnRule(longest=0.5)))
    passed = np.concatenate([turn.first_frame + np.flatnonzero(turn.speech) for turn in turns])
    assert np.array_equal(passed, np.flatnonzero(gate(fixed_frames(STREAM, toy_model.tables))))
    assert max(turn.speech.sum() for turn in turns) == 50


def test_an_endless_stream_takes_constant_memory(toy_model):
    def peak(repeats):
        tracemalloc.start()
        turns = sum(1 for _ in listen(toy_model, repeat(STREAM, repeats), TurnRule()))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert turns == 3 * repeats
        return most

    assert peak(3) * 1.1 > peak(20)


@pytest.mark.parametrize("rule", [{"pause": 0}, {"pause": np.nan}, {"longest": 60}])
def test_a_rule_has_limits(rule):
    with pytest.raises(TimbrelError, match="must be from"):
        TurnRule(**rule)


@pytest.mark.parametrize(("hertz", "gain"), [(100, 0.5), (6000, 0.5), (10_000, 0), (15_000, 0)])
def test_a_doubled_microphone_keeps_speech_and_drops_what_would_alias(hertz, gain):
    words = np.rint(np.sin(np.arange(6400) * np.pi * hertz / RATE + 1) * 2**22).astype(np.int32)
    samples = MICROPHONES["sph0645"].samples(words)
    assert len(samples) == 3200
    assert samples[20:].std() / words.std() == pytest.approx(gain, abs=0.015)


class TestPredict:
    @pytest.fixture
    def predict(self, cli, toy_model, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        toy_model.save("m")
        soundfile.write("talk.wav", STREAM << 8, RATE, "PCM_24")
        soundfile.write("quiet.wav", PAUSE, RATE)
        (tmp_path / "empty.wav").touch()
        return lambda *arguments: cli("predict", "m", *arguments)

    def test_segments_come_with_times(self, predict, toy_model):
        code, out, _ = predict("talk.wav", "--segment", "--json")
        assert code == 0
        assert list(map(json.loads, out.splitlines())) == [
            {"path": "talk.wav", "start": start, "end": end, **prediction.summary()}
            for start, end, prediction in listen(toy_model, [STREAM], TurnRule())
        ]
        lines = [line.split("\t") for line in predict("talk.wav", "--segment")[1].splitlines()]
        assert [(round(2 * float(line[1])) / 2, line[3]) for line in lines] == [
            (1.5, "neutral"),
            (4, "angry"),
            (7.5, "happy"),
        ]

    def test_the_rule_can_be_set(self, predict):
        assert predict("talk.wav", "--segment", "--pause", 2)[1].count("\n") == 1
        assert predict("talk.wav", "--segment", "--longest", 0.5)[1].count("\n") >= 7

    @pytest.mark.parametrize("options", [[], ["--segment"]])
    def test_a_bad_file_does_not_lose_the_batch(self, predict, options):
        code, out, err = predict("empty.wav", "quiet.wav", "talk.wav", "--json", *options)
        statuses = [json.loads(line)["status"] for line in out.splitlines()]
        assert (code, err) == (1, "error: empty.wav: the file is empty\n")
        assert statuses[:3] == ["error", "no_speech", "ok"]

    @pytest.mark.parametrize(
        ("options", "cause"),
        [(["--pause", 1], "needs --segment"), (["--segment", "--backend", "float"], "fixed")],
    )
    def test_an_option_that_would_be_ignored_is_refused(self, predict, options, cause):
        code, out, err = predict("talk.wav", *options)
        assert (code, out) == (2, "") and cause in err

    def test_a_long_file_is_labelled_as_its_array_is(self, predict, toy_model):
        audio = np.resize(STREAM << 8, MAX_TURN + 10 * RATE)
        soundfile.write("long.wav", audio, RATE, "PCM_24")
        said = json.loads(predict("long.wav", "--json")[1])
        assert said == {"path": "long.wav", **toy_model.predict(audio, RATE).summary()}
        assert said["turns"] == 2

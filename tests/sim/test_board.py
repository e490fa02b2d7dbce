"""The iCEBreaker top at its pins."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from random_models import small_model, voice

import timbrel
from timbrel import TimbrelError
from timbrel.audio import FULL_SCALE, read_audio
from timbrel.frontend.definition import RATE
from timbrel.listening import TurnRule, find_turns
from timbrel.microphones import MICROPHONES
from timbrel_hw.boards.build import flash_contents
from timbrel_hw.device.device import Input
from timbrel_hw.device.link import Link, pack_samples, unpack_result, unpack_samples
from timbrel_hw.device.protocol import STATUS, Decoder, Reply, Request, encode
from timbrel_hw.engine.image import pack
from timbrel_sim.board import BOARD, IDLE, board_design, board_run
from timbrel_sim.cxxrtl import on_terminal
from timbrel_sim.simulators import find_simulator

FAULT, READY = 1, 2
RULE = TurnRule(pause=0.1, longest=0.3)


def in_flash(image):
    return flash_contents(b"", image, BOARD)


def of_another_shape(image):
    return replace(image, shape=replace(image.shape, classes=4)).sealed()


def replies(record):
    decoder = Decoder()
    messages = decoder.feed(bytes(list(record["board_sends"].values)))
    assert decoder.damaged == 0
    return {kind: [payload for each, payload in messages if each == kind] for kind in Reply}


def statuses(record):
    return [STATUS.from_bits(int.from_bytes(p, "little")) for p in replies(record)[Reply.STATUS]]


def booting(image):
    """Idle line, for as long as the flash takes to read: 16 cycles a byte against 120."""
    return [IDLE] * (len(image.data) * 16 // 120 + 100)


def play(design, *arguments, **options):
    return find_simulator("cxxrtl").run(design, [board_run(*arguments, **options)])[0]


@pytest.fixture(scope="module")
def image(toy_model):
    return pack(toy_model)


@pytest.fixture(scope="module")
def other_model(toy_model):
    *stages, last = toy_model.network.stages
    negated = replace(last, weights=-last.weights)
    return replace(toy_model, network=replace(toy_model.network, stages=(*stages, negated)))


@pytest.fixture(scope="module")
def uart_board(image):
    return board_design(image.shape, Input())


@pytest.fixture(scope="module")
def listening_board(image):
    return board_design(image.shape, Input(MICROPHONES["inmp441"], RULE))


def turn_messages(samples):
    parts = np.array_split(samples, 40)
    messages = [*(encode(Request.SAMPLES, pack_samples(p)) for p in parts), encode(Request.END)]
    return list(b"".join(messages))


def test_boots_from_flash_and_labels_a_turn(toy_model, image, uart_board):
    sent = booting(image) + turn_messages(voice())
    record = play(uart_board, in_flash(image), host_sends=sent, linger=150_000)
    expected = toy_model.golden(voice()).result
    assert [unpack_result(p) for p in replies(record)[Reply.RESULT]] == [(expected, image.crc)]
    assert [(s.loaded, s.damaged, s.microphone) for s in statuses(record)] == [(1, 0, 0)] * 41
    assert list(record["lit"].values) == [FAULT, READY, READY | expected.best + 1 << 2]


@pytest.mark.parametrize("harm", ["a flipped bit", "cut short", "another shape", "erased"])
def test_a_bad_image_never_gives_a_label(image, uart_board, harm):
    data = {
        "a flipped bit": image.data[:99] + bytes([image.data[99] ^ 4]) + image.data[100:],
        "cut short": image.data[:-7],
        "another shape": of_another_shape(image).data,
        "erased": b"",
    }[harm]
    sent = booting(image) + turn_messages(voice()[:500])
    record = play(uart_board, in_flash(replace(image, data=data)), host_sends=sent, linger=99_000)
    assert replies(record)[Reply.RESULT] == []
    assert {(s.loaded, s.refused) for s in statuses(record)} == {(0, 1)}
    assert list(record["lit"].values) == [FAULT]


def test_a_damaged_request_is_reported_and_not_obeyed(image, uart_board):
    unload = bytearray(encode(Request.UNLOAD))
    unload[2] ^= 1
    sent = [*booting(image), *unload, *encode(Request.HELLO)]
    record = play(uart_board, in_flash(image), host_sends=sent, linger=5000)
    assert [(s.damaged, s.loaded) for s in statuses(record)] == [(1, 1), (0, 1)]


def test_verify_and_new_weights_over_a_terminal(
    cli, toy_model, other_model, image, uart_board, tmp_path
):
    toy, other, wav = tmp_path / "toy.timbrel", tmp_path / "other.timbrel", tmp_path / "voice.wav"
    toy_model.save(toy)
    other_model.save(other)
    soundfile.write(wav, voice()[:6400] << 8, RATE, "PCM_24")
    with on_terminal(uart_board, board_run(in_flash(image))) as port:
        code, _, error = cli("verify", other, wav, "--port", port)
        assert (code, "another model" in error) == (2, True)
        assert cli("flash", "--weights", other, "--port", port)[0] == 0
        code, out, _ = cli("verify", other, wav, "--port", port, "--json")
        assert (code, json.loads(out)["labelled"], json.loads(out)["mismatches"]) == (0, 1, 0)
        code, _, error = cli("monitor", other, "--port", port)
        assert (code, "no microphone" in error) == (2, True)
        with Link(port) as link, pytest.raises(TimbrelError, match="another shape"):
            link.load(of_another_shape(replace(image, data=image.data[:-60])))


def found_results(model, samples, rule):
    turns = find_turns([samples], model.tables, rule)
    return [model.golden_from_frames(turn.frames, turn.speech).result for turn in turns]


@pytest.mark.parametrize("name", ["inmp441", "sph0645"])
def test_a_microphone_is_heard_as_its_golden_model_says(toy_model, image, name):
    microphone = MICROPHONES[name]
    speech = np.r_[voice() >> 6, np.zeros(RATE * 2 // 5, int)] - FULL_SCALE // 30
    speech[-3:] = FULL_SCALE - 1, -FULL_SCALE, FULL_SCALE - 1
    words = speech.repeat(1 + microphone.doubled)
    design = board_design(image.shape, Input(microphone, RULE))
    # The host asks for audio at once, and for the counters after the last word.
    sent = [*[IDLE] * 9, *encode(Request.LISTEN), *[IDLE] * 127_000, *encode(Request.LISTEN)]
    record = play(design, in_flash(image), words, sent, linger=50_000)

    samples = microphone.samples(words)
    heard = np.concatenate([unpack_samples(p) for p in replies(record)[Reply.AUDIO]])
    assert np.array_equal(heard[: len(samples)], samples)
    expected = found_results(toy_model, heard, RULE)
    assert [unpack_result(p)[0] for p in replies(record)[Reply.RESULT]] == expected
    assert [result.speech_frames for result in expected][:1] == [RULE.longest_frames]
    assert len(expected) > 1
    last = statuses(record)[-1]  # It counts from the status before.
    assert (last.microphone, last.overruns, last.clipped) == (1, 0, 3 << microphone.doubled)
    taken = record["words"].cycles
    assert taken[-1] - taken[-1 - len(words) // 2] == pytest.approx(len(speech) * 375, abs=1)


def test_monitor_over_a_terminal(cli, toy_model, other_model, image, listening_board, tmp_path):
    words = np.tile(np.r_[voice() >> 6, np.zeros(RATE // 3, int)], 8)
    toy_model.save(tmp_path / "toy.timbrel")
    other_model.save(tmp_path / "other.timbrel")
    with on_terminal(listening_board, board_run(in_flash(image), words)) as port:
        options = "--port", port, "--turns", 1
        wav = tmp_path / "heard.wav"
        code, out, _ = cli("monitor", tmp_path / "toy.timbrel", *options, "--json", "--record", wav)
        assert code == 0
        expected = [list(r.logits) for r in found_results(toy_model, words, RULE)]
        assert json.loads(out)["logits"] in expected
        assert json.loads(out)["label"] in toy_model.labels
        recorded = soundfile.read(wav, dtype="int32")[0] >> 8
        assert np.ptp(recorded) > 0
        assert recorded.tobytes() in words.astype(np.int32).tobytes()

        code, out, error = cli("monitor", tmp_path / "other.timbrel", *options)
        assert (code, "class " in out, "another model" in error) == (0, True, True)
        assert not any(label in out for label in toy_model.labels)
        code, _, error = cli("verify", tmp_path / "toy.timbrel", "--port", port)
        assert (code, "--input uart" in error) == (2, True)


def test_the_decoder_recovers_after_noise():
    good, rng = encode(Reply.RESULT, bytes(range(256))), np.random.default_rng(0)
    line = good[9:] + good + rng.bytes(300) + good + good[:50] + good[51:] + good
    decoder = Decoder()
    messages = [each for byte in line for each in decoder.feed(bytes([byte]))]
    assert messages == [(Reply.RESULT, bytes(range(256)))] * 3
    assert decoder.damaged >= 2


@pytest.mark.parametrize(
    "recipe", ["default", *(pytest.param(r, marks=pytest.mark.full) for r in ("srsm", "lda"))]
)
def test_the_synthesised_netlist_gives_the_golden_logits(corpora, verilator, toy_manifest, recipe):
    model, samples = (
        small_model(toy_manifest, recipe),
        read_audio(corpora / "emodb/wav/03a01Fa.wav"),
    )
    image, samples = pack(model), samples[2000:7600]
    expected = model.golden(samples).result
    assert expected.logits
    design = board_design(image.shape, Input(), netlist=True)
    run = board_run(
        in_flash(image), host_sends=booting(image) + turn_messages(samples), linger=150_000
    )
    (record,) = verilator.run(design, [run])
    assert [unpack_result(p) for p in replies(record)[Reply.RESULT]] == [(expected, image.crc)]


@pytest.mark.full
def test_the_shipped_model_listens_to_quiet_speech(corpora):
    model, rng, source = timbrel.load("emodb"), np.random.default_rng(0), Input.named("inmp441")
    clips = [read_audio(corpora / f"emodb/wav/{n}.wav") for n in ("03a01Fa", "08a02Tb", "13a01Wb")]
    at_level = [clip / clip.std() * FULL_SCALE * 10 ** (-60 / 20) for clip in clips]
    speech = np.concatenate([np.pad(clip, (RATE // 10, RATE * 13 // 10)) for clip in at_level])
    words = np.rint(rng.normal(speech, FULL_SCALE * 10 ** (-85 / 20))).astype(int)
    image = pack(model)
    record = play(board_design(image.shape, source), in_flash(image), words, linger=200_000)
    expected = found_results(model, source.microphone.samples(words), source.rule)
    assert sum(bool(result.logits) for result in expected) == len(clips)
    assert [unpack_result(p) for p in replies(record)[Reply.RESULT]] == [
        (result, image.crc) for result in expected
    ]

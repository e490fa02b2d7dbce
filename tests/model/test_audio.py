"""Ordinary files and arrays give the clean file's samples, or one line that names the cause."""

import os
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr

from timbrel import TimbrelError, audio_file
from timbrel.audio import FULL_SCALE, gather_turns, read_audio, read_blocks, split_turns, to_samples
from timbrel.data.corpus import load_clips
from timbrel.frontend.definition import MAX_TURN, RATE
from timbrel.synthetic import babble

PCM = (babble(1.5, 180) >> 8).astype(np.int16)
CLEAN, VOICE = PCM.astype(np.int32) << 8, PCM / 32768


@pytest.fixture
def saved(tmp_path):
    def save(name, audio=VOICE, rate=RATE, *form, **named):
        soundfile.write(tmp_path / name, audio, rate, *form, **named)
        return tmp_path / name

    return save


def snr(samples):
    return 10 * np.log10(
        np.sum(VOICE**2) / np.sum((samples[: len(VOICE)] / FULL_SCALE - VOICE) ** 2)
    )


def refusal(path, *span):
    with pytest.raises(TimbrelError) as raised:
        read_audio(path, *span)
    assert str(raised.value).startswith(f"{path}: ") and "\n" not in str(raised.value)
    return str(raised.value).removeprefix(str(path))


@pytest.mark.parametrize(
    ("name", "subtype", "container"),
    [
        *(("a.wav", subtype, "WAV") for subtype in ("PCM_16", "PCM_24", "PCM_32")),
        ("a.wav", "FLOAT", "WAV"),
        ("a.wav", "DOUBLE", "WAV"),
        ("extensible.wav", "PCM_24", "WAVEX"),
        ("extensible.wav", "FLOAT", "WAVEX"),
        ("large.wav", "PCM_16", "RF64"),
        ("UPPER.WAV", "PCM_16", "WAV"),
        ("é 中.FLAC", "PCM_24", "FLAC"),
        ("misnamed.mp3", "PCM_16", "WAV"),
    ],
)
def test_lossless_forms_give_the_same_samples(saved, name, subtype, container):
    audio = VOICE if subtype in ("FLOAT", "DOUBLE") else PCM
    assert np.array_equal(read_audio(saved(name, audio, RATE, subtype, format=container)), CLEAN)


@pytest.mark.parametrize(
    ("name", "subtype", "least_db"),
    [
        ("a.wav", "PCM_U8", 20),
        ("a.wav", "ULAW", 30),
        ("a.wav", "ALAW", 30),
        ("a.wav", "GSM610", 10),
        ("a.ogg", "VORBIS", 15),
        ("a.mp3", None, 15),
    ],
)
def test_lossy_forms_come_close(saved, name, subtype, least_db):
    assert snr(read_audio(saved(name, VOICE, RATE, subtype))) > least_db


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 32000, 44100, 48000, 96000])
def test_any_rate_gives_the_same_sound_and_label(saved, toy_model, rate):
    samples = read_audio(saved("a.wav", soxr.resample(VOICE, RATE, rate), rate, "PCM_24"))
    assert abs(len(samples) - len(VOICE)) <= 1
    assert snr(samples) > (25 if rate < RATE else 35)
    assert toy_model.golden(samples).result.best == toy_model.golden(CLEAN).result.best


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (1e-3, 1), (0, 1, -1, 0, 1, 0)])
def test_channels_that_are_dead_or_cancel_do_no_harm(saved, gains):
    path = saved("a.wav", np.outer(VOICE, gains), RATE, "FLOAT")
    assert np.array_equal(read_audio(path), CLEAN)


def test_a_channel_stuck_at_an_offset_is_dead():
    assert np.array_equal(to_samples(np.c_[np.full(len(VOICE), 0.9), VOICE], RATE), CLEAN)


def test_a_wav_written_to_a_pipe_is_whole(saved):
    path = saved("a.wav", PCM)
    data = path.read_bytes()
    path.write_bytes(data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:])
    assert np.array_equal(read_audio(path), CLEAN)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_name_need_not_be_utf8(saved):
    path = saved("a.wav", PCM)
    assert np.array_equal(read_audio(path.rename(path.with_name(os.fsdecode(b"\xe9.wav")))), CLEAN)


@pytest.mark.parametrize("suffix", ["wav", "rf64", "aiff", "au", "flac", "ogg", "mp3"])
def test_a_truncated_file_is_named(saved, suffix):
    path = saved(f"a.{suffix}", np.tile(VOICE, 4))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert "truncated" in refusal(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", b"", "empty"),
        ("a.wav", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        ("._a.wav", b"\0\5\x16\7\0\2\0\0Mac OS X", "macOS"),
        ("a.wav", b"<html>Not Found</html>", "not readable as audio"),
        ("a.wav", b"RIFF\0\0", "not readable as audio"),
        ("a.raw", bytes(1000), "save them as WAV"),
    ],
)
def test_what_is_not_audio_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_other_faults_are_named(saved, tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.wav")
    assert "folder" in refusal(tmp_path)
    assert "no samples" in refusal(saved("a.wav", VOICE[:0]))
    assert "NaN" in refusal(saved("a.wav", np.r_[VOICE, np.nan], RATE, "FLOAT"))
    assert "full scale is 1" in refusal(saved("a.wav", VOICE * 32768, RATE, "FLOAT"))
    assert "sample rate" in refusal(saved("a.wav", VOICE, 16))
    assert "before its start" in refusal(saved("a.wav"), 2)
    assert "no samples lie" in refusal(saved("a.wav"), 1, 0.5)


def test_a_part_is_cut_by_seconds(saved):
    path = saved("a.flac", PCM)
    assert np.array_equal(read_audio(path, 0.25, 1), CLEAN[4000:16000])
    assert np.array_equal(read_audio(path, 1, 9), CLEAN[16000:])


def test_a_folder_takes_upper_case_and_leaves_out_macos_notes(saved, tmp_path):
    (tmp_path / "sad").mkdir()
    (tmp_path / "sad/._A.WAV").write_bytes(b"\0\5\x16\7")
    path = saved("sad/A.WAV")
    assert [clip.path for clip in load_clips(tmp_path)] == [path]


@pytest.mark.parametrize(
    "array",
    [
        PCM,
        PCM.astype(">i2"),
        PCM.astype(np.int32) << 16,
        VOICE,
        VOICE.astype(np.float32),
        VOICE.tolist(),
        VOICE[:, None],
        np.c_[PCM, PCM],
        np.array([VOICE, VOICE]).T,
    ],
)
def test_arrays_of_any_type_give_one_answer(toy_model, array):
    before = np.array(array)
    assert np.array_equal(to_samples(array, RATE), CLEAN)
    assert toy_model.predict(array, RATE) == toy_model.predict(PCM, RATE)
    assert np.array_equal(array, before)


@pytest.mark.parametrize(
    ("array", "rate", "cause"),
    [
        (PCM.astype(np.float32), RATE, "full scale is 1"),
        (PCM.tolist(), RATE, "no known scale"),
        (np.r_[VOICE, np.inf], RATE, "infinity"),
        (np.r_[np.nan, VOICE], RATE, "NaN"),
        (np.array([VOICE, VOICE]), RATE, r"\[time, channels\]"),
        (VOICE[:, None, None], RATE, r"\[time, channels\]"),
        (VOICE, 16, "sample rate"),
    ],
)
def test_ambiguous_arrays_are_refused(array, rate, cause):
    with pytest.raises(TimbrelError, match=cause):
        to_samples(array, rate)


def test_float_a_little_past_full_scale_is_turned_down_not_clipped():
    assert to_samples([0.5, -2.0, 1.0], RATE).tolist() == [2**21, -(2**23), 2**22]


@pytest.mark.parametrize("rate", [RATE, 44100])
def test_no_samples_are_too_short(toy_model, rate):
    assert toy_model.predict(np.zeros((0, 2)), rate).status == "too_short"


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [
        ("a.wav", 44100, "FLOAT"),
        ("a.flac", 8000, None),
        ("a.mp3", RATE, None),
        ("a.ogg", 22050, None),
    ],
)
def test_the_size_of_a_block_changes_nothing(saved, monkeypatch, name, rate, subtype):
    # The second channel cancels the first only on the whole, and the peak comes last.
    audio = np.c_[VOICE, VOICE * np.where(np.arange(len(VOICE)) < 4000, 1, -1)]
    audio[-1] = 1.5 if subtype else 0
    path = saved(name, audio, rate, subtype)
    whole = read_audio(path)
    monkeypatch.setattr(audio_file, "BLOCK", 1234)
    blocks = list(read_blocks(path))
    assert len(blocks) > 10 and np.array_equal(np.concatenate(blocks), whole)


def test_a_late_fault_is_found_before_the_first_block(saved, monkeypatch):
    monkeypatch.setattr(audio_file, "BLOCK", 1000)
    with pytest.raises(TimbrelError, match="NaN"):
        next(read_blocks(saved("a.wav", np.r_[VOICE, np.nan], RATE, "FLOAT")))


def test_blocks_take_constant_memory(saved, monkeypatch):
    monkeypatch.setattr(audio_file, "BLOCK", 4096)
    path = saved("a.wav", np.tile(np.c_[PCM, PCM], (40, 1)), 32000)
    tracemalloc.start()
    assert sum(map(len, read_blocks(path))) == 20 * len(PCM)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 8


@pytest.mark.parametrize(
    "lengths", [[0], [5], [MAX_TURN], [MAX_TURN, 1], [MAX_TURN, MAX_TURN], [MAX_TURN, MAX_TURN, 7]]
)
def test_long_audio_is_split_at_the_same_places_however_it_comes(lengths):
    samples = np.arange(sum(lengths), dtype=np.int32)
    for turns in split_turns(samples), list(gather_turns(np.array_split(samples, 7))):
        assert list(map(len, turns)) == lengths
        assert np.array_equal(np.concatenate(turns), samples)

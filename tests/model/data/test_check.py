import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from timbrel import TimbrelError
from timbrel.data.check import check
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.frontend.definition import MAX_TURN, RATE
from timbrel.synthetic import babble


@pytest.fixture
def clips(toy_manifest):
    return load_clips(toy_manifest)


def test_sound_data_is_counted_and_has_nothing_wrong(toy_manifest):
    assert check(toy_manifest) == {
        "clips": 36,
        "speakers": 4,
        "labels": {"angry": 12, "happy": 12, "neutral": 12},
        "seconds": pytest.approx(36 * 0.9),
        "problems": [],
        "warnings": [],
    }


def test_every_problem_is_listed_by_row_and_none_is_dropped_silently(clips, tmp_path):
    (tmp_path / "empty.wav").touch()
    clips[0] = replace(clips[0], path=tmp_path / "missing.wav")
    clips[1] = replace(clips[1], path=tmp_path / "empty.wav")
    clips[2] = replace(clips[2], label="")
    missing, empty, unlabelled = check(clips)["problems"]
    assert "row 2: " in missing and "missing.wav: No such file" in missing
    assert "row 3: " in empty and "empty.wav: " in empty
    assert "row 4: " in unlabelled and unlabelled.endswith("has no label")
    with pytest.raises(TimbrelError, match=r"row 2: .*missing.wav.*\(and 1 more"):
        read_turns(clips)


def test_what_may_mislead_evaluation_is_warned_of(clips, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(RATE), RATE)
    copy = Clip(shutil.copy(clips[0].path, tmp_path / "copy.wav"), "rare", "03")
    summary = check([*clips, Clip(tmp_path / "silence.wav", "happy"), copy])
    silence, duplicate, thin, no_speaker = summary["warnings"]
    assert silence.endswith("silence.wav: no_speech")
    assert duplicate.endswith(f"copy.wav has the same audio as {clips[0].path}")
    assert thin == "label 'rare' has only 1 of the 3 speakers it needs"
    assert "silence.wav has no speaker" in no_speaker
    assert not summary["problems"]


def test_data_for_regression_needs_no_labels(clips):
    summary = check([replace(clip, label="") for clip in clips[:18]])
    assert summary["problems"] == summary["warnings"] == []


def test_a_long_clip_is_split_into_turns_and_not_cut_off(tmp_path):
    samples = np.tile(babble(1, 150, seed=0), 62)
    soundfile.write(tmp_path / "long.wav", samples << 8, RATE, "PCM_24")
    first, second = read_turns([Clip(tmp_path / "long.wav", start=0.5)])
    assert (first.length, second.length) == (MAX_TURN, 1.5 * RATE)
    np.testing.assert_array_equal(second.samples(), samples[MAX_TURN + RATE // 2 :])

import csv

import numpy as np
import pytest
import soundfile

from timbrel import TimbrelError, audio_file, features
from timbrel.frontend import definition as d
from timbrel.frontend.gate import gate
from timbrel.frontend.reference import float_frames
from timbrel.synthetic import babble

SAMPLES = np.pad(babble(1.2, 150), (0, 4000))
AUDIO = SAMPLES << 8


def regression(x):
    x = np.pad(x, 2, mode="edge")
    return (x[3:-1] - x[1:-3] + 2 * (x[4:] - x[:-4])) / 10


def test_frames_hold_what_their_names_say():
    table, static = features.frames(AUDIO, d.RATE), float_frames(SAMPLES)
    column = dict(zip(features.FRAME_NAMES, table.T, strict=True))
    assert column["time"][:2].tolist() == [0.0125, 0.0225]
    assert np.array_equal(table[:, 1 : 1 + d.COLUMNS], static)
    assert np.array_equal(features.mfcc(AUDIO, d.RATE), static[:, :12])
    assert column["mfcc3_delta"] == pytest.approx(regression(column["mfcc3"]))
    assert column["zcr_delta2"][2:-2] == pytest.approx(regression(column["zcr_delta"])[2:-2])
    assert column["speech"].tolist() == [*gate(static / d.STEPS)[4:], *[0] * 4]


@pytest.mark.parametrize("count", [0, 1, 3, 9])
def test_a_few_frames_have_a_row_each(count):
    audio = AUDIO[: d.FRAME + (count - 1) * d.HOP]
    assert features.frames(audio, d.RATE).shape == (count, len(features.FRAME_NAMES))


@pytest.mark.parametrize("name", ["frames", "is09"])
def test_files_read_in_blocks_give_what_arrays_give(tmp_path, monkeypatch, name):
    paths = [tmp_path / '100%s, "é".wav', tmp_path / "b.wav"]
    tables = []
    for path, audio in zip(paths, [AUDIO, AUDIO[5000:]], strict=True):
        soundfile.write(path, audio, d.RATE, "PCM_24")
        tables.append(np.atleast_2d(getattr(features, name)(audio, d.RATE)))
    owners = np.repeat(list(map(str, paths)), list(map(len, tables))).tolist()
    expected = pytest.approx(np.vstack(tables), rel=1e-4, abs=1e-4)
    monkeypatch.setattr(audio_file, "BLOCK", 777)
    monkeypatch.setattr(features, "_MANY_FRAMES", 0)

    features.write_features(paths, name, tmp_path / "f.npz")
    with np.load(tmp_path / "f.npz") as archive:
        names = archive["names"].tolist()
        assert archive["path"].tolist() == owners and archive["features"] == expected
    features.write_features(paths, name, tmp_path / "f.csv")
    header, *rows = csv.reader((tmp_path / "f.csv").read_text("utf-8").splitlines())
    assert header == ["path", *names] and [row[0] for row in rows] == owners
    assert np.array([row[1:] for row in rows], float) == expected


@pytest.mark.parametrize("output", ["f.csv", "f.npz"])
def test_a_bad_file_is_named_and_leaves_the_old_output(tmp_path, output):
    soundfile.write(tmp_path / "good.wav", AUDIO, d.RATE)
    soundfile.write(tmp_path / "brief.wav", AUDIO[:100], d.RATE)
    (tmp_path / output).write_text("old")
    with pytest.raises(TimbrelError, match=r"brief\.wav: too short"):
        features.write_features(sorted(tmp_path.glob("*.wav"))[::-1], "frames", tmp_path / output)
    assert (tmp_path / output).read_text() == "old" and len(list(tmp_path.iterdir())) == 3

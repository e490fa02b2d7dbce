"""IEMOCAP, SEMAINE and CREMA-D are read from small trees written here, not from the corpora."""

import numpy as np
import pytest
import soundfile

import timbrel
from timbrel.data.corpus import audio_files, load_clips
from timbrel.data.layouts.named import read_named
from timbrel.errors import TimbrelError
from timbrel.evaluation.splits import assign_folds
from timbrel.synthetic import babble

LISTING = """\
% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]

[1.2000 - 3.1000]\tSes02F_script01_1_F000\tneu\t[2.5000, 2.0000, 3.0000]
C-E2:\tNeutral;\t()
A-E3:\tval 3; act 2; dom  2;\t()

[4.0000 - 5.5000]\tSes02F_script01_1_M000\texc\t[4.5000, 4.0000, 3.5000]
[6.0000 - 7.5000]\tSes02F_script01_1_M001\txxx\t[3.0000, 3.0000, 3.0000]
[8.0000 - 9.5000]\tSes02F_script01_1_F001\tfru\t[2.0000, 3.0000, 3.0000]
"""
WORDS = """\
---recording 1 session 1 turn 1---
0 400 <HELLO>
400 1000 <THERE>
.
---recording 1 session 1 turn 2---
.
---recording 1 session 1 turn 3---
1000 2000 <AGAIN>
.
---recording 1 session 1 turn 4---
2500 2900 <UNRECORDED>
.
"""


def write(folder, files):
    for name, text in (
        files.items() if isinstance(files, dict) else dict.fromkeys(files, "").items()
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def described(folder):
    return [(c.path.relative_to(folder).as_posix(), c.label, c.speaker) for c in load_clips(folder)]


@pytest.mark.parametrize("corpus", ["emodb", "ravdess"])
def test_file_names_give_what_the_manifest_gives(corpora, corpus):
    def facts(clips):
        rows = zip(clips, assign_folds(clips), strict=True)
        return {(c.path, c.label, c.speaker, c.columns.get("intensity"), fold) for c, fold in rows}

    folder = corpora / corpus
    assert facts(read_named(folder, audio_files(folder))) == facts(load_clips(folder))


def test_crema_d_is_read_once_and_as_wav(tmp_path):
    names = ["1001_DFA_ANG_XX", "1001_IEO_FEA_HI", "1040_ITH_SAD_X"]
    write(tmp_path, [f"Audio{kind.upper()}/{n}.{kind}" for n in names for kind in ("wav", "mp3")])
    assert described(tmp_path) == [
        ("AudioWAV/1001_DFA_ANG_XX.wav", "angry", "1001"),
        ("AudioWAV/1001_IEO_FEA_HI.wav", "fearful", "1001"),
        ("AudioWAV/1040_ITH_SAD_X.wav", "sad", "1040"),
    ]


def test_ravdess_leaves_out_copies_hidden_files_and_with_a_warning_songs(tmp_path, caplog):
    speech = ["Actor_01/03-01-05-02-01-01-01.wav", "Actor_02/03-01-05-01-01-01-02.wav"]
    song, hidden = "Actor_01/03-02-05-02-01-01-01.wav", "Actor_01/._03-01-06-02-01-01-01.wav"
    write(tmp_path, [*speech, f"copy/{speech[0]}", song, hidden])
    assert described(tmp_path) == [(speech[1], "angry", "02"), (speech[0], "angry", "01")]
    assert song in caplog.text


def test_folders_of_labels_name_a_corpus_and_keep_its_speakers(tmp_path):
    write(tmp_path, ["high/03a01Wa.wav", "high/08a01Fa.WAV", "low/03a01Nc.wav", "low/mine.wav"])
    assert [row[1:] for row in described(tmp_path)] == [
        *[("high", "03"), ("high", "08"), ("low", "03"), ("low", "")]
    ]


def test_folders_of_speakers_are_not_labels(tmp_path):
    write(tmp_path, ["03/03a01Wa.wav", "03/03a01Nc.wav", "08/08a01Wa.wav"])
    assert [label for _, label, _ in described(tmp_path)] == ["neutral", "angry", "angry"]


def test_a_folder_per_label(tmp_path):
    write(tmp_path, ["glad/a.wav", "glum/deep/b.flac", "glum/notes.txt"])
    assert described(tmp_path) == [("glad/a.wav", "glad", ""), ("glum/deep/b.flac", "glum", "")]
    with pytest.raises(TimbrelError, match="a folder per label"):
        load_clips(write(tmp_path, ["loose.wav"]))


@pytest.mark.parametrize("text", [LISTING, "\ufeff" + LISTING.replace("\n", "\r\n")])
def test_iemocap_keeps_four_classes_and_knows_who_speaks(tmp_path, text):
    listings = "release/Session2/dialog/EmoEvaluation"
    files = {"Ses02F_script01_1.txt": text, "Attribute/Ses02F_script01_1_e3_atr.txt": "other"}
    write(tmp_path / listings, files)
    audio = "release/Session2/sentences/wav/Ses02F_script01_1/Ses02F_script01_1"
    assert described(tmp_path) == [
        (f"{audio}_F000.wav", "neutral", "Ses02F"),
        (f"{audio}_M000.wav", "happy", "Ses02M"),
    ]
    ratings = {name: float(value) for name, value in load_clips(tmp_path)[0].columns.items()}
    assert ratings == {"rated_valence": 2.5, "rated_arousal": 2, "rated_dominance": 3}


def test_iemocap_names_a_line_that_it_cannot_read(tmp_path):
    write(tmp_path, {"Session2/dialog/EmoEvaluation/Ses02F_a.txt": LISTING.replace("\texc", "")})
    with pytest.raises(TimbrelError, match=r"Ses02F_a\.txt, line 7"):
        load_clips(tmp_path)


def trace(first, second):
    return "".join(f"{n / 50:.2f} {first if n < 50 else second}\n" for n in range(150))


@pytest.fixture
def semaine(tmp_path):
    for number in (1, 2):
        files = {
            "session.xml": f'<session recording="{number + 6}" character="Poppy"/>',
            "wordLevel_alignedTranscript_1_Poppy_user": WORDS,
            "wordLevel_alignedTranscript_1_Poppy_operator": WORDS.replace("400", "7"),
            "2008_Operator HeadMounted_Poppy.wav": "",
            "R1S1TUCPoDA.txt": trace(0.2, -0.4),
            "R2S1TUCPoDA.txt": trace(0.4, -0.8),
            "R1S1TOCPoDA.txt": trace(9, 9),
            "R1S1TUCPoDV.txt": trace(-0.1, 0.5),
            "R1S1TUCPoDAn.txt": trace(9, 9),
        }
        session = write(tmp_path / "Sessions" / str(number), files)
        voice = np.r_[babble(1, 250, number), babble(1, 110, number)] << 8
        soundfile.write(session / "2008_User HeadMounted_Poppy.wav", voice, 16_000)
    return tmp_path


def test_semaine_averages_the_raters_over_each_of_the_users_turns(semaine, caplog):
    clips = load_clips(semaine)
    assert [(c.speaker, c.start, c.end) for c in clips] == [
        *[("7", 0, 1), ("7", 1, 2), ("8", 0, 1), ("8", 1, 2)]
    ]
    ratings = [[float(c.columns[name]) for name in ("arousal", "valence")] for c in clips[:2]]
    np.testing.assert_allclose(ratings, [[0.3, -0.1], [-0.6, 0.5]])
    assert "counts as one speaker" in caplog.text
    model = timbrel.train(semaine, recipe="is09", target="arousal", binary=True)
    assert model.predict(clips[0].samples() << 8, 16_000).label == "high"


def test_semaine_follows_the_users_partition(semaine):
    write(semaine, {"sessions.csv": "path,speaker,split\nSessions/1,a,train\nSessions/2,b,test\n"})
    assert {(c.speaker, c.split) for c in load_clips(semaine)} == {("a", "train"), ("b", "test")}


def test_semaine_warns_of_a_session_without_ratings(semaine, caplog):
    write(semaine, ["Sessions/1/R1S1TUCPoDV.txt"])
    assert {clip.speaker for clip in load_clips(semaine)} == {"8"}
    assert "DV.txt is empty" in caplog.text
    assert "Sessions/1: left out" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Sessions/1/R1S1TUCPoDV.txt", "0.02 0.1\n0.04 high\n", "line 2"),
        ("Sessions/1/R1S1TUCPoDV.txt", "0.02\n", "a time and a rating"),
        ("Sessions/1/session.xml", "<session", "names no recording"),
        ("Sessions/1/2008_User HeadMounted_Poppy.wav", "", "not readable as audio"),
        ("sessions.csv", "path,speaker\nSessions/3,a\n", "no such session"),
    ],
)
def test_semaine_names_what_is_wrong(semaine, name, text, cause):
    with pytest.raises(TimbrelError, match=cause):
        load_clips(write(semaine, {name: text}))

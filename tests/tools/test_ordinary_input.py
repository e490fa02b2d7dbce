"""The command line, on what users really hand it."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from joblib import parallel_config

from timbrel.data.corpus import load_clips

SMALL = "--recipe", "srsm", "--words", 16, "--topics", 8
ODD = {"angry": '=SUM(A1),"x"', "happy": "\x1b[31m[bold]<b>é", "neutral": "{0}%s$\\$\u202e"}


def write_manifest(folder, rows, **form):
    with (folder / "manifest.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **form).writerows(rows)
    return folder / "manifest.csv"


def test_a_spreadsheets_manifest_trains_the_same_model(cli, toy_manifest, toy_model, tmp_path):
    shutil.copytree(toy_manifest.parent, tmp_path / "mes données")
    rows = [["My recordings", "", ""], [], [" File", "Emotion ", "SPEAKER"]]
    for n, clip in enumerate(load_clips(toy_manifest)):
        label = clip.label if n % 3 else f" {clip.label.upper()} "
        rows.append([f"mes données\\{clip.path.name}", label, clip.speaker])
    manifest = write_manifest(tmp_path, rows, delimiter=";")
    assert cli("train", manifest, "-o", tmp_path / "messy", *SMALL)[0] == 0
    toy_model.save(tmp_path / "clean")
    assert (tmp_path / "messy").read_bytes() == (tmp_path / "clean").read_bytes()


def test_odd_labels_and_paths_stay_text(cli, toy_manifest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [["path", "label", "speaker"]]
    for n, clip in enumerate(load_clips(toy_manifest)):
        path = shutil.copy(clip.path, f"@{n}\x1b[2J,'.wav")
        rows.append([path, ODD[clip.label], f"+{clip.speaker}\x07"])
    write_manifest(tmp_path, rows)
    for command in [
        ("train", ".", "-o", "m", *SMALL),
        ("data", "check", "."),
        ("evaluate", ".", "--predictions", "said.csv", *SMALL),
        ("predict", "m", path, "missing\x1b[2J.wav"),
        ("compare", "m", ".", "-o", "out"),
        ("topics", "m", ".", "-o", "out"),
        ("features", path, "-o", "features.csv"),
    ]:
        code, *printed = cli(*command)
        assert code == (command[0] == "predict"), command
        assert all(c.isprintable() or c in "\n\t" for c in "".join(printed)), command
    assert "\\x1b[31m[bold]<b>é" in cli("data", "check", ".")[1]
    assert json.loads(cli("predict", "m", path, "--json")[1])["scores"].keys() == {*ODD.values()}
    assert "[bold]&lt;b&gt;é" in (tmp_path / "out/report.html").read_text("utf-8")

    said, features = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8").splitlines()))
        for name in ("said.csv", "features.csv")
    )
    assert {row["truth"] for row in said} == {f"'{ODD['angry']}", ODD["happy"], ODD["neutral"]}
    assert (said[0]["path"], said[0]["speaker"]) == (f"'{rows[1][0]}", f"'{rows[1][2]}")
    assert features[0]["path"] == f"'{path}"


@pytest.mark.parametrize("command", ["train", "evaluate", "tune"])
@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (2, ["--words", 10**9], "words must be from 2 to"),
        (2, ["--topics", 0], "topics must be from 1 to"),
        (2, ["--weight-bits", 3], "weight_bits must be from 4 to 15"),
        (2, ["--weight-bits", 16], "weight_bits must be from 4 to 15"),
        (2, ["--units", 513], "units must be from 1 to 512"),
        (2, ["--units", 8, "--recipe", "srsm"], "--units is for the default recipe"),
        (2, ["--seed", -1], "seed must be from 0 to"),
        (1, [], "labels, and there are 1"),
        (300, [], "labels, and there are 300"),
    ],
)
def test_limits_are_refused_before_any_audio_is_read(
    cli, tmp_path, command, labels, options, cause
):
    rows = [[f"absent{n}.wav", n % labels, n % 7] for n in range(300)]
    manifest = write_manifest(tmp_path, [["path", "label", "speaker"], *rows])
    output = [] if command == "evaluate" else ["-o", tmp_path / "out"]
    code, _, err = cli(command, manifest, *output, *options)
    assert code == 2 and cause in err and err.count("\n") == 1


@pytest.mark.parametrize(
    "options", [["--memory", "ram"], ["--max-drop", -1], ["--recipe", "srsm", "--search"]]
)
def test_tune_refuses_its_own_bad_options_first(cli, tmp_path, options):
    code, _, err = cli("tune", tmp_path / "absent.csv", "-o", tmp_path, *options)
    assert code == 2 and "absent" not in err and err.count("\n") == 1


WRITERS = {
    "train": ("train", "manifest.csv", *SMALL, "-o", "out"),
    "calibrate": ("calibrate", "emodb", "0_happy_0.wav", "-o", "out"),
    "frames": ("features", "0_happy_0.wav", "-o", "out.csv"),
    "is09": ("features", "0_happy_0.wav", "--set", "is09", "-o", "out.csv"),
    "npz": ("features", "0_happy_0.wav", "-o", "out.npz"),
    "evaluate": ("evaluate", "manifest.csv", *SMALL, "--predictions", "out.csv"),
    "junit": ("verify", "emodb", "0_happy_0.wav", "--backend", "onnx", "--junit", "out"),
}
OTHER_WRITERS = {
    "adapt": ("adapt", "emodb", "--source", ".", "--to", ".", "-o", "out"),
    "extend": ("extend", "emodb", ".", "-o", "out"),
    "waves": ("verify", "emodb", "--waves", "out"),
}


@pytest.fixture
def among_speech(toy_manifest, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(toy_manifest.parent, tmp_path / "speech"))


@pytest.mark.parametrize("name", WRITERS | OTHER_WRITERS)
def test_an_output_does_not_replace_a_manifest_or_a_recording(cli, among_speech, name):
    *command, _ = (WRITERS | OTHER_WRITERS)[name]
    for path in Path("manifest.csv"), Path("0_angry_0.wav"):
        before = path.read_bytes()
        code, _, err = cli(*command, path)
        assert (code, path.read_bytes()) == (2, before)
        assert err.startswith(f"error: {path} exists and is not")
    assert cli(*command, ".") == (2, "", "error: . is a folder; name a file to write\n")


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_replaces_an_empty_file_and_its_own_kind(cli, among_speech, name):
    Path(WRITERS[name][-1]).touch()
    with parallel_config("sequential"):
        assert [cli(*WRITERS[name])[0] for _ in range(2)] == [0, 0]


def test_a_recording_given_as_data_is_named_as_one(cli, toy_manifest):
    code, _, err = cli("data", "check", toy_manifest.with_name("0_angry_0.wav"))
    assert code == 2 and "is one recording" in err

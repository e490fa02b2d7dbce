"""`train`, `evaluate`, `predict` and `adapt`, as a user types them."""

import json

import numpy as np
import pytest
import soundfile
from joblib import parallel_config

import timbrel

SMALL = "--recipe", "srsm", "--words", 16, "--topics", 8


@pytest.fixture
def model(toy_model, tmp_path):
    toy_model.save(tmp_path / "toy.timbrel")
    return tmp_path / "toy.timbrel"


def test_train_gives_the_file_that_python_gives(cli, toy_manifest, model, tmp_path):
    for seed, same in [(0, True), (1, False)]:
        code, out, _ = cli("train", toy_manifest, "-o", tmp_path / "m", *SMALL, "--seed", seed)
        assert (code, out) == (0, "")
        assert ((tmp_path / "m").read_bytes() == model.read_bytes()) == same


def test_evaluate_prints_json_or_tables(cli, toy_manifest, tmp_path):
    with parallel_config("sequential"):
        code, out, err = cli("evaluate", toy_manifest, *SMALL, "--json")
        _, text, _ = cli("evaluate", toy_manifest, *SMALL, "--predictions", tmp_path / "p.csv")
        _, values, _ = cli("evaluate", toy_manifest, *SMALL, "--target", "pitch", "--json")
    summary = json.loads(out)
    assert code == 0
    assert "Fold 4 of 4" in err
    assert min(summary[key] for key in ("ua", "wa", "float_ua")) > 90
    lines = [line.split() for line in text.splitlines()]
    assert ["ua", f"{summary['ua']:.2f}"] in lines
    assert ["angry", *map(str, summary["confusion"]["angry"].values())] in lines
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 37
    assert json.loads(values)["cor"] > 0.9


def test_bad_files_do_not_lose_a_batch_of_predictions(cli, toy_manifest, model, tmp_path):
    (tmp_path / "empty.wav").touch()
    soundfile.write(tmp_path / "nan.wav", np.full(8000, np.nan), 16000, "FLOAT")
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 16000)
    files = [tmp_path / f"{name}.wav" for name in ("empty", "nan", "absent", "silent")]
    files += [tmp_path, toy_manifest.with_name("0_angry_0.wav")]
    code, out, err = cli("predict", model, *files, "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert code == 1
    assert [line["path"] for line in lines] == list(map(str, files))
    assert [line["status"] for line in lines] == [*["error"] * 3, "no_speech", "error", "ok"]
    assert lines[-1]["label"] == "angry"
    assert len(lines[-1]["scores"]) == len(lines[-1]["logits"]) == 3
    assert len(err.splitlines()) == 4


def test_predict_prints_a_regressions_value(cli, toy_manifest, tmp_path):
    cli("train", toy_manifest, "-o", tmp_path / "m", *SMALL, "--target", "pitch")
    _, out, _ = cli("predict", tmp_path / "m", toy_manifest.with_name("0_angry_0.wav"))
    assert float(out.split("\t")[1]) == pytest.approx(290, abs=40)


def test_adapt_writes_a_model(cli, toy_manifest, model, tmp_path):
    data = "--source", toy_manifest, "--to", toy_manifest
    assert cli("adapt", model, *data, "--method", "select", "-o", tmp_path / "m")[0] == 0
    assert timbrel.load(tmp_path / "m").training["adapted"] == {"method": "select", "turns": 36}


@pytest.mark.parametrize("options", [("--against", "luck"), ("--adapt",), ("--target", "age")])
def test_a_mistake_is_one_line(cli, toy_manifest, options):
    code, out, err = cli("evaluate", toy_manifest, *options)
    assert (code, out, len(err.splitlines())) == (2, "", 1)

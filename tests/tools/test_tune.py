import json
from dataclasses import replace

import pytest

import timbrel
from timbrel.data.corpus import load_clips
from timbrel_tools.report.cost import memory_bytes
from timbrel_tools.tuning.choice import tune

SMALL = {"recipe": "srsm", "words": 8, "topics": 4}


@pytest.fixture(scope="module")
def tuned(toy_manifest):
    return tune(toy_manifest, max_drop=3, memory="weights", **SMALL)


def test_the_written_model_is_the_smallest_within_the_drop(tuned):
    model, tuning = tuned
    summary = tuning.summary()
    baseline, chosen, rows = summary["baseline"], summary["chosen"], summary["candidates"]
    assert (baseline["words"], baseline["topics"], baseline["weight_bits"]) == (8, 4, 12)
    assert {(row["words"], row["topics"]) for row in rows} == {(8, 4), (4, 2), (2, 2)}
    assert chosen["weights"] < baseline["weights"] / 2 and chosen["ua"] >= baseline["ua"] - 3
    smaller = [row for row in rows if row["weights"] < chosen["weights"]]
    assert smaller and all(row["drop"] > 3 for row in smaller)
    assert memory_bytes(model).items() <= chosen.items()


@pytest.mark.parametrize("index", [0, 4, 11])
def test_a_candidates_figure_is_what_evaluate_gives_for_its_options(tuned, toy_manifest, index):
    row = tuned[1].summary()["candidates"][index]
    options = {name: row[name] for name in ("words", "topics", "weight_bits")}
    assert timbrel.evaluate(toy_manifest, recipe="srsm", **options).summary()["ua"] == row["ua"]


def test_the_memory_that_is_named_decides(tuned):
    first, *others = tuned[1].candidates
    candidates = [replace(first, memory=first.memory | {"firmware": 1}), *others]
    generous = replace(tuned[1], candidates=candidates, max_drop=100)
    assert replace(generous, memory="firmware").chosen is candidates[0]
    assert replace(generous, memory="image").chosen is candidates[-1]


def test_a_choice_that_all_the_data_cannot_train_gives_way_to_the_next(toy_manifest, monkeypatch):
    def train(clips, **options):
        if options["weight_bits"] == 4:
            raise timbrel.TimbrelError("too large for 4 bits")
        return timbrel.train(clips, **options)

    monkeypatch.setattr("timbrel_tools.tuning.choice.train", train)
    model, tuning = tune(toy_manifest, max_drop=100, recipe="vq", words=2, weight_bits=6)
    assert model.network.weight_bits == tuning.summary()["chosen"]["weight_bits"] == 5


def test_data_without_speakers_needs_a_random_split_by_name(toy_manifest):
    clips = [replace(clip, speaker="") for clip in load_clips(toy_manifest)[::3]]
    options = {"recipe": "vq", "words": 2, "weight_bits": 4}
    with pytest.raises(timbrel.TimbrelError, match="has no speaker"):
        tune(clips, **options)
    assert len(tune(clips, random_split=True, **options)[1].candidates[0].evaluation.cases) == 12


def test_the_test_split_takes_no_part(toy_manifest):
    clips = load_clips(toy_manifest)
    clips = [replace(c, split="test" if c.speaker > "01" else "train") for c in clips]
    model, tuning = tune(clips, recipe="vq", words=2, weight_bits=4)
    (only,) = tuning.candidates
    assert {case.clip.speaker for case in only.evaluation.cases} == {"00", "01"}
    assert model.training["speakers"] == ["00", "01"]


@pytest.mark.parametrize("recipe", [["is09", "--target", "pitch"], ["default"]])
def test_the_command_writes_a_model_a_plot_and_the_figures(cli, toy_manifest, tmp_path, recipe):
    clips = [clip for clip in load_clips(toy_manifest) if clip.speaker < "02"]
    rows = [f"{c.path},{c.label},{c.speaker},{c.columns['pitch']}" for c in clips]
    (tmp_path / "manifest.csv").write_text("\n".join(["path,label,speaker,pitch", *rows]))
    code, out, _ = cli("tune", tmp_path, "-o", tmp_path, "--weight-bits", 8, "--recipe", *recipe)
    summary = json.loads((tmp_path / "tune.json").read_text())
    chosen = summary["chosen"]
    assert code == 0 and f"{chosen['weight_bits']} bits" in out
    assert chosen["drop"] <= summary["max_drop"] == (1 if summary["figure"] == "ua" else 0.01)
    assert memory_bytes(timbrel.load(tmp_path / "model.timbrel")).items() <= chosen.items()
    assert (tmp_path / "tune.png").read_bytes().startswith(b"\x89PNG")

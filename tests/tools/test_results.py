from pathlib import Path

import pytest
from joblib import parallel_config

import timbrel
from timbrel_tools.results.__main__ import regenerate
from timbrel_tools.results.claims import claims
from timbrel_tools.results.experiments import runs
from timbrel_tools.results.figures import CORPORA, Figures
from timbrel_tools.results.page import render

DOCS = Path(__file__).parents[2] / "docs"


def test_the_page_is_what_the_stored_figures_give():
    figures = Figures.read(DOCS / "results.json")
    assert (DOCS / "results.md").read_text("utf-8") == render(figures)


def test_every_experiment_has_stored_figures():
    figures = Figures.read(DOCS / "results.json")
    missing = [r for r in runs() if str(r.seed) not in figures.seeds(r.experiment, r.corpus)]
    assert [f"{run.experiment} on {run.corpus}" for run in missing] == []


@pytest.mark.parametrize(("pairs", "verdict"), [(55, "held"), (51, "not held"), (45, "not held")])
def test_a_verdict_follows_from_the_figures(pairs, verdict):
    def everywhere(ua):
        return {corpus: {"0": {"ua": ua, "clips": 1000}} for corpus in CORPORA}

    leads = dict(claims(Figures({"pairs": everywhere(pairs), "tree": everywhere(50)})))
    assert leads["Pairs > tree"].verdict == verdict
    assert leads["LDA > VQ"] is None


def test_one_experiment_is_measured_alone_and_then_not_again(toy_manifest, tmp_path):
    for corpus in CORPORA:
        (tmp_path / corpus).symlink_to(toy_manifest.parent)
    store, kept = tmp_path / "results.json", {"emodb": {"0": {"ua": 1.5}}}
    Figures({"other": kept, "is09 valence": {"stale": {}}}).write(store)
    with parallel_config("sequential"):
        with pytest.raises(timbrel.TimbrelError, match="no such manifest"):
            regenerate(tmp_path / "absent", tmp_path, ["is09 valence"])
        assert "stale" in store.read_text()
        regenerate(tmp_path, tmp_path, ["is09 valence"])
        regenerate(tmp_path / "absent", tmp_path, ["is09 valence"], resume=True)
    figures = Figures.read(store)
    assert figures.runs["other"] == kept
    assert figures.runs["is09 valence"].keys() == CORPORA.keys()
    ua = figures.overall("is09 valence", "ua")
    assert ua > 90
    assert f"| valence, `is09` |{f' {ua:.1f} |' * 4}" in (tmp_path / "results.md").read_text()

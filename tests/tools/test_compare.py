import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import fields, replace

import pytest

import timbrel
from timbrel.data.corpus import load_clips
from timbrel_firmware.export import model_sources
from timbrel_hw.boards.build import Build
from timbrel_hw.engine.image import pack
from timbrel_hw.timing import predict_cycles
from timbrel_tools.report.cost import memory_bytes
from timbrel_tools.report.page import write_report

MARKUP = '<img src=x onerror="alert(1)"></table>&amp;'
BROWSERS = "chromium", "chromium-browser", "google-chrome"
BROWSER_FLAGS = [
    *("--headless", "--dump-dom", "--allow-file-access-from-files", "--disable-gpu"),
    *("--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"),
    "--disable-component-update",
]
# Opens the report as wide as a phone, and replaces itself with what it finds there.
PROBE = """<body><iframe src="report.html" width="400" onload="
    const page = this.contentDocument;
    const texts = query => [...page.querySelectorAll(query)].map(cell => cell.innerText);
    document.body.textContent = JSON.stringify({
        headline: texts('#headline b'), flip: texts('#flips td'), marked: texts('#stages .warn'),
        images: page.images.length, width: page.documentElement.scrollWidth});
"></iframe>"""


@pytest.fixture(scope="module")
def lossy(toy_model):
    """In fixed point, every label is moved on by one."""
    *stages, head = toy_model.network.stages
    head = replace(head, weights=head.weights[[2, 0, 1]], biases=head.biases[[2, 0, 1]])
    return replace(toy_model, network=replace(toy_model.network, stages=(*stages, head)))


@pytest.fixture
def compare(cli, toy_manifest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(model, *options):
        model.save("m.timbrel")
        return cli("compare", "m.timbrel", toy_manifest, "-o", "out", *options)

    return run


def pretend_build(folder, fingerprint):
    made = {field.name: field.type() for field in fields(Build)}
    made |= {"board": "icebreaker", "profile": "small", "fingerprint": fingerprint, "cells": 4321}
    folder.mkdir()
    (folder / "build.json").write_text(json.dumps(made | {"clock_mhz": 12, "fmax_mhz": 17.5}))


def test_the_json_is_printed_and_saved_with_memory_and_cycles(compare, toy_model, tmp_path):
    code, out, err = compare(toy_model, "--json", "--max-drop", 0)
    summary = json.loads(out)
    assert code == 0 and summary == json.loads((tmp_path / "out/report.json").read_text())
    assert summary["float_ua"] == summary["fixed_ua"] == summary["agreement"] == 100
    assert summary["mfcc_snr_db"] > 40
    assert summary["memory_bytes"]["image"] == len(pack(toy_model).data)
    assert summary["cycles"]["latency"] == predict_cycles(toy_model).latency
    assert summary["build"] is None
    assert "warning: the model was trained on speakers named 00, 01, 02, 03" in err


@pytest.mark.parametrize(("limit", "code"), [(99.9, 1), (100, 0), ("nan", 1)])
def test_max_drop_is_a_gate_that_still_leaves_the_report(compare, lossy, tmp_path, limit, code):
    status, out, err = compare(lossy, "--max-drop", limit)
    assert status == code and ("error: the drop is 100.00" in err) == bool(code)
    assert "(neutral): neutral" in out and "-> angry" in out and "and 26 more" in out
    assert (tmp_path / "out/report.html").exists()


def test_only_a_build_of_the_same_shape_is_reported(compare, toy_model, tmp_path):
    fingerprint = pack(toy_model).shape.fingerprint
    pretend_build(tmp_path / "out", fingerprint + 1)
    assert "4,321" not in compare(toy_model)[1]
    code, _, err = compare(toy_model, "--build", "out")
    assert code == 2 and "holds no build for this model's shape" in err
    pretend_build(tmp_path / "build", fingerprint)
    out = compare(toy_model)[1]
    assert "4,321" in out and "17.5 MHz" in out


def test_a_regression_is_compared_by_correlation(compare, toy_manifest):
    model = timbrel.train(toy_manifest, recipe="is09", target="pitch")
    summary = json.loads(compare(model, "--json")[1])
    assert summary["fixed_cor"] == pytest.approx(summary["float_cor"], abs=0.01)
    assert summary["stages"]["logits"]["own_cor"] > 0.9
    assert summary["agreement"] is summary["codeword_agreement"] is None


def test_the_memory_counts_follow_the_exported_c_and_the_layers(toy_model):
    widths = {"uint8_t": 1, "int16_t": 2, "uint16_t": 2, "int32_t": 4}
    source = model_sources(toy_model)["timbrel_model.c"]
    arrays = re.findall(r"const (\w+_t) (?:taps|table|biases|weights|packed)_\d+\[(\d+)\]", source)
    memory = memory_bytes(toy_model)
    assert memory["firmware"] == sum(widths[kind] * int(length) for kind, length in arrays)
    layers = [(20, 48), (16, 20), (8, 16), (3, 8)]
    assert memory["weights"] == sum(rows * (columns * 12 / 8 + 4) for rows, columns in layers)


def test_a_browser_shows_the_figures_and_keeps_labels_and_paths_as_text(
    lossy, toy_manifest, tmp_path
):
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not browser:
        pytest.skip("needs Chromium or Chrome")
    clip = load_clips(toy_manifest)[0]
    path = shutil.copy(clip.path, tmp_path / "<img src=y>.wav")
    model = replace(lossy, labels=("angry", "happy", MARKUP))
    clips = [replace(clip, path=path, label=MARKUP, speaker=MARKUP)]
    write_report(model, clips, tmp_path, title=f"</title>{MARKUP}")
    assert not re.search(r"<(script|link)|url\(|@import", (tmp_path / "report.html").read_text())

    (tmp_path / "probe.html").write_text(PROBE)
    flags = [*BROWSER_FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", tmp_path / "probe.html"]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert seen["headline"][:4] == ["100.00", "0.00", "100.00", "0.0%"]
    assert seen["flip"][:2] == [str(path), MARKUP]
    assert seen["marked"] == ["0.00"]
    assert seen["images"] == 0 and seen["width"] <= 400

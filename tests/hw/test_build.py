"""Bitstreams, and what Yosys makes of the design."""

import json
import re

import pytest
from random_models import small_model
from random_programs import model_of, random_program

import timbrel
from timbrel_hw.boards import build as building
from timbrel_hw.boards.known import BOARDS
from timbrel_hw.device.device import Device, Input
from timbrel_hw.engine.image import pack
from timbrel_hw.pipeline import Pipeline
from timbrel_hw.tools import yosys
from timbrel_hw.verilog import to_rtlil

full = pytest.mark.full


def test_every_multiplier_is_registered_on_both_sides(toy_model, tmp_path):
    (tmp_path / "d.il").write_text(to_rtlil(Pipeline(pack(toy_model).shape), "d"))
    yosys("read_rtlil d.il; proc; flatten; opt_expr -fine; opt_clean; write_json d.json", tmp_path)
    cells = json.loads((tmp_path / "d.json").read_text())["modules"]["d"]["cells"].values()
    flops = [cell["connections"] for cell in cells if cell["type"] == "$dff"]
    stored = {bit for flop in flops for bit in flop["Q"]}
    read_by_logic = {
        bit
        for cell in cells
        for port, bits in cell["connections"].items()
        if cell["type"] != "$dff" and cell["port_directions"][port] == "input"
        for bit in bits
    }
    products = [cell["connections"] for cell in cells if cell["type"] == "$mul"]
    # Amaranth writes a choice among words as a product with a constant, which takes no DSP.
    products = [p for p in products if not all(isinstance(bit, str) for bit in p["B"])]
    assert len(products) == 7
    for product in products:
        assert set(product["A"] + product["B"]) <= stored
        assert not set(product["Y"]) & read_by_logic


@pytest.mark.parametrize("profile", ["small", "fast"])
def test_no_part_of_a_signed_value_is_chosen_at_run_time(profile):
    """Yosys narrows such a value to its last copy of the sign, and then shifts in zeros."""
    shape = pack(model_of(random_program(0)), profile).shape
    design = to_rtlil(Device(shape, Input.named("sph0645"), 12_000_000, 0), "d")
    assert set(re.findall(r"cell \$shift \S+\s+parameter \\A_SIGNED (\d)", design)) == {"0"}


def test_the_shipped_model_fits_the_up5k_with_a_microphone(cli, tmp_path):
    code, out, _ = cli("build", "emodb", "--input", "inmp441", "-o", tmp_path / "a b", "--json")
    made = json.loads(out)
    assert (code, made["dsp"], made["clock_mhz"]) == (0, 7, 12)
    assert made["fmax_mhz"] >= 15  # A margin, as nextpnr does not time the DSP blocks.
    assert made["pins"]["microphone_sd"] == "47"
    flash = (tmp_path / "a b/timbrel.bin").read_bytes()
    assert b"\x7e\xaa\x99\x7e" in flash[:16]
    assert flash[made["weights_at"] :] == pack(timbrel.load("emodb")).data


@full
@pytest.mark.parametrize("board", ["upduino-v3", "ulx3s-25f", "ulx3s-85f"])
def test_other_boards(board, tmp_path):
    made = building.build(timbrel.load("emodb"), BOARDS[board], tmp_path, Input.named("sph0645"))
    assert made.fmax_mhz >= made.clock_mhz


@full
def test_the_tang_nano_takes_a_smaller_srsm(toy_manifest, tmp_path):
    model = timbrel.train(toy_manifest, recipe="srsm", words=256, topics=24)
    made = building.build(model, BOARDS["tang-nano-9k"], tmp_path, Input.named("inmp441"))
    assert made.fmax_mhz >= 1.25 * made.clock_mhz


def test_a_model_that_cannot_fit_is_refused_before_synthesis(toy_manifest, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "synthesise", None)
    for model, board, cause in [
        (small_model(toy_manifest, "is09"), "icebreaker", "logic cells"),
        (timbrel.load("emodb"), "tang-nano-9k", "bytes of block RAM"),
        (timbrel.train(toy_manifest, recipe="rsm", words=512, topics=200), "icebreaker", "SPRAMs"),
    ]:
        with pytest.raises(timbrel.TimbrelError, match=cause):
            building.build(model, BOARDS[board], tmp_path / "out")
    large = timbrel.train(toy_manifest, recipe="rsm", words=512, topics=250)
    for model, board, cause in [
        (large, "ulx3s-25f", "DSP blocks"),
        (large, "ulx3s-85f", "block RAMs for its weights"),
        (small_model(toy_manifest, "is09"), "ulx3s-85f", "fourth moments"),
    ]:
        with pytest.raises(timbrel.TimbrelError, match=cause):
            building.build(model, BOARDS[board], tmp_path / "out", profile="fast")
    assert not (tmp_path / "out").exists()


@pytest.fixture
def built(toy_model, tmp_path):
    fingerprint = pack(toy_model).shape.fingerprint
    made = building.Build(
        "b", "uart", "small", {}, "t.bin", "ice40_generic", True, 4096, fingerprint, *[0] * 5
    )
    (tmp_path / building.REPORT).write_text(json.dumps(vars(made)))
    (tmp_path / "t.bin").write_bytes(b"bitstream")
    toy_model.save(tmp_path / "toy.timbrel")
    return tmp_path


@pytest.mark.parametrize(
    ("programmer", "whole", "weights"),
    [
        ("openFPGALoader", "--board ice40_generic --write-flash", "--write-flash --offset 4096"),
        ("iceprog", "-o 0", "-o 4096"),
    ],
)
def test_flash_calls_a_programmer(cli, built, toy_model, monkeypatch, programmer, whole, weights):
    monkeypatch.setenv("PATH", str(built))
    code, _, error = cli("flash", built)
    assert (code, "apt install openfpgaloader" in error) == (2, True)

    script = (
        f'#!/bin/sh\necho "$@" > {built}/said\nfor last; do :; done\n/bin/cp "$last" {built}/got'
    )
    (built / programmer).write_text(script)
    (built / programmer).chmod(0o755)
    assert cli("flash", built)[0] == 0
    assert whole in (built / "said").read_text()
    assert (built / "got").read_bytes() == b"bitstream"
    assert cli("flash", built, "--weights", built / "toy.timbrel")[0] == 0
    assert weights in (built / "said").read_text()
    assert (built / "got").read_bytes() == pack(toy_model).data
    code, _, error = cli("flash", built, "--weights", "emodb")
    assert (code, "another shape" in error) == (2, True)

import json
import re
import subprocess
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from random_models import voice

import timbrel
from timbrel.frontend import definition as d
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import gate, turn_status
from timbrel_hw.engine.image import pack
from timbrel_hw.export import estimate_xilinx, export_frontend, export_verilog, export_weights
from timbrel_hw.tools import yosys
from timbrel_sim.bench import Design, Port, Run
from timbrel_sim.simulators import find_simulator
from timbrel_sim.turns import sample_beats
from timbrel_tools.ip_core import export_ip_core

PAGE = Path(__file__).parents[3] / "docs" / "ip-core.md"
LABELS = 'a "quote" \\', "*/ `define X\n// {{ 1 }} ??/", "fâché 怒"


@pytest.fixture(scope="module")
def frontend(core_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("frontend")
    export_frontend(core_model, folder)
    return folder


@pytest.fixture
def verilog(exported, frontend):
    """The path of each top module's file."""
    return {path.stem: path for folder in (exported, frontend) for path in folder.glob("*.v")}


def test_the_weights_are_the_image_and_its_description(toy_model, tmp_path):
    export_weights(replace(toy_model, labels=LABELS), tmp_path)
    data, about = pack(toy_model).data, json.loads((tmp_path / "weights.json").read_text())
    assert (tmp_path / "weights.bin").read_bytes() == data
    assert bytes.fromhex((tmp_path / "weights.hex").read_text()) == data
    assert (about["labels"], about["scale"]) == (list(LABELS), None)
    layout = about["layout"]
    assert len(data) == layout["bytes"] == about["shape"]["rows"] * layout["row_bits"] // 8
    assert zlib.crc32(data[: layout["crc_offset"]], about["fingerprint"]) == about["crc"]
    signals = toy_model.golden(voice()).signals
    for stage in about["stages"]:
        rows, columns = signals[stage["name"]].shape
        assert (rows == 1) == (stage["per"] == "turn")
        assert columns == stage["columns"] == len(stage["steps"])


def test_a_regression_carries_its_scale(toy_manifest, tmp_path):
    model = timbrel.train(toy_manifest, recipe="srsm", words=16, topics=8, target="pitch")
    export_ip_core(model, tmp_path)
    assert json.loads((tmp_path / "weights.json").read_text())["scale"] == model.scale._asdict()
    header = (tmp_path / "driver/timbrel_axi_model.h").read_text()
    assert f"TIMBREL_AXI_VALUE_STEP ({model.scale.step})" in header


def test_two_trainings_differ_only_in_weights_and_results(toy_model, toy_manifest, tmp_path):
    other = timbrel.train(toy_manifest, recipe="srsm", words=16, topics=8, seed=1)
    first = export_verilog(toy_model, tmp_path / "first")
    second = export_verilog(replace(other, labels=LABELS), tmp_path / "second")
    pairs = zip(first, second, strict=True)
    differing = {a.name for a, b in pairs if a.read_bytes() != b.read_bytes()}
    assert differing == {"weights.bin", "weights.hex", "weights.json", "results.hex"}


def test_no_file_names_a_folder_of_the_machine(exported, frontend):
    for path in [*exported.rglob("*.*"), *frontend.iterdir()]:
        if path.suffix != ".bin":
            assert not re.search(r"(?<![\w.])/\w+/\w+|\.py\b", path.read_text()), path.name


@pytest.mark.parametrize("top", ["timbrel", "timbrel_axi", "timbrel_frontend", "timbrel_mfcc"])
def test_the_header_names_every_port(verilog, top):
    header, ports = re.split(rf"\nmodule {top}\((.*?)\)", verilog[top].read_text(), flags=re.S)[:2]
    named = re.findall(r"^//   ([a-z_]+)\b", header, re.MULTILINE)
    buses = tuple(name for name in named if name.endswith("_"))
    assert [
        p for p in re.findall(r"\w+", ports) if p not in named and not p.startswith(buses)
    ] == []


@pytest.mark.parametrize("top", ["timbrel", "timbrel_frontend"])
def test_lint_passes_with_the_waivers_and_not_without(verilog, needs, top):
    needs("verilator")

    def lint(*files):
        command = "verilator", "--lint-only", "-Wall", *files
        return subprocess.run(command, capture_output=True, text=True)

    waived = lint(verilog[top].with_suffix(".vlt"), verilog[top])
    assert (waived.returncode, waived.stderr) == (0, "")
    assert lint(verilog[top]).returncode != 0


def test_no_output_of_the_core_follows_an_input_within_a_cycle(exported):
    """AXI asks this, and the benches rest on it."""
    read = "read_verilog timbrel.v timbrel_axi.v; hierarchy -top timbrel_axi; proc; flatten"
    yosys(f"{read}; select -assert-none o:* %ci*:-$dff i:* %i", exported)


def test_the_front_end_gives_what_its_header_says(core_model, verilog):
    text, samples = verilog["timbrel_frontend"].read_text(), voice()[: d.FRAME + 9 * d.HOP]
    frames = fixed_frames(samples, core_model.tables)
    order = [int(column) for column in re.findall(r"^// +(\d+)  [a-z]\w+ +[\d.]+$", text, re.M)]
    speech = gate(frames)
    design = Design("timbrel_frontend", {"timbrel_frontend.v": text}, (Port("i"),), (Port("o"),))
    run = Run({"i": sample_beats([samples])}, {"o": len(frames) * (d.COLUMNS + 1) + 1})
    beats = np.asarray(find_simulator().run(design, [run])[0]["o"].values, np.int64)

    def field(words, meaning):
        top, low = map(int, re.search(rf"\[(\d+):(\d+)\] +{meaning}", text).groups())
        return words >> low & (1 << top + 1 - low) - 1

    by_frame, end = beats[:-1].reshape(len(frames), -1), beats[-1]
    values = field(by_frame, "A signed value").astype(np.int16)
    assert speech.any() and np.array_equal(values, np.c_[frames[:, order], speech])
    assert (field(by_frame[:, :-1], "Which column") == order).all()
    assert (field(by_frame, "What the beat is") == [0] * d.COLUMNS + [1]).all()
    assert field(end, "What the beat is") == 2
    assert field(end, "counts its speech") == speech.sum()
    assert field(end, "is its status") == turn_status(speech)


def test_the_driver_builds_cleanly_and_keeps_labels_and_mapped_registers(toy_model, tmp_path):
    export_ip_core(replace(toy_model, labels=LABELS), tmp_path)
    (tmp_path / "driver/main.c").write_text(r"""
        #include <assert.h>
        #include <stdio.h>
        #include "timbrel_axi.h"
        #include "timbrel_axi_model.h"
        int main(void) {
            uint32_t memory[64] = {0};
            timbrel_axi core;
            assert(timbrel_axi_open(&core, memory) == TIMBREL_AXI_NOT_FOUND);
            memory[TIMBREL_AXI_IDENTITY / 4] = TIMBREL_AXI_IDENTITY_VALUE;
            memory[TIMBREL_AXI_IMAGE_BYTES / 4] = 5;
            assert(timbrel_axi_open(&core, memory) == TIMBREL_AXI_OK);
            /* Plain memory never gives a verdict, and the driver must not wait for ever. */
            assert(timbrel_axi_load(&core, (uint8_t[]){1, 2, 3, 4, 5}, 5) == TIMBREL_AXI_REFUSED);
            assert(memory[TIMBREL_AXI_IMAGE / 4] == 5);
            for (int n = 0; n < 3; n++) printf("%s|", timbrel_axi_labels[n]);
        }
    """)
    flags = "-std=c99 -Wall -Wextra -Werror -pedantic -fsanitize=address,undefined"
    sources = sorted(tmp_path.glob("driver/*.c"))
    subprocess.run(["cc", *flags.split(), *sources, "-o", tmp_path / "main"], check=True)
    assert subprocess.check_output([tmp_path / "main"]).decode() == "|".join(LABELS) + "|"


def test_the_command_exports_the_core_or_a_unit(cli, toy_model, tmp_path):
    toy_model.save(tmp_path / "toy.timbrel")

    def export(*options):
        code, out, error = cli("export", tmp_path / "toy.timbrel", *options, "-o", tmp_path / "out")
        return code, {Path(line).name for line in out.splitlines()}, error

    code, names, _ = export("--to", "verilog")
    assert code == 0 and [name for name in names if f"{name}`" not in PAGE.read_text()] == []
    assert {"timbrel.v", "timbrel_axi.c"} < names
    assert export("--to", "verilog", "--unit", "frontend") == (
        0,
        {"timbrel_frontend.v", "timbrel_frontend.vlt", "timbrel_mfcc.v"},
        "",
    )
    for target, unit in ("c", "frontend"), ("verilog", "fft"):
        code, names, error = export("--to", target, "--unit", unit)
        assert (code, names, error.count("\n")) == (2, set(), 1) and unit in error


def test_the_docs_hold_the_register_map(exported):
    table = (exported / "registers.md").read_text()
    assert table in PAGE.read_text(), f"put this table in docs/ip-core.md:\n{table}"


@pytest.mark.full
def test_the_shipped_model_fits_an_xc7a35t_with_memories_and_multipliers_in_blocks():
    model = timbrel.load("emodb")
    used = estimate_xilinx(model)
    available = {"luts": 20_800, "flip_flops": 41_600, "dsp48": 90, "bram36": 50}
    assert all(0 < used[resource] <= limit for resource, limit in available.items()), used
    assert used["bram36"] * 36 * 1024 >= 8 * len(pack(model).data)

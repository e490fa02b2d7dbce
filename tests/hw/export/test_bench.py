import shutil
import subprocess
import sys

import pytest

from timbrel.frontend.gate import Status
from timbrel_hw.engine.image import pack
from timbrel_hw.engine.report import HEADER_WORDS, read_result
from timbrel_sim.core.runners import verilog_bench


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def fusesoc(target, exported, folder):
    command = sys.executable, "-m", "fusesoc.main", "--cores-root", exported
    return run(*command, "run", "--target", target, "timbrel", folder=folder)


def test_the_vectors_hold_a_turn_without_a_label_and_one_with(core_model, exported):
    words = [int(line, 16) & 0xFFFF for line in (exported / "results.hex").read_text().split()]
    (short, _), (whole, crc) = map(read_result, (words[:HEADER_WORDS], words[HEADER_WORDS:]))
    assert (short.status, whole.status, crc) == (Status.TOO_SHORT, Status.OK, pack(core_model).crc)


def test_the_bench_passes(exported, needs):
    needs("verilator")
    code, said = run(verilog_bench(exported), folder=exported)
    assert code == 0 and "PASS: 2 turns, 31 frames" in said


@pytest.mark.parametrize(
    ("name", "line", "bit", "complaint"),
    [
        ("results.hex", -1, 0, "FAIL: word"),
        ("results.hex", 4, 16, "FAIL: word 4"),
        ("samples.hex", 2000, 22, "FAIL: word"),
        ("samples.hex", -1, 32, "FAIL: stuck"),
        ("weights.hex", 50, 0, "FAIL: register 14"),
    ],
)
def test_the_bench_fails_on_a_wrong_bit(exported, needs, tmp_path, name, line, bit, complaint):
    needs("verilator")
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    lines = (tmp_path / name).read_text().split()
    lines[line] = f"{int(lines[line], 16) ^ 1 << bit:x}"
    (tmp_path / name).write_text("\n".join(lines) + "\n")
    code, said = run(verilog_bench(exported), folder=tmp_path)
    assert code != 0 and complaint in said and "PASS" not in said


@pytest.mark.full
def test_the_bench_fails_on_a_fault_in_the_design(exported, needs, tmp_path):
    needs("verilator")
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    before, module, after = (exported / "timbrel.v").read_text().partition("_mac_array_lane1(")
    (tmp_path / "timbrel.v").write_text(before + module + after.replace(" * ", " + ", 1))
    code, said = run(verilog_bench(tmp_path), folder=tmp_path)
    assert code != 0 and "FAIL: word" in said


def test_fusesoc_lints_the_core(exported, needs, tmp_path):
    needs("verilator")
    code, said = fusesoc("lint", exported, tmp_path)
    assert code == 0, said
    (options,) = tmp_path.glob("build/*/lint/*.vc")
    assert {"--lint-only", "-Wall"} <= set(options.read_text().split())


@pytest.mark.full
@pytest.mark.parametrize(("target", "simulator"), [("sim", "verilator"), ("sim_icarus", "icarus")])
def test_fusesoc_runs_the_bench(exported, needs, tmp_path, target, simulator):
    needs(simulator)
    code, said = fusesoc(target, exported, tmp_path)
    assert code == 0 and "PASS" in said, said

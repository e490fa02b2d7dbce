"""Timbrel as a user installs it: outside the checkout, in a path with spaces."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.full
ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_and_the_c_export_work_once_installed(source, tmp_path):
    home = tmp_path / "my projects"
    run(sys.executable, "-m", "venv", home / "new env", cwd=tmp_path)
    pip, timbrel = (home / "new env/bin" / name for name in ("pip", "timbrel"))
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(pip, "wheel", "--no-deps", ROOT, cwd=home)
        (package,) = home.glob("timbrel-*.whl")
    run(pip, "install", package, cwd=home)

    summary = json.loads(run(timbrel, "demo", "-o", "the demo", "--json", cwd=home))
    assert summary["verification"]["mismatches"] == 0
    assert (home / summary["build"]["bitstream"]).stat().st_size > 100_000
    run(timbrel, "export", "emodb", "--to", "c", "-o", "the firmware", cwd=home)
    run("cmake", "-S", "the firmware", "-B", "built", cwd=home)
    run("cmake", "--build", "built", cwd=home)


def test_the_example_of_an_own_board_builds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / "examples/own_board.py", run_name="__main__")
    assert json.loads(Path("build/build.json").read_text())["pins"]["microphone_sd"] == "34"

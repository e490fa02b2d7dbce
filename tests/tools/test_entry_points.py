"""The programs that write the docs' figures."""

import runpy
import sys

import pytest


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("program", ["bench", "parity", "results"])
def test_a_mistake_is_one_line(program, tmp_path, monkeypatch, capsys):
    only = [] if program == "parity" else ["--only", "luck"]
    folders = "--corpora", str(tmp_path), "--docs", str(tmp_path)
    monkeypatch.setattr(sys, "argv", [program, *folders, *only])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_module(f"timbrel_tools.{program}", run_name="__main__")
    assert (stopped.value.code, capsys.readouterr().err.count("\n")) == (2, 1)

"""The whole path, for the shipped model."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import timbrel
from timbrel_hw.boards.build import build
from timbrel_hw.boards.known import find_board
from timbrel_hw.export import export_verilog
from timbrel_sim.stimuli import turns_to_verify
from timbrel_sim.verification import verify

log = logging.getLogger(__name__)


def run_demo(
    folder: Path, audio: Sequence[Path], board: str, simulator: str | None = None
) -> dict[str, Any]:
    """Export, verify that export, and build if it is right. Returns what each step found."""
    model, target, turns = timbrel.load("emodb"), find_board(board), turns_to_verify(audio)
    log.info("writing Verilog to %s", folder / "verilog")
    export_verilog(model, folder / "verilog")
    if not audio:
        log.info("the audio is synthetic and carries no emotion, so its labels mean nothing")
    verification = verify(model, turns, simulator, folder / "verilog")
    said = {name: model.prediction([model.golden(turn).result]) for name, turn in turns.items()}
    summary = {
        "labels": {name: each.label or f"({each.status})" for name, each in said.items()},
        "verification": verification.summary(),
    }
    if not verification.problems:
        summary["build"] = asdict(build(model, target, folder))
    return summary

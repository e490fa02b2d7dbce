"""Every recipe and head on every back end: `python -m timbrel_tools.parity` writes the table."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

import timbrel
from timbrel.data.corpus import load_clips
from timbrel.files import write_file
from timbrel.heads import HEADS
from timbrel.model import Model
from timbrel.recipes import RECIPES
from timbrel_hw.boards.build import Build, build
from timbrel_hw.boards.known import BOARDS
from timbrel_hw.engine.image import pack
from timbrel_hw.engine.instruction import Opcode
from timbrel_sim.stimuli import built_in_turns, turns_to_verify
from timbrel_sim.verification import verify, verify_backend
from timbrel_tools.backends import open_backend
from timbrel_tools.bench.tables import table
from timbrel_tools.results.figures import Figures
from timbrel_tools.terminal import one_line_errors, show_progress

_EVERY_NTH_CLIP = 180
_PAGE = """\
# Every recipe on every back end

`python -m timbrel_tools.parity` writes this page. Each model is trained on all of EmoDB with its
default settings, and run on {clips} EmoDB clips and the {built_in} built-in signals of `verify`.

## Mismatches with the golden model

`rtl` is the emitted Verilog, simulated by CXXRTL and compared at every stage. `c` and `onnx` are
compared in their status, counts, logits and scores.

{mismatches}

## Accuracy and hardware

UA is the mean over the three corpora, from the [results](results.md). The hardware is the whole
design with the UART as its input, placed and routed by nextpnr. The iCEBreaker's four SPRAMs hold
the image and the sums; the ULX3S keeps them in block RAM. Cycles are those of the slowest turn,
with samples offered as fast as they are taken. Latency runs from the last sample to the result.

{hardware}
"""

log = logging.getLogger("timbrel_tools.parity")


def _variants(manifest: Path) -> dict[str, Model]:
    options: dict[str, dict[str, Any]] = {name: {"recipe": name} for name in RECIPES}
    options |= {f"srsm --head {h}": {"recipe": "srsm", "head": h} for h in HEADS if h != "softmax"}
    options["srsm --target"] = {"recipe": "srsm", "target": "number"}
    # EmoDB has no ratings, and any number will do to compare bits.
    clips = [replace(clip, columns={"number": clip.speaker}) for clip in load_clips(manifest)]
    return {name: timbrel.train(clips, **each) for name, each in options.items()}


def _built(model: Model, builds: dict[int, Build]) -> Build:
    shape = pack(model).shape
    board = BOARDS["ulx3s-25f" if Opcode.MULTIPLY_SUMS in shape.opcodes else "icebreaker"]
    if shape.fingerprint not in builds:
        with TemporaryDirectory() as folder:
            builds[shape.fingerprint] = build(model, board, folder)
    return builds[shape.fingerprint]


def regenerate(
    corpora: Annotated[Path, typer.Option(envvar="TIMBREL_CORPORA")] = Path("../shared/corpora"),
    docs: Annotated[Path, typer.Option(help="Holds results.json, and gets the page.")] = Path(
        "docs"
    ),
) -> None:
    """Train, compare and build each recipe; exit 1 on any mismatch."""
    clips = sorted((corpora / "emodb/wav").glob("*.wav"))[::_EVERY_NTH_CLIP]
    turns = turns_to_verify(clips) | built_in_turns()
    figures = Figures.read(docs / "results.json")
    builds: dict[int, Build] = {}
    mismatches, hardware, failed = [], [], False
    for name, model in _variants(corpora / "emodb/manifest.csv").items():
        log.info("comparing %s", name)
        others = [verify_backend(model, turns, open_backend(model, b), b) for b in ("c", "onnx")]
        rtl, *_ = summaries = [each.summary() for each in (verify(model, turns, "cxxrtl"), *others)]
        mismatches.append([f"`{name}`", rtl["frames"], *(s["mismatches"] for s in summaries)])
        failed |= any(summary["problems"] for summary in summaries)
        if name in RECIPES:
            made = _built(model, builds)
            accuracy = [f"{figures.overall(name, key):.1f}" for key in ("ua", "float_ua")]
            sizes = made.cells, made.dsp, made.bram, len(pack(model).data)
            counts = [f"{n:,}" for n in (*sizes, rtl["cycles_per_frame"], rtl["latency"])]
            hardware.append([f"`{name}`", *accuracy, made.board, f"{made.fmax_mhz:.1f}", *counts])

    sizes_header = "cells", "DSP", "block RAMs", "image bytes", "cycles a frame", "latency"
    page = _PAGE.format(
        clips=len(clips),
        built_in=len(built_in_turns()),
        mismatches=table(["model", "frames", "`rtl`", "`c`", "`onnx`"], mismatches),
        hardware=table(["recipe", "UA", "float UA", "board", "Fmax, MHz", *sizes_header], hardware),
    )
    write_file(docs / "back-ends.md", page)
    raise typer.Exit(failed)


if __name__ == "__main__":
    show_progress()
    with one_line_errors():
        typer.run(regenerate)

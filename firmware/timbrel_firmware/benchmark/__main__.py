"""Print a model's costs on each emulated chip as Markdown tables. Exit 1 on any mismatch."""

import argparse
import sys
from pathlib import Path

import numpy as np

import timbrel
from timbrel.arithmetic import Ints
from timbrel.audio import FULL_SCALE, read_audio, split_turns
from timbrel.frontend import definition as d
from timbrel.model import Model
from timbrel.network import SPEECH
from timbrel_firmware.benchmark.mfcc import measure, mfcc_stages
from timbrel_firmware.chips import CHIPS
from timbrel_firmware.emulated import EmulatedFirmware

QUIET_DBFS = -60


def _row(*cells: object) -> None:
    print("|", " | ".join(f"{x:,}" if isinstance(x, int) else str(x) for x in cells), "|")


def _heading(*titles: str) -> None:
    _row(*titles)
    print("|---" * len(titles) + "|")


def _chips(model: Model, turns: list[Ints]) -> int:
    golden, all_mismatches = model.backend("fixed")(turns), 0
    _heading("chip", "worst frame", "end of a turn", "RAM bytes", "flash bytes", "mismatches")
    for chip in CHIPS:
        firmware = EmulatedFirmware(model, chip, counting=True)
        mismatches = sum(a != b for a, b in zip(firmware(turns), golden, strict=True))
        instructions = firmware.frame_instructions, firmware.finish_instructions
        sizes = firmware.ram_bytes, firmware.emulator.flash_bytes
        _row(chip.name, *instructions, *sizes, f"{mismatches} of {len(turns)} turns")
        all_mismatches += mismatches
    return all_mismatches


def _mfcc(model: Model, turns: list[Ints], cmsis: Path) -> None:
    recorded, quiet = [], []
    for samples in turns:
        speech = np.flatnonzero(model.golden(samples).signals[SPEECH])[::4] - d.CONTEXT
        if len(speech):
            frames = samples[speech[:, None] * d.HOP + np.arange(d.FRAME)]
            gain = 10 ** (QUIET_DBFS / 20) * FULL_SCALE / samples.std()
            recorded.append(frames)
            quiet.append(np.rint(frames * gain).astype(np.int32))
    if not recorded:
        raise timbrel.TimbrelError("there is no speech in the audio")
    stages = mfcc_stages(model, cmsis)
    print()
    _heading("MFCC stage", "instructions", "SNR as recorded", f"SNR at {QUIET_DBFS} dBFS RMS")
    for name, stage in stages.items():
        figures = [measure(stage, np.concatenate(frames)) for frames in (recorded, quiet)]
        _row(name, round(figures[0].instructions), *(f"{x.snr_db:.1f} dB" for x in figures))


def main(arguments: list[str]) -> int | str:
    """Run the benchmark, and return its exit code or its error."""
    parser = argparse.ArgumentParser("python -m timbrel_firmware.benchmark", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("audio", nargs="+")
    parser.add_argument("--cmsis", type=Path, help="CMSIS-DSP's source, to compare MFCC stages")
    given = parser.parse_args(arguments)
    try:
        model = timbrel.load(given.model)
        turns = [turn for path in given.audio for turn in split_turns(read_audio(path))]
        mismatches = _chips(model, turns)
        if given.cmsis:
            _mfcc(model, turns, given.cmsis)
    except timbrel.TimbrelError as error:
        return f"error: {error}"
    return int(mismatches > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

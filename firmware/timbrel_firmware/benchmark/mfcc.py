"""Timbrel's MFCC stage beside CMSIS-DSP's, on an emulated Cortex-M4.

CMSIS-DSP gets the same window, filters and DCT. It has no DC removal or pre-emphasis, so those are
done for it in floating point and are not counted.
"""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timbrel.arithmetic import Floats, Ints
from timbrel.audio import FULL_SCALE
from timbrel.errors import TimbrelError
from timbrel.frontend import definition as d
from timbrel.frontend.reference import float_frames
from timbrel.frontend.tables import hamming, liftered_dct, mel_filters
from timbrel.model import Model
from timbrel_firmware.chips import CORTEX_M4
from timbrel_firmware.emulator import Emulator

_SOURCES = """
    absmax_{0} abs_{0} bitreversal bitreversal2 cfft_init_{0} cfft_radix4_{0} cfft_{0} cmplx_mag_{0}
    common_tables const_structs divide_{0} dot_prod_{0} mat_vec_mult_{0} mfcc_init_{0} mfcc_{0}
    mult_{0} offset_q31 rfft_init_{0} rfft_{0} scale_{0} shift_{0} sqrt_q31 vlog_q31
"""
_SIZE = 2 * d.POINTS
_DCT_GAIN = 4
"""The liftered DCT is divided by this to fit. Q15's cepstra then have the step of Timbrel's."""

Stage = Callable[[Ints], tuple[Floats, int]]
"""From one frame's samples to its cepstra, and the instructions that they took."""


class Figures(NamedTuple):
    """The mean instructions a frame, and the pooled SNR of c1 to c12 against float."""

    instructions: float
    snr_db: float


def mfcc_stages(model: Model, cmsis: Path) -> dict[str, Stage]:
    """Each implementation by name. `cmsis` is the unpacked source of CMSIS-DSP."""
    names = {f"arm_{name}.c" for q in ("q15", "q31") for name in _SOURCES.format(q).split()}
    sources = [path for path in cmsis.resolve().glob("Source/*/*.c") if path.name in names]
    if not sources:
        raise TimbrelError(f"{cmsis} does not hold CMSIS-DSP's source")
    here, libc = Path(__file__).parent, files("ziglang") / "lib/libc/include"
    folders = here, cmsis.resolve() / "Include", cmsis.resolve() / "PrivateInclude"
    flags = [
        *("-O3", "-DARM_MATH_LOOPUNROLL", "-rtlib=compiler-rt"),
        *(f"-I{path}" for path in (*folders, libc / "arm-linux-musl", libc / "generic-musl")),
    ]
    image = CORTEX_M4.image(model, *flags, here / "mfcc.c", *sorted(sources))
    chip = Emulator(CORTEX_M4, image, counting=True)
    return {"Timbrel": _timbrel(chip), **{f"CMSIS-DSP Q{q}": _cmsis(chip, q) for q in (31, 15)}}


def measure(stage: Stage, frames: Ints) -> Figures:
    """Run a stage on samples [frames, FRAME]."""
    cepstra, instructions = zip(*map(stage, frames), strict=True)
    exact = np.concatenate([float_frames(frame)[:, : d.CEPSTRA] for frame in frames])
    snr = 10 * np.log10(np.sum(exact**2) / np.sum((cepstra - exact) ** 2))
    return Figures(float(np.mean(instructions)), float(snr))


def _buffers(chip: Emulator) -> list[int]:
    """Ample room for samples, for results and for work."""
    return [chip.allocate(16 * _SIZE) for _ in range(3)]


def _timbrel(chip: Emulator) -> Stage:
    samples, result, scratch = _buffers(chip)

    def run(frame: Ints) -> tuple[Floats, int]:
        chip.write(samples, frame.astype(np.int32))
        instructions = chip.call("mfcc", samples, result, scratch)
        return chip.read(result, d.CEPSTRA, np.int16) * d.CEPSTRUM_STEP, instructions

    return run


def _cmsis(chip: Emulator, fraction: int) -> Stage:
    dtype, one = np.dtype(f"int{fraction + 1}"), 1 << fraction

    def fixed(values: Floats) -> Ints:
        return np.rint(values * one).clip(-one, one - 1).astype(dtype)

    def padded(values: Floats) -> Ints:
        return fixed(np.pad(values, (0, _SIZE - d.FRAME)))

    filters = mel_filters()
    used = filters > 0
    places = (numbers.astype(np.int32) for numbers in (used.argmax(axis=1), used.sum(axis=1)))
    tables = fixed(liftered_dct() / _DCT_GAIN), *places, fixed(filters[used]), padded(hamming())
    addresses = np.array([chip.place(table) for table in tables], np.int32)
    instance, (samples, result, scratch) = chip.allocate(_SIZE), _buffers(chip)
    chip.call(f"init_q{fraction}", instance, chip.place(addresses))

    def run(frame: Ints) -> tuple[Floats, int]:
        centred = (frame - frame.mean()) / FULL_SCALE
        previous = np.r_[centred[0], centred[:-1]]
        # Halved, since pre-emphasis can double a sample. A gain changes only c0.
        chip.write(samples, padded((centred - (1 - 2.0**-d.PRE_EMPHASIS_SHIFT) * previous) / 2))
        instructions = chip.call(f"mfcc_q{fraction}", samples, result, scratch, instance)
        step = _DCT_GAIN * 2.0 ** (8 - fraction)  # Its results have 8 whole bits.
        return chip.read(result, d.CEPSTRA, dtype) * step, instructions

    return run

"""The golden front end: 24-bit samples to integer frames."""

import numpy as np

from timbrel.arithmetic import Ints, compiled
from timbrel.frontend import definition as d
from timbrel.frontend import fft, mel, pitch
from timbrel.frontend.tables import Tables


@compiled
def centre(frame: Ints) -> Ints:
    """Subtract the frame's mean."""
    centred: Ints = frame - (frame.sum() + d.FRAME // 2) // d.FRAME
    return centred


@compiled
def _describe(samples: Ints, tables: Tables, frames: Ints) -> None:
    turns = fft.twiddles(tables.sine)
    for t, frame in enumerate(frames):
        centred = centre(samples[t * d.HOP : t * d.HOP + d.FRAME])
        spectrum = fft.spectrum(centred, tables.window, tables.sine, turns)
        bands = mel.log_bands(spectrum, tables.edges, tables.rise, tables.log)
        frame[: d.CEPSTRA] = mel.cepstra(bands, tables.dct)
        frame[d.DESCRIPTORS : d.VOICED] = bands

        narrow, dropped = pitch.narrowed(centred)
        voicing, period = pitch.periodicity(pitch.low_band(narrow))
        voiced = voicing >= d.VOICED_FROM
        energy = pitch.correlation(narrow, 0)
        frame[d.ENERGY] = (mel.log2(energy, tables.log) >> 1) + (dropped << d.LOG_FRACTION)
        frame[d.LOG_F0] = d.F0_OFFSET - mel.log2(period, tables.log) if voiced else 0
        frame[d.VOICING] = voicing
        frame[d.CROSSINGS] = pitch.crossings(narrow) << d.CROSSING_SHIFT
        frame[d.VOICED] = voiced


def fixed_frames(samples: Ints, tables: Tables) -> Ints:
    """Integer frames [time, COLUMNS] of 24-bit samples."""
    frames = np.empty((d.count_frames(len(samples)), d.COLUMNS), np.int16)
    _describe(np.ascontiguousarray(samples, np.int32), tables, frames)
    return frames

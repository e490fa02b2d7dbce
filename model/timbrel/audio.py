"""Any recording to what the device hears: one channel of 24-bit samples at 16 kHz."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

from timbrel.arithmetic import Floats, Ints
from timbrel.audio_file import AudioFile, naming
from timbrel.errors import TimbrelError
from timbrel.files import PathLike
from timbrel.frontend.definition import HOP, MAX_TURN, RATE, SAMPLE_BITS, count_frames

FULL_SCALE = 1 << SAMPLE_BITS - 1
SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
MIN_RATE, MAX_RATE = 1_000, 768_000
MAX_CHANNELS = 64
MAX_FLOAT = 16.0
"""Float audio may pass 1.0 a little. Beyond this it must be on some integer's scale."""
_DEAD_CHANNEL = 1e-3  # Of the strongest channel's power.


def read_audio(path: PathLike, start: float = 0, end: float | None = None) -> Ints:
    """The samples of a file, or of its part from `start` to `end` seconds."""
    return _joined(read_blocks(path, start, end))


def read_blocks(path: PathLike, start: float = 0, end: float | None = None) -> Iterator[Ints]:
    """The same samples a block at a time. A file's faults are found before its first block."""
    with naming(path):
        file = AudioFile(path, start, end)
        yield from _converted(list(file) if file.is_short else file, file.rate, file.channels)


def to_samples(audio: ArrayLike, rate: float) -> Ints:
    """From [time] or [time, channels]: floats at full scale 1, or PCM that fills its type."""
    signal = _to_float(np.asarray(audio))
    if signal.ndim not in (1, 2):
        raise TimbrelError(f"audio must be [time] or [time, channels], not {signal.shape}")
    columns = signal if signal.ndim == 2 else signal[:, None]
    return _joined(_converted([columns], rate, columns.shape[1]))


def split_turns(samples: Ints) -> list[Ints]:
    """Cut audio where the device would: after every 60 s."""
    return list(gather_turns([samples]))


def gather_turns(blocks: Iterable[Ints]) -> Iterator[Ints]:
    """`split_turns` for samples that come in blocks of any size, in constant memory."""
    pending: Ints = np.zeros(0, np.int32)
    for block in blocks:
        pending = _joined([pending, block])
        while len(pending) > MAX_TURN:
            yield pending[:MAX_TURN]
            pending = pending[MAX_TURN:]
    yield pending


def gather_frames(blocks: Iterable[Ints]) -> Iterator[Ints]:
    """Overlapping stretches of a stream, whose frames are the stream's, each once."""
    pending: Ints = np.zeros(0, np.int32)
    for block in blocks:
        pending = _joined([pending, block])
        if frames := count_frames(len(pending)):
            yield pending
        pending = pending[frames * HOP :].copy()  # The caller may fill its block again.


def _joined(blocks: Iterable[Ints]) -> Ints:
    filled = [block for block in blocks if len(block)] or [np.zeros(0, np.int32)]
    return filled[0] if len(filled) == 1 else np.concatenate(filled)


def _to_float(audio: NDArray[Any]) -> Floats:
    if audio.dtype.newbyteorder("=") in (np.uint8, np.int8, np.int16, np.int32):
        half = 1 << 8 * audio.itemsize - 1
        return (audio.astype(np.float32) - (half if audio.dtype == np.uint8 else 0)) / half
    if audio.dtype.kind != "f":
        raise TimbrelError(f"audio of type {audio.dtype} has no known scale; use int16 or float")
    return audio


def _converted(blocks: Iterable[Floats], rate: float, channels: int) -> Iterator[Ints]:
    """Goes through the blocks twice, since level and mix depend on the whole recording."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise TimbrelError(f"a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE}")
    if not 0 < channels <= MAX_CHANNELS:
        raise TimbrelError(
            f"audio is [time, channels] with 1 to {MAX_CHANNELS} channels, and this has {channels}"
        )
    signals = map(_survey(blocks, channels).mono, blocks)
    for signal in signals if rate == RATE else _resampled(signals, rate):
        scaled = signal * FULL_SCALE
        yield np.rint(scaled, scaled).clip(-FULL_SCALE, FULL_SCALE - 1, scaled).astype(np.int32)


class _Mix(NamedTuple):
    peak: float
    """At least 1. Float audio that passes full scale is turned down, not clipped."""
    weights: Floats

    def mono(self, block: Floats) -> Floats:
        block = np.asarray(block, np.float32)
        if self.peak > 1:
            block = block / np.float32(self.peak)
        return np.asarray(block @ self.weights, np.float32) if block.shape[1] > 1 else block[:, 0]


def _survey(blocks: Iterable[Floats], channels: int) -> _Mix:
    peak, count, origin = 1.0, 0, None
    sums, products = np.zeros(channels), np.zeros((channels, channels))
    for block in blocks:
        peak = max(peak, _peak(block))
        if channels > 1 and len(block):
            # Measured from its first value, a constant channel has no power at all.
            origin = block[0].astype(np.float64) if origin is None else origin
            moved = block - origin
            count, sums = count + len(moved), sums + np.ones(len(moved)) @ moved
            products += moved.T @ moved
    return _Mix(peak, _weights(products - np.outer(sums, sums) / count) if count else sums)


def _peak(block: Floats) -> float:
    peak = float(max(block.max(initial=0), -block.min(initial=0)))
    if not np.isfinite(peak):
        raise TimbrelError("the audio holds NaN or infinity")
    if peak > MAX_FLOAT:
        raise TimbrelError(f"float audio reaches {peak:g}, but full scale is 1; scale it down")
    return peak


def _weights(covariance: Floats) -> Floats:
    """Average the live channels, turning over any that would cancel the strongest."""
    power = covariance.diagonal()
    live = power >= _DEAD_CHANNEL * power.max()
    strongest = int(np.argmax(power >= 0.99 * power.max()))
    return np.where(covariance[strongest] < 0, -1, 1) * live / live.sum()


def _resampled(signals: Iterable[Floats], rate: float) -> Iterator[Floats]:
    resampler = soxr.ResampleStream(rate, RATE, 1)
    for signal in signals:
        yield resampler.resample_chunk(np.ascontiguousarray(signal))
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)

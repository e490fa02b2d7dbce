"""Any recording to what the device hears: one channel of 24-bit samples at 16 kHz."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from numpy.typing import ArrayLike, NDArray

from timbrel.arithmetic import Floats, Ints
from timbrel.errors import TimbrelError
from timbrel.files import PathLike
from timbrel.frontend.definition import MAX_TURN, RATE, SAMPLE_BITS

FULL_SCALE = 1 << SAMPLE_BITS - 1
SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
MIN_RATE, MAX_RATE = 1_000, 768_000
MAX_CHANNELS = 64
MAX_FLOAT = 16.0
"""Float audio may pass 1.0 a little. Beyond this it must be on some integer's scale."""
_DEAD_CHANNEL = 1e-3  # Of the strongest channel's power.
_STREAMED_LENGTH = 0x7FFF0000  # A program that writes a WAV to a pipe declares at least this.


def read_audio(path: PathLike, start: float = 0, end: float | None = None) -> Ints:
    """The samples of a file, or of its part from `start` to `end` seconds."""
    try:
        with Path(path).open("rb") as file:
            if file.read(23) == b"version https://git-lfs":
                raise TimbrelError("this is a Git LFS pointer, not audio; run `git lfs pull`")
        with soundfile.SoundFile(path) as sound:
            _check_length(sound, start)
            first = sound.seek(round(start * sound.samplerate)) if start else 0
            length = -1 if end is None else round(end * sound.samplerate) - first
            return to_samples(sound.read(length, dtype="float32"), sound.samplerate)
    except OSError as error:
        raise TimbrelError(f"{path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        cause = error.error_string if Path(path).stat().st_size else "the file is empty"
        raise TimbrelError(f"{path}: not readable as audio: {cause}") from error
    except TimbrelError as error:
        raise TimbrelError(f"{path}: {error}") from error


def _check_length(sound: soundfile.SoundFile, start: float) -> None:
    lengths = re.search(r"^data : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
    if lengths and int(lengths[2]) + 1 < int(lengths[1]) < _STREAMED_LENGTH:
        raise TimbrelError(f"truncated: {lengths[2]} of {lengths[1]} bytes of audio are there")
    if not sound.frames:
        raise TimbrelError("the file holds no samples")
    if start * sound.samplerate >= sound.frames:
        raise TimbrelError(f"the audio ends before its start at {start:g} s")


def to_samples(audio: ArrayLike, rate: float) -> Ints:
    """From [time] or [time, channels]: floats at full scale 1, or PCM that fills its type."""
    signal = _to_float(np.asarray(audio))
    if not MIN_RATE <= rate <= MAX_RATE:
        raise TimbrelError(f"a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE}")
    if signal.ndim == 2 and 0 < signal.shape[1] <= MAX_CHANNELS:
        signal = _mix_down(signal)
    if signal.ndim != 1:
        raise TimbrelError(f"audio must be [time] or [time, channels], not {signal.shape}")
    if rate != RATE:
        signal = soxr.resample(signal, rate, RATE)
    return np.rint(signal * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int32)


def _to_float(audio: NDArray[Any]) -> Floats:
    if audio.dtype in (np.uint8, np.int8, np.int16, np.int32):
        half = 1 << 8 * audio.itemsize - 1
        return (audio.astype(np.float32) - (half if audio.dtype == np.uint8 else 0)) / half
    if audio.dtype.kind != "f":
        raise TimbrelError(f"audio of type {audio.dtype} has no known scale; use int16 or float")
    peak = float(np.abs(audio).max(initial=1))
    if not np.isfinite(peak):
        raise TimbrelError("the audio holds NaN or infinity")
    if peak > MAX_FLOAT:
        raise TimbrelError(f"float audio reaches {peak:g}, but full scale is 1; scale it down")
    return audio.astype(np.float32) / np.float32(peak)


def _mix_down(channels: Floats) -> Floats:
    """Average the live channels, turning over any that would cancel the strongest."""
    if len(channels) < 2:
        return channels[:, :1].ravel()
    covariance = np.atleast_2d(np.cov(channels, rowvar=False))
    power = covariance.diagonal()
    live = power >= _DEAD_CHANNEL * power.max()
    strongest = int(np.argmax(power >= 0.99 * power.max()))
    signs = np.where(covariance[strongest] < 0, -1, 1) * live
    return np.asarray(channels @ (signs / live.sum()), np.float32)


def split_turns(samples: Ints) -> list[Ints]:
    """Cut audio where the device would: after every 60 s."""
    return np.split(samples, range(MAX_TURN, len(samples), MAX_TURN))

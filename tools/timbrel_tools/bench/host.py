"""Timbrel against other programs on the host, and against the clock."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import timbrel
from timbrel.arithmetic import Floats
from timbrel.audio import FULL_SCALE
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.errors import TimbrelError
from timbrel.frontend import definition as d
from timbrel_tools.bench.costs import command_cost, computer, cpu_seconds
from timbrel_tools.bench.perplexity import race
from timbrel_tools.bench.tables import table

EVERY = 4
"""Speeds are measured on every fourth clip."""
ROUNDS = 3
SIMULATED_CLIPS = 3

Extract = Callable[[Floats, int], object]


def _librosa(audio: Floats, rate: int) -> object:
    import librosa

    frames = {"n_fft": 2 * d.POINTS, "win_length": d.FRAME, "hop_length": d.HOP, "center": False}
    return librosa.feature.mfcc(y=audio, sr=rate, n_mfcc=d.CEPSTRA + 1, n_mels=d.BANDS, **frames)


def _kaldi(audio: Floats, rate: int) -> object:
    import kaldi_native_fbank as kaldi

    options = kaldi.MfccOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, d.BANDS
    online = kaldi.OnlineMfcc(options)
    online.accept_waveform(rate, audio.tolist())  # It converts a list faster than an array.
    online.input_finished()
    return np.array([online.get_frame(t) for t in range(online.num_frames_ready)])


def _extractors() -> dict[str, Extract]:
    extractors: dict[str, Extract] = {
        "is09": timbrel.features.is09,
        "label": timbrel.load("emodb").predict,
        "mfcc": timbrel.features.mfcc,
        "librosa": _librosa,
        "kaldi-native-fbank": _kaldi,
    }
    if find_spec("opensmile"):  # Its licence keeps it out of our dependencies.
        import opensmile

        extractors["openSMILE IS09"] = opensmile.Smile(opensmile.FeatureSet.IS09)
    return extractors


def _speeds(clips: Sequence[Clip]) -> dict[str, float]:
    """Seconds of audio a second. The programs take turns, so that all meet the same load."""
    audio = [(clip.samples() / FULL_SCALE).astype(np.float32) for clip in clips]

    def speed(extract: Extract) -> float:
        extract(audio[0], d.RATE)
        seconds = cpu_seconds(lambda: [extract(each, d.RATE) for each in audio], repeats=1)
        return sum(map(len, audio)) / d.RATE / seconds

    extractors = _extractors()
    rounds = [{name: speed(each) for name, each in extractors.items()} for _ in range(ROUNDS)]
    return {name: max(speeds[name] for speeds in rounds) for name in extractors}


def _ratios(clips: Sequence[Clip]) -> Iterator[tuple[str, ...]]:
    speeds = _speeds(clips[::EVERY])
    for what, ours, peer, target in [
        ("IS09-style features", "is09", "openSMILE IS09", "5x"),
        ("audio to label, golden model, `default`", "label", "openSMILE IS09", "3x"),
        ("float MFCCs", "mfcc", "librosa", "2x"),
        ("float MFCCs", "mfcc", "kaldi-native-fbank", "2x"),
    ]:
        theirs, ratio = "not installed", "-"
        if peer in speeds:
            theirs, ratio = f"{speeds[peer]:,.0f}x real time", f"{speeds[ours] / speeds[peer]:.1f}x"
        yield what, f"{speeds[ours]:,.0f}x real time", f"{peer}: {theirs}", ratio, target

    fits = dict(race(clips))
    said = {name: f"{fit.seconds:.3f} s to {fit.perplexity:.1f}" for name, fit in fits.items()}
    for peer, target in ("scikit-learn", "5x"), ("tomotopy", "-"):
        ratio = f"{fits[peer].seconds / fits['Timbrel'].seconds:.1f}x"
        yield (
            "LDA fit, to a held-out perplexity",
            said["Timbrel"],
            f"{peer}: {said[peer]}",
            ratio,
            target,
        )


def _warm_seconds(*arguments: object, runs: int = 3) -> float:
    return min(command_cost(*arguments).seconds for _ in range(runs))


def _waits(clips: Sequence[Clip]) -> Iterator[tuple[str, ...]]:
    yield "`timbrel --help`", f"{_warm_seconds('--help'):.2f} s", "0.3 s"
    seconds = _warm_seconds("predict", "emodb", clips[0].path)
    yield "`timbrel predict` on one clip", f"{seconds:.2f} s", "1.5 s"
    simulated = clips[:SIMULATED_CLIPS]
    paths = [clip.path for clip in simulated]
    seconds = _warm_seconds("verify", "emodb", *paths, "--sim", "cxxrtl", runs=2)
    pace = seconds * d.RATE / sum(len(clip.samples()) for clip in simulated)
    yield "`timbrel verify --sim cxxrtl`, for each second of audio", f"{pace:.2f} s", "3 s"


def measure(corpora: Path) -> str:
    """The ratios to the peers, and the times that a user waits."""
    if not all(map(find_spec, ("librosa", "kaldi_native_fbank", "tomotopy"))):
        raise TimbrelError("the benchmark's peers are not installed; run `make bench`")
    clips = load_clips(corpora / "emodb")
    ratios = table(["what", "Timbrel", "peer", "ratio", "target"], _ratios(clips))
    waits = table(["once compiled, with start-up", "takes", "target"], _waits(clips))
    return "\n\n".join([ratios, waits, computer()])

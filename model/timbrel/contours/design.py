"""The contours: how timbre, pitch and loudness move around each frame. None of it is trained.

Energy and the mel bands appear only as differences, so a recording's level cancels.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from timbrel.arithmetic import Flags, Floats
from timbrel.draft import WEIGHT_BITS, Signal
from timbrel.frontend import definition as d
from timbrel.network import Network, Stage
from timbrel.stages.context import DELTAS, SPAN
from timbrel.stages.curve import Curve
from timbrel.stages.dense import Dense
from timbrel.stages.elapsed import Elapsed
from timbrel.stages.extremes import Extremes
from timbrel.stages.joined import Joined
from timbrel.stages.means import Means
from timbrel.stages.trends import Trends
from timbrel.stages.window import Window

CONTOURS = "contours"
STATISTICS = "moments", "extremes"

SYLLABLE, WORD, PHRASE = 8, 24, 128
"""Memories, in voiced frames."""
GLIDES = {1 / 16: 1, 1 / 4: 2, 1 / 2: 2.5, 5 / 8: 0}
"""For a change in octaves. A leap is an octave error or the edge of voicing, and counts as none."""
DOUBLING = np.log(2)
SWELLS = {DOUBLING: 1.2, 3 * DOUBLING: 2.5, 12 * DOUBLING: 4.5, 48 * DOUBLING: 5}
"""For a change in log energy. The depth of a pause says more of the room than of the speaker."""
FLUX_BANDS = 6, 8, 6, 6
_AT = np.eye(SPAN)
_CENTRE_AND_SLOPE = DELTAS[:2] * np.c_[[1, 4]]


@cache
def contour_network() -> Network:
    """The stages up to the contours, and their statistics over the turn."""
    voice = Window.over("voice", slice(d.VOICING, d.DESCRIPTORS), _CENTRE_AND_SLOPE)
    voiced = Window.over("voiced", slice(d.VOICED, d.COLUMNS), _AT[d.CONTEXT + np.r_[-3, 0, 3]])
    elapsed = Elapsed.design("elapsed", (WORD, PHRASE))
    stages = [voice, voiced, elapsed, *_timbre(), *_pitch(), *_loudness(voice), *_flux()]
    gains = {
        **{"cepstra": 2, "timbre": 2, "melody": 1, "voice": 4, "voiced": 4096, "flux": 1},
        **dict.fromkeys(("glides", "swells", "elapsed"), 0.5),
    }
    named = {stage.name: stage for stage in stages}
    contours = Joined.design(CONTOURS, {named[name]: gain for name, gain in gains.items()})
    moments = Means.design(STATISTICS[0], contours, deviations=True)
    extremes = Extremes.design(STATISTICS[1], contours)
    return Network((*stages, contours, moments, extremes), WEIGHT_BITS)


def personal_contours() -> Flags:
    """Which contours a speaker or a microphone offsets: the cepstra and the pitch themselves."""
    network, leading = contour_network(), {"cepstra": d.CEPSTRA, "melody": 1}
    parts = network[CONTOURS].inputs
    return np.concatenate([np.arange(len(network[p].steps)) < leading.get(p, 0) for p in parts])


def _timbre() -> list[Stage]:
    """The cepstra, their slopes, and how far they are from the phrase's."""
    cepstra = Window.over("cepstra", slice(0, d.CEPSTRA), _CENTRE_AND_SLOPE)
    trends = Trends.over("cepstral_trends", slice(0, d.CEPSTRA), (PHRASE,), gain=4)
    rows = np.kron([1.0, 0, -1], np.eye(d.CEPSTRA))
    return [cepstra, trends, _sums("timbre", [cepstra, trends], rows, d.CEPSTRUM_STEP)]


def _pitch() -> list[Stage]:
    """Glides and jitter within the window, and the melody against longer memories."""
    column = slice(d.LOG_F0, d.LOG_F0 + 1)
    window, at = Window.over("pitches", column, _AT), np.roll(_AT, -d.CONTEXT, axis=0)
    rows = [at[lag] - at[0] for lag in (-4, -2, -1, 1, 2, 4)]
    rows += [at[4] - at[-4], at[1] - 2 * at[0] + at[-1]]
    changes = _sums("pitch_changes", [window], rows, 2.0**-12)

    trends = Trends.over("pitch_trends", column, (3, SYLLABLE, WORD, PHRASE), gain=16)
    now, syllable, word, phrase = np.eye(4)
    rows = [now / 2, now - word, now - phrase, syllable - word, word - phrase]
    melody = _sums("melody", [trends], rows, 2.0**-12)
    return [window, changes, Curve.through("glides", changes, _odd(GLIDES)), trends, melody]


def _loudness(voice: Stage) -> list[Stage]:
    """Swells and shimmer within the window and against longer memories, and breathiness."""
    column = slice(d.ENERGY, d.ENERGY + 1)
    window = Window.over("energies", column, _AT)
    trends = Trends.over("energy_trends", column, (SYLLABLE, WORD, PHRASE), gain=2)
    inputs = [window, trends, voice]
    basis = np.eye(sum(len(stage.steps) for stage in inputs))
    at, (syllable, word, phrase, voicing) = np.roll(basis[:SPAN], -d.CONTEXT, 0), basis[SPAN:][:4]
    rows = [at[lag] - at[0] for lag in (-4, -2, -1, 1, 2, 4)]
    rows += [2 * (at[1] - 2 * at[0] + at[-1]), at[0] - phrase, syllable - word, word - phrase]
    # Breathiness, 32 * (1 - voicing), needs the same curve: most of its meaning lies near zero.
    biases = [0] * len(rows) + [32]
    changes = _sums("energy_changes", inputs, [*rows, -32 * voicing], d.LOG_STEP * 2, biases)
    return [window, trends, changes, Curve.through("swells", changes, _odd(SWELLS))]


def _flux() -> list[Stage]:
    """How fast the spectrum changes, in four regions."""
    changes = Window.over("band_changes", d.MEL, _AT[[d.CONTEXT + 1]] - _AT[[d.CONTEXT - 1]])
    most = 1536 * d.LOG_STEP
    sizes = Curve.through("band_flux", changes, {-most: most, 0: 0, most: most})
    rows = np.repeat(np.diag(1 / np.array(FLUX_BANDS)), FLUX_BANDS, axis=1)
    return [changes, sizes, _sums("flux", [sizes], rows, 2.0**-12)]


def _sums(
    name: str,
    inputs: Sequence[Stage],
    rows: Sequence[Floats] | Floats,
    step: float,
    biases: Sequence[float] = (0,),
) -> Dense:
    """A dense layer with given weights."""
    unseen = [Signal(s.name, [np.zeros((1, len(s.steps)), np.int16)], s.steps) for s in inputs]
    layer = np.array(rows), np.zeros(len(rows)) + biases
    return Dense.quantise(name, unseen, *layer, bits=WEIGHT_BITS, step=step)


def _odd(points: dict[float, float]) -> dict[float, float]:
    return points | {-x: -y for x, y in points.items()}

"""A trained and quantised recogniser, with its float and golden back ends."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from timbrel.arithmetic import Flags, Floats, Ints
from timbrel.audio import split_turns, to_samples
from timbrel.errors import TimbrelError
from timbrel.files import PathLike
from timbrel.frontend.definition import STEPS
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import Status, gate, turn_status
from timbrel.frontend.reference import float_frames
from timbrel.frontend.tables import Tables, standard_tables
from timbrel.network import FRAMES, SPEECH, Network
from timbrel.prediction import Prediction, Result, Scale
from timbrel.program.compiler import compile_network
from timbrel.program.program import Program
from timbrel.settings import Settings
from timbrel.softmax import SCORE_BITS, softmax, standard_powers
from timbrel.target import Target

MAX_SATURATIONS = (1 << 16) - 1

Backend = Callable[[list[Ints]], list[Result]]
"""From the 24-bit samples of several turns to their results."""


@dataclass(frozen=True, eq=False)
class Trace:
    """One turn through a back end: each stage's output by name, and the result."""

    signals: dict[str, Any]
    saturations: dict[str, int]
    result: Result


@dataclass(frozen=True, eq=False)
class Model:
    """Plain data: the back ends read it and decide nothing."""

    network: Network
    labels: tuple[str, ...]
    """A name for each logit. A regression has one, which is named for its column."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was made: the settings, the speakers and the amount of data."""
    norms: dict[str, Floats] = field(default_factory=dict)
    """Statistics of the training speech, for calibration. No back end reads them."""
    tables: Tables = field(default_factory=standard_tables)
    powers: Ints = field(default_factory=standard_powers)
    target: Target = field(default_factory=Target)

    @cached_property
    def program(self) -> Program:
        """The network as operations."""
        return compile_network(self.network)

    @property
    def settings(self) -> Settings:
        """The options that it was trained with."""
        names = {option.name for option in fields(Settings)} & self.training.keys()
        return Settings(**{name: self.training[name] for name in names})

    @property
    def scale(self) -> Scale | None:
        """How a regression's logit reads in the units of its column; None for classes."""
        if not self.target.regression:
            return None
        step = self.target.spread * self.network.stages[-1].steps[0]
        return Scale(self.target.mean, float(step))

    def predict(self, audio: ArrayLike, rate: float, backend: str = "fixed") -> Prediction:
        """Label a recording: [time] or [time, channels], float at full scale 1 or integer PCM."""
        turns = split_turns(to_samples(audio, rate))
        return self.prediction(self.backend(backend)(turns))

    def prediction(self, results: list[Result]) -> Prediction:
        """What the results of a recording's turns mean."""
        return Prediction.pool(results, self.labels, self.scale)

    def backend(self, name: str) -> Backend:
        """`fixed` or `float`. The other back ends live in the packages that build them."""
        tracers = {"fixed": self.golden, "float": self.reference}
        if name not in tracers:
            raise TimbrelError(f"a model runs as fixed or float, not as {name!r}")
        return lambda turns: [tracers[name](samples).result for samples in turns]

    def golden(self, samples: Ints) -> Trace:
        """One turn of 24-bit samples through the golden model."""
        frames = fixed_frames(samples, self.tables)
        return self.golden_from_frames(frames, gate(frames))

    def golden_from_frames(self, frames: Ints, speech: Flags) -> Trace:
        """The same, after the front end."""
        status, passed = turn_status(speech), int(speech.sum())
        signals, saturations = self.network.golden(frames, speech, finish=status == Status.OK)
        saturated = min(sum(saturations.values()), MAX_SATURATIONS)
        if status != Status.OK:
            return Trace(signals, saturations, Result(status, passed, saturated))
        logits = signals[self.network.stages[-1].name][0]
        outputs = tuple(logits.tolist()), tuple(softmax(logits, self.powers).tolist())
        result = Result(status, passed, saturated, int(logits.argmax()), *outputs)
        return Trace(signals, saturations, result)

    def reference(self, samples: Ints) -> Trace:
        """One turn of 24-bit samples in floating point."""
        frames = float_frames(samples)
        return self.reference_from_frames(frames, gate(frames / STEPS))

    def reference_from_frames(self, frames: Floats, speech: Flags) -> Trace:
        """The same, after the front end."""
        status, passed = turn_status(speech), int(speech.sum())
        if status != Status.OK:
            return Trace({FRAMES: frames, SPEECH: speech}, {}, Result(status, passed))
        signals, last = self.network.reference(frames, speech), self.network.stages[-1]
        logits = signals[last.name][0]
        odds = np.exp(logits - logits.max())
        scores = odds / odds.sum() * 2**SCORE_BITS
        outputs = tuple((logits / last.steps).tolist()), tuple(scores.tolist())
        return Trace(signals, {}, Result(status, passed, 0, int(logits.argmax()), *outputs))

    def save(self, path: PathLike) -> None:
        """Write a model file."""
        from timbrel.model_file import save  # It imports this module.

        save(self, path)

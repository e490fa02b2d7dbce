"""One turn in floating point, in fixed point, and with each stage alone in fixed point."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from timbrel.arithmetic import WORD_MAX, WORD_MIN, Floats, Ints, to_integers
from timbrel.frontend.definition import CEPSTRA, STEPS
from timbrel.frontend.gate import Status
from timbrel.model import Model, Trace
from timbrel.network import FRAMES, SPEECH
from timbrel.prediction import Result
from timbrel.softmax import SCORE_BITS
from timbrel.stages.codebooks import Codebooks


@dataclass
class Error:
    """How far words lie from the float values that they stand for. Both are in steps."""

    signal: float = 0
    noise: float = 0
    values: int = 0
    equal: int = 0

    def add(self, exact: Floats, words: Ints) -> None:
        """Take in more values."""
        differences = exact - words
        self.signal += float(np.vdot(exact, exact))
        self.noise += float(np.vdot(differences, differences))
        self.values += differences.size
        self.equal += differences.size - int(np.count_nonzero(differences))

    @property
    def snr_db(self) -> float | None:
        """None if there is no error, or no signal."""
        return 10 * math.log10(self.signal / self.noise) if self.signal and self.noise else None

    @property
    def agreement(self) -> float | None:
        """The percentage of values that are equal."""
        return 100 * self.equal / self.values if self.values else None


@dataclass(eq=False)
class StageMeter:
    """Totals over turns, by stage. The front end is the stage `frames`."""

    model: Model
    alone: dict[str, Error] = field(default_factory=lambda: defaultdict(Error))
    """With float inputs, rounded to words."""
    so_far: dict[str, Error] = field(default_factory=lambda: defaultdict(Error))
    """With every stage before it in fixed point too."""
    cepstra: Error = field(default_factory=Error)
    peaks: Counter[str] = field(default_factory=Counter)
    saturations: Counter[str] = field(default_factory=Counter)

    @property
    def steps(self) -> dict[str, Floats]:
        """The real value of a step, for each column of each stage."""
        return {FRAMES: STEPS} | {stage.name: stage.steps for stage in self.model.network.stages}

    def measure(self, fixed: Trace, exact: Trace) -> dict[str, Result]:
        """Take in a turn. For each stage, return the result when it alone is in fixed point."""
        steps, frames, speech = self.steps, fixed.signals[FRAMES], fixed.signals[SPEECH]
        self.cepstra.add((exact.signals[FRAMES] / STEPS)[:, :CEPSTRA], frames[:, :CEPSTRA])
        self.saturations.update(fixed.saturations)
        for name in fixed.signals.keys() & steps:
            peak = int(np.abs(fixed.signals[name], dtype=np.int32).max(initial=0))
            self.peaks[name] = max(self.peaks[name], peak)
        if fixed.result.status == exact.result.status == Status.OK:
            self._add_so_far(fixed.signals, exact.signals)

        results = dict.fromkeys(steps, exact.result)
        results[FRAMES] = self.model.reference_from_frames(frames * STEPS, speech).result
        self.alone[FRAMES].add(exact.signals[FRAMES] / STEPS, frames)
        if exact.result.status == Status.OK:
            words = {name: _words(exact.signals[name] / step) for name, step in steps.items()}
            words[SPEECH] = exact.signals[SPEECH]
            for stage in self.model.network.stages:
                output = stage.golden(*(words[name] for name in stage.inputs))[0]
                self.alone[stage.name].add(exact.signals[stage.name] / stage.steps, output)
                results[stage.name] = self._result_after(stage.name, output * stage.steps, exact)
        return results

    def _add_so_far(self, fixed: dict[str, Any], exact: dict[str, Any]) -> None:
        """The two gates may differ, so frames are compared where both pass."""
        both, whole = fixed[SPEECH] & exact[SPEECH], {FRAMES, *self.model.network.by_turn}
        for name, step in self.steps.items():
            ours, theirs = (
                signals[name] if name in whole else signals[name][both[signals[SPEECH]]]
                for signals in (fixed, exact)
            )
            self.so_far[name].add(theirs / step, ours)

    def _result_after(self, name: str, output: Floats, exact: Trace) -> Result:
        """Finish the turn in floating point, from a stage's changed output."""
        network, changed = self.model.network, {name: output}
        for stage in network.stages:
            if changed.keys() & stage.inputs:
                inputs = (changed.get(each, exact.signals[each]) for each in stage.inputs)
                changed[stage.name] = stage.reference(*inputs)
        last = network.stages[-1]
        logits = changed[last.name][0]
        return replace(
            exact.result,
            best=int(logits.argmax()),
            logits=tuple(logits / last.steps),
            scores=tuple(softmax(logits) * 2**SCORE_BITS),
        )

    def summary(self, name: str) -> dict[str, Any]:
        """A stage's figures as JSON values. Codewords have an agreement in place of an SNR."""
        network, steps = self.model.network, self.steps[name]
        stage = None if name == FRAMES else network[name]
        words = isinstance(stage, Codebooks)
        return {
            "kind": type(stage).__name__ if stage else "FrontEnd",
            "columns": len(steps),
            "steps": [float(steps.min()), float(steps.max())],
            "snr_db": None if words else self.so_far[name].snr_db,
            "own_snr_db": None if words else self.alone[name].snr_db,
            "agreement": self.so_far[name].agreement if words else None,
            "own_agreement": self.alone[name].agreement if words else None,
            "range_used": 100 * self.peaks[name] / -WORD_MIN,
            "saturations": self.saturations[name],
        }


def _words(values: Floats) -> Ints:
    return to_integers(values).clip(WORD_MIN, WORD_MAX).astype(np.int16)

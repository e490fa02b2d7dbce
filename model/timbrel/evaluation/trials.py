"""The conditions that one trained model is tested in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.audio import split_turns
from timbrel.calibration import calibrate
from timbrel.data.clip import Clip
from timbrel.data.dimensions import is_neutral
from timbrel.data.turns import Turn
from timbrel.errors import TimbrelError
from timbrel.evaluation.recording import Recording, by_speaker, turns_of
from timbrel.evaluation.stress import STRESSES, stressed
from timbrel.frontend.definition import RATE
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.normalisation import match_means
from timbrel.prediction import Prediction

FEW_TURNS = 10, 20
PARTS = 3
"""A speaker's clips are dealt into parts, each tested after calibration on some of the others."""
LONG_SECONDS = 6


class Condition(NamedTuple):
    """One way of testing, under the heading that it is reported under."""

    group: str
    name: str
    backend: str = "fixed"

    @property
    def in_float(self) -> "Condition":
        """The same in floating point."""
        return self._replace(backend="float")


PLAIN = Condition("calibration", "none")
CALIBRATED = Condition("calibration", "all_turns")
NORMALISED = Condition("calibration", "matched_means")
LONG = Condition("duration", "constructed")

Outcome = tuple[Condition, Recording, Prediction]


@dataclass(frozen=True)
class Trials:
    """What to test besides the clips as they are, and on which folds."""

    calibrate: bool = False
    """Calibrate to each test speaker, from their unlabelled speech."""
    normalise: bool = False
    """Match the features' means on the test speech to those on the training speech."""
    stress: bool = False
    long_turns: bool = False
    """Set each clip among its speaker's neutral clips."""
    adapt: bool = False
    """Across corpora: adapt on the other folds of the test corpus."""
    random_split: bool = False
    """Let a speaker be in several folds."""

    @property
    def headline(self) -> Condition:
        """The condition whose figures come first."""
        return CALIBRATED if self.calibrate else NORMALISED if self.normalise else PLAIN

    def check(self, clips: Sequence[Clip]) -> None:
        """Refuse test clips that a trial cannot use, before any training."""
        covered = {clip.speaker for clip in clips if is_neutral(clip.label)}
        for clip in clips:
            if self.long_turns and clip.speaker not in covered:
                raise TimbrelError(f"{clip}: long turns need neutral clips of the same speaker")

    def run(
        self, model: Model, training: Sequence[Turn], test: Sequence[Recording]
    ) -> Iterator[Outcome]:
        """Each recording's prediction in each condition."""
        yield from _fixed_and_float(PLAIN, model, test)
        if self.normalise:
            by_ratio = model.settings.as_published
            matched = match_means(model, training, turns_of(test), by_ratio=by_ratio)
            yield from _fixed_and_float(NORMALISED, matched, test)
        for own in by_speaker(test):
            if self.calibrate:
                yield from _fixed_and_float(CALIBRATED, _calibrated(model, own), own)
                yield from _calibrated_on_few(model, own)
            if self.stress:
                yield from _under_stress(model, own)
            if self.long_turns:
                yield from _among_neutral(model, own)


def _predict(model: Model, samples: Ints, backend: str = "fixed") -> Prediction:
    return model.prediction(model.backend(backend)(split_turns(samples)))


def _fixed_and_float(
    condition: Condition, model: Model, test: Sequence[Recording]
) -> Iterator[Outcome]:
    for recording in test:
        yield condition, recording, recording.predict(model)
        yield condition.in_float, recording, _predict(model, recording.clip.samples(), "float")


def _calibrated(model: Model, speech: Sequence[Recording]) -> Model:
    heard = [turn for turn in turns_of(speech) if turn.status == Status.OK]
    return calibrate(model, heard) if heard else model


def _calibrated_on_few(model: Model, own: Sequence[Recording]) -> Iterator[Outcome]:
    shuffled = [own[n] for n in own[0].rng().permutation(len(own))]
    for start in range(min(PARTS, len(own))):
        part = shuffled[start::PARTS]
        # Starting from another place for each part varies the turns that are drawn.
        cut = start * len(own) // PARTS
        others = [each for each in shuffled[cut:] + shuffled[:cut] if each not in part]
        choices = {f"{count}_turns": others[:count] for count in FEW_TURNS}
        choices["neutral_turns"] = [each for each in others if is_neutral(each.clip.label)]
        for name, chosen in choices.items():
            calibrated = _calibrated(model, chosen)
            for recording in part:
                yield Condition("calibration", name), recording, recording.predict(calibrated)


def _under_stress(model: Model, test: Sequence[Recording]) -> Iterator[Outcome]:
    for recording in test:
        samples, rng = recording.clip.samples(), recording.rng()
        for name in STRESSES:
            yield (
                Condition("stress", name),
                recording,
                _predict(model, stressed(samples, name, rng)),
            )


def _among_neutral(model: Model, own: Sequence[Recording]) -> Iterator[Outcome]:
    neutral = [each.clip.samples() for each in own if is_neutral(each.clip.label)]
    for recording in own:
        pieces, order = [recording.clip.samples()], recording.rng().permutation(len(neutral))
        while len(pieces) < 3 or sum(map(len, pieces)) <= LONG_SECONDS * RATE:
            filler = neutral[order[len(pieces) % len(order)]]
            pieces = [filler, *pieces] if len(pieces) % 2 else [*pieces, filler]
        yield LONG, recording, _predict(model, np.concatenate(pieces))


def gather(
    outcomes: Iterator[Outcome], test: Sequence[Recording]
) -> dict[Condition, list[Prediction]]:
    """For each condition, the predictions in the order of `test`."""
    found: dict[Condition, dict[Recording, Prediction]] = defaultdict(dict)
    for condition, recording, prediction in outcomes:
        found[condition][recording] = prediction
    return {condition: [made[each] for each in test] for condition, made in found.items()}

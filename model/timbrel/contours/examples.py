"""What `default` trains on: the contours of each turn, and of perturbed copies of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from timbrel.arithmetic import Ints
from timbrel.augmentation import perturb
from timbrel.contours.design import CONTOURS, STATISTICS, contour_network
from timbrel.data.turns import Turn, make_turn
from timbrel.frontend.definition import MAX_TURN
from timbrel.frontend.gate import Status

COPIES = 8
LONG_SHARE, REPEATS = 1 / 8, (2, 4, 8, 16)
"""Some copies say their sentence several times, or a long turn would be like none in training."""
MAX_FRAMES = 2_500_000
"""A corpus gets fewer copies, and one at least, to keep copies times speech frames under this."""


class Example(NamedTuple):
    """A turn's contours [frames, contours] and their statistics, in words."""

    contours: Ints
    statistics: Ints


_last_made: dict[tuple[bytes, int, int], list[Example]] = {}
"""Recent trainings' copies. Folds share most of their turns, and copies are half the work."""


def make_examples(turns: Sequence[Turn], seed: int) -> list[list[Example]]:
    """For each turn, itself and then its copies. They depend on no other turn."""
    copies = int(np.clip(MAX_FRAMES // sum(turn.speech.sum() for turn in turns), 1, COPIES))
    keys = [(turn.digest, seed, copies) for turn in turns]
    made = {key: _last_made[key] for key in keys if key in _last_made}
    missing = {key: turn for key, turn in zip(keys, turns, strict=True) if key not in made}
    jobs = (delayed(_copies)(turn, seed, copies) for turn in missing.values())
    made.update(zip(missing, Parallel(-1, prefer="threads")(jobs), strict=True))
    # The turns that this fold holds out come back in the next. Another corpus's do not.
    if len(missing) == len(made) or len(_last_made) > 2 * len(made):
        _last_made.clear()
    _last_made.update(made)
    return [[example(turn), *made[key]] for key, turn in zip(keys, turns, strict=True)]


def example(turn: Turn) -> Example:
    """Run the contours' stages on a turn that holds speech."""
    signals, _ = contour_network().golden(turn.frames, turn.speech)
    return Example(signals[CONTOURS], np.concatenate([signals[name][0] for name in STATISTICS]))


def _copies(turn: Turn, seed: int, count: int) -> list[Example]:
    samples, rng = turn.samples(), np.random.default_rng([seed, *turn.digest])
    copies = (make_turn(turn.clip, perturb(samples, rng)) for _ in range(count))
    return [example(_perhaps_longer(copy, rng)) for copy in copies if copy.status == Status.OK]


def _perhaps_longer(turn: Turn, rng: np.random.Generator) -> Turn:
    if rng.random() > LONG_SHARE:
        return turn
    times = min(rng.choice(REPEATS), MAX_TURN // turn.length)
    frames, speech = np.tile(turn.frames, (times, 1)), np.tile(turn.speech, times)
    return replace(turn, frames=frames, speech=speech)

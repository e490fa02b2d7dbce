"""What a model remembers of its training speech, so that it can be calibrated without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh

from timbrel.arithmetic import Floats, Ints
from timbrel.data.dimensions import is_neutral
from timbrel.data.turns import Turn
from timbrel.draft import Draft, Signal
from timbrel.network import Network
from timbrel.recipes.task import Task
from timbrel.stages.dense import Dense

DIRECTIONS = 64
SHRINKAGE = 0.1


@dataclass(frozen=True)
class Norms:
    """The classes of a regression are the thirds of its target."""

    shares: Floats
    """Each class's share of the turns."""
    neutral_shares: Floats
    """Each class's share of the neutral turns; all zero if there were none."""
    means: Floats
    """The mean of the `features`, over all turns and over the neutral ones."""
    axes: Floats
    """[inputs of `anchor`, directions]: along these, a speaker's turns of a class vary by 1."""
    origin: Floats
    """The mean of all turns, on the axes."""
    centres: Floats
    """From the origin: each class's mean, then the neutral turns'."""

    @classmethod
    def measure(cls, network: Network, task: Task) -> Self:
        """Run the network on the training turns."""
        signals = turn_signals(network, task.turns)
        y = np.digitize(task.y, np.quantile(task.y, [1 / 3, 2 / 3])) if task.regression else task.y
        classes = np.unique(y, return_inverse=True)[1]
        neutral = np.array([is_neutral(turn.clip.label) for turn in task.turns])
        usual = neutral | ~neutral.any()
        x = side_by_side(signals, features(network))

        inputs = [signals[name] for name in anchor(network).inputs]
        words = np.hstack([signal.words for signal in inputs])
        centred = words - words.mean(axis=0)
        speakers = np.unique([turn.clip.speaker for turn in task.turns], return_inverse=True)[1]
        axes = _whitening(centred, classes, speakers)
        return cls(
            np.bincount(classes) / len(classes),
            np.bincount(classes, neutral) / max(neutral.sum(), 1),
            np.array([x.mean(axis=0), x[usual].mean(axis=0)]),
            axes / np.concatenate([signal.steps for signal in inputs])[:, None],
            words.mean(axis=0) @ axes,
            np.vstack([_means(centred, classes), centred[usual].mean(axis=0)]) @ axes,
        )


def features(network: Network) -> list[str]:
    """The turn's signals that a dense layer reads before any dense layer has mixed them."""
    by_turn, read, mixed = network.by_turn, list[str](), set[str]()
    for stage in network.stages:
        if stage.name in by_turn and isinstance(stage, Dense):
            read += [name for name in stage.inputs if name not in mixed]
            mixed.add(stage.name)
        elif mixed.intersection(stage.inputs):
            mixed.add(stage.name)
    return list(dict.fromkeys(read))


def anchor(network: Network) -> Dense:
    """The last layer that reads any of the features."""
    names = set(features(network))
    return [s for s in network.stages if isinstance(s, Dense) and names & set(s.inputs)][-1]


def turn_signals(network: Network, turns: Sequence[Turn]) -> dict[str, Signal]:
    """The signals that have one row a turn, on turns that hold speech."""
    return {signal.name: signal for signal in Draft(turns).begin(network, [*network.by_turn])}


def side_by_side(signals: Mapping[str, Signal], names: Sequence[str]) -> Floats:
    """[turns, columns], in real units."""
    return np.hstack([signals[name].real for name in names])


def _whitening(centred: Floats, classes: Ints, speakers: Ints) -> Floats:
    """The main directions, scaled by what neither class nor speaker explains."""
    spread = np.maximum(centred.std(axis=0), max(centred.std() / 32, 1))
    standard, size = centred / spread, len(spread)
    main = eigh(standard.T @ standard, subset_by_index=(max(size - DIRECTIONS, 0), size - 1))[1]
    rest = standard @ main
    for groups in (classes, speakers):
        rest -= _means(rest, groups)[groups]
    variances, directions = eigh(rest.T @ rest / len(rest))
    variances += SHRINKAGE * variances.mean() + 1e-3
    return main @ directions / np.sqrt(variances) / spread[:, None]


def _means(x: Floats, groups: Ints) -> Floats:
    return np.array([x[groups == group].mean(axis=0) for group in range(groups.max() + 1)])

"""Adapting a model to one speaker or room from unlabelled speech, as new weights.

A voice offsets the features, and so does an emotion. To tell which is which, calibration first asks
what the speech is: all the emotions, mostly neutral, or mostly one other emotion.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_limits

from timbrel.arithmetic import Floats
from timbrel.data.clip import Clip
from timbrel.data.turns import Turn, read_turns
from timbrel.draft import Signal
from timbrel.errors import TimbrelError
from timbrel.files import PathLike
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.network import Network
from timbrel.normalisation import matched
from timbrel.norms import Norms, anchor, features, side_by_side, turn_signals
from timbrel.recipes.task import Task
from timbrel.stages.dense import Dense

CARRY_OVER = 0.55
"""How far apart the classes lie for a new speaker, against the speakers that training saw."""
SPEAKER_VARIANCE = 0.7
"""Of a speaker's offset along each of the norms' axes."""
MOSTLY = 0.9
RARITY = 4
"""Minus the log prior of speech that is mostly one emotion other than neutral."""
PRIOR_TURNS, PRIOR_CLASS_TURNS = 2, 5
"""The model's own norms count as this many turns of the speaker, and of each of their classes."""
STYLE_WEIGHT = 0.3

log = logging.getLogger(__name__)


def training_norms(network: Network, task: Task) -> dict[str, Floats]:
    """What `calibrate` needs to know of the training speech."""
    norms = Norms.measure(network, task)
    return {name: array.astype(np.float32) for name, array in vars(norms).items()}


def calibrate_on_files(model: Model, paths: Sequence[PathLike]) -> Model:
    """Calibrate on recordings of one speaker, each of which is a turn of a sentence or so."""
    _norms(model)
    turns = read_turns([Clip(Path(path)) for path in paths])
    for turn in turns:
        if turn.status != Status.OK:
            log.warning("%s: %s, so it is left out", turn.clip, turn.status)
    calibrated = calibrate(model, turns)
    record = calibrated.training["calibrated"]
    log.info("Calibrated on %d turns, which sound %s", record["turns"], record["speech"])
    return calibrated


def calibrate(model: Model, turns: Sequence[Turn]) -> Model:
    """A model of the same shape, for the speaker of `turns`. Their labels are not read."""
    norms, heard = _norms(model), [turn for turn in turns if turn.status == Status.OK]
    if not heard:
        raise TimbrelError("none of the recordings holds enough speech to calibrate on")
    with threadpool_limits(1):
        network, speech = _calibrated(model.network, norms, heard)
    record = {"calibrated": {"turns": len(heard), "speech": speech}}
    # The norms no longer describe these weights: a second calibration would shift them twice.
    return replace(model, network=network, training=model.training | record, norms={})


def _norms(model: Model) -> Norms:
    if model.norms.keys() != {field.name for field in fields(Norms)}:
        cause = "is calibrated already" if "calibrated" in model.training else "has no norms"
        raise TimbrelError(f"the model {cause}; calibrate one as `timbrel train` writes it")
    return Norms(**model.norms)


def _calibrated(network: Network, norms: Norms, turns: Sequence[Turn]) -> tuple[Network, str]:
    signals, names = turn_signals(network, turns), features(network)
    logits = signals[network.stages[-1].name].real
    classifies = logits.shape[1] > 1
    found, (overall, neutral) = side_by_side(signals, names).mean(axis=0), norms.means
    points = side_by_side(signals, anchor(network).inputs) @ norms.axes - norms.origin
    chances = kinds_of_speech(points, norms)

    # Neutral speech says less of a voice's other emotions, so correct only what the model misses.
    missed = 1 - softmax(logits, axis=1).mean(axis=0) @ norms.neutral_shares if classifies else 0.5
    expected = overall + CARRY_OVER * (neutral - overall)
    offset = chances["varied"] * (found - overall)
    offset += chances["neutral"] * missed * (found - expected)
    wanted = found - offset * len(turns) / (len(turns) + PRIOR_TURNS)
    edges = np.cumsum([len(signals[name].steps) for name in names])
    means = dict(zip(names, np.split(wanted, edges[:-1]), strict=True))
    network, signals = matched(network, means, turns)

    head, weight = anchor(network), STYLE_WEIGHT * chances["varied"]
    if classifies and head is network.stages[-1]:
        head = _with_style(head, signals, norms, weight, network.weight_bits)
        network = replace(network, stages=(*network.stages[:-1], head))
    return network, max(chances, key=chances.__getitem__)


def kinds_of_speech(points: Floats, norms: Norms) -> dict[str, float]:
    """The chance of each kind, for turns on the norms' axes."""
    shares, each = np.r_[norms.shares, 0], np.eye(len(norms.centres))
    mostly = MOSTLY * each + (1 - MOSTLY) * shares
    mixes = np.vstack([shares, mostly[-1], mostly[:-1]])
    # The class that holds the neutral turns is no rival to them.
    priors = np.r_[1, norms.neutral_shares.sum(), np.exp(-RARITY) * (norms.neutral_shares < MOSTLY)]
    with np.errstate(divide="ignore"):
        fits = [_fit(points, CARRY_OVER * norms.centres, mix) for mix in np.log(mixes)]
        varied, neutral, *others = softmax(fits + np.log(priors))
    return {"varied": varied, "neutral": neutral, "all alike": sum(others)}


def _fit(points: Floats, centres: Floats, log_shares: Floats) -> float:
    """The log likelihood of a mixture of unit Gaussians, with its best offset found by EM."""
    members = np.tile(np.exp(log_shares), (len(points), 1))
    for _ in range(8):
        offset = (points - members @ centres).sum(axis=0) / (len(points) + 1 / SPEAKER_VARIANCE)
        likelihoods = log_shares - ((points[:, None] - offset - centres) ** 2).sum(axis=2) / 2
        members = softmax(likelihoods, axis=1)
    return float(logsumexp(likelihoods, axis=1).sum() - offset @ offset / SPEAKER_VARIANCE / 2)


def _with_style(
    head: Dense, signals: Mapping[str, Signal], norms: Norms, weight: float, bits: int
) -> Dense:
    """Move each class towards the speaker's turns that the model takes for it."""
    points = side_by_side(signals, head.inputs) @ norms.axes
    middle, centres = points.mean(axis=0), CARRY_OVER * norms.centres[:-1]
    members = softmax(signals[head.name].real, axis=1)
    moves = members.T @ (points - middle - members @ centres)
    moves /= members.sum(axis=0)[:, None] + PRIOR_CLASS_TURNS
    # What the move adds to the log likelihood of a unit Gaussian is linear in the inputs.
    weights = head.real_weights + weight * moves @ norms.axes.T
    biases = head.real_biases - weight * np.vecdot(moves, middle + centres + moves / 2)
    inputs = [signals[name] for name in head.inputs]
    return Dense.quantise(head.name, inputs, weights, biases, bits=bits, step=float(head.steps[0]))

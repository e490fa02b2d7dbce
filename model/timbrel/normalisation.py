"""Corpus normalisation: new speech's features are given the training speech's means.

It is done in the weights of the first dense layers, so that the result runs on the device.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from timbrel.arithmetic import Floats
from timbrel.data.turns import Turn
from timbrel.draft import Draft, Signal
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.network import Network
from timbrel.stages.dense import Dense

MAX_RATIO = 16
"""The published ratio of means explodes for a mean near 0, past what the weights can hold."""


def match_means(
    model: Model, source: Sequence[Turn], target: Sequence[Turn], *, by_ratio: bool = False
) -> Model:
    """A model of the same shape, to which `target` speech has the means of `source` speech.

    The means are matched by a shift, or as Shah et al. do by a ratio. No label is read.
    """
    source, target = ([t for t in turns if t.status == Status.OK] for turns in (source, target))
    if not target:
        return model
    means = feature_means(model.network, signals_of(model.network, source))
    return replace(model, network=matched(model.network, means, target, by_ratio=by_ratio)[0])


def signals_of(network: Network, turns: Sequence[Turn]) -> dict[str, Signal]:
    """Each stage's output on turns that hold speech."""
    draft = Draft(turns)
    return {stage.name: draft.add(stage) for stage in network.stages}


def feature_means(network: Network, signals: Mapping[str, Signal]) -> dict[str, Floats]:
    """The mean of each feature: a signal that a dense layer reads, and that none has touched."""
    read: set[str] = set()
    learned: set[str] = set()
    for stage in network.stages:
        if isinstance(stage, Dense):
            read.update(stage.inputs)
        if isinstance(stage, Dense) or learned.intersection(stage.inputs):
            learned.add(stage.name)
    return {name: signals[name].real.mean(axis=0) for name in read - learned}


def matched(
    network: Network, means: Mapping[str, Floats], turns: Sequence[Turn], *, by_ratio: bool = False
) -> tuple[Network, dict[str, Signal]]:
    """The network that finds these means in the turns' features.

    With it come the inputs and outputs of its stages, from the first that changes.
    """
    stages, draft = network.stages, Draft(turns, network.weight_bits)
    changed = [s for s in stages if isinstance(s, Dense) and means.keys() & s.inputs]
    first = stages.index(changed[0])
    read = {name for stage in stages[first:] for name in stage.inputs}
    kept = [stage.name for stage in stages[:first] if stage.name in read]
    signals = {s.name: s for s in draft.begin(replace(network, stages=stages[:first]), kept)}
    for stage in stages[first:]:
        if isinstance(stage, Dense) and stage in changed:
            inputs = [signals[name] for name in stage.inputs]
            stage = _recentred(stage, inputs, means, network.weight_bits, by_ratio)
        signals[stage.name] = draft.add(stage)
    return draft.network(), signals


def _recentred(
    layer: Dense, inputs: Sequence[Signal], means: Mapping[str, Floats], bits: int, by_ratio: bool
) -> Dense:
    own = {signal.name: signal.real.mean(axis=0) for signal in inputs}
    found = np.concatenate(list(own.values()))
    wanted = np.concatenate([means.get(name, mean) for name, mean in own.items()])
    weights, biases = layer.real_weights, layer.real_biases
    if by_ratio:
        ratios = np.divide(wanted, found, out=np.ones_like(found), where=found != 0)
        weights = weights * ratios.clip(-MAX_RATIO, MAX_RATIO)
    else:
        biases = biases + weights @ (wanted - found)
    step, relu = float(layer.steps[0]), layer.relu
    return Dense.quantise(layer.name, inputs, weights, biases, bits=bits, relu=relu, step=step)

"""A trained network at another weight width, with no training again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from timbrel.arithmetic import Floats, Ints, to_integers
from timbrel.data.turns import Turn
from timbrel.draft import Draft, Signal
from timbrel.errors import TimbrelError
from timbrel.network import Network, Stage
from timbrel.program.operations import BIAS_BITS, MAX_SHIFT
from timbrel.stages.centred import Centred
from timbrel.stages.codebooks import Codebooks
from timbrel.stages.dense import Dense
from timbrel.stages.sign import Sign
from timbrel.stages.topic_shares import TopicShares

SAMPLE_TURNS = 512
"""Enough to know how each layer's inputs vary together."""
DAMPING = 0.05
"""The share of each input's variance that no other input is trusted to stand in for."""


def requantise(network: Network, turns: Sequence[Turn], bits: int) -> Network:
    """Round every stage's real weights to `bits`. The turns are training turns that hold speech."""
    if bits == network.weight_bits:
        return network
    draft = Draft(turns[:: -(-len(turns) // SAMPLE_TURNS)], bits)
    signals: dict[str, Signal] = {}
    for stage in network.stages:
        inputs = [signals[name] for name in stage.inputs if name in signals]
        signals[stage.name] = draft.add(_rounded(stage, inputs, bits, network))
    return draft.network()


def _rounded(stage: Stage, inputs: list[Signal], bits: int, network: Network) -> Stage:
    match stage:
        case Dense():
            readers = {type(each) for each in network.stages if stage.name in each.inputs}
            return _dense(stage, inputs, bits, signs_only=readers == {Sign})
        case Codebooks(name=name):
            return Codebooks.quantise(name, inputs[0], stage.real_codewords, bits=bits)
        case TopicShares(name=name, real_topics=topics, alpha=alpha, length=length, rounds=rounds):
            return TopicShares.quantise(
                name, inputs[0], topics, alpha=alpha, length=length, rounds=rounds, bits=bits
            )
        case Centred(gains=gains):
            lower = np.minimum(gains, (1 << bits - 1) - 1)
            biases = stage.biases // gains * lower
            return replace(stage, gains=lower, biases=biases, steps=stage.steps * gains / lower)
    return stage


def _dense(layer: Dense, inputs: list[Signal], bits: int, signs_only: bool) -> Dense:
    """Round a layer's real weights. It keeps its step, unless only its output's signs are read."""
    words = np.hstack([signal.words for signal in inputs])
    covariance = np.atleast_2d(np.cov(words.T, bias=True))
    covariance += np.diag(DAMPING * covariance.diagonal() + 1)
    per_word = layer.real_weights * np.concatenate([signal.steps for signal in inputs])
    unit = max(np.abs(per_word).max() / 2 ** (bits - 1), np.finfo(np.float32).tiny)
    step = max(layer.steps[0], unit) if signs_only else layer.steps[0]
    fitting = min(int(np.floor(np.log2(step / unit) + 1e-6)), MAX_SHIFT)

    options = []
    # One more bit of shift clips the largest weights, and may gain more on all the others.
    for shift in range(fitting, min(fitting + 1, MAX_SHIFT) + 1) if fitting >= 0 else ():
        exact = per_word * 2**shift / step
        weights = _round_with_feedback(exact, covariance, bits)
        errors = exact - weights
        biases = to_integers(layer.real_biases * (2**shift / step) + errors @ words.mean(axis=0))
        if not np.abs(biases).max() >> BIAS_BITS - 1:
            options.append(
                (np.vdot(errors @ covariance, errors) / 4**shift, shift, weights, biases)
            )
    if not options:
        raise TimbrelError(f"the weights of stage {layer.name!r} are too large for {bits} bits")
    _, shift, weights, biases = min(options)
    weights, biases = weights.astype(np.int16), biases.astype(np.int32)
    return replace(
        layer, steps=np.full(len(biases), step), shift=shift, weights=weights, biases=biases
    )


def _round_with_feedback(weights: Floats, covariance: Floats, bits: int) -> Ints:
    """Round one input's weights at a time, and let the inputs still to come make up the error.

    Each takes its share in the regression of that input on them. The widest inputs go first.
    """
    order = np.argsort(-covariance.diagonal(), kind="stable")
    shares = np.linalg.cholesky(np.linalg.inv(covariance[np.ix_(order, order)]), upper=True)
    wanted, rounded = weights[:, order], np.empty(weights.shape, np.int64)
    for n, column in enumerate(order):
        rounded[:, column] = to_integers(wanted[:, n]).clip(-(1 << bits - 1), (1 << bits - 1) - 1)
        wanted -= np.outer(wanted[:, n] - rounded[:, column], shares[n] / shares[n, n])
    return rounded

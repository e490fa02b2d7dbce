"""Adapting a model to one speaker or room from unlabelled speech, as new weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from timbrel.arithmetic import Floats, to_integers
from timbrel.data.turns import Turn
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.network import Network
from timbrel.recipes.task import Task
from timbrel.stages.dense import Dense


def _mean_logits(network: Network, turns: Sequence[Turn]) -> Floats:
    last = network.stages[-1].name
    return np.mean([network.golden(turn.frames, turn.speech)[0][last][0] for turn in turns], 0)


def training_norms(network: Network, task: Task) -> dict[str, Floats]:
    """What `calibrate` needs to know of the training speech."""
    return {"logits": _mean_logits(network, task.turns)}


def calibrate(model: Model, turns: Sequence[Turn]) -> Model:
    """A model of the same shape, for the speaker of `turns`. Their labels are not read."""
    *stages, head = model.network.stages
    assert isinstance(head, Dense)
    heard = [turn for turn in turns if turn.status == Status.OK]
    offset = model.norms["logits"] - _mean_logits(model.network, heard)
    biases = head.biases + to_integers(offset * 2**head.shift)
    head = replace(head, biases=biases, real_biases=head.real_biases + offset * head.steps)
    return replace(model, network=replace(model.network, stages=(*stages, head)))

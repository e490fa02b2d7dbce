"""Adding emotions to a pairs model, without training again what it knows."""

import logging
from dataclasses import replace
from itertools import takewhile

import numpy as np
from threadpoolctl import threadpool_limits

from timbrel.calibration import training_norms
from timbrel.data.corpus import Data
from timbrel.draft import Draft
from timbrel.errors import TimbrelError
from timbrel.model import Model
from timbrel.network import Network
from timbrel.recipes import heads
from timbrel.recipes.task import Task
from timbrel.stages.dense import Dense
from timbrel.training import make_task, trainable, training_clips, training_turns

log = logging.getLogger(__name__)


def extend(model: Model, data: Data) -> Model:
    """A model that also knows the new labels in `data`, which must hold the old labels too.

    Only the new pairs are trained, and only their part and the new labels' part of the table.
    """
    settings = model.settings
    head = settings.head or settings.recipe
    if head not in ("pairs", "vote") or model.target.kind != "label":
        raise TimbrelError("only a model of labels with the pairs or the vote head can be extended")
    # The old pairs or their table would then not fit the new ones, nor the new norms.
    if changed := model.training.keys() & {"adapted", "calibrated"}:
        raise TimbrelError(f"the model is {min(changed)}; extend the one that it was made from")
    clips = trainable(training_clips(data), settings)
    _check_labels({clip.label for clip in clips}, model)
    task = make_task(training_turns(clips), model.target, settings)
    _check_labels(set(task.labels), model)
    log.info("Adding %s", ", ".join(label for label in task.labels if label not in model.labels))
    with threadpool_limits(1):
        network = _extended(model, head, task)
        norms = training_norms(network, task)
    speakers = {*model.training["speakers"], *heads.speakers(task)} - {""}
    training = {**model.training, "speakers": sorted(speakers), "extended_turns": len(task.turns)}
    return replace(model, network=network, labels=task.labels, training=training, norms=norms)


def _check_labels(labels: set[str], model: Model) -> None:
    if missing := sorted(set(model.labels) - labels):
        raise TimbrelError(f"the new pairs need clips of each old label; none is {missing[0]!r}")
    if labels == set(model.labels):
        raise TimbrelError("the model already has every label in the data")


def _extended(model: Model, head: str, task: Task) -> Network:
    margins, logits = model.network[heads.MARGINS], model.network[heads.LOGITS]
    assert isinstance(margins, Dense) and isinstance(logits, Dense)
    draft = Draft(task.turns, model.network.weight_bits)
    kept = takewhile(lambda stage: stage is not margins, model.network.stages)
    signals = {stage.name: draft.add(stage) for stage in kept}
    inputs = [signals[name] for name in margins.inputs]
    scaler, x = heads.standardise(inputs, heads.neutral_turns(task))

    pairs = heads.pairs_head(head, task)
    pairs.classes_ = np.array([task.labels.index(label) for label in model.labels])
    pairs.coef_, pairs.intercept_ = scaler.release(margins.real_weights, margins.real_biases)
    pairs.table_ = logits.real_weights
    pairs.extend(x, task.y, task.weights, heads.speakers(task))
    heads.add_decisions(draft, inputs, task, scaler, pairs)
    return draft.network()

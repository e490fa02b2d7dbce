"""Adapting a model to another corpus, from some of its labelled speech (Shah et al. 2015).

The features' means are matched, and the last layer is trained again on the source corpus, guided by
a head that is trained on the target's turns alone.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from timbrel.arithmetic import Floats, Ints
from timbrel.calibration import training_norms
from timbrel.data.clip import Clip
from timbrel.data.corpus import Data
from timbrel.data.dimensions import USUAL_NAMES
from timbrel.data.turns import Turn
from timbrel.errors import TimbrelError
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.normalisation import feature_means, matched, signals_of
from timbrel.softmax import LOGIT_STEP
from timbrel.stages.dense import Dense
from timbrel.target import Target
from timbrel.topics.supervision import Classes
from timbrel.training import make_task, training_clips, training_turns, with_truth

METHODS = "select", "regularise"
DECAY = 0.03
"""Lambda of equations 13 and 14, on standardised inputs."""
PULL = 3.0
"""Lambda of equation 15."""

log = logging.getLogger(__name__)


def adapt(model: Model, source: Data, to: Data, method: str = "regularise") -> Model:
    """Adapt a model that was trained on `source` to the corpus `to`, for the labels they share.

    `select` keeps the source turns that the target's head gets right (equation 14). `regularise`
    keeps them all, and pulls the weights towards that head's (equation 15).
    """
    if method not in METHODS:
        raise TimbrelError(f"no method {method!r}; there are {', '.join(METHODS)}")
    if model.target.regression:
        raise TimbrelError("adaptation needs a model of classes, and this one is a regression")
    settings, new = replace(model.settings, weights=None), training_clips(to)
    target = Target.fit(new, settings)
    old, new = with_truth(training_clips(source), model.target), with_truth(new, target)
    if model.target.kind == "label":
        old, new = shared_clips(labelled(old, model.labels), new)
    turns = training_turns(new)
    with threadpool_limits(1):
        adapted = Adaptation(model, training_turns(old)).to(turns, target)[method]
        task = make_task(turns, target, settings)
        norms = training_norms(adapted.network, task)
    speakers = {*model.training.get("speakers", ()), *(clip.speaker for clip in old + new)} - {""}
    record = {"speakers": sorted(speakers), "adapted": {"method": method, "turns": len(task.turns)}}
    return replace(adapted, training=model.training | record, norms=norms)


def shared_clips(ours: Sequence[Clip], theirs: Sequence[Clip]) -> tuple[list[Clip], list[Clip]]:
    """Each corpus's clips of the labels that both have, spelled as in the first."""
    theirs = labelled(theirs, {clip.label for clip in ours})
    labels = {clip.label for clip in theirs}
    if len(labels) < 2:
        raise TimbrelError(f"the corpora share {len(labels)} labels, and need two")
    return labelled(ours, labels), theirs


def labelled(clips: Sequence[Clip], labels: Collection[str]) -> list[Clip]:
    """The clips that have one of the labels or a synonym of it, which is then replaced."""

    def usual(label: str) -> str:
        return USUAL_NAMES.get(label.lower(), label.casefold())

    spelling = {usual(label): label for label in sorted(labels)}
    if others := sorted({clip.label for clip in clips if usual(clip.label) not in spelling}):
        log.warning("left out, as not on both sides: %s", ", ".join(others))
    return [
        clip if clip.label in labels else replace(clip, label=spelling[usual(clip.label)])
        for clip in clips
        if clip.label not in others
    ]


class Adaptation:
    """A model with its source corpus, which is run once however many targets follow."""

    def __init__(self, model: Model, source: Sequence[Turn]) -> None:
        heard = _heard(source)
        signals = signals_of(model.network, heard)
        self._model, self._means = model, feature_means(model.network, signals)
        self._inputs = [signals[name] for name in model.network.stages[-1].inputs]
        self._labels, self._classes = np.unique(_truths(heard, model.target), return_inverse=True)

    def to(self, turns: Sequence[Turn], target: Target) -> dict[str, Model]:
        """The model of each method, and as `target_only` the one with the guiding head."""
        heard = _heard(turns)
        truths = _truths(heard, target)
        if odd := set(self._labels.tolist()) ^ set(truths):
            raise TimbrelError(f"adaptation needs speech labelled {min(odd)!r} in both corpora")
        network, signals = matched(self._model.network, self._means, heard)
        *stages, head = network.stages
        inputs = [signals[name] for name in head.inputs]
        # A feature that goes straight to the head has no earlier layer to match its mean in.
        moved = [
            old.real
            + (new.real.mean(axis=0) - self._means[old.name] if old.name in self._means else 0)
            for old, new in zip(self._inputs, inputs, strict=True)
        ]
        x_source, x_target = np.hstack(moved), np.hstack([signal.real for signal in inputs])
        both = np.vstack([x_source, x_target])
        mean = both.mean(axis=0)
        spread = np.maximum(both.std(axis=0), np.concatenate([each.steps for each in inputs]))
        heads = adapted_heads(
            ((x_source - mean) / spread, self._classes),
            ((x_target - mean) / spread, np.searchsorted(self._labels, truths)),
        )
        models, bits, labels = {}, network.weight_bits, tuple(self._labels.tolist())
        for method, theta in heads.items():
            weights = theta[:, :-1] / spread
            layer = weights, theta[:, -1] - weights @ mean
            last = Dense.quantise(head.name, inputs, *layer, bits=bits, step=LOGIT_STEP)
            adapted = replace(network, stages=(*stages, last))
            models[method] = replace(self._model, network=adapted, labels=labels, target=target)
        return models


def _truths(turns: Sequence[Turn], target: Target) -> list[str]:
    return [str(target.truth(turn.clip)) for turn in turns]


def _heard(turns: Sequence[Turn]) -> list[Turn]:
    if heard := [turn for turn in turns if turn.status == Status.OK]:
        return heard
    raise TimbrelError("adaptation needs speech in both corpora")


def adapted_heads(source: tuple[Floats, Ints], target: tuple[Floats, Ints]) -> dict[str, Floats]:
    """Softmax heads [classes, inputs and a bias], from each corpus's inputs and classes."""
    x, y = source
    zero = np.zeros((y.max() + 1, x.shape[1] + 1))
    guide = fit_head(*target, zero, DECAY)
    right = (x @ guide[:, :-1].T + guide[:, -1]).argmax(axis=1) == y
    # Dropping every turn of a class would take the class out of the model.
    kept = right | ~np.isin(y, y[right])
    return {
        "select": fit_head(x[kept], y[kept], zero, DECAY),
        "regularise": fit_head(x, y, guide, PULL),
        "target_only": guide,
    }


def fit_head(x: Floats, y: Ints, centre: Floats, penalty: float) -> Floats:
    """Minimise the class-balanced cross entropy plus penalty / 2 * |theta - centre|**2."""
    x, targets = np.c_[x, np.ones(len(x))], np.eye(len(centre))[y]
    weights = compute_sample_weight("balanced", y) / len(y)

    def objective(flat: Floats) -> tuple[float, Floats]:
        theta = flat.reshape(centre.shape)
        losses, error = Classes.loss(x @ theta.T, targets)
        gradient = (error.T * weights) @ x + penalty * (theta - centre)
        return weights @ losses + penalty / 2 * np.sum((theta - centre) ** 2), gradient.ravel()

    return minimize(objective, centre.ravel(), jac=True, method="L-BFGS-B").x.reshape(centre.shape)

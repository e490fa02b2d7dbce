"""The topic-model recipes of Shah et al.: words, their counts, topics and a head."""

from typing import Any

import numpy as np

from timbrel.arithmetic import ONE, Floats
from timbrel.draft import Draft, Signal
from timbrel.errors import TimbrelError
from timbrel.network import Network
from timbrel.recipes.heads import add_head, add_logits
from timbrel.recipes.task import Task
from timbrel.recipes.words import Bag, add_bag
from timbrel.settings import Settings
from timbrel.stages.dense import Dense
from timbrel.stages.root import Root
from timbrel.stages.sigmoid import SIGMOID_INPUT_STEP, Sigmoid
from timbrel.stages.topic_shares import TopicShares
from timbrel.topics.lda import LDA
from timbrel.topics.rsm import ReplicatedSoftmax
from timbrel.topics.slda import SLDAClassifier, SLDARegressor
from timbrel.topics.srsm import SRSMClassifier, SRSMRegressor, SupervisedReplicatedSoftmax

LENGTH = 100
"""Every turn counts as this many words, except as published."""
LDA_ROUNDS = 5
"""More steps of inference gain no accuracy, and would not fit the UP5K's cycles."""

_SIZES = {"vq": (512, 0), "lda": (256, 64), "slda": (256, 64), "rsm": (512, 64), "srsm": (512, 64)}
_PUBLISHED_SIZES = 128, 32
"""K and J, from the paper's grid, when there is no search."""


def vq(task: Task) -> Network:
    """A linear SVM on the words themselves."""
    if task.settings.topics:
        raise TimbrelError("the vq recipe has no topics; leave out --topics")
    draft = Draft(task.turns)
    add_head(draft, [add_words(draft, task.settings).counts], task, usual="svm")
    return draft.network()


def lda(task: Task) -> Network:
    """Latent Dirichlet allocation."""
    return _dirichlet(task, LDA())


def slda(task: Task) -> Network:
    """Supervised LDA."""
    model = SLDARegressor() if task.regression else SLDAClassifier()
    if task.settings.as_published:
        model.set_params(emphasis=1)
    return _dirichlet(task, model, sample_weight=task.weights)


def rsm(task: Task) -> Network:
    """The replicated softmax model."""
    draft = Draft(task.turns)
    bag = add_words(draft, task.settings)
    model = _rsm(task.settings).fit(bag.blurred)
    add_head(draft, [_add_sigmoids(draft, bag, model, model.weights_)], task)
    return draft.network()


def srsm(task: Task) -> Network:
    """The supervised replicated softmax model, under its own head unless another is named."""
    draft = Draft(task.turns)
    bag = add_words(draft, task.settings)
    model = untrained_srsm(task).fit(bag.blurred, task.y, task.weights)
    topics = _add_sigmoids(draft, bag, model.rsm_, model.weights_, model.bias_)
    if task.settings.head in (None, "softmax"):
        add_logits(draft, [topics], task, model.coef_, model.intercept_)
    else:
        add_head(draft, [topics], task)
    return draft.network()


def add_words(draft: Draft, settings: Settings) -> Bag:
    """Add the stages from frames to the turn's word frequencies, or its counts as published."""
    raw = settings.as_published and settings.recipe not in ("lda", "slda")
    return add_bag(draft, _sizes(settings)[0], "count" if raw else "frequency", settings)


def untrained_srsm(task: Task) -> SupervisedReplicatedSoftmax:
    """The estimator that `srsm` fits."""
    # Squared error keeps pulling on turns that are nearly right, so it needs the greater penalty.
    model = SRSMRegressor(decay=0.07) if task.regression else SRSMClassifier()
    model.set_params(rsm=_rsm(task.settings), random_state=task.settings.seed)
    if task.settings.as_published:
        return model.set_params(rate=0.005, standardise=False)
    return model.set_params(rsm__epochs=50)  # Fine-tuning gains nothing from more.


def _sizes(settings: Settings) -> tuple[int, int]:
    words, topics = _PUBLISHED_SIZES if settings.as_published else _SIZES[settings.recipe]
    return settings.words or words, settings.topics or topics


def _rsm(settings: Settings) -> ReplicatedSoftmax:
    model = ReplicatedSoftmax(_sizes(settings)[1], length=LENGTH, random_state=settings.seed)
    if settings.as_published:
        model.set_params(length=None, epochs=200, rate=0.002, temperature=1)
    return model


def _add_sigmoids(
    draft: Draft, bag: Bag, rsm: ReplicatedSoftmax, weights: Floats, bias: Floats | float = 0
) -> Signal:
    layer = (rsm.length or 1) * weights @ bag.blur.T, bias + np.zeros(len(weights))
    bits = draft.weight_bits
    # On raw counts, one word can outweigh what the weights can say at the usual step.
    step = max(SIGMOID_INPUT_STEP, np.abs(layer[0] * bag.counts.steps).max() / 2 ** (bits - 2))
    sums = Dense.quantise("topic_sums", [bag.counts], *layer, bits=bits, step=step)
    return draft.add(Sigmoid.quantise("topics", draft.add(sums), 1 / ONE))


def _dirichlet(task: Task, model: LDA, **supervision: Any) -> Network:
    settings, draft = task.settings, Draft(task.turns)
    bag = add_words(draft, settings)
    lengths = np.array(
        [turn.speech.sum() if settings.as_published else LENGTH for turn in task.turns]
    )
    model.set_params(n_topics=_sizes(settings)[1], random_state=settings.seed)
    model.fit(bag.counts.real * lengths[:, None], task.y, **supervision)
    stage = TopicShares.quantise(
        "topics",
        bag.counts,
        model.components_,
        alpha=model.alpha_,
        length=float(lengths.mean()),
        rounds=LDA_ROUNDS,
        bits=draft.weight_bits,
    )
    shares = draft.add(stage)
    roots = shares if settings.as_published else draft.add(Root.design("roots", shares))
    add_head(draft, [roots], task)
    return draft.network()

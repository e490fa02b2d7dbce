"""Our own recipe: contours, learned units and words, supervised topics, and statistics."""

import numpy as np
from joblib import Parallel, delayed

from timbrel.arithmetic import ONE
from timbrel.contours.branches import Branches, confidence
from timbrel.contours.design import CONTOURS, STATISTICS, contour_network
from timbrel.contours.examples import make_examples
from timbrel.contours.topics import ContourTopics, Layer
from timbrel.draft import Draft, Signal
from timbrel.errors import TimbrelError
from timbrel.network import Network
from timbrel.recipes.heads import add_head, add_logits
from timbrel.recipes.task import Task
from timbrel.stages.codebooks import Codebooks
from timbrel.stages.counts import Counts
from timbrel.stages.dense import Dense
from timbrel.stages.ending import Ending
from timbrel.stages.means import Means
from timbrel.stages.sigmoid import SIGMOID_INPUT_STEP, Sigmoid

DISCRIMINANT_STEP = 2.0**-8
VALUE_DISCRIMINANT_STEP = 2.0**-11


def default(task: Task) -> Network:
    """Train both branches on the turns and their perturbed copies, and quantise them."""
    settings, draft = task.settings, Draft(task.turns)
    if settings.as_published:
        raise TimbrelError("the default recipe is in no paper; --as-published needs a --recipe")
    examples = make_examples(task.turns, settings.seed)
    own_head = settings.head in (None, "softmax")
    jobs = [delayed(Branches.fit)(task, examples, np.arange(len(examples)))]
    jobs += [delayed(confidence)(task, examples)] * (own_head and not task.regression)
    branches, *factors = Parallel(-1, prefer="threads")(jobs)
    factor = factors[0] if factors else 1
    del examples, jobs  # A large corpus's take a gigabyte, and so will the draft.

    contours, *statistics = draft.begin(contour_network(), [CONTOURS, *STATISTICS])
    learned = _add_topics(draft, contours, branches.topics)
    layer = _in_real_units(
        (branches.discriminant.coef_, branches.discriminant.intercept_), statistics
    )
    step = VALUE_DISCRIMINANT_STEP if task.regression else DISCRIMINANT_STEP
    linear = Dense.quantise("discriminants", statistics, *layer, bits=draft.weight_bits, step=step)
    inputs = [*learned, draft.add(linear)]

    if own_head:
        weights, biases = branches.head()
        add_logits(draft, inputs, task, factor * weights, factor * biases)
    else:
        add_head(draft, inputs, task)
    return draft.network()


def _add_topics(draft: Draft, contours: Signal, fitted: ContourTopics) -> list[Signal]:
    """Add the stages up to what the estimator's head reads."""
    bits = draft.weight_bits
    layer = _in_real_units(fitted.units_, [contours])
    units = Dense.quantise("units", [contours], *layer, bits=bits, relu=True)
    draft.add(units)
    layer = _in_real_units(fitted.projection_, [contours])
    projection = draft.add(Dense.quantise("projection", [contours], *layer, bits=bits))
    words = draft.add(Codebooks.quantise("words", projection, fitted.codewords_, bits=bits))
    counts = draft.add(Counts.design("counts", words, fitted.n_words, "frequency"))
    layer = fitted.topics_
    sums = Dense.quantise("topic_sums", [counts], *layer, bits=bits, step=SIGMOID_INPUT_STEP)
    topics = Sigmoid.quantise("topics", draft.add(sums), 1 / ONE)
    stages = Means.design("unit_means", units), Ending.design("unit_endings", units), topics
    return [draft.add(stage) for stage in stages]


def _in_real_units(layer: Layer, inputs: list[Signal]) -> Layer:
    """The branches train on words, which take a quarter of the memory of real values."""
    return layer[0] / np.concatenate([signal.steps for signal in inputs]), layer[1]

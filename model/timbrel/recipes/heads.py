"""Any turn vector takes any head."""

import logging
from collections.abc import Sequence

import numpy as np

from timbrel.arithmetic import WORD_MAX, Floats
from timbrel.data.dimensions import AROUSAL, is_neutral
from timbrel.draft import Draft, Signal
from timbrel.errors import TimbrelError
from timbrel.heads.decisions import DecisionClassifier
from timbrel.heads.hierarchy import parse_tree
from timbrel.heads.linear import fit_classes, fit_values
from timbrel.heads.pairs import PairsClassifier
from timbrel.heads.scaling import NeutralScaler
from timbrel.heads.tree import TreeClassifier
from timbrel.recipes.task import VALUE_STEP, Task
from timbrel.softmax import LOGIT_STEP
from timbrel.stages.dense import Dense
from timbrel.stages.sign import Sign

log = logging.getLogger(__name__)

MARGINS, DECISIONS, LOGITS = "margins", "decisions", "logits"
SPREAD_RANGE = 32
"""No input counts as varying less than 1/32 as much as the typical one, in steps. It would take
so large a weight that the others would lose their bits."""


def add_logits(
    draft: Draft, inputs: Sequence[Signal], task: Task, weights: Floats, biases: Floats
) -> None:
    """End the network with a linear layer that is already trained."""
    step, bits = VALUE_STEP if task.regression else LOGIT_STEP, draft.weight_bits
    draft.add(Dense.quantise(LOGITS, inputs, weights, biases, bits=bits, step=step))


def add_head(draft: Draft, inputs: Sequence[Signal], task: Task, usual: str = "softmax") -> None:
    """End the network with the head that the settings name, or else the recipe's usual one."""
    head = task.settings.head or usual
    if head in ("softmax", "svm"):
        scaler, x = standardise(inputs)
        fit = fit_values if task.regression else fit_classes
        layer = fit(x, task.y, task.weights, svm=head == "svm", seed=task.settings.seed)
        add_logits(draft, inputs, task, *scaler.absorb(*layer))
    elif task.regression:
        raise TimbrelError(f"the {head} head needs classes; add --binary, or use softmax or svm")
    else:
        scaler, x = standardise(inputs, neutral_turns(task))
        estimator = _tree_head(task) if head == "tree" else pairs_head(head, task)
        fitted = estimator.fit(x, task.y, task.weights, speakers(task))
        add_decisions(draft, inputs, task, scaler, fitted)


def pairs_head(head: str, task: Task) -> PairsClassifier:
    """The untrained estimator for pairs or vote."""
    pairs = PairsClassifier(fusion="vote" if head == "vote" else "bayes", n_jobs=-1)
    return pairs.set_params(doubt=0) if task.settings.as_published else pairs


def _tree_head(task: Task) -> TreeClassifier:
    tree = None if task.settings.tree is None else parse_tree(task.settings.tree, task.labels)
    arousal = {n: AROUSAL.get(label.lower()) for n, label in enumerate(task.labels)}
    return TreeClassifier(tree=tree, arousal=arousal, n_jobs=-1)


def add_decisions(
    draft: Draft,
    inputs: Sequence[Signal],
    task: Task,
    scaler: NeutralScaler,
    fitted: DecisionClassifier,
) -> None:
    """End the network with dense, sign and dense, from a head fitted on the scaler's output."""
    layer = scaler.absorb(fitted.coef_, fitted.intercept_)
    margins = draft.add(Dense.quantise(MARGINS, inputs, *layer, bits=draft.weight_bits))
    decisions = draft.add(Sign.design(DECISIONS, margins))
    # With many classes, all log likelihoods lie below a word's range. Lift the likeliest into it.
    best = (decisions.real @ fitted.table_.T + fitted.offsets_).max(axis=1)
    lift = LOGIT_STEP * np.round(max(0, -best.mean() / LOGIT_STEP - WORD_MAX / 8))
    add_logits(draft, [decisions], task, fitted.table_, fitted.offsets_ + lift)


def standardise(
    inputs: Sequence[Signal], neutral: Sequence[bool] = ()
) -> tuple[NeutralScaler, Floats]:
    """A scaler fitted on the neutral turns, or on all if none is, and its output for all."""
    words = np.hstack([signal.words for signal in inputs])
    steps = np.concatenate([signal.steps for signal in inputs])
    least = max(np.sqrt(words.var(axis=0).mean()) / SPREAD_RANGE, 1)
    scaler = NeutralScaler(any(neutral) or None, least * steps)
    return scaler, scaler.fit_transform(words * steps, neutral)


def neutral_turns(task: Task) -> list[bool]:
    """Whether each turn's emotion is neutral, whatever the target is."""
    neutral = [is_neutral(turn.clip.label) for turn in task.turns]
    if not any(neutral):
        log.warning("no label is neutral, so features are normalised on all turns")
    return neutral


def speakers(task: Task) -> list[str]:
    """Each turn's speaker."""
    return [turn.clip.speaker for turn in task.turns]

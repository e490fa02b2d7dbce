"""Every size and weight width, tested on held-out speakers. A size is trained once a fold."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from timbrel.errors import TimbrelError
from timbrel.evaluation.folds import Fold
from timbrel.evaluation.report import Case, Evaluation
from timbrel.evaluation.trials import PLAIN
from timbrel.model import Model
from timbrel.prediction import Prediction
from timbrel.quantisation.requantise import requantise
from timbrel.settings import Settings
from timbrel.stages.codebooks import Codebooks
from timbrel.training import fit, make_task
from timbrel_tools.report.cost import memory_bytes

WIDTHS = 8, 7, 6, 5, 4
DIVISORS = 2, 4, 8
"""The smaller models have the recipe's units, words and topics over each of these."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One size at one width. Its settings are those of its evaluation."""

    evaluation: Evaluation
    memory: dict[str, int | None]


class _Tested(NamedTuple):
    cases: list[Case]
    predictions: list[Prediction]
    memory: dict[str, int | None]


def sweep(folds: Sequence[Fold], settings: Settings) -> list[Candidate]:
    """The candidates that every fold could train and round. The settings' own comes first."""
    results = Parallel(-1, return_as="generator")(delayed(_test)(fold, settings) for fold in folds)
    by_settings = defaultdict(list)
    for done, result in enumerate(results, 1):
        log.info("Fold %d of %d", done, len(folds))
        for each, tested in result.items():
            by_settings[each].append(tested)
    return [_pooled(each, parts) for each, parts in by_settings.items() if len(parts) == len(folds)]


def _pooled(settings: Settings, parts: Sequence[_Tested]) -> Candidate:
    cases = [case for part in parts for case in part.cases]
    predictions = [prediction for part in parts for prediction in part.predictions]
    # A fold that lacks a class has a smaller model than all the data gives.
    memory = max((part.memory for part in parts), key=lambda sizes: sizes["weights"] or 0)
    return Candidate(Evaluation(settings, cases, {PLAIN: predictions}), memory)


def _test(fold: Fold, settings: Settings) -> dict[Settings, _Tested]:
    with parallel_config("sequential"), threadpool_limits(1):  # The folds already fill the cores.
        full = fit(fold.training, replace(settings, weight_bits=None))
        widest = settings.weight_bits or full.network.weight_bits
        turns = make_task(fold.training, full.target, settings).turns
        truth = full.target.truth
        cases = [Case(each.clip, fold.name, each.seconds, truth(each.clip)) for each in fold.test]
        tested: dict[Settings, _Tested] = {}
        for sized, trained in _sizes(fold, full):
            for bits in (widest, *(bits for bits in WIDTHS if bits < widest)):
                try:
                    model = replace(trained, network=requantise(trained.network, turns, bits))
                except TimbrelError:
                    if not tested:
                        raise
                    break  # Some layer cannot be said in so few bits.
                predictions = [recording.predict(model) for recording in fold.test]
                key = replace(sized, weight_bits=bits)
                tested[key] = _Tested(cases, predictions, memory_bytes(model))
    return tested


def _sizes(fold: Fold, full: Model) -> Iterator[tuple[Settings, Model]]:
    sizes = {}
    for stage in full.network.stages:
        if isinstance(stage, Codebooks):
            sizes["words"] = stage.codewords.shape[1]
        elif stage.name in ("units", "topics"):
            sizes[stage.name] = len(stage.steps)
    ladder = [sizes, *({k: min(n, max(n // by, 2)) for k, n in sizes.items()} for by in DIVISORS)]
    own, *smaller = dict.fromkeys(Settings(**vars(full.settings) | each) for each in ladder)
    yield own, full
    for settings in smaller:
        yield settings, fit(fold.training, settings)

"""Cross-validation by speaker within a corpus, and training on one corpus to test on another."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, compress
from typing import Any

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from timbrel.adaptation import Adaptation, shared_clips
from timbrel.data.clip import Clip
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import Turn, read_turns
from timbrel.errors import TimbrelError
from timbrel.evaluation.leaks import speaker_warnings, without_copies
from timbrel.evaluation.recording import Recording, recordings, turns_of
from timbrel.evaluation.report import Case, Evaluation
from timbrel.evaluation.splits import assign_folds, held_out_masks, random_folds
from timbrel.evaluation.trials import Condition, Outcome, Trials, gather
from timbrel.model import Model
from timbrel.prediction import Prediction
from timbrel.settings import WORD_RECIPES, Settings
from timbrel.target import Target
from timbrel.training import fit, trainable, training_clips, training_turns, with_truth

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Fold:
    """Turns to train on, and recordings to test."""

    name: str
    training: list[Turn]
    test: list[Recording]
    target: Target | None = None
    """Another corpus's own target: its ratings may be on another scale, or it may have none."""


_Tested = tuple[list[Case], dict[Condition, list[Prediction]], dict[str, int | None]]


def evaluate(
    data: Data, *, test: Data | None = None, against: str | None = None, **options: Any
) -> Evaluation:
    """Test each fold of `data` after training on the others, or train on it all to test `test`.

    `against` names a recipe to compare with. The options are those of `Settings` and `Trials`.
    """
    trials = Trials(**{f.name: options.pop(f.name) for f in fields(Trials) if f.name in options})
    settings = Settings(**options)
    if settings.as_published and settings.recipe in WORD_RECIPES:
        trials = replace(trials, normalise=True)
    if trials.adapt and (test is None or settings.regression):
        raise TimbrelError("--adapt needs another corpus to --test on, and classes to predict")
    rival = settings.for_recipe(against) if against else None
    parts: list[Fold] = []
    if test is None:
        folds = folds_within(data, settings, trials)
    else:
        folds, parts = _across(data, test, settings, trials)
    evaluation = _run(folds, parts, settings, trials)
    if rival:
        alike = Trials(calibrate=trials.calibrate, normalise=trials.normalise)
        return replace(evaluation, rival=_run(folds, [], rival, alike))
    return evaluation


def folds_within(data: Data, settings: Settings, trials: Trials) -> list[Fold]:
    """The folds of one corpus, with their audio read and their leaks refused or warned of."""
    clips = trainable(load_clips(data), settings)
    trials.check(clips)
    names = _fold_names(clips, settings, trials)
    for warning in speaker_warnings(clips, Target.fit(clips, settings)):
        log.warning("%s", warning)
    return _split(recordings(training_turns(clips)), names)


def _across(
    data: Data, test: Data, settings: Settings, trials: Trials
) -> tuple[list[Fold], list[Fold]]:
    """The one fold from corpus to corpus, and the test corpus's own folds to adapt on."""
    source, other = trainable(training_clips(data), settings), load_clips(test)
    target = Target.fit(other, settings)
    other = with_truth(other, target)
    if target.kind == "label":
        source, other = shared_clips(source, other)
    trials.check(other)
    names = _fold_names(other, settings, trials) if trials.adapt else []
    if both := sorted({clip.speaker for clip in source} & {c.speaker for c in other} - {""}):
        message = "both corpora name a speaker %r; if that is one person, the figures flatter"
        log.warning(message, both[0])
    heard = recordings(read_turns(other))
    parts = _split(heard, names) if names else []
    if parts:  # With a `split` column, some clips are only adapted on.
        heard = list(compress(heard, names))
    training = without_copies(training_turns(source), turns_of(heard))
    return [Fold("test", training, heard, target)], parts


def _fold_names(clips: Sequence[Clip], settings: Settings, trials: Trials) -> list[str]:
    if trials.random_split:
        log.warning("a random split tests speakers that training heard, so the figures flatter")
        return random_folds(clips, settings.seed)
    return assign_folds(clips)


def _split(heard: Sequence[Recording], names: Sequence[str]) -> list[Fold]:
    folds = []
    for name, held in held_out_masks(names).items():
        training, test = turns_of(compress(heard, ~held)), list(compress(heard, held))
        folds.append(Fold(name, without_copies(training, turns_of(test)), test))
    return folds


def _run(
    folds: Sequence[Fold], parts: Sequence[Fold], settings: Settings, trials: Trials
) -> Evaluation:
    """A process a core, each of one thread."""
    log.info("Evaluating %s", settings.recipe)
    tested = Parallel(-1 if len(folds) > 1 else 1, return_as="generator")(
        delayed(_test_fold)(fold, parts, settings, trials) for fold in folds
    )
    cases, sizes = [], {}
    predictions: dict[Condition, list[Prediction]] = defaultdict(list)
    for fold, (its_cases, its_predictions, its_sizes) in zip(folds, tested, strict=True):
        cases += its_cases
        sizes[fold.name] = its_sizes
        for condition, made in its_predictions.items():
            predictions[condition] += made
        log.info("Fold %d of %d", len(sizes), len(folds))
    chosen = sizes if settings.search else None
    return Evaluation(settings, cases, dict(predictions), trials.headline, chosen)


def _test_fold(fold: Fold, parts: Sequence[Fold], settings: Settings, trials: Trials) -> _Tested:
    try:
        with parallel_config("sequential"):  # The folds already fill the cores.
            model = fit(fold.training, settings)
    except TimbrelError as error:
        raise TimbrelError(f"with fold {fold.name} held out: {error}") from error
    with threadpool_limits(1):
        outcomes = trials.run(model, fold.training, fold.test)
        predictions = gather(chain(outcomes, _adapted(model, fold, parts)), fold.test)
    truth = (fold.target or model.target).truth
    cases = [Case(each.clip, fold.name, each.seconds, truth(each.clip)) for each in fold.test]
    return cases, predictions, {name: model.training[name] for name in ("words", "topics")}


def _adapted(model: Model, fold: Fold, parts: Sequence[Fold]) -> Iterator[Outcome]:
    if not (parts and fold.target):
        return
    adaptation = Adaptation(model, fold.training)
    for part in parts:
        for method, adapted in adaptation.to(part.training, fold.target).items():
            for recording in part.test:
                yield Condition("adaptation", method), recording, recording.predict(adapted)

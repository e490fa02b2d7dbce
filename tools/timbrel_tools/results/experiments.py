"""Every run behind the results page."""

import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import permutations, product
from pathlib import Path
from typing import Any

import numpy as np
from joblib import parallel_config
from threadpoolctl import threadpool_limits

import timbrel
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.evaluation.trials import PLAIN
from timbrel.recipes import RECIPES
from timbrel.settings import WORD_RECIPES
from timbrel.topics.pretraining import compare_starts
from timbrel_tools.results.figures import CORPORA

DEFAULT_SEEDS = 3
SHARED_CLASSES = "angry", "fearful", "happy", "neutral", "sad"
TASKS: dict[str, dict[str, Any]] = {
    "arousal": {"target": "arousal", "binary": True},
    "valence": {"target": "valence", "binary": True},
    "shared": {},
}
"""What can be asked of any of the corpora."""

Summary = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """One evaluation of one experiment."""

    experiment: str
    corpus: str
    work: Callable[[Path], Summary]
    """From the folder of the corpora to the figures."""
    seed: int = 0

    @property
    def recipe(self) -> str:
        """An experiment's name begins with the recipe that it measures."""
        return self.experiment.split()[0]

    def measure(self, corpora: Path) -> tuple["Run", Summary]:
        """Do the work on one thread of this process, so that its CPU time is known."""
        start = time.process_time()
        with parallel_config("sequential"), threadpool_limits(1):
            summary = self.work(corpora)
        return self, summary | {"cpu_seconds": time.process_time() - start}


def runs() -> Iterator[Run]:
    """Each recipe on each corpus, and then what the papers' claims need."""
    for recipe, corpus in product(RECIPES, CORPORA):
        if recipe == "default":
            for seed in range(DEFAULT_SEEDS):
                trials = {"calibrate": True, "stress": corpus == "emodb"}
                yield _within(recipe, corpus, seed=seed, **trials)
        else:
            yield _within(recipe, corpus, long_turns=recipe in ("is09", "srsm"))
    for corpus in CORPORA:
        yield _within("pairs vote", corpus, head="vote")
        yield _within("pairs published", corpus, as_published=True)
        for recipe, task in product(("is09", "srsm"), ("arousal", "valence")):
            yield _within(f"{recipe} {task}", corpus, **TASKS[task])
        yield _within("srsm shared", corpus)
        yield Run("srsm starts", corpus, partial(_starts, corpus))
    for task, (source, test) in product(TASKS, permutations(CORPORA, 2)):
        name = f"srsm transfer {task}"
        options = {"test": test, "normalise": True, "adapt": True, **TASKS[task]}
        yield Run(name, f"{source} to {test}", partial(_evaluate, name, source, **options))
    for recipe in ("is09", "srsm"):
        yield _within(f"{recipe} intensity", "ravdess", target="intensity")
    for recipe in WORD_RECIPES:
        yield _within(f"{recipe} published", "emodb", as_published=True)


def _within(experiment: str, corpus: str, seed: int = 0, **options: Any) -> Run:
    return Run(
        experiment, corpus, partial(_evaluate, experiment, corpus, seed=seed, **options), seed
    )


def _starts(corpus: str, corpora: Path) -> Summary:
    return asdict(compare_starts(corpora / corpus, **TASKS["arousal"]))


def _evaluate(
    experiment: str, corpus: str, corpora: Path, test: str | None = None, **options: Any
) -> Summary:
    """The uncalibrated figures come first, whatever else is tried."""
    recipe, *variant = experiment.split()

    def clips(name: str) -> list[Clip]:
        every = load_clips(corpora / name)
        return [c for c in every if c.label in SHARED_CLASSES] if "shared" in variant else every

    other = clips(test) if test else None
    evaluation = timbrel.evaluate(clips(corpus), test=other, recipe=recipe, **options)
    summary = replace(evaluation, headline=PLAIN).summary()
    if evaluation.headline != PLAIN:
        summary["calibration"] = evaluation.summary()["calibration"]
    sexes = np.array([case.clip.columns.get("sex", "") for case in evaluation.cases])
    speakers = np.array([case.clip.speaker for case in evaluation.cases])
    for name, values in {"by_sex": sexes, "by_speaker": speakers}.items():
        summary[name] = {
            value: evaluation.score(PLAIN, values == value) for value in sorted({*values.tolist()})
        }
    return summary

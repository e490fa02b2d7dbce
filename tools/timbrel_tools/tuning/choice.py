"""Choosing among the candidates of a sweep, and training the chosen one on all the data."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from timbrel.data.corpus import Data
from timbrel.errors import TimbrelError
from timbrel.evaluation.folds import folds_within
from timbrel.evaluation.trials import PLAIN, Trials
from timbrel.files import PathLike, write_files
from timbrel.model import Model
from timbrel.settings import Settings
from timbrel.training import train, training_clips
from timbrel_tools.report.cost import MEMORIES
from timbrel_tools.tuning.plot import plot
from timbrel_tools.tuning.sweep import Candidate, sweep

MODEL, PLOT, FIGURES = "model.timbrel", "tune.png", "tune.json"
USUAL_DROP = {"ua": 1.0, "cor": 0.01}
_OPTIONS = "units", "words", "topics", "weight_bits"


@dataclass(frozen=True, eq=False)
class Tuning:
    """A sweep, and what to ask of it. The first candidate is the baseline."""

    candidates: list[Candidate]
    max_drop: float
    memory: str

    @property
    def chosen(self) -> Candidate:
        """The smallest within the drop. A tie goes to the narrowest weights."""
        least = _score(self.candidates[0]) - self.max_drop
        within = [each for each in self.candidates if _score(each) >= least]
        return min(
            within, key=lambda each: [each.memory[m] or math.inf for m in (self.memory, "weights")]
        )

    def summary(self) -> dict[str, Any]:
        """As JSON values."""
        baseline, rows = self.candidates[0].evaluation, []
        for each in self.candidates:
            settings, gap = vars(each.evaluation.settings), baseline.against(each.evaluation)
            rows.append(
                {name: settings[name] for name in _OPTIONS if settings.get(name)}
                | {baseline.figure: _score(each), "drop": gap["lead"], "interval": gap["interval"]}
                | each.memory
            )
        return {
            "recipe": baseline.settings.recipe,
            "figure": baseline.figure,
            "max_drop": self.max_drop,
            "memory": self.memory,
            "baseline": rows[0],
            "chosen": rows[self.candidates.index(self.chosen)],
            "candidates": rows,
        }


def tune(
    data: Data,
    *,
    max_drop: float | None = None,
    memory: str = "image",
    random_split: bool = False,
    **options: Any,
) -> tuple[Model, Tuning]:
    """The smallest model within `max_drop` of what the options of `Settings` give, and the sweep.

    `memory` is one of `MEMORIES`. Clips whose `split` is `test` take no part.
    """
    settings = Settings(**options)
    if memory not in MEMORIES:
        raise TimbrelError(f"no memory {memory!r}; there are {', '.join(MEMORIES)}")
    if max_drop is None:
        max_drop = USUAL_DROP["cor" if settings.regression else "ua"]
    if not 0 <= max_drop <= 100:
        raise TimbrelError(f"--max-drop must be from 0 to 100, not {max_drop:g}")
    if settings.search:
        raise TimbrelError("tune chooses the sizes itself; leave out --search")
    clips = [replace(clip, split="") for clip in training_clips(data)]
    candidates = sweep(folds_within(clips, settings, Trials(random_split=random_split)), settings)
    while True:
        tuning = Tuning(candidates, max_drop, memory)
        try:
            return train(clips, **vars(tuning.chosen.evaluation.settings)), tuning
        except TimbrelError:  # A width that only just held each fold's weights may not hold these.
            if tuning.chosen is candidates[0]:
                raise
            candidates.remove(tuning.chosen)


def write_tuning(model: Model, summary: dict[str, Any], folder: PathLike) -> None:
    """Write the model, the plot and its figures."""
    model.save(Path(folder, MODEL))
    write_files(folder, {PLOT: plot(summary), FIGURES: json.dumps(summary, indent=2) + "\n"})


def _score(candidate: Candidate) -> float:
    return candidate.evaluation.score(PLAIN)

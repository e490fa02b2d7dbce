"""The predictions of all folds, pooled, and the figures that follow from them."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from timbrel.arithmetic import Flags
from timbrel.data.clip import Clip
from timbrel.data.dimensions import is_neutral
from timbrel.evaluation import metrics
from timbrel.evaluation.metrics import Answers
from timbrel.evaluation.trials import LONG, LONG_SECONDS, PLAIN, Condition
from timbrel.feature_files import spreadsheet_text
from timbrel.files import PathLike, write_file
from timbrel.prediction import Prediction
from timbrel.settings import Settings

SHORT_SECONDS = 1.5


@dataclass(frozen=True)
class Case:
    """A held-out clip, and the right answer to it."""

    clip: Clip
    fold: str
    seconds: float
    truth: str | float | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A clip that gets no label counts as an error."""

    settings: Settings
    cases: list[Case]
    predictions: dict[Condition, list[Prediction]]
    """In the order of `cases`."""
    headline: Condition = PLAIN
    sizes: dict[str, dict[str, int | None]] | None = None
    """The K and J that a search chose in each fold."""
    rival: "Evaluation | None" = None
    """Another recipe on the same cases."""

    @cached_property
    def truth(self) -> Answers:
        """The right answers."""
        return np.array([case.truth for case in self.cases])

    @property
    def figure(self) -> str:
        """The name of the main figure: `ua`, or `cor` for a regression."""
        return "cor" if self.settings.regression else "ua"

    def guesses(self, condition: Condition) -> Answers:
        """The labels or values. A missing value is the others' mean, which says nothing."""
        predictions = self.predictions[condition]
        if not self.settings.regression:
            return np.array([prediction.label or "" for prediction in predictions])
        values = np.array([prediction.value for prediction in predictions], float)
        return np.nan_to_num(values, nan=np.nanmean(values) if np.isfinite(values).any() else 0)

    def score(self, condition: Condition, among: Flags | slice = slice(None)) -> float:
        """The main figure."""
        return self._measure(self.truth[among], self.guesses(condition)[among])

    def summary(self) -> dict[str, Any]:
        """All the figures, as JSON values. Those of the float model say so in their names."""
        guesses, predictions = self.guesses(self.headline), self.predictions[self.headline]
        figures = {
            "recipe": self.settings.recipe,
            "clips": len(self.cases),
            "speakers": len({case.clip.speaker for case in self.cases} - {""}),
            "folds": len({case.fold for case in self.cases}),
            "unlabelled": sum(prediction.status != "ok" for prediction in predictions),
            "calibrated": self.headline != PLAIN,
            self.figure: self.score(self.headline),
            "interval": self._interval(guesses),
            f"float_{self.figure}": self.score(self.headline.in_float),
        }
        if self.settings.regression:
            figures["ccc"] = metrics.ccc(self.truth, guesses)
        else:
            figures |= self._class_figures(guesses, predictions)
        sections = {
            "duration": self._by_duration(),
            "sizes": self.sizes,
            "calibration": self._group("calibration") if self.headline != PLAIN else None,
            "adaptation": self._group("adaptation"),
            "stress": self._stress(),
            "against": self.against(self.rival) if self.rival else None,
        }
        return figures | {name: section for name, section in sections.items() if section}

    def against(self, rival: "Evaluation") -> dict[str, Any]:
        """How far ahead of a rival on the same cases this is, and the chance that it is luck."""
        ours, theirs = self.score(self.headline), rival.score(rival.headline)
        test = metrics.correlation_p_value if self.settings.regression else metrics.accuracy_p_value
        return {
            "recipe": rival.settings.recipe,
            self.figure: theirs,
            "lead": ours - theirs,
            "interval": self._interval(self.guesses(self.headline), rival.guesses(rival.headline)),
            "p_value": test(ours, theirs, len(self.cases)),
        }

    def write_predictions(self, path: PathLike) -> None:
        """Write a CSV row for each held-out clip."""
        fixed, floating = self.predictions[self.headline], self.predictions[self.headline.in_float]
        labels = sorted({label for prediction in fixed for label in prediction.scores})
        header = ["path", "start", "end", "speaker", "fold", "truth", "status", "prediction"]
        rows: list[list[Any]] = [[*header, "float_prediction", *(f"score_{x}" for x in labels)]]
        for case, ours, exact in zip(self.cases, fixed, floating, strict=True):
            clip, answers = case.clip, (each.label or each.value for each in (ours, exact))
            known = str(clip.path), clip.start, clip.end, clip.speaker, case.fold, case.truth
            rows.append([*known, ours.status, *answers, *map(ours.scores.get, labels)])
        text = io.StringIO()
        csv.writer(text).writerows(
            [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )
        write_file(path, text.getvalue())

    def _measure(self, truth: Answers, guesses: Answers) -> float:
        return (metrics.cor if self.settings.regression else metrics.ua)(truth, guesses)

    def _interval(self, guesses: Answers, less: Answers | None = None) -> list[float] | None:
        def figure(drawn: Answers) -> float:
            theirs = 0 if less is None else self._measure(self.truth[drawn], less[drawn])
            return self._measure(self.truth[drawn], guesses[drawn]) - theirs

        return metrics.speaker_interval(np.array([c.clip.speaker for c in self.cases]), figure)

    def _class_figures(self, guesses: Answers, predictions: Sequence[Prediction]) -> dict[str, Any]:
        confusion = metrics.confusion(self.truth, guesses)
        labels = sorted({label for prediction in predictions for label in prediction.scores})
        scores = np.array([[each.scores.get(label, 0) for label in labels] for each in predictions])
        right, labelled = guesses == self.truth, guesses != ""
        confidences = scores.max(axis=1, initial=0)
        errors = {label: scores[labelled & ~right & (self.truth == label)] for label in confusion}
        return {
            "wa": metrics.wa(self.truth, guesses),
            "agreement": metrics.wa(self.guesses(self.headline.in_float), guesses),
            "ece": metrics.calibration_error(right[labelled], confidences[labelled]),
            "recall": metrics.recall(self.truth, guesses),
            "confusion": confusion,
            "error_scores": {
                label: dict(zip(labels, rows.mean(axis=0).tolist(), strict=True))
                for label, rows in errors.items()
                if len(rows)
            },
        }

    def _by_duration(self) -> dict[str, dict[str, float | None]]:
        seconds = np.array([case.seconds for case in self.cases])
        bands = {
            f"under_{SHORT_SECONDS}_s": seconds < SHORT_SECONDS,
            f"{SHORT_SECONDS}_to_{LONG_SECONDS}_s": (seconds >= SHORT_SECONDS)
            & (seconds <= LONG_SECONDS),
            f"over_{LONG_SECONDS}_s": seconds > LONG_SECONDS,
        }
        rows = {
            name: {
                "clips": int(among.sum()),
                self.figure: self.score(self.headline, among) if among.any() else None,
            }
            for name, among in bands.items()
        }
        if LONG in self.predictions:
            rows[LONG.name] = {"clips": len(self.cases), self.figure: self.score(LONG)}
        return rows

    def _group(self, group: str) -> dict[str, float]:
        any_neutral = any(is_neutral(case.clip.label) for case in self.cases)
        return {
            condition.name: self.score(condition)
            for condition in self.predictions
            if (condition.group, condition.backend) == (group, "fixed")
            and (any_neutral or condition.name != "neutral_turns")
        }

    def _stress(self) -> dict[str, dict[str, float]]:
        rows = {}
        for name, score in self._group("stress").items():
            rows[name] = {self.figure: score, "loss": self.score(PLAIN) - score}
            if not self.settings.regression:
                guesses = self.guesses(Condition("stress", name))
                rows[name]["same_label"] = metrics.wa(self.guesses(PLAIN), guesses)
        return rows

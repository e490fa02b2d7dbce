"""Figures of merit. Each takes the truth and the guesses; accuracies are in percent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from timbrel.arithmetic import Flags, Floats

Answers = NDArray[Any]
"""Labels, with "" for a clip that got none, or numbers."""
RESAMPLES = 1000
CONFIDENCE_BINS = 10


def recall(truth: Answers, guesses: Answers) -> dict[str, float]:
    """The share of each class that was recognised."""
    return {
        str(label): 100 * float(np.mean(guesses[truth == label] == label))
        for label in np.unique(truth)
    }


def ua(truth: Answers, guesses: Answers) -> float:
    """Unweighted accuracy, the mean of the classes' recalls (Shah et al., equation 11)."""
    return float(np.mean(list(recall(truth, guesses).values())))


def wa(truth: Answers, guesses: Answers) -> float:
    """Weighted accuracy, the share of all clips that were recognised."""
    return 100 * float(np.mean(truth == guesses))


def confusion(truth: Answers, guesses: Answers) -> dict[str, dict[str, int]]:
    """For each true class, how many of its clips got each label."""
    labels = sorted({*truth.tolist(), *guesses.tolist()} - {""})
    return {
        str(actual): {label: int(np.sum(guesses[truth == actual] == label)) for label in labels}
        for actual in np.unique(truth)
    }


def cor(truth: Floats, guesses: Floats) -> float:
    """Pearson's correlation; 0 if either side is constant."""
    return float(np.corrcoef(truth, guesses)[0, 1]) if np.ptp(truth) and np.ptp(guesses) else 0.0


def ccc(truth: Floats, guesses: Floats) -> float:
    """Lin's concordance, which unlike correlation falls with an offset or a wrong scale."""
    covariance = cor(truth, guesses) * truth.std() * guesses.std()
    spread = truth.var() + guesses.var() + (truth.mean() - guesses.mean()) ** 2
    return float(2 * covariance / spread) if covariance else 0.0


def calibration_error(right: Flags, confidences: Floats) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence."""
    bins = np.minimum(confidences * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, right - confidences)).sum() / max(len(right), 1))


def one_tailed(lead: float, variance: float) -> float:
    """The chance of so great a lead between equal systems."""
    return float(ndtr(-lead / np.sqrt(variance))) if variance else 0.5


def accuracy_gap_variance(ours: float, theirs: float, count: float) -> float:
    """The variance that chance gives the gap between two accuracies, each from `count` clips."""
    pooled = (ours + theirs) / 2
    return 2 * pooled * (100 - pooled) / count


def accuracy_p_value(ours: float, theirs: float, count: int) -> float:
    """Shah et al.'s one-tailed test of two proportions, each from `count` clips, that ours wins."""
    return one_tailed(ours - theirs, accuracy_gap_variance(ours, theirs, count))


def correlation_p_value(ours: float, theirs: float, count: int) -> float:
    """The same for two correlations, through Fisher's transform."""
    lead = np.diff(np.arctanh(np.clip([theirs, ours], -0.999999, 0.999999))).item()
    return one_tailed(lead, 2 / max(count - 3, 1))


def speaker_interval(speakers: Answers, figure: Callable[[Answers], float]) -> list[float] | None:
    """The 95% interval of a figure of some clips' indices, as whole speakers are drawn again."""
    clips_of = [np.flatnonzero(speakers == speaker) for speaker in np.unique(speakers)]
    if len(clips_of) < 2:
        return None
    draws = np.random.default_rng(0).integers(len(clips_of), size=(RESAMPLES, len(clips_of)))
    figures = [figure(np.concatenate([clips_of[n] for n in draw])) for draw in draws]
    return np.percentile(figures, [2.5, 97.5]).tolist()

"""Which emotions the pairs decide for, on each true emotion (figure 3 of Ma et al.)."""

from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

from matplotlib.figure import Figure

from timbrel.data.corpus import Data
from timbrel.errors import TimbrelError
from timbrel.evaluation.folds import folds_within
from timbrel.evaluation.recording import turns_of
from timbrel.evaluation.trials import Trials
from timbrel.files import PathLike, write_file
from timbrel.frontend.gate import Status
from timbrel.plotting import drawable, image_bytes
from timbrel.recipes.heads import DECISIONS
from timbrel.settings import Settings
from timbrel.training import fit

FORMATS = "png", "svg", "pdf"

Histogram = dict[str, dict[str, float]]
"""By true label, the percentage of all pair decisions that went to each label."""


def pair_histogram(data: Data, recipe: str = "pairs", figure: PathLike | None = None) -> Histogram:
    """Count the decisions on held-out speakers, in the folds of `evaluate`; perhaps draw them."""
    if figure is not None and _format(figure) not in FORMATS:
        raise TimbrelError(f"{figure}: a figure is written as {', '.join(FORMATS)}")
    # Vote has the same pairs as Naive Bayes fusion, and no table to train.
    settings = Settings(recipe, head="vote")
    labels: set[str] = set()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for fold in folds_within(data, settings, Trials()):
        model = fit(fold.training, settings)
        labels.update(model.labels)
        for turn in (turn for turn in turns_of(fold.test) if turn.status == Status.OK):
            (signs,) = model.golden_from_frames(turn.frames, turn.speech).signals[DECISIONS]
            decided = zip(combinations(model.labels, 2), signs.tolist(), strict=True)
            counts[turn.clip.label].update(pair[sign > 0] for pair, sign in decided)
    if not counts:
        raise TimbrelError("no held-out clip holds enough speech")
    histogram = {
        truth: {label: 100 * won[label] / won.total() for label in sorted(labels)}
        for truth, won in sorted(counts.items())
    }
    if figure is not None:
        _draw(histogram, figure)
    return histogram


def _format(path: PathLike) -> str:
    return Path(path).suffix[1:].lower()


def _draw(histogram: Histogram, path: PathLike) -> None:
    figure = Figure((1 + 2 * len(histogram), 3.5), layout="constrained")
    (panels,) = figure.subplots(1, len(histogram), sharey=True, squeeze=False)
    for axes, (truth, shares) in zip(panels, histogram.items(), strict=True):
        colours = ["C1" if label == truth else "C0" for label in shares]
        axes.bar(list(map(drawable, shares)), list(shares.values()), color=colours)
        axes.set_title(drawable(truth))
        axes.tick_params("x", rotation=90)
    panels[0].set_ylabel("pair decisions (%)")
    write_file(path, image_bytes(figure, _format(path)))

"""Which emotions the pairs decide for, on each true emotion (figure 3 of Ma et al.)."""

import io
from collections import Counter, defaultdict
from itertools import combinations, compress
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import read_turns
from timbrel.errors import TimbrelError
from timbrel.evaluation.splits import assign_folds, held_out_masks
from timbrel.files import PathLike, write_file
from timbrel.frontend.gate import Status
from timbrel.recipes.heads import DECISIONS
from timbrel.settings import Settings
from timbrel.training import fit, trainable

FORMATS = "png", "svg", "pdf"

Histogram = dict[str, dict[str, float]]
"""By true label, the percentage of all pair decisions that went to each label."""


def pair_histogram(data: Data, recipe: str = "pairs", figure: PathLike | None = None) -> Histogram:
    """Count the decisions on held-out speakers, in the folds of `evaluate`; perhaps draw them."""
    if figure is not None and _format(figure) not in FORMATS:
        raise TimbrelError(f"{figure}: a figure is written as {', '.join(FORMATS)}")
    # Vote has the same pairs as Naive Bayes fusion, and no table to train.
    settings = Settings(recipe, head="vote")
    clips = trainable(load_clips(data), settings)
    fold_of = dict(zip(clips, assign_folds(clips), strict=True))
    turns = [turn for turn in read_turns(clips) if turn.status == Status.OK]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for held in held_out_masks([fold_of[turn.clip] for turn in turns]).values():
        model = fit(list(compress(turns, ~held)), settings)
        for turn in compress(turns, held):
            (signs,) = model.golden_from_frames(turn.frames, turn.speech).signals[DECISIONS]
            decided = zip(combinations(model.labels, 2), signs.tolist(), strict=True)
            counts[turn.clip.label].update(pair[sign > 0] for pair, sign in decided)
    if not counts:
        raise TimbrelError("no held-out clip holds enough speech")
    labels = sorted({clip.label for clip in clips})
    histogram = {
        truth: {label: 100 * won[label] / won.total() for label in labels}
        for truth, won in sorted(counts.items())
    }
    if figure is not None:
        _draw(histogram, figure)
    return histogram


def _format(path: PathLike) -> str:
    return Path(path).suffix[1:].lower()


@rc_context({"text.parse_math": False})
def _draw(histogram: Histogram, path: PathLike) -> None:
    figure = Figure((1 + 2 * len(histogram), 3.5), layout="constrained")
    (panels,) = figure.subplots(1, len(histogram), sharey=True, squeeze=False)
    for axes, (truth, shares) in zip(panels, histogram.items(), strict=True):
        colours = ["C1" if label == truth else "C0" for label in shares]
        axes.bar(list(shares), list(shares.values()), color=colours)
        axes.set_title(truth)
        axes.tick_params("x", rotation=90)
    panels[0].set_ylabel("pair decisions (%)")
    image = io.BytesIO()
    figure.savefig(image, format=_format(path))
    write_file(path, image.getvalue())

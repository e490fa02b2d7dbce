"""The IS09-style features: 12 functionals of 16 descriptors and their deltas, over speech."""

import numpy as np

from timbrel.draft import Draft, Signal
from timbrel.frontend import definition as d
from timbrel.stages.context import DELTAS, Context
from timbrel.stages.fitted_line import FittedLine
from timbrel.stages.four_moments import FourMoments
from timbrel.stages.peaks import Peaks

FILTERS = np.array([np.convolve(taps, np.ones(3) / 3, "same") for taps in DELTAS[:2]])
"""The mean of three frames, and the regression of that over two frames each way."""
GAINS = (2, 8)
"""The most that log energy can take without saturating."""

IS09_NAMES = tuple(
    f"{descriptor}{order}_{functional}"
    for stage in (Peaks, FourMoments, FittedLine)
    for functional in stage.FUNCTIONALS
    for order in ("", "_delta")
    for descriptor in d.NAMES[: d.DESCRIPTORS]
)


def add_functionals(draft: Draft, width: int = d.DESCRIPTORS) -> list[Signal]:
    """Add the stages from frames to the 384 features, side by side as in `IS09_NAMES`."""
    contours = draft.add(Context.design(width, FILTERS, GAINS))
    peaks = draft.add(Peaks.design("peaks", contours))
    moments = draft.add(FourMoments.design("moments", contours))
    return [peaks, moments, draft.add(FittedLine.design("line", contours, moments))]

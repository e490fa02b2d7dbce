"""The papers' claims, each put to the measured figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats
from timbrel.evaluation.metrics import accuracy_gap_variance, one_tailed
from timbrel.topics.pretraining import SHARES, STARTS
from timbrel_tools.results.experiments import TASKS
from timbrel_tools.results.figures import CORPORA, Figures, NotMeasuredError

LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Lead:
    """How many UA points one system is ahead of another on each corpus, and their variances."""

    points: Floats
    variances: Floats

    @classmethod
    def between(cls, score: Callable[[str], tuple[float, float, float]]) -> Self:
        """`score` gives a corpus's two accuracies and its number of clips."""
        scores = [score(corpus) for corpus in CORPORA]
        variances = [accuracy_gap_variance(*each) for each in scores]
        return cls(np.array([ours - theirs for ours, theirs, _ in scores]), np.array(variances))

    def __sub__(self, other: "Lead") -> "Lead":
        return Lead(self.points - other.points, self.variances + other.variances)

    @property
    def p_value(self) -> float:
        """The paper's one-tailed test, on the mean over the corpora."""
        return one_tailed(self.points.sum(), self.variances.sum())

    @property
    def verdict(self) -> str:
        """A lead that chance could give does not count."""
        return "held" if self.p_value < LEVEL else "not held"


def claims(figures: Figures) -> Iterator[tuple[str, Lead | None]]:
    """Each claim, and the lead that it predicts; None until its experiments have been run."""

    def lead(ours: str, theirs: str, *keys: str) -> Lead:
        def score(corpus: str) -> tuple[float, float, float]:
            first, second = (figures.mean(name, corpus, *keys, "ua") for name in (ours, theirs))
            return first, second, figures.mean(ours, corpus, "clips")

        return Lead.between(score)

    def adapted(method: str, rival: tuple[str, str] = ("calibration", "matched_means")) -> Lead:
        def score(corpus: str) -> tuple[float, float, float]:
            runs = [
                (f"srsm transfer {task}", f"{source} to {corpus}")
                for task in TASKS
                for source in CORPORA
                if source != corpus
            ]
            wanted = ("adaptation", method), rival, ("clips",)
            ours, theirs, clips = (np.mean([figures.mean(*r, *k) for r in runs]) for k in wanted)
            return float(ours), float(theirs), float(clips)

        return Lead.between(score)

    def pretrained(share: int) -> Lead:
        def score(corpus: str) -> tuple[float, float, float]:
            ours, theirs = (
                figures.mean("srsm starts", corpus, "by_share", s, share) for s in STARTS
            )
            return 100 - ours, 100 - theirs, figures.mean("srsm", corpus, "clips")

        return Lead.between(score)

    valence = partial(lead, "srsm valence", "is09 valence")
    tests: dict[str, Callable[[], Lead]] = {
        "sRSM > IS09, on classes": partial(lead, "srsm", "is09"),
        "sRSM > IS09, on valence": valence,
        "sRSM's lead is greater on valence than on arousal": lambda: (
            valence() - lead("srsm arousal", "is09 arousal")
        ),
        "sRSM > RSM": partial(lead, "srsm", "rsm"),
        "RSM > LDA": partial(lead, "rsm", "lda"),
        "LDA > VQ": partial(lead, "lda", "vq"),
        "sLDA > LDA": partial(lead, "slda", "lda"),
        "Pre-training helps": partial(pretrained, -1),
        f"Pre-training helps more with {SHARES[0]:.0%} of the labels": lambda: (
            pretrained(0) - pretrained(-1)
        ),
        "Instance selection helps, beyond matching means": partial(adapted, "select"),
        "Weight regularisation helps, beyond matching means": partial(adapted, "regularise"),
        "Weight regularisation > the target's head alone (our own check)": partial(
            adapted, "regularise", ("adaptation", "target_only")
        ),
        "sRSM's lead over IS09 is greater on constructed long turns": lambda: (
            lead("srsm", "is09", "duration", "constructed") - lead("srsm", "is09")
        ),
        "Pairs > tree": partial(lead, "pairs", "tree"),
        "Pairs with plain Naive Bayes, as published, > tree": partial(
            lead, "pairs published", "tree"
        ),
        "Naive Bayes fusion > voting (our own ablation)": partial(lead, "pairs", "pairs vote"),
    }
    for claim, test in tests.items():
        try:
            yield claim, test()
        except NotMeasuredError:
            yield claim, None

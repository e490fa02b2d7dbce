"""A classifier for each pair of emotions, fused by Naive Bayes or vote (Ma et al., 3 and 4)."""

from itertools import combinations
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy.special import log_expit

from timbrel.arithmetic import Floats
from timbrel.heads.decisions import VOTE, DecisionClassifier, Examples


def pair_sides(classes: int) -> Floats:
    """[pairs, classes]: -1 at each pair's first class, 1 at its second, and 0 elsewhere."""
    first, second = np.triu_indices(classes, 1)
    return np.eye(classes)[second] - np.eye(classes)[first]


class _Pair(NamedTuple):
    weights: Floats
    bias: float
    evidence: dict[Any, float]
    """By class: half the log odds that the pair decides for its second class."""


class PairsClassifier(DecisionClassifier):
    """A decision for each pair of classes, in the order of `itertools.combinations`.

    Fusion by "bayes" is equation 7, with a uniform prior. Its table counts only decisions on turns
    that the deciding classifier did not train on; pass speakers as `groups` to hold them out whole.
    Each count starts from 1. For a class outside the pair it starts from `doubt` times that class's
    turns more, because such pairs are many and err together, which Naive Bayes cannot know.
    """

    def __init__(
        self,
        estimator: Any = None,
        fusion: Literal["bayes", "vote"] = "bayes",
        doubt: float = 3.0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.fusion = fusion
        self.doubt = doubt
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train every pair, and the table."""
        return self._complete(self._examples(X, y, sample_weight, groups), {})

    def extend(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train only what the new classes of `y` need. It must hold the old classes too."""
        old = self.classes_.tolist()
        if missing := set(old) - set(np.asarray(y).tolist()):
            raise ValueError(f"the new pairs need turns of class {min(missing)!r} too")
        evidence = (dict(zip(old, column, strict=True)) for column in self.table_.T)
        pairs = map(_Pair, self.coef_, self.intercept_, evidence)
        known = dict(zip(combinations(old, 2), pairs, strict=True))
        return self._complete(self._examples(X, y, sample_weight, groups), known)

    def _complete(self, examples: Examples, known: dict[tuple[Any, Any], _Pair]) -> Self:
        if self.fusion not in ("bayes", "vote"):
            raise ValueError(f"fusion is 'bayes' or 'vote', not {self.fusion!r}")
        classes, sides = self.classes_.tolist(), pair_sides(len(self.classes_))
        pairs = Parallel(self.n_jobs, prefer="threads")(
            delayed(self._pair)(examples, row, known.get(names))
            for names, row in zip(combinations(classes, 2), sides, strict=True)
        )
        self.coef_ = np.array([pair.weights for pair in pairs])
        self.intercept_ = np.array([pair.bias for pair in pairs])
        if self.fusion == "vote":
            self.table_, self.offsets_ = VOTE * sides.T, np.zeros(len(classes))
        else:
            # log P(decision | class) = decision * evidence + the mean of its two values.
            self.table_ = np.array([[pair.evidence[c] for pair in pairs] for c in classes])
            self.offsets_ = (log_expit(2 * self.table_) - self.table_).sum(axis=1)
        return self

    def _pair(self, examples: Examples, sides: Floats, known: _Pair | None) -> _Pair:
        pair = known or _Pair(*self._separate(examples, sides), {})
        if self.fusion == "vote":
            return pair
        second = examples.x @ pair.weights + pair.bias > 0
        unseen = sides[examples.y] == 0
        if known is None:
            places = np.flatnonzero(~unseen)
            own = examples[~unseen]
            for held in own.inner_folds():
                weights, bias = self._separate(own[~held], sides)
                second[places[held]] = own.x[held] @ weights + bias > 0
                unseen[places[held]] = True
        prior = 1 + self.doubt * np.bincount(examples.y, examples.weights) * (sides == 0)
        counts = np.c_[prior, prior]
        np.add.at(counts, (examples.y, second.astype(int)), examples.weights * unseen)
        measured = zip(self.classes_.tolist(), np.log(counts[:, 1] / counts[:, 0]) / 2, strict=True)
        return pair._replace(evidence=dict(measured) | pair.evidence)

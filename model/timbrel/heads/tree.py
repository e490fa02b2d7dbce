"""The hierarchical binary tree that Ma et al. compare against."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.linear_model import RidgeClassifier

from timbrel.arithmetic import Floats
from timbrel.heads.decisions import VOTE, DecisionClassifier, Examples
from timbrel.heads.hierarchy import Tree, forks, grow_tree, leaves
from timbrel.heads.scaling import balanced


class TreeClassifier(DecisionClassifier):
    """A decision at each node of `tree`, nested pairs of classes such as `(("a", "b"), "c")`.

    Without a tree, `tree_` grows from held-out confusions, and its root splits the classes that
    `arousal` maps to True from those that it maps to False. The table charges a class for each
    decision against its path, so the one leaf that a descent would reach scores highest.
    """

    def __init__(
        self,
        estimator: Any = None,
        tree: Tree = None,
        arousal: Mapping[Any, bool | None] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.tree = tree
        self.arousal = arousal
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train every node. Pass speakers as `groups`, and confusions are held out by speaker."""
        examples = self._examples(X, y, sample_weight, groups)
        classes = self.classes_.tolist()
        high = [(self.arousal or {}).get(name) for name in classes]
        self.tree_ = self.tree or grow_tree(classes, _confusion(examples), high)
        if Counter(leaves(self.tree_)) != Counter(classes):
            raise ValueError(f"the tree must hold each of {classes} once")
        sides = np.array(
            [[(c in right) - (c in left) for c in classes] for left, right in forks(self.tree_)]
        )
        nodes = Parallel(self.n_jobs, prefer="threads")(
            delayed(self._separate)(examples, row) for row in sides
        )
        self.coef_, self.intercept_ = map(np.array, zip(*nodes, strict=True))
        self.table_, self.offsets_ = VOTE * sides.T, -VOTE * np.abs(sides).sum(axis=0)
        return self


def _confusion(examples: Examples) -> Floats:
    """[true, predicted] shares of a quick classifier on turns that it did not train on."""
    counts = np.zeros((examples.y.max() + 1,) * 2)
    for held in examples.inner_folds():
        rest, quick = examples[~held], RidgeClassifier(examples.x.shape[1])
        quick.fit(rest.x, rest.y, balanced(rest.y, rest.weights))
        np.add.at(counts, (examples.y[held], quick.predict(examples.x[held])), 1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

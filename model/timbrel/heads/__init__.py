"""The classifiers of Ma et al. as scikit-learn estimators, and the names of all heads."""

HEADS = ("softmax", "svm", "pairs", "vote", "tree")

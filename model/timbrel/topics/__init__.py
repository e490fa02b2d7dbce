"""Topic models over bags of acoustic words, as scikit-learn estimators."""

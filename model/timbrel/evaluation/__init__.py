"""Accuracy on speakers that training never saw."""

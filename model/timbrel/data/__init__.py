"""Labelled speech: manifests and corpora, and their turns."""

"""Simulated active learning, in which a corpus plays the annotator."""

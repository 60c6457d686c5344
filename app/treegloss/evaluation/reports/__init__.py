"""Learning curves, their fits and their plots."""

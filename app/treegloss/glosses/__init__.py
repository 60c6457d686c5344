"""Interlinear glossed sentences: the value, its notation, the Leipzig checks and comparison."""

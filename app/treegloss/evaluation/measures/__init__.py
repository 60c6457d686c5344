"""Measures of accuracy, effort, agreement and time."""

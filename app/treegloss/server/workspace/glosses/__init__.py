"""Interlinear glossing as a task, and what its editor asks."""

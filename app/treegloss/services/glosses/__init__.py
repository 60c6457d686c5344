"""Interlinear glossing as a task, and what its workspace and lexicon need."""

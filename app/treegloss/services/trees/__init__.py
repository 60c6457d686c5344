"""Treebank annotation as a task: its model, and what its workspace shows."""

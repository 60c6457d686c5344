"""Treegloss: machine-assisted annotation of treebanks and interlinear glossed text."""

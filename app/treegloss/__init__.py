"""Treegloss: machine-assisted treebank annotation."""

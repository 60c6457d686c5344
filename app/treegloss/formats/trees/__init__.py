"""The formats of treebanks."""

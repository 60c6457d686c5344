"""A treebank's labels and rules, and renaming a label throughout."""

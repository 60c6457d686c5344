"""What the parser counts in a treebank: fragments, rules, words and labels."""

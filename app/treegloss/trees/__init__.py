"""The tree value and what can be said about it without a model or a file."""

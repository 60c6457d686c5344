"""Combining two annotations of the same sentences: trees over glosses, and tiers from another file."""

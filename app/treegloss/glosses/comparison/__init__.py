"""Several glossings of one sentence: scores, differences and merging."""

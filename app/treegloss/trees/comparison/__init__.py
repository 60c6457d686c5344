"""Several trees of one sentence: scores, differences and merging."""

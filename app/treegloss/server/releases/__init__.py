"""Releases: the corpus frozen under a name, with stable splits, statistics and what changed."""

"""A lexicon beside glossed sentences: which entry a morpheme has, and how entries are ordered and edited."""

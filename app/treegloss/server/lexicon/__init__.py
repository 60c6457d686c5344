"""A glossing project's lexicon and abbreviations, and reanalysing a morpheme throughout."""

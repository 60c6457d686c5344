"""What is added to a parsed tree: functions, punctuation, lemmas, morphology and empty elements."""

"""The chart parser: from the spans that a sentence may have to a forest of derivations."""

"""The demo data: an English treebank, glossed Turkish, and trees over that. A language model wrote the
sentences, trees and glosses, so they are model-labelled.

The sentences to annotate repeat a few words and constructions that the seed lacks (a lighthouse keeper,
existential *there*, comparatives, tag questions), so that one can watch the parser learn them. The
sentences to gloss do the same with a fisherman, his boat and the gulls.
"""

from pathlib import Path

SEED = Path(__file__).with_name("seed.export")
SENTENCES = Path(__file__).with_name("sentences.txt")
LABELS = Path(__file__).with_name("labels.json")
"""The scheme, as ``Scheme.from_json`` reads it."""

GLOSSED = Path(__file__).with_name("glossed.txt")
TO_GLOSS = Path(__file__).with_name("to-gloss.txt")
ABBREVIATIONS = Path(__file__).with_name("abbreviations.json")
"""Each grammatical label of the glosses, with its meaning."""
OVER_GLOSSES = Path(__file__).with_name("over-glosses.mrg")
"""Trees of the first glossed sentences."""
TURKISH_LABELS = Path(__file__).with_name("over-glosses.json")

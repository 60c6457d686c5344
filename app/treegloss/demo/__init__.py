"""The demo treebank. A language model wrote its sentences and trees, so they are model-labelled.

The sentences to annotate repeat a few words and constructions that the seed lacks (a lighthouse keeper,
existential *there*, comparatives, tag questions), so that one can watch the parser learn them.
"""

from pathlib import Path

SEED = Path(__file__).with_name("seed.export")
SENTENCES = Path(__file__).with_name("sentences.txt")
LABELS = Path(__file__).with_name("labels.json")
"""The scheme, as ``Scheme.from_json`` reads it."""

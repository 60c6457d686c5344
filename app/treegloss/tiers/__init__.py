"""Tiers: the named fields of a text, sentence, word, morpheme or node, for trees and glosses alike."""

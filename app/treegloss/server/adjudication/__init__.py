"""Settling several people's versions of a sentence, and measuring their agreement."""

"""Respelling: replacement rules, and what they make of words, analyses and entries."""

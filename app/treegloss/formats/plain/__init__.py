"""Sentences that have no analysis yet."""

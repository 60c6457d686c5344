"""Texts: listing and reading them, typing one, and arranging their sentences."""

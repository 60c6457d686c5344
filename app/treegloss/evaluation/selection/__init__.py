"""Choosing what is annotated next."""

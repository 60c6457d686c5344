"""Searching a project's sentences."""

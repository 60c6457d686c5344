"""Respelling a word, a document or the whole project, as a change."""

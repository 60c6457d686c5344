"""Timed studies. Each participant works under each condition in a hidden project of its own."""

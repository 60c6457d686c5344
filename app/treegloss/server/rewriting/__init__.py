"""Rewrite rules as a kind of change, and the rules that a project has saved."""

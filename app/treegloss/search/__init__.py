"""Patterns in the style of Tregex, and an index that matches them against one sentence or a whole corpus."""

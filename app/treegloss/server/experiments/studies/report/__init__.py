"""A study's report: what it is made from, its parts, and how it is kept."""

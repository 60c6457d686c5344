"""The formats of glossed text."""

"""The formats of word lists."""

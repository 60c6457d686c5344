"""Sharing out work: the queue, batches, the selection of sentences, check items and practice."""

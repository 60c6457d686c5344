"""Threads on sentences, and inboxes."""

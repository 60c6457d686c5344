"""A project's documents and sentences, with their revisions, drafts and recordings."""

"""The annotator's round, and what the editors ask of the server."""

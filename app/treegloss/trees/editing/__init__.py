"""Trees in progress: drafts, their locks, and the edits that the server works out."""

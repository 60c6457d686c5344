"""Changes to many sentences at once."""

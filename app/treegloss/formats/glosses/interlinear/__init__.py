"""What the formats of glossed text share."""

"""One entry: editing it, splitting it, and merging it into another."""

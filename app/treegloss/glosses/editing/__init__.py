"""Changes to glossed sentences that keep their analyses."""

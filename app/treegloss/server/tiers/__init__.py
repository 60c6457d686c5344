"""Declaring a project's tiers, and changing their values in bulk."""

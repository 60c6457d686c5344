"""A sentence's lifecycle: its transitions, and who may work on it or see it at each point."""

"""A project's model: its updates, snapshots and training, and the copies that serve."""

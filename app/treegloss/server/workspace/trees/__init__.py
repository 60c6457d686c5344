"""Trees as a task, and what their editor asks."""

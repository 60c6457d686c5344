"""What people have done: the log, its summaries, the dashboard and the overview, and erasure."""

"""The server, by feature. A feature keeps its tables, use cases, jobs, routes and pages together."""

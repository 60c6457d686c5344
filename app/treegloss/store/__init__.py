"""The database: its tables, connections and shared queries."""

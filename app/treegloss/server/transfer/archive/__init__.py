"""A whole project in one file, which another server can take in."""

"""Accounts, and the ways of signing in."""

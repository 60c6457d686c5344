"""Use cases. They own transactions, permissions and the live models, and know nothing of HTTP."""

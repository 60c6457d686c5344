"""Rewrite rules as in Tsurgeon (Levy and Andrew 2006): reading, running and deriving them."""

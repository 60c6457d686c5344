"""Simulations of active learning on a project's own annotations."""

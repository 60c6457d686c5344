"""Measurements of the models, with no server and no database."""

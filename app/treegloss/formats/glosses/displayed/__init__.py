"""Glossed examples as papers and handouts display them: in LaTeX, or as plain lines.

A reader finds each ``example.Example`` with the places of its cells, so that an edit changes those alone.
"""

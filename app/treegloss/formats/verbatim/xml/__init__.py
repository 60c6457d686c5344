"""Edits to an XML file that leave all its other characters alone.

A format's writer writes a sentence twice, as it was read and as it is now. ``merging`` makes the changes
between those two in the file's own ``tags``, so that what no reader sees stays. What is new follows the
file's ``habits``.
"""

"""Outputs for people to read. ``publication`` has what they all take, and ``interlinear`` its lines."""

"""Endless land: pure functions of a seed and a position."""

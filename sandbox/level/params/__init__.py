"""Tunable parameters: their declarations, their sources, and blending between values."""

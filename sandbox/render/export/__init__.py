"""Writes rendered output to files: the bent level as glTF, and frames as PNG."""

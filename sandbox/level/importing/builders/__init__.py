"""Builds a level from a `SourceMap` or a glTF scene: assigns roles, converts units, picks a spawn, writes JSON."""

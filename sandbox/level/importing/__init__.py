"""Converts Tiled maps, LDtk projects and glTF scenes to the JSON text of an ordinary level.

A reader (`tiled`, `ldtk`) produces a `SourceMap`, and `builders` classifies its items and builds the level. A glTF
scene goes straight to `builders`. The entry point is `convert.convert_map`.
"""

"""Reads Tiled maps, in XML or JSON, into a `SourceMap`."""

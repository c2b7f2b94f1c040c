"""Geometry with no file format: polygons, quaternions, curved spaces and their tilings."""

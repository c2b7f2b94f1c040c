"""Loads, checks and caches the images and 3D models that a level refers to."""

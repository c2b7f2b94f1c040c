"""Reads, validates and saves what a designer writes: levels, parameters, bends and replays."""

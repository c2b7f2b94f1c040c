"""Headless rendering for tests and commands: screenshots, baselines, the pytest plugin, video and profiling."""

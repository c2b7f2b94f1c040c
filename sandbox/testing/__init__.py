"""Pictures without a window, for tests and commands."""

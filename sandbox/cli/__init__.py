"""The `bendbox` command line. Each command imports what it needs only when it runs, to keep start-up quick."""

from sandbox.cli.entry_point import main

__all__ = ["main"]

"""The commands: parse, call, print. Each imports what it needs only when it runs."""

from sandbox.cli.entry_point import main

__all__ = ["main"]

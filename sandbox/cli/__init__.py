"""The commands: parse, call, print. Each imports what it needs only when it runs."""

from sandbox.cli.commands import main

__all__ = ["main"]

"""What each tool key does. Importing a module here puts its keys in the table."""

from sandbox.app.actions import editing, playing, tools, viewing, vr
from sandbox.app.actions.keymap import ACTIONS, Handler, handler_for

__all__ = ["ACTIONS", "Handler", "editing", "handler_for", "playing", "tools", "viewing", "vr"]

"""Keeps tests and benchmarks out of the user's settings folder."""

import sys


def settings_in(folder):
    """The environment variable that moves this system's settings folder there."""
    return {{"darwin": "HOME", "win32": "APPDATA"}.get(sys.platform, "XDG_CONFIG_HOME"): str(folder)}

"""Keeps unsaved work on disk, apart from the level, so that it outlives a crash."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from sandbox.level.text import save_bytes


class Recovery:
    def __init__(self, level: Path) -> None:
        name = f"{level.stem[:40]}-{hashlib.sha256(os.fsencode(level.resolve())).hexdigest()[:12]}.json"
        # Two places, which may be on two disks.
        self._paths = Path(click.get_app_dir("bendbox"), "unsaved", name), level.with_name(f".{level.name}.unsaved")
        self._kept: dict[str, Any] = {}

    def found(self) -> dict[str, Any]:
        """The newest that can be read."""
        for path in sorted((each for each in self._paths if each.is_file()), key=lambda each: -each.stat().st_mtime):
            with suppress(OSError, ValueError):
                if isinstance(work := json.loads(path.read_bytes()), dict):
                    self._kept = work
                    break
        return self._kept

    def keep(self, work: dict[str, Any]) -> bool:
        """With nothing to keep, the files go. Returns False if it could be written nowhere."""
        if work == self._kept:
            return True
        for path in self._paths:
            with suppress(OSError):
                if work:
                    save_bytes(path, json.dumps(work).encode())
                    self._kept = work
                    return True
                path.unlink(missing_ok=True)
        self._kept = self._kept if work else {}
        return not work

"""Tells cheaply whether a file may have changed."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import NamedTuple

MAX_TIMESTAMP_STEP = 2.5  # s; two saves closer than a file system's time step can have the same stamp


class FileStamp(NamedTuple):
    """What `stat` says of a file. A copy can keep the size and the modification time, but not the change time."""

    modified: int  # ns
    changed: int  # ns; on Windows, when it was created
    size: int  # bytes
    inode: int

    @property
    def is_recent(self) -> bool:
        """Whether another save could still leave the same stamp."""
        return any(abs(time.time() - each / 1e9) < MAX_TIMESTAMP_STEP for each in (self.modified, self.changed))


def read_stamp(path: Path) -> FileStamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - a third of the time, for each file in each frame
    except (OSError, ValueError):
        return None
    return FileStamp(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)

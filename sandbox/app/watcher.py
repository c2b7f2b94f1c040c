"""Notices saved files by polling, which sees every kind of save and is quicker than system events."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from sandbox.level.file_stamp import COARSEST_CLOCK, FileStamp, stamp_of
from sandbox.level.limits import FILE_BYTES

_LISTING_PAUSE = 0.2  # s between looks for new files
_GRACE = 0.25  # s that a file may be missing or empty in mid-save


class _Reading(NamedTuple):
    stamp: FileStamp
    content: bytes


class Watcher:
    def __init__(self, files: Callable[[], Iterable[Path]], clock: Callable[[], float] = time.monotonic) -> None:
        """`files` is asked again and again, so that new ones are found."""
        self._files, self._clock = files, clock
        self._known: dict[Path, _Reading] = {}
        self._unsettled_until: dict[Path, float] = {}
        self._blank_since: dict[Path, float] = {}
        self._listed, self._next_listing = list(files()), 0.0
        self._known = {path: reading for path in self._listed if (reading := self._read(path))}

    def changed(self) -> set[Path]:
        """The files whose content differs from the last time that this was asked."""
        now, found = self._clock(), set()
        if now >= self._next_listing:
            self._listed, self._next_listing = list(self._files()), now + _LISTING_PAUSE
        for path in dict.fromkeys([*self._listed, *self._known]):
            old, new = self._known.get(path), self._read(path)
            blanked = old and old.content and not (new and new.content)
            if blanked and now - self._blank_since.setdefault(path, now) < _GRACE:
                continue
            self._blank_since.pop(path, None)
            if (old.content if old else None) != (new.content if new else None):
                found.add(path)
            if new:
                self._known[path] = new
            else:
                self._known.pop(path, None)
        return found

    def _read(self, path: Path) -> _Reading | None:
        known, now, stamp = self._known.get(path), self._clock(), stamp_of(path)
        if stamp is None:
            return None
        if not known or known.stamp != stamp:
            self._unsettled_until[path] = now + COARSEST_CLOCK
        elif now > self._unsettled_until[path]:
            return known
        if stamp.size > FILE_BYTES.most:  # an image, too large to compare in every frame
            return _Reading(stamp, repr(stamp).encode())
        try:
            with path.open("rb") as stream:
                return _Reading(stamp, stream.read(FILE_BYTES.most))
        except OSError:
            return None

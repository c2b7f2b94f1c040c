"""An old version of a level. A long run can pass through thousands, so each is kept as packed text."""

from __future__ import annotations

import weakref
import zlib
from collections import deque
from dataclasses import replace

from sandbox.level.document import JsonDocument
from sandbox.level.layout import LevelData, read_level_data

_recently_decompressed: deque[object] = deque(maxlen=4)  # so that scrubbing does not read one again for each frame


class LevelRevision:
    def __init__(self, layout: LevelData, document: JsonDocument, *, pinned: bool = False) -> None:
        """One that is `held` never has to be read again."""
        self._file = replace(document.file, text="")
        self._compressed = zlib.compress(document.file.text.encode(errors="surrogatepass"), 1)
        self._layout, self._document = weakref.ref(layout), weakref.ref(document)
        self._pinned = (layout, document) if pinned else None

    @property
    def size_bytes(self) -> int:
        """Bytes."""
        return len(self._compressed)

    @property
    def document(self) -> JsonDocument:
        if (document := self._document()) is None:
            document = JsonDocument(
                replace(self._file, text=zlib.decompress(self._compressed).decode(errors="surrogatepass"))
            )
            self._document = weakref.ref(document)
            _recently_decompressed.append(document)
        return document

    @property
    def layout(self) -> LevelData:
        if (layout := self._layout()) is None:
            layout = read_level_data(self.document)
            self._layout = weakref.ref(layout)
            _recently_decompressed.append(layout)
        return layout

    def has_layout(self, layout: LevelData) -> bool:
        return self._layout() is layout

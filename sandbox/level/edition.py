"""An old version of a level. A long run can pass through thousands, so each is kept as packed text."""

from __future__ import annotations

import weakref
import zlib
from collections import deque
from dataclasses import replace

from sandbox.level.document import Document
from sandbox.level.layout import Layout, read_layout

_last_unpacked: deque[object] = deque(maxlen=4)  # so that scrubbing does not read one again for each frame


class Edition:
    def __init__(self, layout: Layout, document: Document, *, held: bool = False) -> None:
        """One that is `held` never has to be read again."""
        self._file = replace(document.file, text="")
        self._packed = zlib.compress(document.file.text.encode(errors="surrogatepass"), 1)
        self._layout, self._document = weakref.ref(layout), weakref.ref(document)
        self._held = (layout, document) if held else None

    @property
    def size(self) -> int:
        """Bytes."""
        return len(self._packed)

    @property
    def document(self) -> Document:
        if (document := self._document()) is None:
            document = Document(replace(self._file, text=zlib.decompress(self._packed).decode(errors="surrogatepass")))
            self._document = weakref.ref(document)
            _last_unpacked.append(document)
        return document

    @property
    def layout(self) -> Layout:
        if (layout := self._layout()) is None:
            layout = read_layout(self.document)
            self._layout = weakref.ref(layout)
            _last_unpacked.append(layout)
        return layout

    def is_of(self, layout: Layout) -> bool:
        return self._layout() is layout

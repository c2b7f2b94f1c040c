"""Decodes the cells of a tile layer, and never unpacks more than its size says that it has."""

from __future__ import annotations

import base64
import binascii
import zlib

import numpy as np

from sandbox.level.importing.tiled_format import TiledCells
from sandbox.level.problems import format_value
from sandbox.state import IntArray


def _decode_cells(cells: TiledCells, encoding: str, compression: str) -> IntArray:
    """The global tile ids, flips included, by row and column. Raises ValueError, whose text is the cause."""
    count = cells.width * cells.height
    if encoding == "base64" and isinstance(cells.data, str):
        packed = _decompress(cells.data, compression, 4 * count + 4)
        ids = np.frombuffer(packed[: len(packed) // 4 * 4], "<u4").astype(np.int64)
    elif encoding in ("csv", "base64"):
        written = cells.data.replace(",", " ").split() if isinstance(cells.data, str) else cells.data
        try:
            ids = np.array([tile.get("gid", 0) for tile in cells.tiles] or written or [], np.int64)
        except (ValueError, TypeError, OverflowError):
            raise ValueError("its cells should be whole numbers") from None
    else:
        raise ValueError(f"its encoding should be csv or base64, not {format_value(encoding)}")
    if ids.shape != (count,):
        found = "more" if ids.size > count else f"{ids.size:,}"
        raise ValueError(f"it has {found} cells, where its size is {cells.width} by {cells.height}")
    if ((ids < 0) | (ids >= 2**32)).any():
        raise ValueError("its cells should be tile numbers, from 0 up")
    return ids.reshape(cells.height, cells.width)


def _decompress(text: str, compression: str, most: int) -> bytes:
    import zstandard

    try:
        packed = base64.b64decode(text)
    except (binascii.Error, ValueError):
        raise ValueError("its base64 is damaged") from None
    try:
        if compression in ("zlib", "gzip"):
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, most)
        if compression == "zstd":
            return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
    except (zlib.error, zstandard.ZstdError):
        raise ValueError(f"its {compression} data is damaged") from None
    if compression:
        raise ValueError(f"its compression should be gzip, zlib or zstd, not {format_value(compression)}")
    return packed

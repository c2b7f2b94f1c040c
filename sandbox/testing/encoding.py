"""Writes frames as a GIF or an MP4."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from sandbox.level.text import replacing
from sandbox.machine import MachineError

GIF_RATES = (1, 2, 4, 5, 10, 20, 25, 50)  # a GIF counts in hundredths of a second, and viewers slow down 100
_DITHER = np.array([(0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5)], np.int16) // 2 - 2


def write_gif(path: Path, frames: Iterable[Image.Image], rate: int) -> None:
    paletted = map(_in_256_colors, frames)
    with replacing(path) as draft:
        next(paletted).save(draft, "GIF", save_all=True, append_images=paletted, duration=1000 // rate, loop=0)


def _in_256_colors(frame: Image.Image) -> Image.Image:
    """Colours chosen from a thumbnail, which is quick: half for its large gradients, half for its small details."""
    small = frame.resize((160, 90), Image.Resampling.NEAREST)
    smooth, rare = (small.quantize(128, method) for method in (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE))
    palette = Image.new("P", (1, 1))
    palette.putpalette((smooth.getpalette() or [])[:384] + (rare.getpalette() or [])[:384])
    # A fixed pattern hides the bands without crawling from frame to frame, as error diffusion does.
    pattern = np.tile(_DITHER, (frame.height // 4 + 1, frame.width // 4 + 1))[: frame.height, : frame.width, None]
    dithered = Image.fromarray((np.asarray(frame) + pattern).clip(0, 255).astype(np.uint8))
    return dithered.quantize(palette=palette, dither=Image.Dither.NONE)


def write_mp4(path: Path, frames: Iterable[Image.Image], rate: int, size: tuple[int, int]) -> None:
    try:
        import imageio_ffmpeg
    except ImportError:
        raise MachineError("An MP4 needs the video extra: pip install imageio-ffmpeg. A .gif needs nothing.") from None
    with replacing(path) as draft:
        draft.touch()  # so that a folder which cannot be written to fails here, with its reason
        # By default the size would be stretched to a multiple of 16.
        writer = imageio_ffmpeg.write_frames(str(draft), size, fps=rate, quality=7, macro_block_size=2)
        try:
            writer.send(None)
            for frame in frames:
                writer.send(frame.tobytes())
        finally:
            writer.close()
        if not draft.stat().st_size:
            raise OSError("ffmpeg wrote nothing")

"""Writes frames as a GIF or an MP4."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from sandbox.level.text import replacing
from sandbox.machine import MachineError

GIF_RATES = (1, 2, 4, 5, 10, 20, 25, 50)  # a GIF counts in hundredths of a second, and viewers slow down 100


def write_gif(path: Path, frames: Iterable[Image.Image], rate: int) -> None:
    # The octree is many times faster than Pillow's default.
    paletted = (frame.quantize(method=Image.Quantize.FASTOCTREE) for frame in frames)
    with replacing(path) as draft:
        next(paletted).save(draft, "GIF", save_all=True, append_images=paletted, duration=1000 // rate, loop=0)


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

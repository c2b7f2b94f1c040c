"""`record`: checks what was asked for, and shows the progress."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import click
from PIL.Image import Image

from sandbox.cli.options import reporting_write_errors
from sandbox.cli.progress import print_progress, progress
from sandbox.level.files.limits import GIF_PIXELS
from sandbox.testing.video import VideoClip
from sandbox.testing.video_encoding import GIF_RATES, write_gif, write_mp4


def record_video(film: VideoClip, output: Path) -> None:
    is_gif, (width, height) = output.suffix.lower() == ".gif", film.size
    if is_gif and film.fps not in GIF_RATES:
        raise click.BadParameter(f"a GIF can play at {', '.join(map(str, GIF_RATES))}", param_hint="--fps")
    if is_gif and (pixels := len(film) * width * height) > GIF_PIXELS.maximum:
        raise click.UsageError(f"{GIF_PIXELS.message(pixels)}. Give fewer --seconds or a smaller --size, or an .mp4.")
    if not is_gif and (width % 2 or height % 2):
        raise click.BadParameter("an MP4 needs an even width and height", param_hint="--size")
    with reporting_write_errors(output), closing(_frames_with_progress(film)) as frames:
        if is_gif:
            write_gif(output, frames, film.fps)
        else:
            write_mp4(output, frames, film.fps, film.size)
    print_progress("Recording", len(film), len(film), "frames")


def _frames_with_progress(film: VideoClip) -> Generator[Image, None, None]:
    with progress("Recording", len(film), "frames") as report:
        for done, frame in enumerate(film.frames()):
            report(done)
            yield frame

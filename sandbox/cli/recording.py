"""`record`: checks what was asked for, and shows the progress."""

from __future__ import annotations

from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from sandbox.cli.options import writing
from sandbox.level.limits import GIF_PIXELS
from sandbox.testing.encoding import GIF_RATES, write_gif, write_mp4
from sandbox.testing.film import Film


def record_film(film: Film, output: Path) -> None:
    is_gif, (width, height) = output.suffix.lower() == ".gif", film.size
    if is_gif and film.rate not in GIF_RATES:
        raise click.BadParameter(f"a GIF can play at {', '.join(map(str, GIF_RATES))}", param_hint="--fps")
    if is_gif and (pixels := len(film) * width * height) > GIF_PIXELS.most:
        raise click.UsageError(f"{GIF_PIXELS.passed(pixels)}. Give fewer --seconds or a smaller --size, or an .mp4.")
    if not is_gif and (width % 2 or height % 2):
        raise click.BadParameter("an MP4 needs an even width and height", param_hint="--size")
    frames = track(film.frames(), "Recording", total=len(film), console=Console(stderr=True))
    with writing(output):
        if is_gif:
            write_gif(output, frames, film.rate)
        else:
            write_mp4(output, frames, film.rate, film.size)

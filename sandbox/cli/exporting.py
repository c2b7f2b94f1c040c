"""`export`: bakes the level, and says what is in the file."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from sandbox.cli.options import writing
from sandbox.level.atomic_write import save_bytes
from sandbox.level.loading import Level
from sandbox.level.problems import LevelError
from sandbox.testing.screenshot import checked_renderer


def export_level(level: Level, output: Path) -> None:
    renderer = checked_renderer(level)
    from sandbox.render.export import HEADROOM, write_glb  # OpenGL may be imported only once there is a context

    glb = write_glb(level.layout, renderer.bake(level), partial(renderer.swatch, headroom=HEADROOM))
    if not glb.triangles:
        raise LevelError(level.document.problem((), "there is nothing to export: no object is where the bend draws"))
    with writing(output):
        save_bytes(output, glb.content)
    if glb.left_out:
        whole = glb.triangles + glb.left_out
        click.echo(
            f"{glb.left_out:,} of {whole:,} triangles lie where {level.bend.name} draws nothing, and are left out.",
            err=True,
        )

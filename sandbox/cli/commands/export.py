"""The `export` command: bakes the bent level into a .glb file."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from sandbox.level.files.atomic_write import reporting_write_errors, save_bytes
from sandbox.level.files.errors import LevelError
from sandbox.level.loading import Level
from sandbox.testing.screenshot import renderer_for


def export_level(level: Level, output: Path) -> None:
    renderer = renderer_for(level)
    from sandbox.render.export.gltf import HEADROOM, write_glb  # OpenGL may be imported only once there is a context

    glb = write_glb(level.layout, renderer.bake(level), partial(renderer.render_swatch, headroom=HEADROOM))
    if not glb.triangles:
        raise LevelError(level.document.problem((), "there is nothing to export: no object is where the bend draws"))
    with reporting_write_errors(output):
        save_bytes(output, glb.content)
    if omitted := glb.omitted_triangles:
        total = glb.triangles + omitted
        click.echo(
            f"{omitted:,} of {total:,} triangles lie where {level.bend.name} draws nothing, and are left out.", err=True
        )

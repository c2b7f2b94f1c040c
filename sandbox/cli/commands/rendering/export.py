"""The `export` command: writes a Godot project, the bend as HLSL, or the level as a .glb file."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from sandbox.level.files.atomic_write import reporting_write_errors, save_bytes
from sandbox.level.files.errors import LevelError
from sandbox.level.loading import Level
from sandbox.testing.screenshot import renderer_for, warn_of_placeholders

_SUFFIXES = ".glb", ".hlsl"


def choose_exporter(output: Path, engine: str | None, *, flat: bool) -> Callable[[Level], None]:
    """Check the options against each other, before any level is loaded."""
    suffix = output.suffix.lower()
    if engine and suffix in _SUFFIXES:
        raise click.UsageError(f"--to {engine} writes a folder, so {str(output)!r} should not end in {suffix}")
    if not engine and suffix not in _SUFFIXES:
        message = f"{str(output)!r} should end in .glb or .hlsl; for a Godot project, add --to godot"
        raise click.BadParameter(message, param_hint=["-o", "--output"])
    if flat and suffix != ".glb":
        raise click.UsageError("--flat is only for a .glb file; a Godot project's level is always flat")
    if engine:
        return partial(_export_godot, folder=output)
    return partial(_export_glb, output=output, flat=flat) if suffix == ".glb" else partial(_export_hlsl, output=output)


def _export_glb(level: Level, output: Path, *, flat: bool) -> None:
    renderer = renderer_for(level)
    from sandbox.export.glb import level_to_glb  # OpenGL may be imported only once there is a context

    glb = level_to_glb(level, renderer, flat=flat)
    warn_of_placeholders(renderer.script_warnings)
    if not glb.triangles:
        raise LevelError(level.document.problem((), "there is nothing to export: no object is where the bend draws"))
    with reporting_write_errors(output):
        save_bytes(output, glb.content)
    if modes := sorted({layer.blend for layer in level.layout.art} - {"normal"}):
        click.echo(f"glTF has no blend modes, so transparency approximates these: {', '.join(modes)}.", err=True)
    if omitted := glb.omitted_triangles:
        total = glb.triangles + omitted
        click.echo(
            f"{omitted:,} of {total:,} triangles lie where {level.bend.name} draws nothing, and are left out.", err=True
        )


def _export_hlsl(level: Level, output: Path) -> None:
    from sandbox.export.bends.hlsl import bend_to_hlsl

    text = bend_to_hlsl(level)
    with reporting_write_errors(output):
        save_bytes(output, text.encode())


def _export_godot(level: Level, folder: Path) -> None:
    renderer = renderer_for(level)
    from sandbox.export.godot.files.folder import NEW_SUFFIX, update_folder
    from sandbox.export.godot.project import godot_project

    project = godot_project(level, renderer)
    warn_of_placeholders(renderer.script_warnings)
    with reporting_write_errors(folder):
        changes = update_folder(folder, project.files)
    written = sum(not name.endswith(NEW_SUFFIX) for name in changes.written)
    click.echo(f"{folder / 'project.godot'}: {written:,} of {len(project.files):,} files written.")
    if changes.kept:
        click.echo(f"Kept, since you have changed them. The new version of each is beside it, as NAME{NEW_SUFFIX}:")
        click.echo("\n".join(f"  {name}" for name in changes.kept))
    click.echo("\n  ".join(["Not carried over:", *project.omissions]))

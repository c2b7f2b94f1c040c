"""The commands themselves. Standard output holds results, and nothing else."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sandbox.cli.options import (
    AT_FAULT,
    Commands,
    fail,
    level_from,
    replay_from,
    replay_option,
    settings_option,
    size_option,
    tick_option,
    view_option,
)
from sandbox.level.paths import DEFAULT_LEVEL

if TYPE_CHECKING:
    from PIL.Image import Image

    from sandbox.render.view import Panes

Settings = dict[str, str]
Size = tuple[int, int]


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bendbox")
def main() -> None:
    """Prototype 2D games in bent worlds. LEVEL is a path, or the name of a bundled level."""


@main.command()
@click.argument("level", default=DEFAULT_LEVEL)
@replay_option
@tick_option
@size_option
@settings_option
def play(level: str, replay: str | None, tick: int, size: Size, settings: Settings) -> None:
    """Open the window; the default command."""
    from sandbox.render.context import has_display

    if has_display():
        from sandbox.app.launch import launch

        launch(level, settings, replay_from(replay), tick, size)
        return
    from sandbox.app.captures import next_capture
    from sandbox.testing.screenshot import screenshot

    picture = screenshot(level_from(level, settings), replay=replay_from(replay), tick=tick, size=size)
    path = next_capture(Path(level).stem, ".png")
    _save(picture, path)
    click.echo("There is no display, so no window was opened. This is the picture that it would show:", err=True)
    click.echo(path)


@main.command()
@click.argument("level")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The PNG.")
@replay_option
@tick_option
@size_option
@view_option
@settings_option
def shot(level: str, output: Path, replay: str | None, tick: int, size: Size, view: Panes, settings: Settings) -> None:
    """Write one picture; no display is needed."""
    from sandbox.testing.screenshot import screenshot

    if output.suffix.lower() != ".png":
        raise click.BadParameter(f"{output.name!r} should end in .png", param_hint="-o")
    _save(screenshot(level_from(level, settings), replay=replay_from(replay), tick=tick, size=size, view=view), output)


@main.command()
@click.argument("level")
@click.option("--ticks", type=click.IntRange(min=0), metavar="N", help="How many; by default, the replay's length.")
@replay_option
@click.option("--trace", is_flag=True, help="Print the state after every tick.")
@settings_option
def run(level: str, ticks: int | None, replay: str | None, trace: bool, settings: Settings) -> None:
    """Simulate, and print the last state as JSON."""
    from sandbox.sim.simulation import Simulation

    if ticks is None and replay is None:
        raise click.UsageError("Give --ticks, or a --replay to run to its end.")
    simulation, inputs = Simulation(level_from(level, settings)), replay_from(replay)
    count = inputs.ticks if ticks is None and inputs else ticks or 0
    for snapshot in simulation.play(count, inputs):
        if trace:
            click.echo(json.dumps(snapshot.as_dict()))
    if not trace:
        click.echo(json.dumps(simulation.snapshot.as_dict()))


@main.command("map")
@click.argument("level")
@click.argument("points", type=click.Path(path_type=Path))
@settings_option
def map_points(level: str, points: Path, settings: Settings) -> None:
    """Print a JSON list of [x, y, z] as the shader bends it."""
    import numpy as np

    from sandbox.level.points import read_points
    from sandbox.testing.screenshot import headless_renderer

    loaded, flat = level_from(level, settings), read_points(points)
    bent = headless_renderer().bend_points(loaded, flat).round(6) + 0.0
    click.echo(json.dumps(np.where(np.isfinite(bent), bent.astype(object), None).tolist()))  # type: ignore[call-overload]


@main.command()
@click.argument("levels", nargs=-1, required=True, metavar="LEVEL_OR_FOLDER...")
@settings_option
def check(levels: tuple[str, ...], settings: Settings) -> None:
    """Validate levels, with their parameters and bend."""
    from sandbox.cli.checking import check_all

    if not check_all(levels, settings):
        sys.exit(AT_FAULT)


@main.command()
@click.argument("level")
@click.option("--frames", type=click.IntRange(min=1), default=120, show_default=True, metavar="N", help="How many.")
@replay_option
@size_option
@view_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@settings_option
def profile(
    level: str, frames: int, replay: str | None, size: Size, view: Panes, as_json: bool, settings: Settings
) -> None:
    """Time each stage of a frame; no display is needed."""
    from sandbox.testing.profiling import profile_level

    report = profile_level(level_from(level, settings), replay_from(replay), frames, size, view)
    if as_json:
        click.echo(json.dumps(report))
    else:
        _print_profile(report)


def _print_profile(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table("Stage", Column("Median ms", justify="right"), box=box.SIMPLE_HEAD)
    for stage, milliseconds in report["stages_ms"].items():
        table.add_row(stage, f"{milliseconds:.2f}")
    table.add_row("whole frame", f"{report['frame_ms']:.2f}", style="bold")
    Console().print(table)
    click.echo(f"{report['triangles']} triangles and {report['draw_calls']} draw calls, on {report['renderer']}")


def _save(picture: Image, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, "PNG")
    except OSError as error:
        fail(f"{path}: cannot write the picture: {error.strerror or error}", AT_FAULT)

"""The options that commands share, the loading of their arguments, and the mapping of errors to exit statuses."""

from __future__ import annotations

import difflib
import math
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sandbox.cli.process import guarded_streams, unwinding_on_signals
from sandbox.level.files.errors import BendboxWarning, LevelError, raise_if_any
from sandbox.level.files.limits import IMAGE_SIDE, REPLAY_TICKS
from sandbox.level.files.paths import as_path
from sandbox.util.machine_error import MachineError

if TYPE_CHECKING:
    from sandbox.level.loading import Level
    from sandbox.level.replay import Replay

EXIT_FAILURE, EXIT_MACHINE_ERROR = 1, 3  # exit statuses; Click gives 2 for wrong usage

_PARAMS_KEY, _WORLD_KEY = "bendbox.params", "bendbox.world"

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


class CommandGroup(click.Group):
    """The top-level Click group. It runs `play` if no command is named, and turns errors into exit statuses."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        with unwinding_on_signals(), guarded_streams():
            try:
                return super().main(*args, **kwargs)
            except OSError as error:  # such as standard output on a full disk
                fail(f"{error.filename or 'bendbox'}: {error.strerror or error}", EXIT_FAILURE)
            except MemoryError:
                fail("There is not enough memory.", EXIT_MACHINE_ERROR)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {*self.commands, "--version", *ctx.help_option_names}
        if args and args[0] not in known:
            for suggestion in difflib.get_close_matches(args[0], self.commands, n=1, cutoff=0.75):
                if not _is_level(args[0]):  # asked last, since it imports much before `play` pauses the collector
                    ctx.fail(f"There is no command or level {args[0]!r}; did you mean {suggestion!r}?")
        return super().parse_args(ctx, args if args and args[0] in known else ["play", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings(action="always", category=BendboxWarning):
                warnings.showwarning = partial(_show_warning, warnings.showwarning)
                return super().invoke(ctx)
        except LevelError as error:
            fail(error, EXIT_FAILURE)
        except MachineError as error:
            fail(error, EXIT_MACHINE_ERROR)


def _show_warning(default_handler: Callable[..., None], message: Any, category: type[Warning], *rest: Any) -> None:
    """Print Bendbox's own warnings without Python's file and line prefix."""
    if issubclass(category, BendboxWarning):
        click.echo(message, err=True)
    else:
        default_handler(message, category, *rest)


def _is_level(name: str) -> bool:
    from sandbox.level.project import find_level

    try:
        return bool(find_level(name))
    except LevelError:
        return False


def fail(message: object, status: int) -> None:
    """Print the message to standard error, and exit."""
    click.echo(str(message), err=True)
    sys.exit(status)


def _parse_settings(_context: click.Context, _option: click.Parameter, settings: tuple[str, ...]) -> dict[str, str]:
    for setting in settings:
        if "=" not in setting:
            raise click.BadParameter(f"{setting!r} should be NAME=VALUE, such as player.jump_height=3")
    pairs = (setting.split("=", 1) for setting in settings)
    return {name.strip().lower(): value for name, value in pairs}


def _parse_size(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*[xX×]\s*(\d{1,6})\s*", text)
    if not match or not all(1 <= int(side) <= IMAGE_SIDE.maximum for side in match.groups()):
        raise click.BadParameter(
            f"{text!r} should be WIDTHxHEIGHT, each from 1 to the limit of {IMAGE_SIDE.maximum} pixels"
        )
    return int(match[1]), int(match[2])


def settings_option(command: Decorated) -> Decorated:
    """Add `--set`, which the command receives as `settings`, and `--params`, which `params_file` returns."""

    def remember(context: click.Context, _option: click.Parameter, text: str | None) -> None:
        context.meta[_PARAMS_KEY] = None if text is None else as_path(text)

    file_help = "A parameter file, over the level's own and under --set."
    with_file = click.option("--params", metavar="FILE", expose_value=False, callback=remember, help=file_help)
    with_values = click.option(
        "--set", "settings", multiple=True, metavar="NAME=VALUE", callback=_parse_settings, help="Set a parameter."
    )
    return with_values(with_file(command))


def params_file() -> Path | None:
    """Return the running command's `--params`."""
    path: Path | None = click.get_current_context().meta.get(_PARAMS_KEY)
    return path


def _remember_world(context: click.Context, _option: click.Parameter, given: bool) -> None:
    context.meta[_WORLD_KEY] = given


def joins_world() -> bool:
    """Return whether the running command has `--world`, or a replay that implies it."""
    return bool(click.get_current_context().meta.get(_WORLD_KEY))


world_option = click.option(
    "--world",
    is_flag=True,
    expose_value=False,
    callback=_remember_world,
    help="Join the levels of an LDtk world, or the maps of a Tiled world.",
)
replay_option = click.option("--replay", metavar="FILE", help="Input to follow: a file, or a bundled level's name.")
tick_option = click.option(
    "--tick",
    "--ticks",
    type=click.IntRange(min=0),
    metavar="N",
    callback=lambda _context, _option, ticks: validate_ticks(ticks),
    help="Ticks to simulate first; 120 make a second.",
)


def validate_ticks(ticks: int | None) -> int | None:
    if ticks is not None and ticks > REPLAY_TICKS.maximum:
        raise click.BadParameter(REPLAY_TICKS.message(ticks), param_hint="--ticks")
    return ticks


def size_option(default: str = "1280x720") -> Callable[[Decorated], Decorated]:
    return click.option(
        "--size", default=default, show_default=True, metavar="WxH", callback=_parse_size, help="In pixels."
    )


def time_limit_option(default: float) -> Callable[[Decorated], Decorated]:
    def parse(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
        if not 0 < seconds < math.inf:
            raise click.BadParameter(f"{seconds:g} should be a number of seconds above 0")
        return seconds

    help_text = "How long to search each level."
    return click.option(
        "--time-limit",
        type=float,
        default=default,
        show_default=True,
        metavar="SECONDS",
        callback=parse,
        help=help_text,
    )


def output_option(*suffixes: str, required: bool = True) -> Callable[[Decorated], Decorated]:
    def parse(_context: click.Context, _option: click.Parameter, text: str | None) -> Path | None:
        if text is None:
            return None
        if (path := as_path(text)).suffix.lower() not in suffixes:
            raise click.BadParameter(f"{text!r} should end in {' or '.join(suffixes)}")
        return path

    names = "|".join(f"OUT{suffix}" for suffix in suffixes)
    return click.option("-o", "--output", required=required, metavar=names, callback=parse, help="The file to write.")


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
view_option = click.option(
    "--view", type=click.Choice(["scene", "diagram", "split"]), default="split", show_default=True, help="The panes."
)


def load_level_argument(name: str | Path, settings: dict[str, str]) -> Level:
    """Load a LEVEL argument. Its warnings, and the import summary of another editor's map, go to standard error."""
    from sandbox.level.loading import conversion_of, open_level

    level = open_level(name, settings, "--set", params_file(), world=joins_world())
    reported = click.get_current_context().meta.setdefault("bendbox.warnings", set())  # a sweep's levels share bends
    for warning in (problem for problem in level.warnings() if problem not in reported):
        reported.add(warning)
        click.echo(warning, err=True)
    if conversion := conversion_of(name):
        click.echo(
            "\n".join([*conversion.summary_lines(), *(str(problem.as_warning()) for problem in conversion.warnings)]),
            err=True,
        )
    return level


def load_level_and_replay(name: str, settings: dict[str, str], replay: str | None) -> tuple[Level, Replay | None]:
    """Load a level and an optional replay, reporting the errors of both together."""
    try:
        loaded_replay = load_replay_option(replay)  # first, since it may imply --world
    except LevelError as second:
        try:
            load_level_argument(name, settings)
        except LevelError as first:
            raise LevelError(*first.problems, *second.problems) from None
        raise
    level = load_level_argument(name, settings)
    for event in loaded_replay.events if loaded_replay else ():
        if event.revision:  # the new level's zones may choose other bends
            raise_if_any(event.apply_to(level).bend_errors())
    return loaded_replay.starting_level(level) if loaded_replay else level, loaded_replay


def load_replay_option(name: str | None) -> Replay | None:
    """Load `--replay`. One that was recorded in a whole world turns `--world` on."""
    from sandbox.level.replay import load_replay

    replay = None if name is None else load_replay(name)
    if replay and replay.world:
        click.get_current_context().meta[_WORLD_KEY] = True
    return replay

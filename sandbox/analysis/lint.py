"""Warnings about a level that is valid, but is probably not what was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely

from sandbox.analysis.goal_lint import check_goals
from sandbox.analysis.terrain_lint import check_terrain
from sandbox.api.script import overrides
from sandbox.level.files.errors import Problem
from sandbox.level.files.limits import PROBLEMS
from sandbox.level.geometry.polygons import weld
from sandbox.level.loading import Level
from sandbox.level.objects.base import ObjectDef, PathFollower
from sandbox.level.objects.builtin import Crate, Ladder, Platform, Scenery
from sandbox.level.objects.joints import is_dynamic
from sandbox.level.params.builtin import PARAM_GROUPS
from sandbox.level.parsing.json_document import JsonPath
from sandbox.level.scripts.views.calls import call_warning
from sandbox.level.scripts.views.reader import LayoutIndex, SnapshotReader
from sandbox.state import static_snapshot
from sandbox.util.maths import wrap
from sandbox.util.types import Point

if TYPE_CHECKING:
    from sandbox.render.bend.bend_state import BendState

LintFinding = tuple[JsonPath | int, str]  # a place in the file or an object's index, and a message


class LintWarning(NamedTuple):
    """A warning, and the object that it is about if its place in the file may not say: a row holds many tiles."""

    problem: Problem
    object_index: int | None = None


_SUNK_DEPTH = 0.02  # m
_TOLERANCE = 0.02  # m; anything smaller is not worth a warning
_HEAVY_STRETCH = 1.5


def lint(level: Level, bend_state: BendState | None) -> list[Problem]:
    """Return the warnings about a level. Without `bend_state`, which needs OpenGL, the bend is not checked."""
    return [each.problem for each in lint_with_objects(level, bend_state)]


def lint_with_objects(level: Level, bend_state: BendState | None) -> list[LintWarning]:
    """Like `lint`, with the object that each warning is about."""
    findings: list[LintFinding] = [
        *_check_spawn(level),
        *_check_respawn_hazards(level),
        *_check_bounds(level),
        *_check_buried(level),
        *_check_paths(level),
        *_check_seam_step(level),
        *_check_unused_zones(level),
        *_check_objects(level),
        *check_goals(level.layout),
        *check_terrain(level),
    ]
    if bend_state:
        findings += [*_check_visibility(level, bend_state), *_check_stretch(level, bend_state)]
    indices: dict[tuple[JsonPath, str], int | None] = {}
    for place, message in findings:
        json_path, index = (level.layout.json_paths[place], place) if isinstance(place, int) else (place, None)
        if index is not None and level.document.file.converted:
            message += f" (the {level.layout.objects[index].kind} {level.place_of(index)})"
        indices.setdefault((json_path, message), index)
    warnings = [
        LintWarning(level.document.problem(*finding), index)
        for finding, index in islice(indices.items(), PROBLEMS.maximum)
    ]
    others = level.layout_warnings() + (_check_identity_at_zero(bend_state) if bend_state else [])
    return [*warnings, *map(LintWarning, others)]


def _objects_at(level: Level, x: float, margin: float = 0) -> list[tuple[int, float]]:
    """Return the index of each object within `margin` of x, with the shift in x to its nearest copy on a loop."""
    layout = level.layout
    left, right = layout.boxes[:, 0], layout.boxes[:, 2]
    shifts = x + wrap((left + right) / 2 - x, layout.period) - (left + right) / 2
    near = np.flatnonzero((left + shifts <= x + margin) & (right + shifts >= x - margin))
    return [(index, float(shifts[index])) for index in near.tolist()]


def _walls_at(level: Level, x: float) -> dict[int, Any]:
    """Return the polygons of the static, solid platforms at x, by object index."""
    walls = {}
    for index, shift in _objects_at(level, x):
        obj = level.layout.objects[index]
        if obj.is_ground:
            walls[index] = shapely.Polygon(obj.outline() + obj.at + (shift, 0))
    return walls


def _can_support(obj: ObjectDef) -> bool:
    """Return whether an object can keep a player who spawns above it from falling."""
    return obj.is_solid or obj.role == "spring" or isinstance(obj, Ladder | Crate)


def _is_tile(level: Level, index: int) -> bool:
    return level.layout.json_paths[index][0] == "tiles"


def _name_and_place(level: Level, index: int) -> str:
    return f"{'tiles' if _is_tile(level, index) else 'platform'} {level.place_of(index)}"


def _check_spawn(level: Level) -> Iterator[LintFinding]:
    layout, player, (x, y) = level.layout, level.params.player, level.layout.spawn
    json_path = layout.spawn_json_path
    spine = shapely.LineString([(x, y + _TOLERANCE), (x, y + max(player.height, player.width) - _TOLERANCE)])
    if layout.on_floor:
        spine = shapely.Point(x, y).buffer(player.width / 4)
    walls = [index for index, wall in _walls_at(level, x).items() if wall.intersects(spine)]
    # The heights between which something can catch the player.
    low, high = (y + player.height, layout.kill_top) if player.reverse_gravity else (layout.kill_y, y)
    floors = [
        index
        for index, _ in _objects_at(level, x, player.width / 2)
        if _can_support(layout.objects[index]) and layout.boxes[index, 1] <= high and layout.boxes[index, 3] >= low
    ]
    if (np.abs(layout.spawn) > layout.half_sizes).any():
        yield json_path, f"the spawn is outside the level, {_describe_extent(level)}"
    elif layout.on_floor:
        for index in walls[:1]:
            advice = "on a floor level those are walls" + ", unless their layer is art" * _is_tile(level, index)
            yield json_path, f"the spawn is inside the {_name_and_place(level, index)}; {advice}"
    elif y < layout.kill_y and not player.reverse_gravity:
        yield json_path, f"the spawn is below kill_y ({layout.kill_y:g}), so the player would never stop respawning"
    elif walls:
        top, wall = layout.boxes[walls[0], 3], _name_and_place(level, walls[0])
        yield (json_path, f"the spawn is inside the {wall}, whose top is at y = {top:g}; it marks the feet")
    elif not floors and not layout.terrain:
        side = "over" if player.reverse_gravity else "under"
        yield json_path, f"there is nothing {side} the spawn, so the player will fall; move it, or add a platform"


def _check_respawn_hazards(level: Level) -> Iterator[LintFinding]:
    layout, player = level.layout, level.params.player
    # The player's extent below and above their position, in metres.
    below, above = (player.width / 4,) * 2 if layout.on_floor else (-_TOLERANCE, player.height)
    starts: list[tuple[str, Point, JsonPath | int]] = [("the spawn", layout.spawn, layout.spawn_json_path)]
    starts += [
        ("this checkpoint", obj.at if layout.on_floor else (obj.at[0], layout.boxes[index, 1]), index)
        for index, obj in enumerate(layout.objects)
        if obj.role == "checkpoint"
    ]
    for name, (x, y), place in starts[: PROBLEMS.maximum]:
        for index, _ in _objects_at(level, x, player.width / 4):
            _, bottom, _, top = layout.boxes[index]
            if layout.objects[index].role == "hazard" and bottom < y + above and top > y - below:
                yield (place, f"{name} is in the hazard {level.place_of(index)}, so the player dies on arriving")


def _describe_extent(level: Level) -> str:
    half_width, half_length = level.layout.half_sizes
    return (
        f"which runs from x = {-half_width:g} to {half_width:g}"
        + f" and z = {-half_length:g} to {half_length:g}" * (half_length < np.inf)
    )


def _check_bounds(level: Level) -> Iterator[LintFinding]:
    layout, half_width = level.layout, level.layout.width / 2
    beyond = (layout.boxes[:, 0] >= half_width) | (layout.boxes[:, 2] <= -half_width)
    for index in np.flatnonzero(beyond).tolist() if layout.edges != "open" else ():
        obj = layout.objects[index]
        where = f"; the loop puts it at x = {wrap(obj.at[0], layout.period):g}" if layout.period else ""
        yield (index, f"this {obj.kind} at x = {obj.at[0]:g} is outside the level, {_describe_extent(level)}{where}")
    half_length = layout.half_sizes[1]
    for index in np.flatnonzero((layout.boxes[:, 1] >= half_length) | (layout.boxes[:, 3] <= -half_length)).tolist():
        obj = layout.objects[index]
        yield (index, f"this {obj.kind} at z = {obj.at[1]:g} is outside the level, {_describe_extent(level)}")
    for index in np.flatnonzero(layout.boxes[:, 3] < layout.kill_y).tolist():
        if not isinstance(obj := layout.objects[index], Scenery):
            yield (index, f"this {obj.kind} is below kill_y ({layout.kill_y:g}), so it cannot be reached")


def _check_buried(level: Level) -> Iterator[LintFinding]:
    layout = level.layout
    for index, obj in enumerate(layout.objects):
        if obj.role in ("coin", "goal", "checkpoint") and layout.ground_shape.covers(layout.polygon(obj)):
            yield index, f"this {obj.kind} is wholly inside solid ground, so it cannot be reached"
    joined = {each for joint in layout.joints.indices for each in layout.joints.bodies_of(layout.objects[joint])}
    for index in sorted(joined):
        if is_dynamic(obj := layout.objects[index]) and layout.ground_shape.intersects(
            layout.polygon(obj).buffer(-_SUNK_DEPTH)
        ):
            advice = "so it will strain against its joint; leave a gap"
            yield index, f"this {obj.kind} starts partly inside the ground, {advice}"


def _check_paths(level: Level) -> Iterator[LintFinding]:
    layout = level.layout
    for obj, json_path in zip(layout.objects, layout.json_paths, strict=True):
        if isinstance(obj, Platform) and "speed" in obj.model_fields_set and not obj.path:
            yield (*json_path, "speed"), 'this platform has a "speed" but no "path", so it stands still'
        if isinstance(obj, PathFollower) and layout.edges in ("walls", "respawn"):
            for waypoint, (x, _) in enumerate(obj.path):
                if abs(x) > layout.width / 2:
                    yield (
                        (*json_path, "path", waypoint),
                        f"this path goes to x = {x:g}, outside the level, {_describe_extent(level)}",
                    )


def _check_seam_step(level: Level) -> Iterator[LintFinding]:
    """Warn of ground that continues across the seam at another height. A gap there is taken to be intended."""
    if not level.layout.period or level.layout.on_floor:
        return
    x, sides = level.layout.width / 2, []
    for near in (x - 1e-4, x + 1e-4):
        walls = _walls_at(level, near)
        _, bottom, _, top = level.layout.bounds
        spans = shapely.get_parts(
            weld(list(walls.values())).intersection(shapely.LineString([(near, bottom), (near, top)]))
        )
        sides.append((walls, [span.bounds[3] for span in spans if span.length]))
    (left_walls, left_tops), (right_walls, right_tops) = sides
    if left_tops and right_tops and abs(step := min(right_tops) - min(left_tops)) > _TOLERANCE:
        ending = next(iter(left_walls.keys() ^ right_walls.keys() or left_walls))
        heights = f"y = {min(left_tops):.4g} at x = {x:g}, but y = {min(right_tops):.4g} at x = {-x:g}"
        yield (ending, f"there is a step of {abs(step):.3g} m at the seam: the ground is at {heights}")


def _check_unused_zones(level: Level) -> Iterator[LintFinding]:
    """Warn of a zone that sets the parameters of a bend which is never selected."""
    used = level.bends_in_use | PARAM_GROUPS.keys()  # a bend's file may be wrongly named like a built-in group
    for index, values in level.zone_values.items():
        for group in dict.fromkeys(name.partition(".")[0] for name in values):
            if group in level.bends and group not in used:
                yield (
                    (*level.layout.json_paths[index], "params"),
                    f'this zone tunes {group}, but the bend is {level.params.bend.kind}; add "bend.kind": "{group}"',
                )


def _check_objects(level: Level) -> Iterator[LintFinding]:
    """Collect the objects' own warnings, except for a built-in object that the project's scripts may be working."""
    layout = level.layout
    kinds = {kind for kind in layout.type_counts if kind.script and overrides(kind.script, "warning")}
    if not kinds:
        return
    settings = (
        str(vars(obj)[key]) for obj in layout.objects if obj.from_project for key in obj.id_keys if key != "targets"
    )
    mentioned = set(re.findall(r"[\w-]+", " ".join([*layout.registry.sources.texts.values(), *settings])))
    as_written = static_snapshot(len(layout.objects), layout.spawn, layout.spawn)
    reader = SnapshotReader(level, as_written, LayoutIndex(layout))
    for index, obj in enumerate(layout.objects):
        is_asked = type(obj) in kinds and (obj.from_project or mentioned.isdisjoint((obj.id, type(obj).__name__)))
        if is_asked and (text := call_warning(reader, index, obj)):
            yield index, text


def _check_identity_at_zero(bend_state: BendState) -> list[Problem]:
    """Warn of a bend that does not leave points unchanged when its amount is 0."""
    points = np.linspace((-20, -2, -3), (20, 6, 5), 17)
    samples = bend_state.evaluate(points, 0.0)
    if samples.non_finite.any() or (np.abs(samples.bent - points)[samples.shown] > _TOLERANCE).any():
        return [
            bend_state.bend.problem(
                "bend does not return p when amount is 0, so unrolling and changing bends will jump"
            )
        ]
    return []


def _check_visibility(level: Level, bend_state: BendState) -> Iterator[LintFinding]:
    """Warn of objects that lie where the bend draws nothing."""
    layout = level.layout
    if layout.on_floor:  # the anchor goes wherever the player does
        return
    fronts = np.array([(0, obj.at[1], obj.z - obj.thickness / 2 * (not obj.rigid)) for obj in layout.objects]).reshape(
        -1, 3
    )
    for index in np.flatnonzero(~bend_state.evaluate(fronts, 1.0).shown).tolist():
        obj, z, centre = layout.objects[index], fronts[index, 2], bend_state.viewer[2]
        where = f"where {bend_state.bend.name} draws nothing"
        if "viewer" in bend_state.bend.functions and z < 0:
            where = f"behind the {bend_state.bend.name}'s centre (z = {centre:.3g}), where nothing is drawn"
        yield index, f"this {obj.kind} reaches z = {z:g}, {where}"


def _check_stretch(level: Level, bend_state: BendState) -> Iterator[LintFinding]:
    """Warn of a bend that scales width and height very differently where the player can be."""
    points = np.linspace((-1, 0, 0), (1, 0, 0), 17) * (
        min(bend_state.bent_half_width, 32) if bend_state.draws_whole_level else 4
    )
    points[:, 1] = level.layout.to_3d(level.layout.spawn)[1]
    samples = bend_state.evaluate(points + np.array([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)])[:, None], 1.0)
    widths, heights = np.linalg.norm(samples.bent[1:] - samples.bent[0], axis=-1)[:, np.all(samples.shown, axis=0)]
    ratios = np.maximum(widths, 1e-9) / np.maximum(heights, 1e-9)
    worst = float(ratios[np.abs(np.log(ratios)).argmax()]) if len(ratios) else 1.0
    if not 1 / _HEAVY_STRETCH <= worst <= _HEAVY_STRETCH:
        name = bend_state.bend.name
        defaults = {f"{name}.{key.lower()}": each.default for key, each in bend_state.bend.uniforms.items()}
        changed = [f"{key} = {level.params[key]}" for key, default in defaults.items() if level.params[key] != default]
        cause = f", with {', '.join(changed)}" if changed else ""
        yield ("params", name), f"heavy stretch: {name} draws a square {worst:.2f} times as wide as it is high{cause}"

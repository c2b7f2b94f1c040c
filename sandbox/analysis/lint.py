"""Warnings about a level that is valid, but is probably not what was meant."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from sandbox.analysis.terrain_lint import check_terrain
from sandbox.level.files.errors import Problem
from sandbox.level.files.limits import PROBLEMS
from sandbox.level.geometry.polygons import weld
from sandbox.level.loading import Level
from sandbox.level.objects.base import PathFollower
from sandbox.level.objects.builtin import (
    Ball,
    Bucket,
    Checkpoint,
    Coin,
    ControlDef,
    Crate,
    Door,
    Goal,
    Hazard,
    Ladder,
    Platform,
    Scenery,
    Spring,
)
from sandbox.level.objects.groups import target_ids
from sandbox.level.params.builtin import PARAM_GROUPS
from sandbox.level.parsing.json_document import JsonPath
from sandbox.util.maths import wrap

if TYPE_CHECKING:
    from sandbox.render.bend.bend_state import BendState

LintFinding = tuple[JsonPath, str]

_TOLERANCE = 0.02  # m; anything smaller is not worth a warning
_HEAVY_STRETCH = 1.5


def lint(level: Level, bending: BendState | None) -> list[Problem]:
    """Without `bending`, which needs OpenGL, the lints about the bend are left out."""
    findings = [
        *_check_spawn(level),
        *_check_respawn_hazards(level),
        *_check_bounds(level),
        *_check_buried(level),
        *_check_paths(level),
        *_check_seam_step(level),
        *_check_unused_zones(level),
        *_check_unused_objects(level),
        *check_terrain(level),
    ]
    if bending:
        findings += [*_check_visibility(level, bending), *_check_stretch(level, bending)]
    problems = [level.document.problem(*finding) for finding in list(dict.fromkeys(findings))[: PROBLEMS.maximum]]
    return problems + level.layout_warnings() + (_check_identity_at_zero(bending) if bending else [])


def _objects_at(level: Level, x: float, reach: float = 0) -> list[tuple[int, float]]:
    """Each object that comes within `reach` of x, with the shift in x that brings that copy of it there."""
    layout = level.layout
    left, right = layout.boxes[:, 0], layout.boxes[:, 2]
    shifts = x + wrap((left + right) / 2 - x, layout.period) - (left + right) / 2
    near = np.flatnonzero((left + shifts <= x + reach) & (right + shifts >= x - reach))
    return [(index, float(shifts[index])) for index in near.tolist()]


def _walls_at(level: Level, x: float) -> dict[int, Any]:
    """The still, solid platforms at x, by number."""
    walls = {}
    for index, shift in _objects_at(level, x):
        thing = level.layout.objects[index]
        if thing.is_ground:
            walls[index] = shapely.Polygon(thing.outline() + thing.at + (shift, 0))
    return walls


def _check_spawn(level: Level) -> Iterator[LintFinding]:
    layout, feel, (x, y) = level.layout, level.params.player, level.layout.spawn
    place = layout.spawn_json_path
    spine = shapely.LineString([(x, y + _TOLERANCE), (x, y + max(feel.height, feel.width) - _TOLERANCE)])
    if layout.on_floor:
        spine = shapely.Point(x, y).buffer(feel.width / 4)
    walls = [index for index, wall in _walls_at(level, x).items() if wall.intersects(spine)]
    floors = [
        index
        for index, _ in _objects_at(level, x, feel.width / 2)
        if isinstance(layout.objects[index], Platform | Ladder | Crate | Spring)
        and layout.boxes[index, 1] <= y
        and layout.boxes[index, 3] >= layout.kill_y
    ]
    if (np.abs(layout.spawn) > layout.half_sizes).any():
        yield place, f"the spawn is outside the level, {_describe_extent(level)}"
    elif layout.on_floor:
        for index in walls[:1]:
            yield (
                place,
                f"the spawn is inside the platform on line {level.line_of(index)}; on a floor level those are walls",
            )
    elif y < layout.kill_y:
        yield place, f"the spawn is below kill_y ({layout.kill_y:g}), so the player would never stop respawning"
    elif walls:
        top, line = layout.boxes[walls[0], 3], level.line_of(walls[0])
        yield place, f"the spawn is inside the platform on line {line}, whose top is at y = {top:g}; it marks the feet"
    elif not floors and not layout.terrain:
        yield place, "there is nothing under the spawn, so the player will fall; move it, or add a platform"


def _check_respawn_hazards(level: Level) -> Iterator[LintFinding]:
    layout, feel = level.layout, level.params.player
    below, above = (feel.width / 4,) * 2 if layout.on_floor else (-_TOLERANCE, feel.height)  # m that the player reaches
    starts = [("the spawn", layout.spawn, layout.spawn_json_path)] + [
        (
            "this checkpoint",
            thing.at if layout.on_floor else (thing.at[0], layout.boxes[index, 1]),
            layout.json_paths[index],
        )
        for index, thing in enumerate(layout.objects)
        if isinstance(thing, Checkpoint)
    ]
    for name, (x, y), place in starts[: PROBLEMS.maximum]:
        for index, _ in _objects_at(level, x, feel.width / 4):
            _, bottom, _, top = layout.boxes[index]
            if isinstance(layout.objects[index], Hazard) and bottom < y + above and top > y - below:
                yield place, f"{name} is in the hazard on line {level.line_of(index)}, so the player dies on arriving"


def _describe_extent(level: Level) -> str:
    across, along = level.layout.half_sizes
    return f"which runs from x = {-across:g} to {across:g}" + f" and z = {-along:g} to {along:g}" * (along < np.inf)


def _check_bounds(level: Level) -> Iterator[LintFinding]:
    layout, half = level.layout, level.layout.width / 2
    beyond = (layout.boxes[:, 0] >= half) | (layout.boxes[:, 2] <= -half)
    for index in np.flatnonzero(beyond).tolist() if layout.edges != "open" else ():
        thing = layout.objects[index]
        where = f"; the loop puts it at x = {wrap(thing.at[0], layout.period):g}" if layout.period else ""
        yield (
            layout.json_paths[index],
            f"this {thing.kind} at x = {thing.at[0]:g} is outside the level, {_describe_extent(level)}{where}",
        )
    far = layout.half_sizes[1]
    for index in np.flatnonzero((layout.boxes[:, 1] >= far) | (layout.boxes[:, 3] <= -far)).tolist():
        thing = layout.objects[index]
        yield (
            layout.json_paths[index],
            f"this {thing.kind} at z = {thing.at[1]:g} is outside the level, {_describe_extent(level)}",
        )
    for index in np.flatnonzero(layout.boxes[:, 3] < layout.kill_y).tolist():
        if not isinstance(thing := layout.objects[index], Scenery):
            yield (
                layout.json_paths[index],
                f"this {thing.kind} is below kill_y ({layout.kill_y:g}), so it cannot be reached",
            )


def _check_buried(level: Level) -> Iterator[LintFinding]:
    layout = level.layout
    for index, thing in enumerate(layout.objects):
        if isinstance(thing, Coin | Goal | Checkpoint) and layout.ground_shape.covers(layout.polygon(thing)):
            yield layout.json_paths[index], f"this {thing.kind} is wholly inside solid ground, so it cannot be reached"


def _check_paths(level: Level) -> Iterator[LintFinding]:
    layout = level.layout
    for thing, place in zip(layout.objects, layout.json_paths, strict=True):
        if isinstance(thing, Platform) and "speed" in thing.model_fields_set and not thing.path:
            yield (*place, "speed"), 'this platform has a "speed" but no "path", so it stands still'
        if isinstance(thing, PathFollower) and layout.edges in ("walls", "respawn"):
            for number, (x, _) in enumerate(thing.path):
                if abs(x) > layout.width / 2:
                    yield (
                        (*place, "path", number),
                        f"this path goes to x = {x:g}, outside the level, {_describe_extent(level)}",
                    )


def _check_seam_step(level: Level) -> Iterator[LintFinding]:
    """Ground that goes on across the seam, but at another height. A gap there is taken to be meant."""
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
        yield (
            level.layout.json_paths[ending],
            f"there is a step of {abs(step):.3g} m at the seam: the ground is at {heights}",
        )


def _check_unused_zones(level: Level) -> Iterator[LintFinding]:
    """A zone that tunes a bend which is never the chosen one."""
    used = level.bends_in_use | PARAM_GROUPS.keys()  # a bend's file may be wrongly named like a built-in group
    for number, values in level.zone_values.items():
        for group in dict.fromkeys(name.partition(".")[0] for name in values):
            if group in level.bends and group not in used:
                yield (
                    (*level.layout.json_paths[number], "params"),
                    f'this zone tunes {group}, but the bend is {level.params.bend.kind}; add "bend.kind": "{group}"',
                )


def _check_unused_objects(level: Level) -> Iterator[LintFinding]:
    layout = level.layout
    named = {name for thing in layout.objects if isinstance(thing, ControlDef) for name in thing.targets}
    for thing, place in zip(layout.objects, layout.json_paths, strict=True):
        if isinstance(thing, Bucket) and not layout.type_counts[Ball]:
            yield place, "there is no ball to throw into this bucket"
        elif isinstance(thing, Door) and not named & target_ids(thing):
            yield (
                place,
                'nothing opens this door; give it an "id", and put that in the "targets" of a switch or a plate',
            )
        elif isinstance(thing, ControlDef) and not thing.targets:
            yield place, f'this {thing.kind} has no "targets", so it does nothing'


def _check_identity_at_zero(bending: BendState) -> list[Problem]:
    points = np.linspace((-20, -2, -3), (20, 6, 5), 17)
    answers = bending.evaluate(points, 0.0)
    if answers.non_finite.any() or (np.abs(answers.bent - points)[answers.shown] > _TOLERANCE).any():
        return [
            bending.bend.problem("bend does not return p when amount is 0, so unrolling and changing bends will jump")
        ]
    return []


def _check_visibility(level: Level, bending: BendState) -> Iterator[LintFinding]:
    layout = level.layout
    if layout.on_floor:  # the anchor goes wherever the player does
        return
    fronts = np.array([(0, thing.at[1], thing.z - thing.thickness / 2) for thing in layout.objects]).reshape(-1, 3)
    for index in np.flatnonzero(~bending.evaluate(fronts, 1.0).shown).tolist():
        thing, z, centre = layout.objects[index], fronts[index, 2], bending.viewer[2]
        where = f"where {bending.bend.name} draws nothing"
        if "viewer" in bending.bend.functions and z < 0:
            where = f"behind the {bending.bend.name}'s centre (z = {centre:.3g}), where nothing is drawn"
        yield layout.json_paths[index], f"this {thing.kind} reaches z = {z:g}, {where}"


def _check_stretch(level: Level, bending: BendState) -> Iterator[LintFinding]:
    """Where the player can be, width against height: a bend that scales both alike keeps squares square."""
    points = np.linspace((-1, 0, 0), (1, 0, 0), 17) * (
        min(bending.bent_half_width, 32) if bending.draws_whole_level else 4
    )
    points[:, 1] = level.layout.to_3d(level.layout.spawn)[1]
    answers = bending.evaluate(points + np.array([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)])[:, None], 1.0)
    across, upward = np.linalg.norm(answers.bent[1:] - answers.bent[0], axis=-1)[:, np.all(answers.shown, axis=0)]
    ratios = np.maximum(across, 1e-9) / np.maximum(upward, 1e-9)
    worst = float(ratios[np.abs(np.log(ratios)).argmax()]) if len(ratios) else 1.0
    if not 1 / _HEAVY_STRETCH <= worst <= _HEAVY_STRETCH:
        name = bending.bend.name
        own = {f"{name}.{key.lower()}": each.default for key, each in bending.bend.uniforms.items()}
        changed = [f"{key} = {level.params[key]}" for key, default in own.items() if level.params[key] != default]
        cause = f", with {', '.join(changed)}" if changed else ""
        yield ("params", name), f"heavy stretch: {name} draws a square {worst:.2f} times as wide as it is high{cause}"

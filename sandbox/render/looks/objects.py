"""The looks and animations of the built-in gameplay objects."""

from __future__ import annotations

import math
from functools import cache, lru_cache

import numpy as np
import shapely

from sandbox.level.objects import builtin
from sandbox.level.objects.base import ObjectDef
from sandbox.render.geometry.extrude import box, extrude
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, fixed_color, merge_faces, mix_color
from sandbox.render.geometry.instances import (
    COLOR,
    OFFSET_X,
    OFFSET_Y,
    ROTATION_Y,
    ROTATION_Z,
    SCALE,
    SCALE_X,
    SCALE_Y,
    SCALE_Z,
)
from sandbox.render.geometry.lathe import dome, lathe, sphere
from sandbox.render.looks.character import eyes
from sandbox.render.looks.facing import MIN_SPEED
from sandbox.render.looks.registry import AnimationInput, MeshPart, extrude_object, look
from sandbox.state import FAR_PERIOD
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Triple

_WHITE, _STEEL = fixed_color("#fff8ec"), fixed_color("#c5ccd8")
_POLE_Z = 0.26  # as a fraction of a flagpole's height; the player passes in front


@look.register
def _platform(obj: builtin.Platform) -> list[MeshPart]:
    """Draw a moving, one-way or rigid platform. Other platforms are merged into the ground."""
    if obj.one_way and not obj.points and not obj.on_floor:
        return [MeshPart(_planks(*obj.size_3d))]
    return [MeshPart(extrude_object(obj, 0.07))]


@lru_cache(maxsize=256)
def _planks(width: float, height: float, depth: float) -> Faces:
    count = min(max(1, round(width / 0.5)), 400)
    pitch = width / count
    plank = box((pitch * 0.92, height, depth), bevel=0.035)
    positions = np.linspace((pitch - width, 0, 0), (width - pitch, 0, 0), count) / 2
    beam = box(
        (width - pitch * 0.3, height * 0.6, depth * 0.8),
        (0, -height * 0.15, 0),
        mix_color(OBJECT_COLOR, "#4a2c17", 0.5),
    )
    return merge_faces([plank.replicated(positions, np.ones(count)), beam])


@look.register
def _ladder(obj: builtin.Ladder) -> list[MeshPart]:
    return [MeshPart(_ladder_faces(*obj.size))]


@lru_cache(maxsize=256)
def _ladder_faces(width: float, height: float) -> Faces:
    behind, apart = 0.45, width * 0.38  # m; the climber is drawn in front
    rails = [box((0.12, height + 0.25, 0.14), (side * apart, 0.125, behind)) for side in (-1, 1)]
    count = min(max(1, round(height / 0.45)), 400)
    positions = np.linspace((0, -height / 2, behind), (0, height / 2, behind), count + 1)[1:] - (0, 0.1, 0)
    rung = box((2 * apart, 0.1, 0.1), color=mix_color(OBJECT_COLOR, "#fff2d0", 0.3))
    return merge_faces([*rails, rung.replicated(positions, np.ones(count))])


@look.register
def _crate(obj: builtin.Crate) -> list[MeshPart]:
    return [MeshPart(_crate_faces(), obj.size_3d)]


@cache
def _crate_faces() -> Faces:
    outer, inner = shapely.box(-0.5, -0.5, 0.5, 0.5), shapely.box(-0.34, -0.34, 0.34, 0.34)
    brace = shapely.LineString([(-0.4, -0.4), (0.4, 0.4)]).buffer(0.065, cap_style="flat")
    panel = extrude(inner, 0.86, mix_color(OBJECT_COLOR, "#5c3514", 0.32))
    return merge_faces([extrude(outer - inner, 1, bevel=0.035), panel, extrude(brace, 0.94)])


@look.register
def _ball(obj: builtin.Ball) -> list[MeshPart]:
    return [MeshPart(_ball_faces(), obj.size_3d)]


@cache
def _ball_faces() -> Faces:
    stripes = np.array([OBJECT_COLOR, OBJECT_COLOR, _WHITE, _WHITE] * 4)
    return sphere(16, 8, stripes).transformed(angle=math.pi / 2, axis=0)


@look.register
def _coin(obj: builtin.Coin) -> list[MeshPart]:
    return [MeshPart(_coin_faces(obj.on_floor), obj.size_3d, _animate_coin)]


@cache
def _coin_faces(on_floor: bool) -> Faces:
    profile = [(0, -0.07), (0.36, -0.07), (0.5, -0.12), (0.5, 0.12), (0.36, 0.07), (0, 0.07)]
    rim, edge = mix_color(OBJECT_COLOR, "#fffbd0", 0.45), mix_color(OBJECT_COLOR, "#d9730d", 0.5)
    colors = np.array([OBJECT_COLOR, rim, edge, rim, OBJECT_COLOR])[:, None]
    # Over a floor it leans back, or it would be edge on to a camera above.
    return lathe(profile, 10, colors, smooth=False, glow=0.7).transformed(
        angle=math.pi * (0.78 if on_floor else 0.5), axis=0
    )


def _animate_coin(instances: FloatArray, state: AnimationInput) -> None:
    phase = 2.6 * state.time + 0.35 * wrap(instances[:, OFFSET_X], FAR_PERIOD)
    collected = np.where(np.isfinite(state.age), np.minimum(state.age / 0.25, 1), 0)
    instances[:, ROTATION_Y] = 0.75 * np.sin(phase) + 8 * collected  # it sways, since a spinning coin vanishes edge on
    instances[:, OFFSET_Y] += 0.05 * np.sin(phase) + 0.9 * np.sqrt(collected)
    instances[:, SCALE] *= (1 - collected**2)[:, None]


@look.register
def _hazard(obj: builtin.Hazard) -> list[MeshPart]:
    return [MeshPart(_spikes(*obj.size_3d))]


@lru_cache(maxsize=256)
def _spikes(width: float, height: float, depth: float) -> Faces:
    columns, rows = min(max(1, round(width / 0.5)), 400), min(max(1, round(depth / 0.55)), 8)
    tip = np.array([OBJECT_COLOR, mix_color(OBJECT_COLOR, "#ffffff", 0.65)])[:, None]
    spike = lathe([(0.68, -0.5), (0.22, 0.18), (0, 0.5)], 4, tip, smooth=False)
    xs, zs = (np.arange(columns) + 0.5) / columns - 0.5, (np.arange(rows) + 0.5) / rows - 0.5
    positions = np.array([(x * width, 0, z * depth) for x in xs for z in zs])
    return spike.transformed(scale=(width / columns, height, depth / rows)).replicated(
        positions, np.ones(len(positions))
    )


@look.register
def _spring(obj: builtin.Spring) -> list[MeshPart]:
    return [MeshPart(_spring_faces(), _cylinder_size(obj), _animate_spring)]


def _cylinder_size(obj: ObjectDef) -> Triple:
    """Return the object's size, as deep as it is wide unless the level gives a depth."""
    width, height, depth = obj.size_3d
    return width, height, depth if obj.on_floor or obj.depth else width


@cache
def _spring_faces() -> Faces:
    coil = [(0.3 if step % 2 else 0.2, -0.36 + step * 0.09) for step in range(7)]
    base = lathe([(0.46, -0.5), (0.42, -0.36), (0, -0.36)], 10, fixed_color("#5d6678"), smooth=False)
    cap = lathe([(0, 0.12), (0.52, 0.12), (0.54, 0.34), (0.4, 0.5), (0, 0.52)], 12)
    return merge_faces([base, lathe(coil, 8, _STEEL, smooth=False), cap])


def _animate_spring(instances: FloatArray, state: AnimationInput) -> None:
    age = np.minimum(state.age, 2)
    extra = 1.6 * np.exp(-7 * age) * np.sin(22 * age) * instances[:, SCALE_Y] * (age < 2)
    instances[:, SCALE_Y] += extra
    instances[:, OFFSET_X] -= np.sin(instances[:, ROTATION_Z]) * extra / 2  # keep its base in place
    instances[:, OFFSET_Y] += np.cos(instances[:, ROTATION_Z]) * extra / 2


@look.register
def _bucket(obj: builtin.Bucket) -> list[MeshPart]:
    return [MeshPart(_bucket_faces(obj.on_floor, obj.score), obj.size_3d, _animate_bucket)]


@cache
def _bucket_faces(on_floor: bool, score: int) -> Faces:
    base, inner = builtin.BUCKET_BASE / 2, 0.5 - builtin.BUCKET_WALL / 2
    count = min(score, 12)  # a dot for each point, up to as many as fit
    if on_floor:  # a hole with a rim
        profile = [(0.5, -0.5), (0.48, 0), (0.42, 0), (0.4, -0.3), (0, -0.3)]
        hole = lathe(
            profile,
            20,
            np.array([OBJECT_COLOR, _WHITE, OBJECT_COLOR, mix_color(OBJECT_COLOR, "#10182b", 0.8)])[:, None],
            smooth=False,
        )
        dot = sphere(8, 4, _WHITE).transformed((0, -0.3, 0.24 * (count > 1)), (0.1, 0.2, 0.1))
        return merge_faces([hole, *(dot.transformed(angle=math.tau * index / count, axis=1) for index in range(count))])
    outside = [(base + (0.5 - base) * t, t - 0.5) for t in (0, 0.45, 0.62, 0.92)]
    lip = [(0.53, 0.44), (0.53, 0.5), (inner, 0.5)]
    colors = np.array([OBJECT_COLOR, _WHITE, OBJECT_COLOR, _WHITE, _WHITE, _WHITE])[:, None]
    inside = lathe([lip[-1], (base + inner - 0.5, -0.4), (0, -0.4)], 20, mix_color(OBJECT_COLOR, "#10182b", 0.45))
    rows = ((min(count, 6), (0, 0.27, -0.47)), (count - 6, (0, -0.25, -0.41)))
    dots = [
        sphere(8, 4, _WHITE)
        .transformed(position, (0.11, 0.14, 0.04))
        .transformed(angle=(index - (row_count - 1) / 2) * 0.36, axis=1)
        for row_count, position in rows
        for index in range(row_count)
    ]
    return merge_faces([lathe(outside + lip, 20, colors), inside, *dots])


def _animate_bucket(instances: FloatArray, state: AnimationInput) -> None:
    age = np.minimum(state.age, 2)
    instances[:, [SCALE_X, SCALE_Z]] *= (1 + 0.25 * np.exp(-6 * age) * np.sin(24 * age) * (age < 2))[:, None]


@look.register
def _checkpoint(obj: builtin.Checkpoint) -> list[MeshPart]:
    height = obj.size_3d[1]
    return [MeshPart(_pole(), (height,) * 3), MeshPart(_pennant(), (height,) * 3, _animate_checkpoint)]


@look.register
def _goal(obj: builtin.Goal) -> list[MeshPart]:
    height = obj.size_3d[1]
    return [MeshPart(_pole(), (height,) * 3), MeshPart(_chequered_flag(), (height,) * 3, _animate_flag)]


@cache
def _pole() -> Faces:
    pole = lathe([(0.026, -0.5), (0.026, 0.48)], 6, fixed_color("#7d879e"))
    base = lathe([(0.15, -0.5), (0.12, -0.43), (0, -0.43)], 8, _STEEL, smooth=False)
    knob = sphere(8, 4, fixed_color("#ffcb2e"), glow=0.5).transformed((0, 0.5, 0), 0.11)
    return merge_faces([pole, base, knob]).transformed((0, 0, _POLE_Z))


@cache
def _pennant() -> Faces:
    return extrude(shapely.Polygon([(0, 0.14), (0.48, 0.29), (0, 0.44)]), 0.025).transformed((0, 0, _POLE_Z))


@cache
def _chequered_flag() -> Faces:
    squares = [
        box(
            (0.13, 0.115, 0.02), (0.085 + 0.13 * x, 0.385 - 0.115 * y, _POLE_Z), _WHITE if (x + y) % 2 else OBJECT_COLOR
        )
        for x in range(4)
        for y in range(3)
    ]
    return merge_faces(squares)


def _animate_flag(instances: FloatArray, state: AnimationInput) -> None:
    instances[:, SCALE_X] *= 0.96 + 0.04 * math.sin(5 * state.time)


def _animate_checkpoint(instances: FloatArray, state: AnimationInput) -> None:
    raised = np.where(np.isfinite(state.age), np.minimum(state.age / 0.3, 1), 0)
    instances[:, OFFSET_Y] -= 0.5 * instances[:, SCALE_Y] * (1 - raised) ** 2
    instances[:, COLOR] += (1.1 - instances[:, COLOR]) * 0.7 * (1 - raised)[:, None]
    _animate_flag(instances, state)


@look.register
def _enemy(obj: builtin.Enemy) -> list[MeshPart]:
    return [MeshPart(_enemy_faces(), _cylinder_size(obj), _animate_enemy)]


@cache
def _enemy_faces() -> Faces:
    dark = mix_color(OBJECT_COLOR, "#1d1233", 0.6)
    belly = lathe([(0, -0.5), (0.5, -0.5)], 12, dark)
    parts = [
        merge_faces([dome(12, 4), belly]).transformed((0, 0.06, 0), (1.1, 0.9, 1)),
        eyes().transformed((0, 0.02, -0.4), (0.95, 1, 1)),
    ]
    for side in (-1, 1):
        parts.append(sphere(6, 3, dark).transformed((side * 0.28, -0.41, -0.15), (0.36, 0.2, 0.5)))
        parts.append(box((0.26, 0.08, 0.1), color=dark).transformed((side * 0.17, 0.18, -0.5), angle=side * 0.45))
        horn = lathe([(0.1, 0), (0, 0.3)], 5, _WHITE)
        parts.append(horn.transformed((side * 0.3, 0.3, 0), angle=-side * 0.5))
    return merge_faces(parts)


def _animate_enemy(instances: FloatArray, state: AnimationInput) -> None:
    walking = np.sign(state.speed_x)
    flattened = np.where(np.isfinite(state.age), np.minimum(state.age / 0.12, 1), 0)
    instances[:, ROTATION_Y] = np.where(state.speed_z > MIN_SPEED, math.pi - 0.5 * walking, 0.5 * walking)
    instances[:, ROTATION_Z] += 0.09 * walking * math.sin(13 * state.time)
    instances[:, OFFSET_Y] -= instances[:, SCALE_Y] * flattened / 2
    instances[:, SCALE_Y] *= 1 - flattened

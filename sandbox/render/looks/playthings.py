"""The looks of the things that are played with."""

from __future__ import annotations

import math
from functools import cache, lru_cache

import numpy as np
import shapely

from sandbox.level import objects
from sandbox.level.things import Thing
from sandbox.render.faces import OWN, Faces, mix, paint, together
from sandbox.render.instances import ANGLE, AT_X, AT_Y, COLOR, SCALE, SCALE_X, SCALE_Y, SCALE_Z, TURN
from sandbox.render.looks.character import eyes
from sandbox.render.looks.facing import STILL
from sandbox.render.looks.pieces import Moment, Piece, look, solid
from sandbox.render.looks.prisms import box, prism
from sandbox.render.looks.turned import blob, dome, lathe
from sandbox.state import FAR_PERIOD, Floats, Triple, wrapped

_WHITE, _STEEL = paint("#fff8ec"), paint("#c5ccd8")


@look.register
def _platform(thing: objects.Platform) -> list[Piece]:
    """Those that move, are one-way or are rigid; the rest are joined into the ground."""
    if thing.one_way and not thing.points and not thing.on_floor:
        return [Piece(_planks(*thing.bulk))]
    return [Piece(solid(thing, 0.07))]


@lru_cache(maxsize=256)
def _planks(width: float, height: float, depth: float) -> Faces:
    count = min(max(1, round(width / 0.5)), 400)
    each = width / count
    plank = box((each * 0.92, height, depth), bevel=0.035)
    places = np.linspace((each - width, 0, 0), (width - each, 0, 0), count) / 2
    beam = box((width - each * 0.3, height * 0.6, depth * 0.8), (0, -height * 0.15, 0), mix(OWN, "#4a2c17", 0.5))
    return together([plank.scattered(places, np.ones(count)), beam])


@look.register
def _ladder(thing: objects.Ladder) -> list[Piece]:
    return [Piece(_rails(*thing.size))]


@lru_cache(maxsize=256)
def _rails(width: float, height: float) -> Faces:
    behind, apart = 0.45, width * 0.38  # m; the climber is drawn in front
    rails = [box((0.12, height + 0.25, 0.14), (side * apart, 0.125, behind)) for side in (-1, 1)]
    count = min(max(1, round(height / 0.45)), 400)
    places = np.linspace((0, -height / 2, behind), (0, height / 2, behind), count + 1)[1:] - (0, 0.1, 0)
    rung = box((2 * apart, 0.1, 0.1), paint=mix(OWN, "#fff2d0", 0.3))
    return together([*rails, rung.scattered(places, np.ones(count))])


@look.register
def _crate(thing: objects.Crate) -> list[Piece]:
    return [Piece(_crate_model(), thing.bulk)]


@cache
def _crate_model() -> Faces:
    outer, inner = shapely.box(-0.5, -0.5, 0.5, 0.5), shapely.box(-0.34, -0.34, 0.34, 0.34)
    brace = shapely.LineString([(-0.4, -0.4), (0.4, 0.4)]).buffer(0.065, cap_style="flat")
    panel = prism(inner, 0.86, mix(OWN, "#5c3514", 0.32))
    return together([prism(outer - inner, 1, bevel=0.035), panel, prism(brace, 0.94)])


@look.register
def _ball(thing: objects.Ball) -> list[Piece]:
    return [Piece(_ball_model(), thing.bulk)]


@cache
def _ball_model() -> Faces:
    stripes = np.array([OWN, OWN, _WHITE, _WHITE] * 4)
    return blob(16, 8, stripes).placed(angle=math.pi / 2, axis=0)


@look.register
def _coin(thing: objects.Coin) -> list[Piece]:
    return [Piece(_coin_model(thing.on_floor), thing.bulk, _spin_and_pop)]


@cache
def _coin_model(on_floor: bool) -> Faces:
    profile = [(0, -0.07), (0.36, -0.07), (0.5, -0.12), (0.5, 0.12), (0.36, 0.07), (0, 0.07)]
    rim, edge = mix(OWN, "#fffbd0", 0.45), mix(OWN, "#d9730d", 0.5)
    paints = np.array([OWN, rim, edge, rim, OWN])[:, None]
    # Over a floor it leans back, or it would be edge on to a camera above.
    return lathe(profile, 10, paints, smooth=False, glow=0.7).placed(
        angle=math.pi * (0.78 if on_floor else 0.5), axis=0
    )


def _spin_and_pop(instances: Floats, moment: Moment) -> None:
    phase = 2.6 * moment.time + 0.35 * wrapped(instances[:, AT_X], FAR_PERIOD)
    taken = np.where(np.isfinite(moment.age), np.minimum(moment.age / 0.25, 1), 0)
    instances[:, TURN] = 0.75 * np.sin(phase) + 8 * taken  # it sways, since a spinning coin vanishes edge on
    instances[:, AT_Y] += 0.05 * np.sin(phase) + 0.9 * np.sqrt(taken)
    instances[:, SCALE] *= (1 - taken**2)[:, None]


@look.register
def _hazard(thing: objects.Hazard) -> list[Piece]:
    return [Piece(_spikes(*thing.bulk))]


@lru_cache(maxsize=256)
def _spikes(width: float, height: float, depth: float) -> Faces:
    across, back = min(max(1, round(width / 0.5)), 400), min(max(1, round(depth / 0.55)), 8)
    tip = np.array([OWN, mix(OWN, "#ffffff", 0.65)])[:, None]
    spike = lathe([(0.68, -0.5), (0.22, 0.18), (0, 0.5)], 4, tip, smooth=False)
    xs, zs = (np.arange(across) + 0.5) / across - 0.5, (np.arange(back) + 0.5) / back - 0.5
    places = np.array([(x * width, 0, z * depth) for x in xs for z in zs])
    return spike.placed(scale=(width / across, height, depth / back)).scattered(places, np.ones(len(places)))


@look.register
def _spring(thing: objects.Spring) -> list[Piece]:
    return [Piece(_spring_model(), _round_bulk(thing), _recoil)]


def _round_bulk(thing: Thing) -> Triple:
    """As deep as it is wide, unless the file says otherwise."""
    width, height, depth = thing.bulk
    return width, height, depth if thing.on_floor or thing.depth else width


@cache
def _spring_model() -> Faces:
    coil = [(0.3 if step % 2 else 0.2, -0.36 + step * 0.09) for step in range(7)]
    foot = lathe([(0.46, -0.5), (0.42, -0.36), (0, -0.36)], 10, paint("#5d6678"), smooth=False)
    cap = lathe([(0, 0.12), (0.52, 0.12), (0.54, 0.34), (0.4, 0.5), (0, 0.52)], 12)
    return together([foot, lathe(coil, 8, _STEEL, smooth=False), cap])


def _recoil(instances: Floats, moment: Moment) -> None:
    age = np.minimum(moment.age, 2)
    extra = 1.6 * np.exp(-7 * age) * np.sin(22 * age) * instances[:, SCALE_Y] * (age < 2)
    instances[:, SCALE_Y] += extra
    instances[:, AT_X] -= np.sin(instances[:, ANGLE]) * extra / 2  # its foot stays down
    instances[:, AT_Y] += np.cos(instances[:, ANGLE]) * extra / 2


@look.register
def _bucket(thing: objects.Bucket) -> list[Piece]:
    return [Piece(_bucket_model(thing.on_floor, thing.score), thing.bulk, _bulge)]


@cache
def _bucket_model(on_floor: bool, score: int) -> Faces:
    foot, inner = objects.BUCKET_FOOT / 2, 0.5 - objects.BUCKET_WALL / 2
    count = min(score, 12)  # a dot for each point, as far as they fit
    if on_floor:  # a hole with a rim
        profile = [(0.5, -0.5), (0.48, 0), (0.42, 0), (0.4, -0.3), (0, -0.3)]
        hole = lathe(profile, 20, np.array([OWN, _WHITE, OWN, mix(OWN, "#10182b", 0.8)])[:, None], smooth=False)
        dot = blob(8, 4, _WHITE).placed((0, -0.3, 0.24 * (count > 1)), (0.1, 0.2, 0.1))
        return together([hole, *(dot.placed(angle=math.tau * number / count, axis=1) for number in range(count))])
    outside = [(foot + (0.5 - foot) * share, share - 0.5) for share in (0, 0.45, 0.62, 0.92)]
    lip = [(0.53, 0.44), (0.53, 0.5), (inner, 0.5)]
    paints = np.array([OWN, _WHITE, OWN, _WHITE, _WHITE, _WHITE])[:, None]
    inside = lathe([lip[-1], (foot + inner - 0.5, -0.4), (0, -0.4)], 20, mix(OWN, "#10182b", 0.45))
    rows = ((min(count, 6), (0, 0.27, -0.47)), (count - 6, (0, -0.25, -0.41)))
    dots = [
        blob(8, 4, _WHITE).placed(at, (0.11, 0.14, 0.04)).placed(angle=(number - (many - 1) / 2) * 0.36, axis=1)
        for many, at in rows
        for number in range(many)
    ]
    return together([lathe(outside + lip, 20, paints), inside, *dots])


def _bulge(instances: Floats, moment: Moment) -> None:
    age = np.minimum(moment.age, 2)
    instances[:, [SCALE_X, SCALE_Z]] *= (1 + 0.25 * np.exp(-6 * age) * np.sin(24 * age) * (age < 2))[:, None]


@look.register
def _checkpoint(thing: objects.Checkpoint) -> list[Piece]:
    height = thing.bulk[1]
    return [Piece(_pole(), (height,) * 3), Piece(_pennant(), (height,) * 3, _hoist)]


@look.register
def _goal(thing: objects.Goal) -> list[Piece]:
    height = thing.bulk[1]
    return [Piece(_pole(), (height,) * 3), Piece(_chequered_flag(), (height,) * 3, _flutter)]


_POLE_Z = 0.26  # of its height; the player passes in front


@cache
def _pole() -> Faces:
    pole = lathe([(0.026, -0.5), (0.026, 0.48)], 6, paint("#7d879e"))
    foot = lathe([(0.15, -0.5), (0.12, -0.43), (0, -0.43)], 8, _STEEL, smooth=False)
    knob = blob(8, 4, paint("#ffcb2e"), glow=0.5).placed((0, 0.5, 0), 0.11)
    return together([pole, foot, knob]).placed((0, 0, _POLE_Z))


@cache
def _pennant() -> Faces:
    return prism(shapely.Polygon([(0, 0.14), (0.48, 0.29), (0, 0.44)]), 0.025).placed((0, 0, _POLE_Z))


@cache
def _chequered_flag() -> Faces:
    squares = [
        box((0.13, 0.115, 0.02), (0.085 + 0.13 * x, 0.385 - 0.115 * y, _POLE_Z), _WHITE if (x + y) % 2 else OWN)
        for x in range(4)
        for y in range(3)
    ]
    return together(squares)


def _flutter(instances: Floats, moment: Moment) -> None:
    instances[:, SCALE_X] *= 0.96 + 0.04 * math.sin(5 * moment.time)


def _hoist(instances: Floats, moment: Moment) -> None:
    raised = np.where(np.isfinite(moment.age), np.minimum(moment.age / 0.3, 1), 0)
    instances[:, AT_Y] -= 0.5 * instances[:, SCALE_Y] * (1 - raised) ** 2
    instances[:, COLOR] += (1.1 - instances[:, COLOR]) * 0.7 * (1 - raised)[:, None]
    _flutter(instances, moment)


@look.register
def _enemy(thing: objects.Enemy) -> list[Piece]:
    return [Piece(_enemy_model(), _round_bulk(thing), _waddle)]


@cache
def _enemy_model() -> Faces:
    dark = mix(OWN, "#1d1233", 0.6)
    belly = lathe([(0, -0.5), (0.5, -0.5)], 12, dark)
    parts = [
        together([dome(12, 4), belly]).placed((0, 0.06, 0), (1.1, 0.9, 1)),
        eyes().placed((0, 0.02, -0.4), (0.95, 1, 1)),
    ]
    for side in (-1, 1):
        parts.append(blob(6, 3, dark).placed((side * 0.28, -0.41, -0.15), (0.36, 0.2, 0.5)))
        parts.append(box((0.26, 0.08, 0.1), paint=dark).placed((side * 0.17, 0.18, -0.5), angle=side * 0.45))
        horn = lathe([(0.1, 0), (0, 0.3)], 5, _WHITE)
        parts.append(horn.placed((side * 0.3, 0.3, 0), angle=-side * 0.5))
    return together(parts)


def _waddle(instances: Floats, moment: Moment) -> None:
    walking = np.sign(moment.speed_x)
    flattened = np.where(np.isfinite(moment.age), np.minimum(moment.age / 0.12, 1), 0)
    instances[:, TURN] = np.where(moment.speed_z > STILL, math.pi - 0.5 * walking, 0.5 * walking)
    instances[:, ANGLE] += 0.09 * walking * math.sin(13 * moment.time)
    instances[:, AT_Y] -= instances[:, SCALE_Y] * flattened / 2
    instances[:, SCALE_Y] *= 1 - flattened

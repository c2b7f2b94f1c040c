"""Animations that turn an enemy's sprite or model to face the way it moves. At rest it stands as it is written."""

from __future__ import annotations

import math

import numpy as np

from sandbox.level.objects import Enemy
from sandbox.level.things import Thing
from sandbox.render.instances import ANGLE, TURN
from sandbox.render.looks.pieces import Animation, Moment, vanish
from sandbox.state import Floats

STILL = 1e-3  # m/s; a slower speed along an axis is rounding


def sprite_animation(thing: Thing) -> Animation | None:
    if isinstance(thing, Enemy):
        return _mirror_flat if thing.on_floor else _mirror_upright
    return vanish if thing.used_up else None


def model_animation(thing: Thing) -> Animation | None:
    if isinstance(thing, Enemy):
        return face_heading
    return vanish if thing.used_up else None


def face_heading(instances: Floats, moment: Moment) -> None:
    """Turn a model, whose front is towards the viewer, about y."""
    moving = np.hypot(moment.speed_x, moment.speed_z) > STILL
    instances[moving, TURN] = np.arctan2(moment.speed_x, -moment.speed_z)[moving]
    vanish(instances, moment)


def _mirror_upright(instances: Floats, moment: Moment) -> None:
    """A sprite is taken to face right. Its quad has two sides, so half a turn shows its mirror image."""
    instances[moment.speed_x < -STILL, TURN] = math.pi
    vanish(instances, moment)


def _mirror_flat(instances: Floats, moment: Moment) -> None:
    """The same for a sprite that lies on a floor, keeping its written angle."""
    leftward = moment.speed_x < -STILL
    instances[leftward, ANGLE] = math.pi
    instances[leftward, TURN] *= -1
    vanish(instances, moment)

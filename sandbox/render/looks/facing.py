"""Animations that turn an enemy's sprite or model to face the way it moves. At rest it stands as it is written."""

from __future__ import annotations

import math

import numpy as np

from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.builtin import Enemy
from sandbox.render.geometry.instances import ROTATION_Y, ROTATION_Z
from sandbox.render.looks.registry import Animation, AnimationInput, hide_when_touched
from sandbox.util.types import FloatArray

STILL = 1e-3  # m/s; a slower speed along an axis is rounding


def sprite_animation(thing: ObjectDef) -> Animation | None:
    if isinstance(thing, Enemy):
        return _mirror_flat if thing.on_floor else _mirror_upright
    return hide_when_touched if thing.consumable else None


def model_animation(thing: ObjectDef) -> Animation | None:
    if isinstance(thing, Enemy):
        return face_heading
    return hide_when_touched if thing.consumable else None


def face_heading(instances: FloatArray, moment: AnimationInput) -> None:
    """Turn a model, whose front is towards the viewer, about y."""
    moving = np.hypot(moment.speed_x, moment.speed_z) > STILL
    instances[moving, ROTATION_Y] = np.arctan2(moment.speed_x, -moment.speed_z)[moving]
    hide_when_touched(instances, moment)


def _mirror_upright(instances: FloatArray, moment: AnimationInput) -> None:
    """A sprite is taken to face right. Its quad has two sides, so half a turn shows its mirror image."""
    instances[moment.speed_x < -STILL, ROTATION_Y] = math.pi
    hide_when_touched(instances, moment)


def _mirror_flat(instances: FloatArray, moment: AnimationInput) -> None:
    """The same for a sprite that lies on a floor, keeping its written angle."""
    leftward = moment.speed_x < -STILL
    instances[leftward, ROTATION_Z] = math.pi
    instances[leftward, ROTATION_Y] *= -1
    hide_when_touched(instances, moment)

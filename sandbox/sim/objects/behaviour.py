"""The base class of every object's behaviour, and the registry that maps an object's type to its behaviour."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np
import pymunk

from sandbox.level.objects.base import ObjectDef
from sandbox.sim.game_state import GameState
from sandbox.sim.physics.world import ColliderKind, PhysicsWorld
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.state import NEVER
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray


class Behaviour:
    """The simulation of one object of a level.

    Subclasses add their shapes in `build`, and override the hooks they need.
    """

    kickable: ClassVar[bool] = False  # the player runs into it at full speed, instead of pushing it
    kinematic: ClassVar[bool] = False  # it is moved by `before_step`, and not by the solver

    def __init__(self, world: PhysicsWorld, game_state: GameState, index: int, obj: Any) -> None:
        self.world, self.game_state, self.index, self.obj = world, game_state, index, obj
        self.start_position = wrap_point(obj.at, world.layout.periods)
        self.body: pymunk.Body | None = None  # set by behaviours that move
        self.controls: list[Behaviour] = []  # the switches and plates that target it
        self.build()

    @staticmethod
    def applies_to(obj: ObjectDef) -> bool:
        """Return whether an object of the registered type needs this behaviour at all."""
        return True

    @property
    def touched(self) -> bool:
        return bool(self.game_state.touched[self.index] != NEVER)

    @property
    def tick_counter(self) -> int | None:
        """The tick counter that a save state stores for this object, or None if it has none."""
        return None

    def set_tick_counter(self, ticks: int) -> None:
        """Restore the tick counter, and any state that follows from it."""

    def build(self) -> None:
        """Add the object's shapes to the physics world."""

    def before_step(self) -> None:
        """Set a kinematic body's velocity for the coming tick."""

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        """React to the player overlapping `shape`, one of this object's triggers.

        It is called on every tick of the overlap, not only the first. To act once, check and set `touched`.
        """

    def on_body_touch(self, body: pymunk.Body) -> None:
        """React to a dynamic body overlapping one of this object's `BODY_TRIGGER` shapes, on every tick of it."""

    def inherit_state(self, old: Any) -> None:
        """Take over the state of `old`, the behaviour of the same unedited object before a reload."""
        self.game_state.touched[self.index] = old.game_state.touched[old.index]

    def world_outlines(self, obj: ObjectDef | None = None) -> list[FloatArray]:
        """Return the object's outline in world coordinates, once for each copy of a looped level."""
        outline = (obj or self.obj).outline()
        return [outline + np.add(self.start_position, shift) for shift in self.world.layout.seam_shifts]

    def add_sensor(self, kind: ColliderKind = ColliderKind.TRIGGER, obj: ObjectDef | None = None) -> None:
        """Add a static sensor in the shape of the object's outline, or of `obj`'s."""
        static_body = self.world.space.static_body
        self.world.add([pymunk.Poly(static_body, each.tolist()) for each in self.world_outlines(obj)], kind, self)


BEHAVIOURS: dict[type[ObjectDef], type[Behaviour]] = {}

BehaviourClass = TypeVar("BehaviourClass", bound=type[Behaviour])


def behaviour_for(*object_types: type[ObjectDef]) -> Callable[[BehaviourClass], BehaviourClass]:
    """Return a class decorator that registers a behaviour for these object types."""

    def register(behaviour: BehaviourClass) -> BehaviourClass:
        BEHAVIOURS.update(dict.fromkeys(object_types, behaviour))
        return behaviour

    return register

"""What every object's behaviour has, and the table from an object's type to its behaviour."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
import pymunk

from sandbox.level.objects.base import ObjectDef
from sandbox.sim.game_state import GameState
from sandbox.sim.physics.world import ColliderKind, PhysicsWorld
from sandbox.state import NEVER
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray

if TYPE_CHECKING:
    from sandbox.sim.player.platformer_controller import PlayerController


class Behaviour:
    """An object in play. Subclasses add their shapes in `build`, and override what they answer to."""

    kickable: ClassVar[bool] = False  # the player runs into it at full speed, instead of pushing it
    kinematic: ClassVar[bool] = False  # it needs `before_step`

    def __init__(self, world: PhysicsWorld, progress: GameState, index: int, thing: Any) -> None:
        self.world, self.game_state, self.index, self.obj = world, progress, index, thing
        self.start_position = wrap_point(thing.at, world.layout.periods)
        self.body: pymunk.Body | None = None  # set by those that move
        self.controls: list[Behaviour] = []  # the switches and plates that name it
        self.build()

    @staticmethod
    def applies_to(thing: ObjectDef) -> bool:
        return True

    @property
    def touched(self) -> bool:
        return bool(self.game_state.touched[self.index] != NEVER)

    @property
    def tick_counter(self) -> int | None:
        """The one count of ticks that it keeps, if it keeps any."""
        return None

    def set_tick_counter(self, ticks: int) -> None:
        """Be as it was when its clock said this."""

    def build(self) -> None:
        """Add its shapes to the world."""

    def before_step(self) -> None:
        """Set the velocity for the coming tick."""

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        """The player is touching `shape`, one of its triggers."""

    def on_body_touch(self, body: pymunk.Body) -> None:
        """A loose body is touching its pad."""

    def inherit_state(self, old: Any) -> None:
        """Take over from the same, unedited object in the world before a reload."""
        self.game_state.touched[self.index] = old.game_state.touched[old.index]

    def world_outlines(self, thing: ObjectDef | None = None) -> list[FloatArray]:
        """Its outline in the world, once for each copy on a loop."""
        outline = (thing or self.obj).outline()
        return [outline + np.add(self.start_position, shift) for shift in self.world.layout.seam_shifts]

    def add_sensor(self, kind: ColliderKind = ColliderKind.TRIGGER, obj: ObjectDef | None = None) -> None:
        fixed = self.world.space.static_body
        self.world.add([pymunk.Poly(fixed, each.tolist()) for each in self.world_outlines(obj)], kind, self)


BEHAVIOURS: dict[type[ObjectDef], type[Behaviour]] = {}

BehaviourClass = TypeVar("BehaviourClass", bound=type[Behaviour])


def behaviour_for(*models: type[ObjectDef]) -> Callable[[BehaviourClass], BehaviourClass]:
    def register(behaviour: BehaviourClass) -> BehaviourClass:
        BEHAVIOURS.update(dict.fromkeys(models, behaviour))
        return behaviour

    return register

"""What every object's behaviour has, and the table from an object's type to its behaviour."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
import pymunk

from sandbox.level.things import Thing
from sandbox.sim.progress import Progress
from sandbox.sim.world import Role, World
from sandbox.state import NEVER, Floats, wrapped_point

if TYPE_CHECKING:
    from sandbox.sim.player import Player


class Behaviour:
    """An object in play. Subclasses add their shapes in `build`, and override what they answer to."""

    kicked: ClassVar[bool] = False  # the player runs into it at full speed, instead of pushing it
    driven: ClassVar[bool] = False  # it needs `before_step`

    def __init__(self, world: World, progress: Progress, index: int, thing: Any) -> None:
        self.world, self.progress, self.index, self.thing = world, progress, index, thing
        self.start = wrapped_point(thing.at, world.layout.periods)
        self.body: pymunk.Body | None = None  # set by those that move
        self.controls: list[Behaviour] = []  # the switches and plates that name it
        self.build()

    @staticmethod
    def needed_by(thing: Thing) -> bool:
        return True

    @property
    def touched(self) -> bool:
        return bool(self.progress.touched[self.index] != NEVER)

    @property
    def clock(self) -> int | None:
        """The one count of ticks that it keeps, if it keeps any."""
        return None

    def set_clock(self, ticks: int) -> None:
        """Be as it was when its clock said this."""

    def build(self) -> None:
        """Add its shapes to the world."""

    def before_step(self) -> None:
        """Set the velocity for the coming tick."""

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        """The player is touching `shape`, one of its triggers."""

    def meet_body(self, body: pymunk.Body) -> None:
        """A loose body is touching its pad."""

    def adopt(self, old: Any) -> None:
        """Take over from the same, unedited object in the world before a reload."""
        self.progress.touched[self.index] = old.progress.touched[old.index]

    def fixed_outlines(self, thing: Thing | None = None) -> list[Floats]:
        """Its outline in the world, once for each copy on a loop."""
        outline = (thing or self.thing).outline()
        return [outline + np.add(self.start, shift) for shift in self.world.layout.copies]

    def add_sensor(self, role: Role = Role.TRIGGER, thing: Thing | None = None) -> None:
        fixed = self.world.space.static_body
        self.world.add([pymunk.Poly(fixed, each.tolist()) for each in self.fixed_outlines(thing)], role, self)


BEHAVIOURS: dict[type[Thing], type[Behaviour]] = {}

Registered = TypeVar("Registered", bound=type[Behaviour])


def behaviour_of(*models: type[Thing]) -> Callable[[Registered], Registered]:
    def register(behaviour: Registered) -> Registered:
        BEHAVIOURS.update(dict.fromkeys(models, behaviour))
        return behaviour

    return register

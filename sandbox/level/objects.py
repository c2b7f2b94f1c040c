"""The object types: what each is called, and the keys and sizes of its own."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, field_validator

from sandbox.level.document import flattened
from sandbox.level.fields import AnyCase, Number, Pair, Size, Switch, Whole
from sandbox.level.things import GRASS, Box, Loose, Round, Shaped, Thing, Traveller
from sandbox.state import Floats, Point


class Platform(Traveller, Shaped):
    """Ground, walls and lifts."""

    kind = "platform"
    switched = True

    one_way: Switch = False
    """Passed from below and from the sides."""
    grass: Switch | None = None
    """Drawn as earth with a cap of `color`; by default, when it is solid, still, and has no look of its own."""

    @property
    def moves(self) -> bool:
        return bool(self.path)

    @property
    def is_ground(self) -> bool:
        return not self.moves and not self.one_way

    @property
    def grassy(self) -> bool:
        styled = self.color or self.material or self.image or self.model or self.sprite
        return self.is_ground and not styled if self.grass is None else self.grass

    @property
    def paint(self) -> str:
        return self.color or GRASS if self.grassy else super().paint

    @property
    def own_color(self) -> str:
        return "#f2a541" if self.moves else "#e2b574" if self.one_way else self.usual_color

    @property
    def own_depth(self) -> float:
        return 2.0 if self.is_ground else 1.6

    @property
    def own_height(self) -> float:
        return 1.0 if self.is_ground else 0.4

    @property
    def tile_join(self) -> Literal["across"] | None:
        return None if self.points or self.path or self.angle else "across"


class Ladder(Box):
    """Climbed with up and down. Its top can be stood on."""

    kind = "ladder"
    usual_color = "#c98f52"
    usual_depth = 0.2

    size: Size = (1, 3)
    """[width, height] in metres."""

    @property
    def tile_join(self) -> Literal["up"]:
        return "up"


class Crate(Loose, Box):
    """A box to push, stack and stand on."""

    kind = "crate"
    usual_color = "#dfa45c"
    tile_fill = (0.95, 0.95)  # so that it fits down a shaft of one tile


class Ball(Loose, Round):
    """A ball to kick."""

    kind = "ball"
    usual_color = "#4f8fe6"
    tile_fill = (0.8, 0.8)

    bounce: Annotated[Number, Field(ge=0, le=1)] = 0.5
    """The share of its speed that it keeps when it hits the ground."""
    rolling_friction: Annotated[Number, Field(ge=0, le=10)] = 0.06
    """The steepest gradient on which it stays still; at 0 it rolls for ever."""


class Spring(Box):
    """Launches the player, crates and balls the way that it points."""

    kind = "spring"
    usual_color = "#f0648c"
    usual_height = 0.4
    tile_fill = (0.9, 0.4)

    size: Size = (0.9, 0.4)
    """[width, height] in metres."""
    launch_height: Annotated[Number, Field(gt=0, le=1000)] = 5
    """Metres above its top that an upright spring throws things."""


class Coin(Round):
    """Collected at a touch."""

    kind = "coin"
    usual_color = "#ffcb2e"
    hover = 0.35
    used_up = True
    tile_fill = (0.6, 0.6)
    tile_rest = 0


class Hazard(Box):
    """Spikes, which send the player back to the last checkpoint."""

    kind = "hazard"
    usual_color = "#e2483d"
    usual_depth = 1.2
    usual_height = 0.5
    tile_fill = (1, 0.5)

    size: Size = (1, 0.5)
    """[width, height] in metres."""


class Checkpoint(Box):
    """Once touched, the player respawns at its foot."""

    kind = "checkpoint"
    usual_color = "#2f55e0"
    usual_height = 2.0
    usual_depth = 0.2
    tile_fill = (1, 1.6)

    size: Size = (1, 1.6)
    """[width, height] in metres."""


class Enemy(Traveller, Box):
    """Patrols its `path`, or with none the ground that it stands on, turning at walls and ledges."""

    kind = "enemy"
    usual_color = "#8a5cc7"
    used_up = True
    tile_fill = (0.9, 0.7)

    size: Size = (0.9, 0.7)
    """[width, height] in metres."""
    range: Annotated[Number, Field(ge=0, le=100)] = 4
    """The most metres that it walks either way, when it has no `path`."""
    stompable: Switch = True
    """Landing on it defeats it."""

    @property
    def moves(self) -> bool:
        return True


class Goal(Box):
    """Touching it wins the level."""

    kind = "goal"
    usual_color = "#ff7a45"
    usual_height = 2.6
    usual_depth = 0.2

    size: Size = (1, 2)
    """[width, height] in metres."""


class Door(Box):
    """Solid, and slides aside while a switch or a plate that names it is on."""

    kind = "door"
    usual_color = "#5f7fb5"
    usual_depth = 1.7
    usual_height = 1.4
    switched = True
    tile_fill = (0.6, 1)

    size: Size = (0.6, 2)
    """[width, height] in metres."""
    slide: Pair | None = None
    """[x, y] in metres that it moves to open; by default down by its height, or on a floor along its longer side."""
    speed: Annotated[Number, Field(gt=0, le=100)] = 4
    """m/s."""

    @property
    def moves(self) -> bool:
        return True

    @property
    def opening(self) -> Point:
        width, height = self.size
        return self.slide or ((-width, 0) if self.on_floor and width > height else (0, -height - 0.01))


class Control(Box):
    """Something that works doors and platforms."""

    targets: Annotated[tuple[str, ...], BeforeValidator(lambda ids: [ids] if isinstance(ids, str) else ids)] = ()
    """The ids of the doors that it opens, and of the platforms with a `path` that move only while it is on."""
    time: Annotated[Number, Field(ge=0, le=3600)] = 0
    """Seconds that it stays on after it is left; for a switch, 0 means until it is next touched."""


class Lever(Control):
    """Turned on by the player's touch, and off by the next."""

    kind = "switch"
    usual_color = "#e2584d"
    usual_height = 0.9
    usual_depth = 0.5
    tile_fill = (0.7, 0.9)

    size: Size = (0.7, 0.9)
    """[width, height] in metres."""


class Plate(Control):
    """On while the player, a crate or a ball is on it."""

    kind = "plate"
    usual_color = "#e2584d"
    usual_height = 0.15
    usual_depth = 1.2
    tile_fill = (1, 0.15)

    size: Size = (1.2, 0.15)
    """[width, height] in metres."""


class Bucket(Box):
    """Scores when a ball is thrown into it. A level that has one is played in timed rounds."""

    kind = "bucket"
    usual_color = "#4f8fe6"
    usual_height = 0.25

    size: Size = (1.6, 1.4)
    """[width, height] in metres."""
    score: Annotated[Whole, Field(ge=0, le=1000)] = 1
    """For each ball. Up to 12, it shows as dots."""

    @property
    def own_depth(self) -> float:
        return self.size[0]

    @property
    def walls(self) -> Floats:
        """Its two sides and its bottom, each as four corners about `at`, before turning."""
        foot, thick = BUCKET_FOOT / 2, BUCKET_WALL / 2
        side = np.array([(foot, -0.5), (0.5, 0.5), (0.5 - thick, 0.5), (foot - thick, -0.5)])
        bottom = np.array([(-foot, -0.5), (foot, -0.5), (foot, -0.4), (-foot, -0.4)])
        return np.asarray(np.array([side, side * (-1, 1), bottom]) * self.size)


BUCKET_FOOT, BUCKET_WALL = 0.76, 0.12  # its width at the bottom, and that of both walls together, against its width

Shape = Annotated[Literal["box", "tree", "pine", "bush", "rock", "hill", "cloud", "bridge"], AnyCase]

SCENERY_COLORS = {
    "box": "#b8b2a7",
    "tree": "#5fb35a",
    "pine": "#3f9468",
    "bush": "#62b056",
    "rock": "#a9adb5",
    "hill": "#8fcb6b",
    "cloud": "#ffffff",
    "bridge": "#d9604c",
}
# On a floor level: its height, for each metre of its width.
_SCENERY_HEIGHTS = {"tree": 1.5, "pine": 2.1, "bush": 0.55, "rock": 0.7, "hill": 0.4, "cloud": 0.4, "bridge": 0.36}


class Scenery(Shaped):
    """Only for the picture: it has no collider."""

    kind = "scenery"

    shape: Shape = "box"
    """What it looks like; a `box` may be a polygon."""

    @property
    def own_color(self) -> str:
        return SCENERY_COLORS[self.shape]

    @property
    def own_depth(self) -> float:
        return super().own_depth if self.shape == "box" else min(self.extent)

    @property
    def own_height(self) -> float:
        return min(*self.extent, 1.0) if self.shape == "box" else _SCENERY_HEIGHTS[self.shape] * self.extent[0]


class Zone(Shaped):
    """An unseen area that eases parameters to other values while the player is inside."""

    kind = "zone"

    params: Any
    """The values, nested or dotted. Where zones overlap, the one written later wins."""
    time: Annotated[Number, Field(ge=0, le=600)] = 1
    """Seconds that it takes to ease in, and out again."""

    @field_validator("params")
    @classmethod
    def _as_written(cls, raw: Any) -> tuple[tuple[str, str], ...]:
        # Which names exist depends on the bends, so `layers` checks them; here they only become hashable.
        return tuple((name, str(value)) for name, _, value in flattened(raw)) if isinstance(raw, dict) else ()


OBJECT_TYPES: dict[str, type[Thing]] = Thing.kinds

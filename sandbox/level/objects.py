"""The object types: what each is called, which keys it takes, and the shape that it covers."""

from __future__ import annotations

import math
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import shapely
from pydantic import BeforeValidator, Field, field_validator, model_validator

from sandbox.level.fields import (
    LONGEST,
    AnyCase,
    Color,
    Coordinate,
    Length,
    Model,
    Number,
    Position,
    Size,
    Switch,
    Velocity,
)
from sandbox.level.limits import POINTS
from sandbox.state import Floats, Point

OBJECT_TYPES: dict[str, type[Thing]] = {}

GRASS = "#7cc254"


def _a_list_of_points(points: Any) -> Any:
    if isinstance(points, list) and len(points) > POINTS.most:
        raise ValueError(f"should be shorter ({POINTS.passed(len(points))})")
    if isinstance(points, list) and points and not any(isinstance(each, list) for each in points):
        raise ValueError("should be a list of points, such as [[1, 5], [4, 5]]")
    return points


_POINTS = BeforeValidator(_a_list_of_points)


class Thing(Model):
    """What every object has. A subclass that sets `kind` becomes a `type` in level files."""

    kind: ClassVar[str] = ""
    usual_color: ClassVar[str] = "#b8b2a7"
    used_up: ClassVar[bool] = False  # it is gone once it has been set off
    usual_depth: ClassVar[float] = 0  # m; 0 means as thick as it is wide or high, up to 1 m
    tile_fill: ClassVar[Point] = (1, 1)  # its size as a tile, in cells
    tile_rest: ClassVar[float] = -1  # where it sits in the cell: -1 on the floor, 0 centred, 1 at the top

    at: Position
    """Its centre, [x, y] in metres."""
    id: str | None = None
    """A name that is unique in the level."""
    color: Color | None = None
    """`#rgb`, `#rrggbb` or a CSS colour name."""
    angle: Annotated[Number, Field(ge=-36000, le=36000)] = 0
    """Degrees anticlockwise."""
    z: Coordinate = 0
    """Its centre in metres away from the viewer; changes only the picture."""
    depth: Length | None = None
    """Its thickness in metres; changes only the picture."""
    notes: Any = Field(default=None, exclude=True)
    """Anything you like."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if cls.kind:
            OBJECT_TYPES[cls.kind] = cls

    @field_validator("notes")
    @classmethod
    def _forget_notes(cls, _: Any) -> None:
        # Notes are for people: editing one must not count as editing the object.
        return None

    @property
    def extent(self) -> Point:
        """Width and height in metres, before turning."""
        raise NotImplementedError

    @property
    def paint(self) -> str:
        return self.color or self.usual_color

    @property
    def thickness(self) -> float:
        return self.depth or self.usual_depth or min(*self.extent, 1.0)

    @property
    def moves(self) -> bool:
        return False

    @property
    def is_ground(self) -> bool:
        """Whether it is still and solid, and so is joined with all others that are."""
        return False

    @property
    def square(self) -> bool:
        """Whether `extent` alone gives its bounds: it is neither turned nor a polygon."""
        return not self.angle and not getattr(self, "points", None)

    @property
    def tile_join(self) -> Literal["across", "up"] | None:
        """The direction in which neighbouring tiles of this become one object."""
        return None

    def corners(self) -> Floats:
        """The outline about `at`, before turning."""
        return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float64) * self.extent / 2

    def box(self) -> tuple[float, ...]:
        """Left, bottom, right and top of the outline."""
        if not self.square:
            outline = self.outline()
            return *outline.min(0).tolist(), *outline.max(0).tolist()
        width, height = self.extent
        return -width / 2, -height / 2, width / 2, height / 2

    def outline(self) -> Floats:
        """The outline about `at`, turned by `angle`."""
        if not self.angle:
            return self.corners()
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return np.asarray(self.corners() @ np.array([(cos, sin), (-sin, cos)]))


class Box(Thing):
    size: Size = (1, 1)
    """[width, height] in metres."""

    @property
    def extent(self) -> Point:
        return self.size


class Shaped(Box):
    """A box, or a polygon when it has `points`."""

    points: Annotated[tuple[Position, ...], Field(min_length=3), _POINTS] | None = None
    """The corners of a polygon, measured from `at`, in place of `size`."""

    @field_validator("points")
    @classmethod
    def _simple_polygon(cls, points: tuple[Point, ...] | None) -> tuple[Point, ...] | None:
        if points and not ((polygon := shapely.Polygon(points)).is_valid and polygon.area > 1e-6):
            raise ValueError("should go once round an area without crossing itself")
        if points and max(np.ptp(points, axis=0)) > LONGEST:
            raise ValueError(f"should span at most {LONGEST:g} m")
        return points

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if self.points and "size" in self.model_fields_set:
            raise ValueError('has both "size" and "points"; keep one')
        return self

    @property
    def extent(self) -> Point:
        return tuple(np.ptp(self.points, axis=0).tolist()) if self.points else self.size

    def corners(self) -> Floats:
        return np.array(self.points, np.float64) if self.points else super().corners()


class Round(Thing):
    radius: Length = 0.3
    """Metres."""

    @property
    def extent(self) -> Point:
        return 2 * self.radius, 2 * self.radius

    @property
    def thickness(self) -> float:
        return self.depth or 2 * self.radius

    def corners(self) -> Floats:
        turns = np.linspace(0, math.tau, 24, endpoint=False)
        return np.asarray(self.radius * np.column_stack([np.cos(turns), np.sin(turns)]))


class Loose(Thing):
    """Something that falls, and can be pushed."""

    velocity: Velocity = (0, 0)
    """[x, y] in m/s at the start."""
    mass: Annotated[Number, Field(ge=0.001, le=1e6)] | None = None
    """Kilograms; by default 2 for each square metre."""
    friction: Annotated[Number, Field(ge=0, le=10)] = 0.7
    """Grip: 0 is ice."""
    bounce: Annotated[Number, Field(ge=0, le=1)] = 0
    """The share of its speed that it keeps when it hits the ground."""

    @property
    def moves(self) -> bool:
        return True


class Traveller(Thing):
    path: Annotated[tuple[Position, ...], _POINTS] = ()
    """Points in the level that it travels through, from `at` and back again."""
    speed: Annotated[Number, Field(ge=0, le=100)] = 2
    """m/s along the path."""


class Platform(Traveller, Shaped):
    """Ground, walls and lifts."""

    kind = "platform"

    one_way: Switch = False
    """Passed from below and from the sides."""
    grass: Switch | None = None
    """Drawn as earth with a cap of `color`; by default, when it is solid, still, and has no `color`."""

    @property
    def moves(self) -> bool:
        return bool(self.path)

    @property
    def is_ground(self) -> bool:
        return not self.moves and not self.one_way

    @property
    def grassy(self) -> bool:
        return self.is_ground and not self.color if self.grass is None else self.grass

    @property
    def paint(self) -> str:
        if self.color or self.grassy:
            return self.color or GRASS
        return "#f2a541" if self.moves else "#e2b574" if self.one_way else self.usual_color

    @property
    def thickness(self) -> float:
        return self.depth or (1.6 if self.one_way or self.moves else 2.0)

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
    tile_fill = (0.9, 0.4)

    size: Size = (0.9, 0.4)
    """[width, height] in metres."""
    launch_height: Annotated[Number, Field(gt=0, le=1000)] = 5
    """Metres above its top that an upright spring throws things."""


class Coin(Round):
    """Collected at a touch."""

    kind = "coin"
    usual_color = "#ffcb2e"
    used_up = True
    tile_fill = (0.6, 0.6)
    tile_rest = 0


class Hazard(Box):
    """Spikes, which send the player back to the last checkpoint."""

    kind = "hazard"
    usual_color = "#e2483d"
    usual_depth = 1.2
    tile_fill = (1, 0.5)

    size: Size = (1, 0.5)
    """[width, height] in metres."""


class Checkpoint(Box):
    """Once touched, the player respawns at its foot."""

    kind = "checkpoint"
    usual_color = "#2f55e0"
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
    usual_depth = 0.2

    size: Size = (1, 2)
    """[width, height] in metres."""


SCENERY_COLORS = {
    "box": "#b8b2a7",
    "tree": "#5fb35a",
    "pine": "#3f9468",
    "bush": "#62b056",
    "rock": "#a9adb5",
    "hill": "#8fcb6b",
    "cloud": "#ffffff",
}


class Scenery(Shaped):
    """Only for the picture: it has no collider."""

    kind = "scenery"

    shape: Annotated[Literal["box", "tree", "pine", "bush", "rock", "hill", "cloud"], AnyCase] = "box"
    """What it looks like; a `box` may be a polygon."""

    @property
    def paint(self) -> str:
        return self.color or SCENERY_COLORS[self.shape]

    @property
    def thickness(self) -> float:
        return self.depth or (super().thickness if self.shape == "box" else min(self.extent))

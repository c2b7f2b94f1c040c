"""The built-in object types: each one's name in level files, its own keys and its default size."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, field_validator

from sandbox.level.objects.base import GRASS_COLOR, BoxDef, BoxOrPolygon, CircleDef, DynamicDef, ObjectDef, PathFollower
from sandbox.level.parsing.fields import AnyCase, Boolean, Integer, Number, Pair, Size
from sandbox.level.parsing.json_document import flatten_params
from sandbox.util.types import FloatArray, Point


class Platform(PathFollower, BoxOrPolygon):
    """Ground, walls and moving platforms."""

    kind = "platform"
    switchable = True

    one_way: Boolean = Field(default=False, description="It can be passed through from below and from the sides.")
    grass: Boolean | None = Field(
        default=None,
        description="Draw it as earth with a grass cap of `color`; by default, if it is solid, static and has no look "
        "of its own.",
    )

    @property
    def moves(self) -> bool:
        return bool(self.path)

    @property
    def is_ground(self) -> bool:
        return not self.moves and not self.one_way

    @property
    def has_grass(self) -> bool:
        styled = self.color or self.material or self.image or self.model or self.sprite
        return self.is_ground and not styled if self.grass is None else self.grass

    @property
    def base_color(self) -> str:
        return self.color or GRASS_COLOR if self.has_grass else super().base_color

    @property
    def natural_color(self) -> str:
        return "#f2a541" if self.moves else "#e2b574" if self.one_way else self.default_color

    @property
    def natural_depth(self) -> float:
        return 2.0 if self.is_ground else 1.6

    @property
    def natural_height(self) -> float:
        return 1.0 if self.is_ground else 0.4

    @property
    def tile_merge(self) -> Literal["across"] | None:
        return None if self.points or self.path or self.angle else "across"


class Ladder(BoxDef):
    """Climbed with up and down. Its top can be stood on."""

    kind = "ladder"
    default_color = "#c98f52"
    default_depth = 0.2

    size: Size = Field(default=(1, 3), description="[width, height] in metres.")

    @property
    def tile_merge(self) -> Literal["up"]:
        return "up"


class Crate(DynamicDef, BoxDef):
    """A box to push, stack and stand on."""

    kind = "crate"
    default_color = "#dfa45c"
    tile_fill = (0.95, 0.95)  # so that it fits down a shaft of one tile


class Ball(DynamicDef, CircleDef):
    """A ball to kick."""

    kind = "ball"
    default_color = "#4f8fe6"
    tile_fill = (0.8, 0.8)

    bounce: Annotated[Number, Field(ge=0, le=1)] = Field(
        default=0.5, description="Restitution: the fraction of its speed that it keeps when it hits the ground."
    )
    rolling_friction: Annotated[Number, Field(ge=0, le=10)] = Field(
        default=0.06, description="The steepest gradient on which it stays still; at 0 it rolls for ever."
    )


class Spring(BoxDef):
    """Launches the player, crates and balls in the direction that it points."""

    kind = "spring"
    default_color = "#f0648c"
    default_height = 0.4
    tile_fill = (0.9, 0.4)

    size: Size = Field(default=(0.9, 0.4), description="[width, height] in metres.")
    launch_height: Annotated[Number, Field(gt=0, le=1000)] = Field(
        default=5, description="How high an upright spring launches a body, in metres above its top."
    )


class Coin(CircleDef):
    """Collected when the player touches it."""

    kind = "coin"
    default_color = "#ffcb2e"
    hover_height = 0.35
    consumable = True
    tile_fill = (0.6, 0.6)
    tile_align = 0


class Hazard(BoxDef):
    """Spikes, which send the player back to the last checkpoint."""

    kind = "hazard"
    default_color = "#e2483d"
    default_depth = 1.2
    default_height = 0.5
    tile_fill = (1, 0.5)

    size: Size = Field(default=(1, 0.5), description="[width, height] in metres.")


class Checkpoint(BoxDef):
    """Once touched, the player respawns at its foot."""

    kind = "checkpoint"
    default_color = "#2f55e0"
    default_height = 2.0
    default_depth = 0.2
    tile_fill = (1, 1.6)

    size: Size = Field(default=(1, 1.6), description="[width, height] in metres.")


class Enemy(PathFollower, BoxDef):
    """Patrols its `path`, or with none the ground that it stands on, turning at walls and ledges."""

    kind = "enemy"
    default_color = "#8a5cc7"
    consumable = True
    tile_fill = (0.9, 0.7)

    size: Size = Field(default=(0.9, 0.7), description="[width, height] in metres.")
    range: Annotated[Number, Field(ge=0, le=100)] = Field(
        default=4, description="The furthest that it walks each way, in metres, when it has no `path`."
    )
    stompable: Boolean = Field(default=True, description="Landing on it defeats it.")

    @property
    def moves(self) -> bool:
        return True


class Goal(BoxDef):
    """Touching it wins the level."""

    kind = "goal"
    default_color = "#ff7a45"
    default_height = 2.6
    default_depth = 0.2

    size: Size = Field(default=(1, 2), description="[width, height] in metres.")


class Door(BoxDef):
    """Solid, and slides open while a switch or a plate that targets it is on."""

    kind = "door"
    default_color = "#5f7fb5"
    default_depth = 1.7
    default_height = 1.4
    switchable = True
    tile_fill = (0.6, 1)

    size: Size = Field(default=(0.6, 2), description="[width, height] in metres.")
    slide: Pair | None = Field(
        default=None,
        description="[x, y] in metres that it moves to open; by default down by its height, or on a floor along its "
        "longer side.",
    )
    speed: Annotated[Number, Field(gt=0, le=100)] = Field(default=4, description="Its sliding speed in m/s.")

    @property
    def moves(self) -> bool:
        return True

    @property
    def opening(self) -> Point:
        """Its displacement when fully open, in metres."""
        width, height = self.size
        return self.slide or ((-width, 0) if self.on_floor and width > height else (0, -height - 0.01))


class ControlDef(BoxDef):
    """Base class of switches and plates, which activate doors and platforms."""

    targets: Annotated[tuple[str, ...], BeforeValidator(lambda ids: [ids] if isinstance(ids, str) else ids)] = Field(
        default=(),
        description="The ids of the doors that it opens, and of the platforms with a `path` that move only while it is"
        " on.",
    )
    time: Annotated[Number, Field(ge=0, le=3600)] = Field(
        default=0,
        description="Seconds that it stays on after contact ends; for a switch, 0 means until it is next touched.",
    )


class Switch(ControlDef):
    """Turned on by the player's touch, and off by the next."""

    kind = "switch"
    default_color = "#e2584d"
    default_height = 0.9
    default_depth = 0.5
    tile_fill = (0.7, 0.9)

    size: Size = Field(default=(0.7, 0.9), description="[width, height] in metres.")


class Plate(ControlDef):
    """On while the player, a crate or a ball is on it."""

    kind = "plate"
    default_color = "#e2584d"
    default_height = 0.15
    default_depth = 1.2
    tile_fill = (1, 0.15)

    size: Size = Field(default=(1.2, 0.15), description="[width, height] in metres.")


class Bucket(BoxDef):
    """Scores when a ball is thrown into it. A level that has one is played in timed rounds."""

    kind = "bucket"
    default_color = "#4f8fe6"
    default_height = 0.25

    size: Size = Field(default=(1.6, 1.4), description="[width, height] in metres.")
    score: Annotated[Integer, Field(ge=0, le=1000)] = Field(
        default=1, description="The points for each ball. A score of up to 12 is shown as dots."
    )

    @property
    def natural_depth(self) -> float:
        return self.size[0]

    @property
    def walls(self) -> FloatArray:
        """Its two sides and its bottom, each as four corners relative to `at`, before rotation."""
        base, wall = BUCKET_BASE / 2, BUCKET_WALL / 2
        side = np.array([(base, -0.5), (0.5, 0.5), (0.5 - wall, 0.5), (base - wall, -0.5)])
        bottom = np.array([(-base, -0.5), (base, -0.5), (base, -0.4), (-base, -0.4)])
        return np.asarray(np.array([side, side * (-1, 1), bottom]) * self.size)


BUCKET_BASE, BUCKET_WALL = 0.76, 0.12  # fractions of its width: the base, and both walls together

SceneryShape = Annotated[Literal["box", "tree", "pine", "bush", "rock", "hill", "cloud", "bridge"], AnyCase]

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
# The ratio of height to width, on a floor level.
_SCENERY_HEIGHTS = {"tree": 1.5, "pine": 2.1, "bush": 0.55, "rock": 0.7, "hill": 0.4, "cloud": 0.4, "bridge": 0.36}


class Scenery(BoxOrPolygon):
    """Decoration, with no collider."""

    kind = "scenery"

    shape: SceneryShape = Field(default="box", description="What it looks like; a `box` may be a polygon.")

    @property
    def natural_color(self) -> str:
        return SCENERY_COLORS[self.shape]

    @property
    def natural_depth(self) -> float:
        return super().natural_depth if self.shape == "box" else min(self.extent)

    @property
    def natural_height(self) -> float:
        return min(*self.extent, 1.0) if self.shape == "box" else _SCENERY_HEIGHTS[self.shape] * self.extent[0]


class Zone(BoxOrPolygon):
    """An invisible area that eases parameters to other values while the player is inside."""

    kind = "zone"

    params: Any = Field(
        description="The parameter values, nested or dotted. Where zones overlap, the one written later wins."
    )
    time: Annotated[Number, Field(ge=0, le=600)] = Field(
        default=1, description="Seconds that it takes to ease in, and out again."
    )

    @field_validator("params")
    @classmethod
    def _flatten(cls, raw: Any) -> tuple[tuple[str, str], ...]:
        # The valid names depend on the bends, so `params.sources` checks them. Here they only become hashable.
        return tuple((name, str(value)) for name, _, value in flatten_params(raw)) if isinstance(raw, dict) else ()


OBJECT_TYPES: dict[str, type[ObjectDef]] = ObjectDef.registry

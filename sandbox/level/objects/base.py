"""What the object types are built from: the keys that they share, and the shapes that they cover."""

from __future__ import annotations

import math
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import shapely
from pydantic import BeforeValidator, Field, field_validator, model_validator

from sandbox.level.files.limits import POINTS
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.objects.art import SpriteOrPath
from sandbox.level.parsing.fields import (
    MAX_LENGTH,
    AnyCase,
    Boolean,
    Color,
    Coordinate,
    FileModel,
    FileName,
    Integer,
    Length,
    Notes,
    Number,
    Position,
    Size,
    TwoNumbers,
    Velocity,
)
from sandbox.util.types import FloatArray, Point, Triple

GRASS_COLOR = "#7cc254"
MATERIAL_COLORS = {"rock": "#a6a9b3", "grass": GRASS_COLOR, "brick": "#cf7f62", "wood": "#cf9a5e"}

MaterialName = Annotated[Literal["rock", "grass", "brick", "wood"], AnyCase]


def _require_point_list(points: Any) -> Any:
    if isinstance(points, list) and len(points) > POINTS.maximum:
        raise ValueError(f"should be shorter ({POINTS.message(len(points))})")
    if isinstance(points, list) and points and not any(isinstance(each, list) for each in points):
        raise ValueError("should be a list of points, such as [[1, 5], [4, 5]]")
    return points


_POINTS = BeforeValidator(_require_point_list)


_Count = Annotated[Integer, Field(ge=1, le=16)]


class SurfaceDef(FileModel):
    """The keys that put a pattern on a surface."""

    material: MaterialName | None = None
    """A pattern over its colour."""
    image: FileName | None = None
    """A picture over its colour: a path from the level's folder."""
    pattern_size: Annotated[Length, Field(ge=0.01)] | None = None
    """Metres: the scale of a material, how often an image repeats, or the side of a random tile."""
    atlas: Annotated[tuple[_Count, _Count], TwoNumbers] | None = None
    """[columns, rows] of tiles in the image. Each cell of the surface gets one of them at random."""
    atlas_turns: Boolean = True
    """Each of those is also turned at random, by right angles."""

    @model_validator(mode="after")
    def _check_pattern_keys(self) -> Self:
        if self.material and self.image:
            raise ValueError('has both "material" and "image"; keep one')
        if self.atlas and not self.image:
            raise ValueError('has an "atlas" but no "image" to cut it from')
        return self


class ObjectDef(SurfaceDef):
    """What every object has. A subclass that sets `kind` becomes a `type` in level files."""

    registry: ClassVar[dict[str, type[ObjectDef]]] = {}
    kind: ClassVar[str] = ""
    default_color: ClassVar[str] = "#b8b2a7"
    switchable: ClassVar[bool] = False  # a switch can have it among its targets
    consumable: ClassVar[bool] = False  # it is gone once it has been set off
    default_depth: ClassVar[float] = 0  # m; 0 means as thick as it is wide or high, up to 1 m
    default_height: ClassVar[float] = 0  # m, on a floor level; 0 means as high as its narrower side
    hover_height: ClassVar[float] = 0  # m above a floor level's floor
    tile_fill: ClassVar[Point] = (1, 1)  # its size as a tile, in cells
    tile_align: ClassVar[float] = -1  # where it sits in the cell: -1 on the floor, 0 centred, 1 at the top

    at: Position
    """Its centre, [x, y] in metres."""
    id: str | None = None
    """A name that is unique in the level."""
    color: Color | None = None
    """`#rgb`, `#rrggbb` or a CSS colour name. It tints a material, an image or a model."""
    angle: Annotated[Number, Field(ge=-36000, le=36000)] = 0
    """Degrees anticlockwise."""
    z: Coordinate = 0
    """Its centre in metres away from the viewer; changes only the picture."""
    depth: Length | None = None
    """Its thickness in metres; changes only the picture."""
    y: Coordinate | None = None
    """On a floor level, in place of `z`: its centre in metres above the floor. By default it stands there."""
    height: Length | None = None
    """On a floor level, in place of `depth`: its height in metres."""
    rigid: Boolean = False
    """The bend places and turns it, but leaves its shape alone."""
    model: FileName | None = None
    """A .glb, .gltf or .obj file that is drawn in its place: a path from the level's folder."""
    node: str | None = None
    """Only this named part of the model is drawn."""
    sprite: SpriteOrPath | None = None
    """A flat picture that is drawn in its place, at its size: an image's path, or an object with `image`."""
    hidden: Boolean = False
    """It plays its part unseen, as under a map's own art. `look.plain` shows it."""
    fit: Annotated[Literal["inside", "stretch"], AnyCase] = "inside"
    """A model keeps its proportions inside the object's size, or is stretched to fill it."""
    billboard_size: Size | None = None
    """[width, height] in metres of the swaying tuft that each of its vertices then gets, facing the camera."""
    billboard_image: FileName | None = None
    """A picture in place of each tuft."""
    billboard_color: Color | None = None
    """Their colour, or the picture's tint."""
    notes: Notes = Field(default=None, exclude=True)
    """Anything you like."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if cls.kind:
            ObjectDef.registry[cls.kind] = cls

    @property
    def extent(self) -> Point:
        """Its two sizes in the plane of play, in metres, before turning."""
        raise NotImplementedError

    @property
    def base_color(self) -> str:
        if self.color or self.image or self.material:
            return self.color or MATERIAL_COLORS.get(self.material or "", "#ffffff")
        return "#ffffff" if self.model or self.sprite else self.natural_color

    @property
    def natural_color(self) -> str:
        """Its colour when the file says nothing of its look."""
        return self.default_color

    @property
    def on_floor(self) -> bool:
        """The reader gives every object of a floor level a `y`."""
        return self.y is not None

    @property
    def thickness(self) -> float:
        """Metres across the plane of play: its depth, or on a floor level its height."""
        return self.depth or self.height or (self.natural_height if self.on_floor else self.natural_depth)

    @property
    def natural_depth(self) -> float:
        return self.default_depth or min(*self.extent, 1.0)

    @property
    def natural_height(self) -> float:
        return self.default_height or min(self.extent)

    @property
    def offset(self) -> float:
        """Metres from the plane of play to its centre: its z, or on a floor level its y."""
        return self.z if self.y is None else self.y

    @property
    def size_3d(self) -> Triple:
        """Metres along x, y and z, before turning."""
        across, along = self.extent
        return (across, self.thickness, along) if self.on_floor else (across, along, self.thickness)

    @property
    def moves(self) -> bool:
        return False

    @property
    def is_ground(self) -> bool:
        """Whether it is still and solid, and so is joined with all others that are."""
        return False

    @property
    def is_merged_ground(self) -> bool:
        """Whether it is also drawn as one piece with them."""
        return self.is_ground and not self.rigid and not (self.model or self.sprite or self.billboard_size)

    @property
    def is_axis_aligned(self) -> bool:
        """Whether `extent` alone gives its bounds: it is neither turned nor a polygon."""
        return not self.angle and not vars(self).get("points")

    @property
    def tile_merge(self) -> Literal["across", "up"] | None:
        """The direction in which neighbouring tiles of this become one object."""
        return None

    def corners(self) -> FloatArray:
        """The outline about `at`, before turning."""
        return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float64) * self.extent / 2

    def local_box(self) -> tuple[float, ...]:
        """Left, bottom, right and top of the outline."""
        if not self.is_axis_aligned:
            outline = self.outline()
            return *outline.min(0).tolist(), *outline.max(0).tolist()
        width, height = self.extent
        return -width / 2, -height / 2, width / 2, height / 2

    def outline(self) -> FloatArray:
        """The outline about `at`, turned by `angle`."""
        return self.rotate(self.corners()) if self.angle else self.corners()

    def rotate(self, points: FloatArray, sign: int = 1) -> FloatArray:
        """By its `angle`; or with a sign of -1, back again."""
        return rotate_points(points, sign * self.angle)


class BoxDef(ObjectDef):
    size: Size = (1, 1)
    """[width, height] in metres."""

    @property
    def extent(self) -> Point:
        return self.size


class BoxOrPolygon(BoxDef):
    """A box, or a polygon when it has `points`."""

    points: Annotated[tuple[Position, ...], Field(min_length=3), _POINTS] | None = None
    """The corners of a polygon, measured from `at`, in place of `size`."""

    @field_validator("points")
    @classmethod
    def _check_simple_polygon(cls, points: tuple[Point, ...] | None) -> tuple[Point, ...] | None:
        if points and not ((polygon := shapely.Polygon(points)).is_valid and polygon.area > 1e-6):
            raise ValueError("should go once round an area without crossing itself")
        if points and max(np.ptp(points, axis=0)) > MAX_LENGTH:
            raise ValueError(f"should span at most {MAX_LENGTH:g} m")
        return points

    @model_validator(mode="after")
    def _check_size_or_points(self) -> Self:
        if self.points and "size" in self.model_fields_set:
            raise ValueError('has both "size" and "points"; keep one')
        return self

    @property
    def extent(self) -> Point:
        return tuple(np.ptp(self.points, axis=0).tolist()) if self.points else self.size

    def corners(self) -> FloatArray:
        return np.array(self.points, np.float64) if self.points else super().corners()


class CircleDef(ObjectDef):
    radius: Length = 0.3
    """Metres."""

    @property
    def extent(self) -> Point:
        return 2 * self.radius, 2 * self.radius

    @property
    def natural_depth(self) -> float:
        return 2 * self.radius

    def corners(self) -> FloatArray:
        turns = np.linspace(0, math.tau, 24, endpoint=False)
        return np.asarray(self.radius * np.column_stack([np.cos(turns), np.sin(turns)]))


class DynamicDef(ObjectDef):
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


class PathFollower(ObjectDef):
    path: Annotated[tuple[Position, ...], _POINTS] = ()
    """Points in the level that it travels through, from `at` and back again."""
    speed: Annotated[Number, Field(ge=0, le=100)] = 2
    """m/s along the path."""

"""Props: scenery that is placed in a curved space by angles, anywhere, and keeps its shape."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from sandbox.level.files import limits
from sandbox.level.objects.base import MaterialName
from sandbox.level.objects.builtin import Scenery, SceneryShape
from sandbox.level.parsing.fields import (
    Color,
    DocumentReader,
    FileModel,
    FileName,
    Integer,
    Length,
    Notes,
    Number,
    ThreeNumbers,
)

_Angle = Annotated[Number, Field(ge=-720, le=720)]


class Prop(FileModel):
    """Scenery that is placed by angles, and keeps its shape in curved space."""

    angles: Annotated[tuple[_Angle, _Angle, _Angle], ThreeNumbers]
    """The middle of its base, in degrees: [round along x, up from the ground, towards z]."""
    shape: SceneryShape = "box"
    """What it looks like."""
    size: Annotated[tuple[Length, Length, Length], ThreeNumbers] = (1, 1, 1)
    """[width, height, depth] in metres."""
    yaw: _Angle = 0
    """Degrees that it is turned to the right, as for the camera. At 0 its depth lies along z."""
    tilt: _Angle = 0
    """Degrees by which its far end is then raised."""
    count: Annotated[Integer, Field(ge=1, le=limits.PROPS.maximum)] = 1
    """Copies, in a straight line along its depth."""
    spacing: Length | None = None
    """Metres from each copy to the next; by default they go evenly round a great circle."""
    color: Color | None = None
    """Its colour, or a tint."""
    material: MaterialName | None = None
    """A pattern over its colour."""
    image: FileName | None = None
    """A picture over its colour."""
    pattern_size: Annotated[Length, Field(ge=0.01)] | None = None
    """Metres: the scale of a material, or how often an image repeats."""
    model: FileName | None = None
    """A .glb, .gltf or .obj file that is drawn in its place."""
    notes: Notes = Field(default=None, exclude=True)
    """Anything you like."""

    def as_scenery(self) -> Scenery:
        """The object that has the same look, centred on the origin of a floor."""
        (width, height, depth), keys = self.size, ("shape", "color", "material", "image", "pattern_size", "model")
        sizes: dict[str, Any] = (
            {"size": (width, depth), "height": height} if "size" in self.model_fields_set or not self.model else {}
        )
        return Scenery.model_construct(at=(0, 0), y=0, **sizes, **{key: getattr(self, key) for key in keys})


def read_props(reader: DocumentReader, raws: Any) -> tuple[Prop, ...]:
    props, total = [], 0
    for index, raw in enumerate(raws if isinstance(raws, list) else ()):
        if prop := reader.read(Prop, raw, ("props", index), "this prop"):
            props.append(prop)
            reader.check_limit(("props", index), limits.PROPS, total := total + prop.count)
            if prop.material and prop.image:
                reader.report(("props", index), 'this prop has both "material" and "image"; keep one')
    return tuple(props)

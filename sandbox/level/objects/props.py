"""Props: rigid scenery that is positioned by angles, anywhere in a curved space."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from sandbox.level.files import limits
from sandbox.level.objects.base import MaterialName
from sandbox.level.objects.builtin import Scenery, SceneryShape
from sandbox.level.parsing.fields import Color, FileModel, FileName, Integer, Length, Notes, Number, ThreeNumbers
from sandbox.level.parsing.validation import DocumentReader

_Angle = Annotated[Number, Field(ge=-720, le=720)]


class Prop(FileModel):
    """Scenery that is placed by angles, and keeps its shape in curved space."""

    angles: Annotated[tuple[_Angle, _Angle, _Angle], ThreeNumbers] = Field(
        description="The centre of its base, in degrees: [around along x, up from the ground, towards z]."
    )
    shape: SceneryShape = Field(default="box", description="What it looks like.")
    size: Annotated[tuple[Length, Length, Length], ThreeNumbers] = Field(
        default=(1, 1, 1), description="[width, height, depth] in metres."
    )
    yaw: _Angle = Field(
        default=0, description="Degrees that it is turned to the right, as for the camera. At 0 its depth lies along z."
    )
    tilt: _Angle = Field(default=0, description="Degrees by which its far end is then raised.")
    count: Annotated[Integer, Field(ge=1, le=limits.PROPS.maximum)] = Field(
        default=1, description="The number of copies, in a straight line along its depth."
    )
    spacing: Length | None = Field(
        default=None, description="Metres from each copy to the next; by default they go evenly round a great circle."
    )
    color: Color | None = Field(default=None, description="Its colour, or a tint.")
    material: MaterialName | None = Field(default=None, description="A procedural pattern over its colour.")
    image: FileName | None = Field(default=None, description="An image over its colour.")
    pattern_size: Annotated[Length, Field(ge=0.01)] | None = Field(
        default=None, description="In metres: the scale of a material, or the size at which an image repeats."
    )
    model: FileName | None = Field(default=None, description="A .glb, .gltf or .obj file to draw instead.")
    notes: Notes = Field(default=None, exclude=True, description="Your own notes, which are ignored.")

    def as_scenery(self) -> Scenery:
        """Return a Scenery object with the same look, centred on the origin of a floor level."""
        (width, height, depth), keys = self.size, ("shape", "color", "material", "image", "pattern_size", "model")
        sizes: dict[str, Any] = (
            {"size": (width, depth), "height": height} if "size" in self.model_fields_set or not self.model else {}
        )
        return Scenery.model_construct(at=(0, 0), y=0, **sizes, **{key: getattr(self, key) for key in keys})


def read_props(reader: DocumentReader, raw_list: Any) -> tuple[Prop, ...]:
    props, total = [], 0
    for index, raw in enumerate(raw_list if isinstance(raw_list, list) else ()):
        if prop := reader.read(Prop, raw, ("props", index), "this prop"):
            props.append(prop)
            reader.check_limit(("props", index), limits.PROPS, total := total + prop.count)
            if prop.material and prop.image:
                reader.report(("props", index), 'this prop has both "material" and "image"; keep one')
    return tuple(props)

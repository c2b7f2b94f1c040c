"""The parts of Tiled's files that are read, under the names that its JSON gives them."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from sandbox.level.importing.files import Count, Foreign, Pixels

Index = Annotated[int, Field(ge=-(10**7), le=10**7)]
Present = Annotated[bool, BeforeValidator(lambda value: value not in (False, None))]


def _properties(raw: Any) -> Any:
    """A list since Tiled 1.2, and an object before. A property of a class counts by being there."""
    if not isinstance(raw, list):
        return raw
    entries = (each for each in raw if isinstance(each, dict))
    return {
        str(each.get("name")): _members(each) if each.get("type") == "class" else each.get("value") for each in entries
    }


def _members(entry: dict[str, Any]) -> Any:
    members = _properties(entry.get("properties") or entry.get("value") or {})
    return members if isinstance(members, dict) else {}


class Labelled(Foreign):
    name: str = ""
    properties: Annotated[dict[str, Any], BeforeValidator(_properties)] = Field(default_factory=dict)


class Corner(Foreign):
    x: Pixels = 0
    y: Pixels = 0


class Object(Labelled, Corner):
    id: int = 0
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    gid: Annotated[int, Field(ge=0, lt=2**32)] = 0
    width: Pixels = 0
    height: Pixels = 0
    rotation: Pixels = 0
    opacity: Annotated[float, Field(ge=0, le=1)] = 1
    visible: bool = True
    template: str = ""
    ellipse: Present = False
    capsule: Present = False
    point: Present = False
    text: Present = False
    polygon: list[Corner] = Field(default_factory=list)
    polyline: list[Corner] = Field(default_factory=list)


class Pictured(Foreign):
    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    transparentcolor: str = ""


class Cells(Foreign):
    x: Index = 0
    y: Index = 0
    width: Count = 0
    height: Count = 0
    data: Any = None
    tiles: list[dict[str, Any]] = Field(default_factory=list)  # XML's oldest encoding


class Layer(Labelled, Pictured, Cells):
    type: str = "objectgroup"
    kind: str = Field(default="", validation_alias="class")
    visible: bool = True
    opacity: Annotated[float, Field(ge=0, le=1)] = 1
    tintcolor: str = "#ffffff"
    offsetx: Pixels = 0
    offsety: Pixels = 0
    parallaxx: float = 1
    parallaxy: float = 1
    repeatx: bool = False
    repeaty: bool = False
    encoding: str = "csv"
    compression: str = ""
    draworder: str = "topdown"
    chunks: list[Cells] = Field(default_factory=list)
    objects: list[Object] = Field(default_factory=list)
    layers: list[Layer] = Field(default_factory=list)


class Tile(Labelled, Pictured):
    id: Count
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: Present = False
    objectgroup: Layer | None = None
    layers: list[Layer] = Field(default_factory=list)  # where XML has that


def _tiles(raw: Any) -> Any:
    """Before Tiled 1.2 they were an object, by id."""
    return (
        [each | {"id": key} if isinstance(each, dict) else each for key, each in raw.items()]
        if isinstance(raw, dict)
        else raw
    )


class Tileset(Labelled, Pictured):
    firstgid: Count = 1
    source: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    margin: Count = 0
    spacing: Count = 0
    columns: Count = 0
    objectalignment: str = ""
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tileoffset: Corner = Corner()
    tiles: Annotated[list[Tile], BeforeValidator(_tiles)] = Field(default_factory=list)
    tileproperties: dict[int, dict[str, Any]] = Field(default_factory=dict)  # before Tiled 1.2


class Template(Foreign):
    object: Object | None = None
    objects: list[Object] = Field(default_factory=list)  # these two are where XML has them
    tilesets: list[Tileset] = Field(default_factory=list)
    tileset: Tileset | None = None


class Map(Foreign):
    orientation: str = "orthogonal"
    renderorder: str = "right-down"
    width: Count = 0
    height: Count = 0
    tilewidth: Annotated[int, Field(ge=1, le=10**5)]
    tileheight: Annotated[int, Field(ge=1, le=10**5)]
    infinite: bool = False
    backgroundcolor: str = ""
    tilesets: list[Tileset] = Field(default_factory=list)
    layers: list[Layer] = Field(default_factory=list)

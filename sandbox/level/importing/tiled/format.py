"""The parts of Tiled's files that are read, under the names that its JSON gives them."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from sandbox.level.importing.map_files import Count, ExternalModel, Pixels

CellIndex = Annotated[int, Field(ge=-(10**7), le=10**7)]
Present = Annotated[bool, BeforeValidator(lambda value: value not in (False, None))]


def _normalise_properties(raw: Any) -> Any:
    """A list since Tiled 1.2, and an object before. A property of a class counts by being there."""
    if not isinstance(raw, list):
        return raw
    entries = (each for each in raw if isinstance(each, dict))
    return {
        str(each.get("name")): _class_members(each) if each.get("type") == "class" else each.get("value")
        for each in entries
    }


def _class_members(entry: dict[str, Any]) -> Any:
    members = _normalise_properties(entry.get("properties") or entry.get("value") or {})
    return members if isinstance(members, dict) else {}


class TiledElement(ExternalModel):
    name: str = ""
    properties: Annotated[dict[str, Any], BeforeValidator(_normalise_properties)] = Field(default_factory=dict)


class TiledPoint(ExternalModel):
    x: Pixels = 0
    y: Pixels = 0


class TiledObject(TiledElement, TiledPoint):
    id: int = 0
    class_name: str = Field(default="", validation_alias=AliasChoices("class", "type"))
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
    polygon: list[TiledPoint] = Field(default_factory=list)
    polyline: list[TiledPoint] = Field(default_factory=list)


class TiledImage(ExternalModel):
    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    transparentcolor: str = ""


class TiledCells(ExternalModel):
    x: CellIndex = 0
    y: CellIndex = 0
    width: Count = 0
    height: Count = 0
    data: Any = None
    tiles: list[dict[str, Any]] = Field(default_factory=list)  # XML's oldest encoding


class TiledLayer(TiledElement, TiledImage, TiledCells):
    type: str = "objectgroup"
    class_name: str = Field(default="", validation_alias="class")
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
    chunks: list[TiledCells] = Field(default_factory=list)
    objects: list[TiledObject] = Field(default_factory=list)
    layers: list[TiledLayer] = Field(default_factory=list)


class TiledTile(TiledElement, TiledImage):
    id: Count
    class_name: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: Present = False
    objectgroup: TiledLayer | None = None
    layers: list[TiledLayer] = Field(default_factory=list)  # where XML has that


def _normalise_tiles(raw: Any) -> Any:
    """Before Tiled 1.2 they were an object, by id."""
    return (
        [each | {"id": key} if isinstance(each, dict) else each for key, each in raw.items()]
        if isinstance(raw, dict)
        else raw
    )


class TiledTileset(TiledElement, TiledImage):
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
    tileoffset: TiledPoint = TiledPoint()
    tiles: Annotated[list[TiledTile], BeforeValidator(_normalise_tiles)] = Field(default_factory=list)
    tileproperties: dict[int, dict[str, Any]] = Field(default_factory=dict)  # before Tiled 1.2


class TiledTemplate(ExternalModel):
    object: TiledObject | None = None
    objects: list[TiledObject] = Field(default_factory=list)  # these two are where XML has them
    tilesets: list[TiledTileset] = Field(default_factory=list)
    tileset: TiledTileset | None = None


class TiledMap(ExternalModel):
    orientation: str = "orthogonal"
    renderorder: str = "right-down"
    width: Count = 0
    height: Count = 0
    tilewidth: Annotated[int, Field(ge=1, le=10**5)]
    tileheight: Annotated[int, Field(ge=1, le=10**5)]
    infinite: bool = False
    backgroundcolor: str = ""
    tilesets: list[TiledTileset] = Field(default_factory=list)
    layers: list[TiledLayer] = Field(default_factory=list)

"""Models of the parts of LDtk's file format that are imported."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from sandbox.level.importing.map_files import Count, ExternalModel, Pixels

_Fraction = Annotated[float, Field(ge=0, le=1)]
_ParallaxFactor = Annotated[float, Field(ge=-1, le=1)]


class LdtkIntGridValue(ExternalModel):
    """A value of an IntGrid layer, or a group of values."""

    value: int | None = None  # before LDtk 0.8, its place in the list
    uid: int = 0
    identifier: str | None = None
    group: int = Field(0, alias="groupUid")


class LdtkLayerDefinition(ExternalModel):
    """What a layer has in common in all levels."""

    uid: int
    values: list[LdtkIntGridValue] = Field(default_factory=list, alias="intGridValues")
    groups: list[LdtkIntGridValue] = Field(default_factory=list, alias="intGridValuesGroups")
    parallax_x: _ParallaxFactor = Field(0, alias="parallaxFactorX")
    parallax_y: _ParallaxFactor = Field(0, alias="parallaxFactorY")
    parallax_scaling: bool = Field(True, alias="parallaxScaling")
    tile_pivot_x: _Fraction = Field(0, alias="tilePivotX")
    tile_pivot_y: _Fraction = Field(0, alias="tilePivotY")


class LdtkEntityDefinition(ExternalModel):
    """The default size of the entities of one type, and how they are drawn."""

    uid: int = 0
    width: Count = 16
    height: Count = 16
    pivot_x: Pixels = Field(0, alias="pivotX")
    pivot_y: Pixels = Field(0, alias="pivotY")
    render_mode: str = Field("FitInside", alias="tileRenderMode")
    opacity: _Fraction = Field(1, alias="tileOpacity")
    borders: list[Count] = Field(default_factory=list, alias="nineSliceBorders")  # top, right, bottom and left


class LdtkEnumTag(ExternalModel):
    """The tiles of a tileset that are tagged with one value of an enum."""

    name: str = Field(alias="enumValueId")
    tiles: list[int] = Field(alias="tileIds")


class LdtkTileset(ExternalModel):
    """A tileset's image and tags."""

    uid: int
    path: str | None = Field(None, alias="relPath")
    grid_size: Count = Field(alias="tileGridSize")
    tags: list[LdtkEnumTag] = Field(default_factory=list, alias="enumTags")


class LdtkDefinitions(ExternalModel):
    """The project's definitions."""

    layers: list[LdtkLayerDefinition] = Field(default_factory=list)
    entities: list[LdtkEntityDefinition] = Field(default_factory=list)
    tilesets: list[LdtkTileset] = Field(default_factory=list)


class LdtkTile(ExternalModel):
    """A placed tile."""

    px: tuple[Pixels, Pixels]
    src: tuple[Count, Count]
    f: Annotated[int, Field(ge=0, le=3)] = 0
    t: int = 0
    a: _Fraction = 1


class LdtkTileRect(ExternalModel):
    """A rectangle of a tileset."""

    tileset: int = Field(alias="tilesetUid")
    x: Count = 0
    y: Count = 0
    w: Count = 0
    h: Count = 0
    old_rect: tuple[Count, Count, Count, Count] | None = Field(None, alias="srcRect")  # before LDtk 1.0


class LdtkField(ExternalModel):
    """The value of one of an entity's fields."""

    name: str = Field(alias="__identifier")
    type: str = Field("", alias="__type")
    value: Any = Field(None, alias="__value")


class LdtkEntity(ExternalModel):
    """A placed entity."""

    name: str = Field(alias="__identifier")
    iid: str = ""
    definition: int = Field(0, alias="defUid")
    tags: list[str] = Field(default_factory=list, alias="__tags")
    # Older versions of LDtk leave these three to the entity's definition.
    pivot: tuple[Pixels, Pixels] | None = Field(None, alias="__pivot")
    width: Count | None = None
    height: Count | None = None
    tile: LdtkTileRect | None = Field(None, alias="__tile")
    px: tuple[Pixels, Pixels]
    fields: list[LdtkField] = Field(default_factory=list, alias="fieldInstances")


class LdtkIntGridCell(ExternalModel):
    """A filled cell of an IntGrid layer, as saved before LDtk 0.8."""

    index: Count = Field(alias="coordId")
    value: Count = Field(alias="v")  # from 0


class LdtkLayer(ExternalModel):
    """A layer of one level."""

    name: str = Field(alias="__identifier")
    type: str = Field(alias="__type")
    columns: Annotated[int, Field(ge=1)] = Field(alias="__cWid")
    grid_size: Annotated[int, Field(ge=1, le=10**5)] = Field(alias="__gridSize")
    opacity: _Fraction = Field(1, alias="__opacity")
    x: Pixels = Field(0, alias="__pxTotalOffsetX")
    y: Pixels = Field(0, alias="__pxTotalOffsetY")
    tileset: int | None = Field(None, alias="__tilesetDefUid")
    definition: int = Field(0, alias="layerDefUid")
    visible: bool = True
    values: list[int] = Field(default_factory=list, alias="intGridCsv")
    cells: list[LdtkIntGridCell] | None = Field(None, alias="intGrid")
    grid_tiles: list[LdtkTile] = Field(default_factory=list, alias="gridTiles")
    auto_tiles: list[LdtkTile] = Field(default_factory=list, alias="autoLayerTiles")
    entities: list[LdtkEntity] = Field(default_factory=list, alias="entityInstances")


class LdtkBackgroundPlacement(ExternalModel):
    """Where a level's background image is drawn, as LDtk has worked it out."""

    corner: tuple[Pixels, Pixels] = Field(alias="topLeftPx")
    scale: tuple[Pixels, Pixels]
    crop: tuple[Pixels, Pixels, Pixels, Pixels] = Field(alias="cropRect")


class LdtkLevel(ExternalModel):
    """A level. In a project with separate level files, its layers are only in its own file."""

    name: str = Field(alias="identifier")
    width: Annotated[int, Field(ge=1, le=10**8)] = Field(alias="pxWid")
    height: Annotated[int, Field(ge=1, le=10**8)] = Field(alias="pxHei")
    x: Pixels = Field(0, alias="worldX")
    y: Pixels = Field(0, alias="worldY")
    depth: int = Field(0, alias="worldDepth")
    color: str = Field("", alias="__bgColor")
    image: str | None = Field(None, alias="bgRelPath")
    image_mode: str | None = Field(None, alias="bgPos")
    image_pivot_x: _Fraction = Field(0.5, alias="bgPivotX")
    image_pivot_y: _Fraction = Field(0.5, alias="bgPivotY")
    background: LdtkBackgroundPlacement | None = Field(None, alias="__bgPos")
    file: str | None = Field(None, alias="externalRelPath")
    layers: list[LdtkLayer] | None = Field(None, alias="layerInstances")


class LdtkWorld(ExternalModel):
    """A set of levels and their layout."""

    name: str = Field("", alias="identifier")
    layout: str | None = Field(None, alias="worldLayout")
    levels: list[LdtkLevel] = Field(default_factory=list)


class LdtkProject(LdtkWorld):
    """The root of a project file, which is also its world unless it has several."""

    definitions: LdtkDefinitions = Field(alias="defs")
    worlds: list[LdtkWorld] = Field(default_factory=list)

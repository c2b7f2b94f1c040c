"""What the LDtk reader makes of fields, pivots, render modes, parallax and separate files."""

import json

import numpy as np
import pytest
from PIL import Image

from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.reading import read_source
from sandbox.level.importing.source_map import MapPoint, ObjectReference
from tests.level.importing.map_writers import ldtk_layer, ldtk_level, write_ldtk
from tests.level.importing.test_ldtk_and_gltf import VALUES, entity

TILE = np.arange(1, 17).reshape(4, 4)  # each pixel of a tile at [16, 0] of the sheet, numbered


def read(path, **options):
    return read_source(MapFiles(path), **options)


def read_entity(folder, keys, **definition):
    level = ldtk_level("One", ldtk_layer("Things", "Entities", entityInstances=[keys | {"defUid": 3}]))
    path = write_ldtk(folder, definitions={"entities": [{"uid": 3} | definition]}, levels=[level])
    return read(path).layers[0].items[0]


def test_fields_keep_their_types(tmp_path):
    fields = {
        "tint": ("Color", "#FF8000"),
        "label": ("String", "#FF8000"),
        "sound": ("FilePath", "a/b.wav"),
        "loot": ("Array<LocalEnum.Item>", ["Key", None, "Gem"]),
        "stops": ("Array<Point>", [{"cx": 1, "cy": 2}]),
        "opens": ("EntityRef", {"entityIid": "door"}),
        "unset": ("Int", None),
    }
    written = [{"__identifier": name, "__type": kind, "__value": value} for name, (kind, value) in fields.items()]
    kind = read_entity(tmp_path, entity("Chest", 8, 16) | {"iid": "c", "fieldInstances": written}).kind
    assert (kind.object_id, kind.class_name) == ("c", "Chest")
    assert kind.fields == {
        "tint": "#ff8000",
        "label": "#FF8000",
        "sound": tmp_path / "a/b.wav",
        "loot": ["Key", "Gem"],
        "stops": [MapPoint(24, 40)],
        "opens": ObjectReference("door"),
    }


@pytest.mark.parametrize("pivot", [(0, 0), (0.5, 0.5), (0.5, 1), (1, 1), (1, 0)])
def test_a_path_goes_through_its_cells_with_any_pivot(tmp_path, pivot):
    keys = entity("Mob", 32 + 16 * pivot[0], 48 + 16 * pivot[1], path=[{"cx": 5, "cy": 1}])
    item = read_entity(tmp_path, keys | {"__pivot": pivot, "width": 16, "height": 16})
    assert item.polyline == ((40, 56), (88, 24))


def paint(item):
    """Draw an entity's patches on a canvas that has a margin of 2 pixels around it."""
    canvas = np.zeros(np.add(item.size[::-1], 4), int)
    for region, centre, size in item.kind.patches:
        left, top, width, height = region.rect
        x, y = np.round((np.add(centre, 0.5) - np.divide(size, 2)) * item.size).astype(int) + 2
        part = Image.fromarray(TILE[top : top + height, left - 16 : left - 16 + width].astype(np.uint8))
        part = np.asarray(part.resize(np.round(np.multiply(size, item.size)).astype(int).tolist(), Image.NEAREST))
        canvas[y : y + len(part), x : x + part.shape[1]] = part
    return canvas


@pytest.mark.parametrize(
    ("mode", "size", "expected", "corner"),
    [
        (None, (12, 8), TILE.repeat(2, 0).repeat(2, 1), (2, 0)),
        ("FitInside", (4, 10), TILE, (0, 6)),
        ("Cover", (8, 4), TILE[2:].repeat(2, 0).repeat(2, 1), (0, 0)),
        ("Repeat", (10, 6), np.tile(TILE, (2, 3))[:6, :10], (0, 0)),
        ("FullSizeCropped", (2, 6), TILE[:, 1:3], (0, 2)),
        ("FullSizeUncropped", (2, 2), TILE, (-1, -2)),
        ("NineSlice", (7, 6), TILE[[0, 1, 1, 1, 2, 3]][:, [0, 1, 2, 1, 2, 1, 3]], (0, 0)),
    ],
)
def test_each_render_mode_fills_an_entity_as_in_ldtk(tmp_path, mode, size, expected, corner):
    keys = {"width": size[0], "height": size[1], "__tile": {"tilesetUid": 7, "x": 16, "w": 4, "h": 4}}
    definition = {"tileRenderMode": mode, "nineSliceBorders": [1, 1, 2, 1]} if mode else {}
    canvas = np.zeros((size[1] + 4, size[0] + 4), int)
    canvas[corner[1] + 2 :, corner[0] + 2 :][: len(expected), : expected.shape[1]] = expected
    assert (paint(read_entity(tmp_path, entity("Sign", 8, 16) | keys, **definition)) == canvas).all()
    assert read_entity(tmp_path, entity("Sign", 8, 16) | keys, tileRenderMode="Stretch").kind.patches == ()


@pytest.mark.parametrize("scaling", [True, False])
def test_parallax_puts_a_tile_where_ldtk_draws_it(tmp_path, scaling):
    definition = {"uid": 1, "parallaxFactorX": 0.25, "parallaxFactorY": -0.5, "parallaxScaling": scaling}
    level = ldtk_level("One", ldtk_layer("Far", "Tiles", gridTiles=[{"px": [32, 16], "src": [0, 0]}]))
    source = read(write_ldtk(tmp_path, definitions={"layers": [definition]}, levels=[level]))
    (layer,), view, factor, scale = source.layers, np.array([100, 10]), np.array([0.25, -0.5]), 0.75 if scaling else 1
    in_ldtk = np.array([40, 24]) * scale + view * factor - (0 if scaling else factor * (64, 40))
    ours = layer.items[0].centre + (view - source.parallax_origin) * np.subtract(1, layer.parallax)
    assert (ours.tolist(), layer.items[0].size) == (in_ldtk.tolist(), (16 * scale, 16 * scale))


def test_separate_files_give_the_same_default_level_and_player_height(tmp_path):
    player = ldtk_layer("Things", "Entities", entityInstances=[entity("Player", 8, 64) | {"height": 30}])
    levels = [ldtk_level("One", VALUES), ldtk_level("Two", player, VALUES), ldtk_level("Three", VALUES)]
    for level in levels:
        (tmp_path / f"{level['identifier']}.ldtkl").write_text(json.dumps(level))
    apart = [each | {"layerInstances": None, "externalRelPath": f"{each['identifier']}.ldtkl"} for each in levels]
    for saved in (levels, apart):
        path = write_ldtk(tmp_path, levels=saved)
        assert (read(path).name, read(path, level="One").player_height) == ("Two", 30)
    (tmp_path / "One.ldtkl").write_text("{")
    assert read(path).name == "Two"


def test_a_repeated_background_fills_its_level_from_the_pivot(tmp_path):
    placement = {"topLeftPx": [0, 0], "scale": [1, 1], "cropRect": [0, 0, 64, 16]}
    keys = {"pxWid": 100, "pxHei": 16, "bgRelPath": "tiles.png", "bgPos": "Repeat", "bgPivotX": 1, "__bgPos": placement}
    (layer,) = read(write_ldtk(tmp_path, levels=[ldtk_level("One") | keys])).layers
    found = [(item.kind.region.rect, item.centre) for item in layer.items]
    assert found == [((28, 0, 36, 16), (18, 8)), ((0, 0, 64, 16), (68, 8))]


def test_a_project_from_before_ldtk_0_8_reads_as_a_new_one(tmp_path):
    def contents(grid, values, hero, hero_definition):
        level = ldtk_level(
            "One",
            ldtk_layer(
                "Things", "Entities", entityInstances=[{"__identifier": "Hero", "px": [40, 64], "defUid": 3} | hero]
            ),
            ldtk_layer("Grid", "IntGrid", **grid),
        )
        definitions = {"layers": [{"uid": 1, "intGridValues": values}], "entities": [{"uid": 3} | hero_definition]}
        source = read(write_ldtk(tmp_path, definitions=definitions, levels=[level]))
        items = [item for layer in source.layers for item in layer.items]
        return source.player_height, [(each.kind.labels.names, each.kind.region, *each[1:]) for each in items]

    size = {"width": 16, "height": 24}
    new = contents(
        {"intGridCsv": [0] * 33 + [1, 2] + [0] * 5},
        [{"value": 1, "identifier": "Dirt"}, {"value": 2, "identifier": "Spikes"}],
        size | {"__pivot": [0.5, 1], "__tile": {"tilesetUid": 7, "x": 16, "y": 0, "w": 16, "h": 16}},
        {},
    )
    old = contents(
        {"intGrid": [{"coordId": 33, "v": 0}, {"coordId": 34, "v": 1}]},
        [{"identifier": "Dirt"}, {"identifier": "Spikes"}],
        {"__tile": {"tilesetUid": 7, "srcRect": [16, 0, 16, 16]}},
        size | {"pivotX": 0.5, "pivotY": 1},
    )
    assert old == new
    assert [(names[0], centre) for names, _, centre, *_ in new[1]] == [
        ("Dirt", (24, 72)),
        ("Spikes", (40, 72)),
        ("Hero", (40, 52)),
    ]

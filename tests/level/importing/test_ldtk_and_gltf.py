"""LDtk's projects, and Blender's scenes."""

import json

import numpy as np
import pygltflib
import pytest
import shapely
import trimesh
from PIL import Image
from pytest import approx

from sandbox import LevelError, Simulation, load_level, screenshot
from sandbox.level.importing.builders.level_draft import SpawnFinder
from tests.helpers import IDLE, body, hold
from tests.level.importing.map_writers import grid, ldtk_layer, ldtk_level, write_ldtk
from tests.level.importing.rendering import render_with_bendbox

VALUES = ldtk_layer(
    "Map", "IntGrid", intGridCsv=np.ravel(grid("........", "...22...", ".3......", ".3...4.5", "11111111")).tolist()
)
NAMES = ("dirt", "one_way", "ladder", "lava", "water")


def entity(name, x, y, **fields):
    instances = [{"__identifier": key, "__value": value} for key, value in fields.items()]
    return {
        "__identifier": name,
        "px": [x, y],
        "__pivot": [0.5, 1],
        "width": 12,
        "height": 14,
        "fieldInstances": instances,
    }


def test_intgrid_names_and_entities(bendbox, tmp_path):
    entities = [entity("Player", 56, 40), entity("Mob", 104, 64, patrol=[{"cx": 7, "cy": 3}]), entity("Sign", 8, 64)]
    path = write_ldtk(
        tmp_path,
        NAMES,
        levels=[ldtk_level("One", ldtk_layer("Entities", "Entities", entityInstances=entities), VALUES)],
    )
    found = json.loads(bendbox("import", path, "-o", tmp_path / "level.json", "--json").stdout)
    assert [(each["name"], each["role"], each.get("cells"), each.get("objects")) for each in found["layers"]] == [
        ("Map", "solid", 14, None),
        ("Entities", "spawn", None, 3),
    ]
    assert found["layers"][0]["roles"] == {"solid": 8, "one_way": 2, "ladder": 2, "hazard": 1, "ignore": 1}
    assert 'Left out of "Entities": "Sign".' in found["notes"]
    layout = load_level(path).layout
    assert layout.spawn == approx((-0.5, 1))
    assert [(each.at, each.path) for each in layout.objects if each.kind == "enemy"] == [
        ((2.5, 1.4375), ((3.5, 1.4375),))
    ]


def test_a_tileset_numbered_0_keeps_its_tags(bendbox, tmp_path):
    tiles = ldtk_layer("Things", "Tiles", gridTiles=[{"px": [0, 0], "src": [0, 0], "t": 0}]) | {"__tilesetDefUid": 0}
    path = write_ldtk(tmp_path, NAMES, levels=[ldtk_level("One", tiles, VALUES)])
    project = json.loads(path.read_text())
    project["defs"]["tilesets"][0] |= {"uid": 0, "enumTags": [{"enumValueId": "Spikes", "tileIds": [0]}]}
    path.write_text(json.dumps(project))
    found = json.loads(bendbox("import", path, "-o", tmp_path / "level.json", "--json").stdout)
    assert found["layers"][1]["roles"] == {"hazard": 1}


def test_worlds_and_separate_files(bendbox, tmp_path):
    (tmp_path / "two.ldtkl").write_text(json.dumps(ldtk_level("Two", VALUES)))
    apart = ldtk_level("Two") | {"layerInstances": None, "externalRelPath": "two.ldtkl"}
    path = write_ldtk(
        tmp_path,
        NAMES,
        levels=[],
        worlds=[{"identifier": "Up", "levels": [ldtk_level("One")]}, {"identifier": "Down", "levels": [apart]}],
    )
    assert load_level(path).name == "One"
    for name in ("two", "Down/Two"):
        assert (
            json.loads(bendbox("import", path, "--level", name, "-o", tmp_path / "a.json", "--json").stdout)["layers"][
                0
            ]["cells"]
            == 14
        )
    (tmp_path / "world.bendbox.json").write_text('{"level": "Down/Too"}')
    with pytest.raises(LevelError, match='did you mean "Down/Two"'):
        load_level(path)


def test_tile_and_auto_layers_look_as_the_format_says(renderer, tmp_path, monkeypatch):
    def tile(column, row, tile_id, flip=0, alpha=1):
        return {"px": [16 * column, 16 * row], "src": [16 * tile_id, 0], "f": flip, "a": alpha}

    below, above = (
        [tile(column, 4, column % 4, column // 2) for column in range(8)],
        [tile(1, 4, 3, 1, 0.5), tile(2, 1, 0), tile(2, 1, 2, 2, 0.25)],
    )
    layers = [
        ldtk_layer("Shade", "AutoLayer", autoLayerTiles=above, __opacity=0.8, __pxTotalOffsetX=3),
        ldtk_layer("Tiles", "Tiles", gridTiles=below),
    ]
    path, expected = (
        write_ldtk(tmp_path, levels=[ldtk_level("One", *layers)]),
        np.full((80, 128, 3), (16, 32, 48), float),
    )
    sheet = np.asarray(Image.open(tmp_path / "tiles.png"))[..., :3]
    for tiles, opacity, shift in ((below, 1, 0), (above, 0.8, 3)):
        for each in tiles:
            part = sheet[:, each["src"][0] :][:, :16][:: -1 if each["f"] & 2 else 1, :: -1 if each["f"] & 1 else 1]
            under = expected[each["px"][1] :, each["px"][0] + shift :][:16, :16]
            under += (part - under) * each["a"] * opacity
    assert np.abs(render_with_bendbox(renderer, path, (128, 80), monkeypatch) - expected).max() <= 2


@pytest.fixture
def scene(tmp_path):
    """Written by trimesh, with the custom properties put in as Blender does."""
    parts = {
        "Cube": (trimesh.creation.box((20, 1, 6)), (5, -0.5, 0), {"solid": 1}),
        "Sphere": (trimesh.creation.icosphere(3, 2), (10, 3, 1.2), {"bendbox": "solid"}),
        "Ring": (trimesh.creation.annulus(1, 2, 1), (-2, 5, 0), {"bendbox": "solid"}),
        "Cube.001": (
            trimesh.creation.box((2, 0.5, 2)),
            (3, 4, 0),
            {"bendbox": "moving", "move": [0, 0, 2], "speed": 1},
        ),
        "Wall": (trimesh.creation.box((3, 3, 1)), (5, 1.5, 0), {"solid": False}),
        "Tree": (trimesh.creation.box((1, 4, 1)), (0, 2, -4), {}),
    }
    built = trimesh.Scene()
    for name, (mesh, at, _) in parts.items():
        mesh.visual.vertex_colors = (0, 0, 255) if name == "Cube.001" else (200, 200, 200)
        built.add_geometry(mesh, node_name=name, transform=trimesh.transformations.translation_matrix(at))
    file = pygltflib.GLTF2.load_from_bytes(built.export(file_type="glb"))
    for node in file.nodes:
        node.extras = parts[node.name][2] if node.name in parts else {}
    file.nodes.append(pygltflib.Node(name="Empty", translation=[1, 0.5, 0], extras={"role": "spawn"}))
    file.scenes[0].nodes.append(len(file.nodes) - 1)
    file.save_binary(tmp_path / "scene.glb")
    return tmp_path / "scene.glb"


def test_a_scenes_colliders_are_its_outlines_on_the_plane_of_play(scene):
    level = load_level(scene)
    truth = (
        shapely.box(-10, -1, 10, 0)
        | shapely.Point(5, 3).buffer(1.6)
        | (shapely.Point(-7, 5).buffer(2) - shapely.Point(-7, 5).buffer(1))
    )
    assert level.layout.ground_shape.symmetric_difference(truth).area < 0.2
    assert {each.id: each.z for each in level.layout.objects if each.kind == "scenery"}["Tree"] == 4
    last = hold(Simulation(level), IDLE, 120)[-1]
    assert (last.player.at, body(last, "Cube.001")["at"]) == (approx((-4, 0)), approx((-2, 5)))


def test_each_node_is_drawn_alone_and_where_it_is(scene):
    shots = [
        screenshot(scene, tick=tick, params={"camera.mode": "side"}, size=(480, 320), view="scene") for tick in (0, 240)
    ]
    blue = [np.argwhere((np.asarray(each) < (90, 90, 256)).all(2) & (np.asarray(each)[..., 2] > 150)) for each in shots]
    width = np.ptp(blue[0][:, 1])
    assert np.ptp(blue[0][:, 0]) == approx(width / 4, abs=2)
    assert blue[0].mean(0) - blue[1].mean(0) == approx((width, 0), abs=2)


def test_a_misspelt_role_is_reported(bendbox, scene, tmp_path):
    file = pygltflib.GLTF2.load(scene)
    next(each for each in file.nodes if each.name == "Tree").extras = {"bendbox": "hazzard"}
    file.save_binary(scene)
    entities = ldtk_layer("Things", "Entities", entityInstances=[entity("Thing", 8, 8, bendbox="hazzard")])
    for path in (scene, write_ldtk(tmp_path, NAMES, levels=[ldtk_level("One", entities, VALUES)])):
        stderr = bendbox("import", path, "-o", tmp_path / "level.json").stderr
        assert '"hazzard", which is no role; did you mean "hazard"?' in stderr


def test_the_levels_of_a_project_share_the_scale_of_its_player(bendbox, tmp_path):
    tall = ldtk_layer("Things", "Entities", entityInstances=[entity("Player", 56, 40) | {"height": 27}])
    path = write_ldtk(tmp_path, NAMES, levels=[ldtk_level("One", tall, VALUES), ldtk_level("Two", VALUES)])
    for name in ("One", "Two"):
        assert (
            "A metre is 30 pixels" in bendbox("import", path, "--level", name, "-o", tmp_path / f"{name}.json").stdout
        )


def test_a_guessed_spawn_is_neither_sealed_in_nor_on_an_enemys_path():
    ground = [shapely.box(0, 0, 6, 4) - shapely.box(0.5, 1, 5.5, 3), shapely.box(6, 0, 20, 5)]
    assert SpawnFinder(ground, [], [], (0, 0, 20, 10)).safe_position() == (1.5, 4)
    assert SpawnFinder(ground, [], [], (0, 0, 20, 10)).safe_position([shapely.box(0, 4, 6, 5)]) == (7.5, 5)

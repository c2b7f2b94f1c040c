"""The Map page, driven as a user would."""

import json

import numpy as np
import pygame
import pytest
import trimesh
from PIL import ImageColor

from sandbox.analysis.lint import lint
from sandbox.app.gui.overlays.status import describe_hovered
from sandbox.app.play.pytest_snippet import screenshot_test_source
from sandbox.app.project.map_overrides import write_overrides
from sandbox.level.files.errors import LevelError
from sandbox.level.files.paths import LEVELS
from sandbox.level.loading import conversion_of, load_level
from tests.cli.test_world_option import two_rooms
from tests.level.importing.map_writers import cells, grid, objects, write_tiled
from tests.level.importing.roles.layouts import FLOOR, tile_sheet, tiles

SIZE = (900, 640)
POOL = "Things: Pool"


@pytest.fixture
def pool_map(tmp_path):
    """The pool is from [1, 1] to [3, 2] m."""
    pool = {"type": "Pool", "x": 80, "y": 48, "width": 32, "height": 16}
    things = objects("Things", {"type": "Spawn", "x": 24, "y": 64, "point": True}, pool)
    return write_tiled(tmp_path, cells("Ground", grid(*["........"] * 4, "11111111")), things)


def click(driver, *names):
    for name in names:
        driver.click(*driver.app.gui.panel.centres[name])
        driver.frames(2)


def opened(start, path):
    driver = start(path, SIZE)
    if not driver.app.ui.map_page_open:
        driver.choose("Tools/Map")
    return driver


def hazard_count(driver):
    return driver.app.session.level.layout.role_count("hazard")


def test_rows_outline_their_items_and_are_found_by_position(pool_map):
    load_level(pool_map)
    report = conversion_of(pool_map).report
    ground, pool = report.find("Ground"), report.find(POOL)
    assert (ground.count, ground.roles, pool.count, pool.roles) == (8, ("solid",), 1, ("ignore",))
    assert np.linalg.norm(np.diff(ground.edges, axis=1), axis=2).sum() == pytest.approx(18)  # one 8 by 1 m outline
    assert {*map(tuple, pool.edges.reshape(-1, 2).tolist())} == {(1, 1), (3, 1), (3, 2), (1, 2)}
    assert [report.rows_at(at) for at in ((2, 1.5), (0, 0.5), (0, 4))] == [[pool], [ground], []]


def test_each_role_that_acts_has_one_outline(pool_map):
    pool_map.with_name("map.bendbox.json").write_text(json.dumps({"roles": {POOL: "hazard"}}))
    load_level(pool_map)
    edges = conversion_of(pool_map).report.edges_by_role
    bounds = {role: [*each.min((0, 1)), *each.max((0, 1))] for role, each in edges.items() if role != "spawn"}
    assert (bounds, len(edges["solid"])) == ({"solid": [-4, 0, 4, 1], "hazard": [1, 1, 3, 2]}, 4)


def test_only_one_key_is_rewritten(tmp_path):
    path = tmp_path / "map.bendbox.json"
    write_overrides(path, "", {("roles", "A"): "coin", ("roles", "B"): "goal"})
    assert path.read_text() == '{\n  "roles": {\n    "A": "coin",\n    "B": "goal"\n  }\n}\n'
    text = b'// mine\r\n{"Roles": {"water": "coin" /* why */}, "scale": 16.0}'
    path.write_bytes(text)
    write_overrides(path, "", {("roles", "Water"): "hazard", ("level",): None})
    assert path.read_bytes() == text.replace(b"coin", b"hazard")
    for broken in ('{"roles": ', '{"roles": []}', '{"scale": 1 "level": "A"}'):
        path.write_text(broken)
        with pytest.raises(LevelError):
            write_overrides(path, "", {("roles", "Water"): "hazard"})
        assert path.read_text() == broken


@pytest.mark.long
def test_a_role_changes_at_once_and_can_be_undone(start, pool_map, monkeypatch):
    driver, file = opened(start, pool_map), pool_map.with_name("map.bendbox.json")
    click(driver, f"role {POOL}", "choose hazard")
    assert (hazard_count(driver), json.loads(file.read_text())) == (1, {"roles": {POOL: "hazard"}})
    file.write_text(file.read_text().replace("{\n", "{\n  // from outside\n", 1))
    click(driver, f"reset {POOL}")
    assert hazard_count(driver) == 0
    driver.tap("z", mod=pygame.KMOD_CTRL)
    driver.frames(2)
    assert hazard_count(driver) == 1
    assert "// from outside" in file.read_text()

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("sandbox.level.files.text_file.save_bytes", refuse)
    click(driver, f"reset {POOL}")
    assert "map.bendbox.json cannot be written: Permission denied" in driver.notice_text
    assert hazard_count(driver) == 1


@pytest.mark.long
def test_an_ignored_item_is_outlined_under_the_bend_and_a_click_finds_its_row(start, pool_map):
    driver = opened(start, pool_map)
    driver.app.ui.map_selection = None

    def edge_color():
        x, y = np.round(driver.pixel_of((2, 2))).astype(int)
        return driver.image()[y, x].tolist()

    driver.point(*driver.app.gui.panel.centres[f"row {POOL}"])
    assert edge_color() == pytest.approx([255, 255, 255], abs=8)
    driver.click(*driver.pixel_of((2, 1.5)))
    driver.frames(2)
    assert driver.app.ui.map_selection == POOL
    assert edge_color() == pytest.approx([255, 200, 87], abs=8)


@pytest.mark.long
def test_the_level_the_world_and_the_scale(start, tmp_path):
    driver = opened(start, two_rooms(tmp_path))
    session = driver.app.session
    click(driver, "Level", "level East")
    assert session.level.layout.has_goal
    click(driver, "Whole world")
    assert session.level.layout.width == 16
    assert '"world": true' in session.recording().to_json()
    assert screenshot_test_source(session, "split", tmp_path / "run.json").endswith("world=True)")
    click(driver, "Scale")
    driver.type("8", "RETURN")
    driver.frames(8)
    assert session.level.layout.width == 32
    assert json.loads(session.files.level_params_path.read_text()) == {"level": "East", "world": True, "scale": 8}
    driver.app.open(LEVELS / "meadow.json")
    driver.frames(2)
    assert "map" not in driver.app.gui.panel.pages()
    assert not driver.app.ui.map_page_open


@pytest.mark.long
def test_a_doubt_opens_the_page_and_one_click_settles_it(start, tmp_path):
    unknown = [{"type": "Wibble", "x": x, "y": 48, "width": 16, "height": 16} for x in (32, 56, 80, 104)]
    things = objects("Things", {"type": "Spawn", "x": 8, "y": 64, "point": True}, *unknown)
    path = write_tiled(tmp_path, cells("Ground", grid(*["........"] * 4, "11111111")), things)
    driver, key = start(path, SIZE), "Things: Wibble"
    ui, session = driver.app.ui, driver.app.session
    assert (ui.map_page_open, ui.map_selection) == (True, key)
    assert session.files.conversion.report.rows[0].classes[0].key == key
    place = driver.app.gui.panel.centres[f"role {key}"]
    click(driver, f"Make {key}")
    assert driver.app.gui.panel.centres[f"role {key}"] == place
    assert (session.level.layout.role_count("enemy"), driver.app.viewport.problems) == (4, [])
    click(driver, "Undo", f"Keep {key}")
    assert (session.level.layout.role_count("enemy"), driver.app.viewport.problems) == (0, [])


def test_a_warning_about_a_maps_object_gives_its_position_and_is_announced(start, pool_map):
    driver = opened(start, pool_map)
    driver.frames(30)
    driver.app.actions.maps.set_role(driver.app.session.files.conversion.report.find(POOL), "door")
    driver.frames(30)
    (warning,) = (each.message for each in lint(driver.app.session.level, None) if "door" in each.message)
    assert warning.endswith("(the door at [2, 1.5])")
    assert f"Warning: {warning}" in [each.text for each in driver.app.ui.notices]


def test_the_flat_view_outlines_a_doubted_item_and_names_it_by_its_layer_and_class(start, pool_map):
    driver = opened(start, pool_map)
    click(driver, "Whole map")
    driver.frames(60)
    driver.app.ui.map_selection = None
    driver.point(*driver.pixel_of((2, 1.5)))
    assert describe_hovered(driver.app.cursor.pick(), driver.app.session) == f"{POOL} (ignore)"

    def darkest_on_top_edge():
        x, y = np.round(driver.pixel_of((1.5, 2))).astype(int)
        return driver.image()[y - 2 : y + 3, x].max(1).min()

    outlined = darkest_on_top_edge()
    click(driver, f"Keep {POOL}")
    driver.app.ui.map_selection = None
    driver.point(*driver.pixel_of((2, 1.5)))
    assert darkest_on_top_edge() - 60 > outlined


def test_a_scenes_nodes_have_rows(tmp_path):
    scene = trimesh.Scene()
    for name, size, at in (("Ground", (8, 1, 2), (0, -0.5, 0)), ("Thing", (1, 2, 1), (2, 1, 0))):
        scene.add_geometry(trimesh.creation.box(size).apply_translation(at), node_name=name)
    scene.export(path := tmp_path / "scene.glb")
    write_overrides(tmp_path / "scene.bendbox.json", "", {("roles", "Thing"): "ignore"})
    load_level(path)
    (thing,) = (report := conversion_of(path).report).rows_at((2, 1))
    assert (thing.name, thing.roles, thing.overrides) == ("Thing", ("ignore",), ("Thing",))
    assert report.find("Ground").roles == ("solid",)
    assert "name" in report.find("Ground").reason


def test_a_row_of_one_tile_shows_it(start, tmp_path):
    path = write_tiled(
        tmp_path, tiles("Ground", FLOOR), tiles("Pool", "..W"), size=(16, 8), tileset=tile_sheet(tmp_path)
    )
    driver = opened(start, path)
    driver.frames(2)
    panel = np.asarray(driver.image())[:, :100, :3]
    assert (panel == ImageColor.getrgb("deepskyblue")).all(2).sum() > 15**2

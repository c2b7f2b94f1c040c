"""Tabs, resizing, the remembered layout, and the camera's framing."""

import json
from dataclasses import replace

import numpy as np
import pygame
import pytest
from PIL import Image
from pytest import approx

from sandbox.app.layout import Layout
from sandbox.app.platform.layout_file import LayoutFile
from sandbox.level.files.paths import LEVELS
from sandbox.sim.player.jump_physics import jump_arc
from sandbox.testing.screenshot import screenshot
from tests.helpers import pixels_of, thing

PLAIN = {"look.plain": True}
PAPER, BLUE = "#fbf9f4", "#0000ff"
BLUE_BOX = thing("platform", 3, 2, size=[1, 1], color=BLUE, id="box")


def drag_edge(driver, name, by):
    driver.frames(2)
    x, y = driver.app.gui.panel.centres[name]
    driver.point(x, y)
    assert driver.app.window.cursor_shape == pygame.SYSTEM_CURSOR_SIZEWE
    driver.button((x, y), True)
    driver.frames()
    driver.post(pygame.MOUSEMOTION, pos=(x + by, y), rel=(by, 0))
    driver.button((x + by, y), False)
    driver.frames(2)


@pytest.mark.long
@pytest.mark.parametrize("density", [1, 2])
def test_edges_follow_the_mouse_and_clicks_still_land(start, write_level, density):
    driver = start(write_level(BLUE_BOX, params=PLAIN), (1100, 460), density, render__quality="low")
    app, centres = driver.app, driver.app.gui.panel.centres
    driver.tap("TAB")
    driver.frames(2)
    slider = centres["bend.amount"][0]
    drag_edge(driver, "panel edge", 100)
    assert (app.viewport.left, centres["bend.amount"][0] > slider + 50) == (500, True)
    divider = app.viewport.scene_span[1]
    drag_edge(driver, "diagram edge", 60)
    assert pixels_of(driver.image(), PAPER)[:, 0].min() / density == approx(divider + 60, abs=2)
    assert app.session.level.params.camera.yaw == 0  # neither drag turned the camera
    driver.click(*pixels_of(driver.image(), BLUE).mean(0) / density)
    assert app.session.level.layout.name_of(app.ui.selected.object_index) == "box"
    driver.choose("View/Reset layout")
    assert (app.ui.layout, app.viewport.scene_span[1]) == (Layout(), divider - 36)


@pytest.mark.long
def test_the_editors_panels_resize_within_limits_and_leave_room_for_the_level(start, write_level):
    driver = start(write_level(params=PLAIN), (1000, 300), render__quality="low")
    viewport = driver.app.viewport
    driver.tap("e")
    drag_edge(driver, "panel edge", -200)
    drag_edge(driver, "properties edge", -90)
    assert (viewport.left, viewport.right) == (220, 600)
    drag_edge(driver, "panel edge", 700)
    assert (viewport.left, viewport.size[0]) == (400, 200)


@pytest.mark.parametrize(
    ("objects", "shown"),
    [
        ([], False),
        ([thing("ball", 2, 1), thing("goal", 9, 1)], False),
        ([thing("ball", 2, 1)], True),
        ([thing("bucket", 4, 1)], True),
    ],
)
def test_the_throw_lab_has_a_tab_only_where_it_applies_or_while_it_is_open(start, write_level, objects, shown):
    driver = start(write_level(*objects, params=PLAIN), (640, 200), render__quality="low")
    driver.tap("TAB")
    assert ("Throw lab" in driver.app.gui.panel.centres) == shown
    driver.tap("F7")
    assert (driver.app.ui.throw_lab_open, "Throw lab" in driver.app.gui.panel.centres) == (True, True)


def test_the_layout_is_remembered_and_two_windows_keep_each_others_changes():
    first, second = LayoutFile(), LayoutFile()
    first.save()
    assert not first.path.exists()
    first.layout.panel_width, second.layout.panes = 512, "scene"
    first.save((900, 600))
    second.save()
    assert LayoutFile().layout == Layout(panel_width=512, panes="scene", window_width=900, window_height=600)
    game = LayoutFile(enabled=False)
    game.save((700, 500))
    assert (game.layout.menu_bar, game.layout.panes, LayoutFile().window_size) == (False, "split", (900, 600))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'{"panel_width": 5', {}),
        (b"\xff\xfe\0", {}),
        (b"[]", {}),
        (b"[" * 50_000, {}),
        (b'{"panes": ["scene"], "menu_bar": 0, "panel_width": true, "diagram_fraction": NaN, "later": 1}', {}),
        (
            json.dumps({"panel_width": 10**400, "window_width": -3.5}).encode(),
            {"panel_width": 900, "window_width": 320},
        ),
    ],
    ids=["cut short", "not text", "a list", "nested", "wrong types", "out of range"],
)
def test_a_corrupt_layout_gives_defaults_and_is_replaced(content, expected):
    path = LayoutFile().path
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    file = LayoutFile()
    assert file.layout == Layout(**expected)
    file.layout.menu_bar = False
    file.save()
    assert LayoutFile().layout == replace(Layout(**expected), menu_bar=False)


def test_a_layout_that_cannot_be_written_is_no_error():
    folder = LayoutFile().path.parent
    folder.parent.mkdir(parents=True)
    folder.write_text("not a folder")
    LayoutFile().save((800, 600))
    assert LayoutFile().layout == Layout()


def test_a_saved_screenshot_is_the_headless_one_whatever_the_menu_bar_takes(start, write_level, tmp_path):
    driver = start(write_level(BLUE_BOX))
    driver.tap("p", "F2")
    session = driver.app.session
    expected = screenshot(session.portable_level, tick=session.simulation.tick, size=(480, 300))
    assert np.array_equal(np.asarray(Image.open(tmp_path / "captures/level-1.png")), np.asarray(expected))


def across_pane(driver, point):
    """Return where a point of the play plane is drawn, from 0 to 1 across and down the scene pane."""
    viewport = driver.app.viewport
    left, right = viewport.scene_span
    return (driver.pixel_of(point) - (left, viewport.top)) / (right - left, viewport.size[1])


@pytest.mark.parametrize("keys", [["TAB"], pytest.param(["v", "e"], marks=pytest.mark.long)])
def test_panels_hide_nothing_to_either_side(start, write_level, keys):
    driver = start(write_level(params=PLAIN), (1280, 720), render__quality="low")
    driver.app.ui.layout.menu_bar = False
    driver.tap(*keys[:-1])
    driver.frames()
    before = across_pane(driver, (8, 0))[0]
    driver.app.ui.layout.menu_bar = True
    driver.tap(keys[-1])
    assert driver.app.viewport.size[0] < 900
    assert across_pane(driver, (8, 0))[0] == approx(before, abs=0.002)


@pytest.mark.long
@pytest.mark.parametrize("name", ["meadow", "playground", "ruins", "keep", "buckets", "hills"])
def test_a_running_jump_is_on_screen_from_end_to_end_with_the_panel_and_the_diagram(start, name):
    driver = start(LEVELS / f"{name}.json", (1280, 720), render__quality="low", look__plain="true")
    driver.tap("TAB")
    assert driver.app.viewport.panes == "split"
    params = driver.app.session.level.params
    arc = jump_arc(params.player, held=True)
    reach, lead = arc[arc[:, 1] >= 0][-1, 0], params.camera.look_ahead * params.player.run_speed
    x, y = driver.frames().player.at
    # On landing, the take-off is a jump behind a player who is `lead` behind the middle of the view.
    for offset in (-reach - lead, reach + lead):
        assert np.abs(across_pane(driver, (x + offset, y)) - 0.5).max() < 0.4


@pytest.mark.parametrize(("size", "panes"), [((520, 700), "scene"), ((660, 700), "split"), ((520, 300), "split")])
def test_a_narrow_upright_window_leaves_out_the_diagram(start, write_level, size, panes):
    assert start(write_level(), size).app.viewport.panes == panes


def test_in_a_narrow_upright_window_one_press_shows_the_diagram_at_a_legible_size(start, write_level):
    driver = start(write_level(), (405, 720))
    driver.tap("v")
    driver.frames()
    assert (driver.app.viewport.panes, driver.app.viewport.view.density) == ("diagram", pytest.approx(1, abs=0.05))


@pytest.mark.parametrize("width", [320, 405, 620, 640, 700, 789])
def test_the_editors_panels_never_cover_the_level_or_each_other(start, write_level, width):
    driver = start(write_level(), (width, 500))
    driver.tap("e")
    viewport = driver.app.viewport
    assert viewport.panel_width + viewport.size[0] + viewport.properties_width == width
    assert viewport.size[0] >= min(200, width - 220)
    assert bool(viewport.properties_width) == (width >= 640)

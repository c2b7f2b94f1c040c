"""The whole application, driven by its own events into a framebuffer."""

import ctypes
import gc
import json
import sys
from unittest.mock import Mock

import numpy as np
import pygame
import pytest
from imgui_bundle import imgui
from OpenGL import GL
from PIL import Image
from pytest import approx

from benchmarks.endless import megabytes
from sandbox import Simulation, load_level, load_replay, screenshot
from sandbox.app.menus.action import Action
from sandbox.app.menus.keymap import actions_by_key
from sandbox.app.menus.table import ACTIONS
from sandbox.app.platform.window import Window, find_sdl, fit_to_desktop
from sandbox.app.viewport import MENU_BAR_HEIGHT
from sandbox.level.files.paths import LEVELS
from sandbox.testing.image_diff import compare_images
from tests.helpers import pixels_of, replace_in, thing
from tests.opengl import live_objects

BLUE_BOX = thing("crate", 3, 0.5, id="box", color="#0000ff")
PLAIN = {"look.plain": True}


def test_the_window_shows_what_a_screenshot_does(start, write_level):
    driver = start(write_level(BLUE_BOX), size=(480, 300 + MENU_BAR_HEIGHT))
    driver.app.session.clock.paused = True
    driver.frames()
    level, tick = driver.app.session.level, driver.app.session.simulation.tick
    expected = screenshot(level, tick=tick, size=(480, 300))
    above_hints = (0, 0, 480, 190)
    shown = Image.fromarray(driver.viewport_image())
    assert compare_images(expected.crop(above_hints), shown.crop(above_hints), 2).area == 0


def test_keys_go_by_scancode_whatever_the_layout(start, write_level):
    driver = start(write_level())
    driver.post(pygame.KEYDOWN, key=pygame.K_q, scancode=pygame.KSCAN_A, mod=0)  # AZERTY
    assert driver.frames(20).player.velocity[0] == -8
    driver.post(pygame.KEYDOWN, key=ord("\u0437"), scancode=pygame.KSCAN_P, mod=0)  # Russian
    driver.frames()
    assert driver.app.session.clock.paused


def test_a_key_held_when_focus_is_lost_does_not_stick(start, write_level):
    driver = start(write_level())
    driver.key("RIGHT")
    assert driver.frames(20).player.velocity[0] == 8
    driver.post(pygame.WINDOWFOCUSLOST)
    assert driver.frames(20).player.velocity[0] == 0


def test_a_tap_shorter_than_a_frame_still_jumps(start, write_level):
    driver = start(write_level())
    driver.tap("SPACE")
    assert driver.frames(3).player.at[1] > 0.3


def test_a_gamepad_plugged_in_while_playing_steers_and_lets_go_when_pulled(start, write_level):
    """With SDL's own virtual device, so that its real events are used."""
    driver, sdl = start(write_level()), find_sdl()
    sdl.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)
    pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    driver.frames(2)
    speeds = []
    for tilt in (0.1, 0.55, 1):
        sdl.SDL_JoystickSetVirtualAxis(pad, 0, int(32767 * tilt))
        speeds.append(driver.frames(15).player.velocity[0])
    assert speeds == approx([0, 4, 8])
    sdl.SDL_JoystickSetVirtualButton(pad, pygame.CONTROLLER_BUTTON_A, 1)
    assert driver.frames(10).player.at[1] > 1
    sdl.SDL_JoystickDetachVirtual(index)
    assert driver.frames(60).player.velocity == (0, 0)


def test_pause_step_slow_motion_and_restart(start, write_level):
    driver = start(write_level())
    driver.tap("p")
    tick = driver.frames(5).tick
    driver.tap("PERIOD", "PERIOD")
    assert driver.frames(5).tick == tick + 2
    driver.tap("l", "p")
    tick = driver.frames().tick
    assert driver.frames(20).tick - tick == approx(20, abs=1)
    driver.tap("r")
    assert driver.frames().tick <= 2


def test_next_level_goes_round_the_folder(start, write_level, tmp_path):
    write_level(file="b.json")
    (tmp_path / "params.json").write_text("{}")
    driver, titles = start(write_level(file="a.json")), []
    for _ in range(2):
        driver.tap("n")
        titles.append(driver.app.window.title)
    assert titles == ["b - Bendbox", "a - Bendbox"]


@pytest.mark.parametrize("panel", [False, True])
def test_on_a_dense_display_the_frame_fills_it_clicks_land_and_screenshots_keep_their_size(
    start, write_level, tmp_path, panel
):
    driver = start(write_level(BLUE_BOX, params=PLAIN), size=(800, 300), density=2)
    driver.tap("TAB" if panel else "v")  # either leaves the scene alone in the viewport
    driver.app.window.target.bind()
    GL.glClearBufferfv(GL.GL_COLOR, 0, np.float32([1, 0, 1, 1]))
    driver.frames()
    image = driver.image()
    assert not len(pixels_of(image, "#ff00ff"))
    assert pixels_of(image, "#ff6b57")[:, 0].mean() == approx(1200 if panel else 800, abs=2)
    driver.click(*(pixels_of(image, "#0000ff").mean(0) / 2).astype(int))
    assert driver.app.session.level.layout.name_of(driver.app.ui.selected.object_index) == "box"
    driver.tap("F2")
    assert Image.open(tmp_path / "captures/level-1.png").size == (400 if panel else 800, 300)


def test_at_a_fractional_density_no_pixel_keeps_what_it_had(start, write_level):
    driver = start(write_level(params=PLAIN), size=(701, 401), density=1.5)
    driver.tap("TAB", "v")
    target = driver.app.window.target
    target.bind()
    target.clear((1, 0, 1), target.size)
    driver.frames()
    assert not len(pixels_of(driver.image(), "#ff00ff"))


def test_text_input_is_on_only_in_a_field_so_that_an_input_method_leaves_the_keys_alone(start, write_level):
    driver, sdl = start(write_level(params=PLAIN), size=(700, 300)), find_sdl()
    driver.tap("TAB")
    assert not sdl.SDL_IsTextInputActive()
    driver.click(*driver.app.gui.panel.centres["Search parameters"])
    driver.frames(2)
    assert sdl.SDL_IsTextInputActive()
    driver.tap("RETURN")
    driver.frames(2)
    assert not sdl.SDL_IsTextInputActive()


@pytest.mark.parametrize(("desktop", "size"), [((1920, 1080), (1280, 720)), ((1280, 720), (1088, 612))])
def test_a_window_is_fitted_to_a_small_desktop(desktop, size):
    assert fit_to_desktop((1280, 720), desktop) == size


def test_the_window_asks_sdl_for_the_size_of_its_drawable(monkeypatch):
    """No display here is dense, so SDL's answer is a stand-in."""

    def drawable_size(_window, width, height):
        width._obj.value, height._obj.value = 1600, 600

    sdl = Mock(SDL_GL_GetCurrentWindow=lambda: 1, SDL_GL_GetDrawableSize=drawable_size)
    monkeypatch.setattr("sandbox.app.platform.window.find_sdl", lambda: sdl)
    monkeypatch.setattr("sandbox.app.platform.window.open_window", lambda _title, size, for_vr: Mock(size=size))
    window = Window((800, 300))
    assert (window.size, window.pixels) == ((800, 300), (1600, 600))


def test_the_inspector_shows_a_clicked_bodys_live_state_and_the_uniforms(start, write_level):
    from sandbox.app.gui.overlays.inspector import describe_body

    path = write_level(BLUE_BOX | {"velocity": [2, 0], "friction": 0}, params=PLAIN | {"ring.radius": 9})
    driver = start(path, size=(900, 400))
    driver.tap("i")
    driver.click(*pixels_of(driver.image(), "#0000ff").mean(0).astype(int))
    app, snapshot = driver.app, driver.frames(30)
    facts = describe_body(app.ui.selected, app.session.level, snapshot)
    assert (facts["body"], facts["at, m"][0]) == ("box", approx(3 + 2 * snapshot.tick / 120))
    assert app.renderer.uniforms["radius"] == 9
    write_level(params=PLAIN)
    driver.frames(2)
    assert app.ui.selected is None


def test_the_side_view_gives_coordinates_an_arc_and_play_from_here(start, write_level):
    driver = start(write_level(thing("coin", 12, 5, color="#0000ff", radius=0.6), params=PLAIN), size=(900, 400))
    driver.tap("m")
    x, y = pixels_of(driver.image(), "#0000ff").mean(0).round().astype(int)
    driver.point(x, y)
    assert driver.app.cursor.snapped_position == (12, 5)
    scale = 900 / 64 / 1.08
    assert y - pixels_of(driver.image(), "#d6249f")[:, 1].min() == approx(2.4 * scale, abs=2)
    driver.tap("x")
    assert pygame.scrap.get_text() == "[12, 5]"
    driver.post(pygame.MOUSEWHEEL, x=0, y=5)
    driver.frames(2)
    assert driver.app.cursor.snapped_position == (12, 5)
    driver.tap("RETURN")
    assert (driver.frames().player.at, driver.app.viewport.side_view) == (approx((12, 5), abs=0.1), False)


def test_dragging_looks_round_from_the_centre(start, write_level):
    driver = start(write_level(thing("crate", 16, 2, color="#0000ff"), params=PLAIN | {"physics.gravity": 0}))
    driver.tap("c", "v")
    assert not len(pixels_of(driver.image(), "#0000ff"))
    driver.post(pygame.MOUSEBUTTONDOWN, pos=(50, 100), button=1)
    driver.point(410, 100, moved=(360, 0))
    assert pixels_of(driver.image(), "#0000ff")[:, 0].mean() == approx(240, abs=2)


def test_a_slider_changes_play_and_control_s_saves_it(start, write_level, tmp_path):
    driver = start(write_level(), size=(900, 500))
    driver.tap("TAB")
    centres = driver.app.gui.panel.centres
    driver.click(*centres["Search parameters"])
    driver.post(pygame.TEXTINPUT, text="top speed along")
    driver.tap("r")  # typed, so it does not restart
    assert driver.frames(2).tick > 12
    assert driver.app.gui.panel.matches() == {"player": ["player.run_speed"]}
    driver.click(*np.add(centres["player.run_speed"], (58, 0)))
    speed = driver.app.session.level.params.player.run_speed
    assert 17 < speed <= 20
    driver.key("RIGHT")
    assert driver.frames(30).player.velocity[0] == speed
    driver.tap("s", mod=pygame.KMOD_CTRL)
    assert load_level(tmp_path / "level.json").params.player.run_speed == speed
    driver.click(*centres["reset player.run_speed"])
    assert driver.app.session.level.params.player.run_speed == 8


def test_a_recorded_run_replays_to_the_same_hash(start, write_level, tmp_path):
    path = write_level(BLUE_BOX)
    driver = start(path, player__run_speed="5")
    driver.key("RIGHT")
    driver.frames(40)
    replace_in(path, '"width": 64', '"width": 60')
    driver.tap("SPACE")
    driver.frames(30)
    driver.tap("p", "F3")
    replayed = Simulation(load_level(path)).run(replay=load_replay(tmp_path / "captures/level-1.json"))
    assert replayed.hash == driver.frames().hash


@pytest.mark.parametrize(
    ("file", "good", "edited", "line"),
    [("shaders/sky.frag", "1.12", "0.30", "vec3 above"), ("bends/mine.glsl", "p * 1.0", "p * vec3(1, 2, 1)", "return")],
)
def test_a_shader_reloads_and_a_broken_one_leaves_the_last_good_frame(
    start, write_level, tmp_path, file, good, edited, line
):
    (tmp_path / "bends").mkdir()
    (tmp_path / "bends/mine.glsl").write_text("vec3 bend(vec3 p) {\n    return p * 1.0;\n}\n")
    driver = start(write_level(params={"bend.kind": "mine"}), size=(640, 400))
    driver.tap("p")
    driver.frames(2)
    first, path = driver.image(), tmp_path / file
    replace_in(path, good, edited)
    driver.frames()
    second = driver.image()
    assert (first != second).any(2).mean() > 0.05
    replace_in(path, edited, "oops")
    driver.frames(2)
    number = next(number for number, text in enumerate(path.read_text().splitlines(), 1) if line in text)
    assert str(driver.app.viewport.problems[0]).startswith(f"{file}:{number}:")
    assert (driver.image()[140 + MENU_BAR_HEIGHT :] == second[140 + MENU_BAR_HEIGHT :]).all()
    assert (driver.viewport_image()[20] != second[20 + MENU_BAR_HEIGHT]).any(1).mean() > 0.9
    replace_in(path, "oops", good)
    driver.frames(2)
    assert (driver.image() == first).all()


def test_a_shader_broken_at_the_start_shows_the_banner_until_fixed(start, write_level, tmp_path):
    replace_in(tmp_path / "shaders/world.frag", "void main", "void void main")
    driver = start(write_level())
    driver.tap("i", "g", "m")
    driver.point(200, 200)
    assert "world.frag" in str(driver.app.viewport.problems[0])
    replace_in(tmp_path / "shaders/world.frag", "void void", "void")
    driver.frames(2)
    assert not driver.app.viewport.problems
    assert len(np.unique(driver.image())) > 100


def test_every_key_works_with_everything_open_and_side_buttons_do_no_harm(start, write_level):
    driver = start(write_level(BLUE_BOX), size=(900, 500))
    driver.click(300, 250, button=7)
    for chosen in [each for each in ACTIONS * 2 if each.keys and each.keys[0] not in ("Ctrl+Q", "Escape")]:
        chosen.run_from_key(driver.app.actions)
        driver.frames()
    assert (driver.app.ui.running, driver.app.viewport.problems, GL.glGetError()) == (True, [], GL.GL_NO_ERROR)


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="It reads its memory from /proc.")
def test_memory_and_opengl_objects_stay_flat_over_a_thousand_reloads(start, write_level, tmp_path, request):
    driver, readings = start(write_level(), size=(160, 100), render__quality="low"), []
    driver.app.session.rewinder.timeline.budget = 1_000_000  # bytes; so that it is full before the first reading
    driver.app.freeze_heap()  # as the real one does; among pytest's many objects, garbage waits far longer
    request.addfinalizer(gc.unfreeze)
    for number in range(1, 1001):
        width = 1 + number % 150 / 100  # the last 1,024 shapes are remembered, which would pass for a leak
        write_level(thing("platform", 3, 2, size=[width, 1], path=[[3, 4]]), thing("crate", -3, 0.5 + number / 1e4))
        (tmp_path / "params.json").write_text(json.dumps({"ring.radius": 9 + number % 7, "player.mass": number}))
        if not number % 50:
            replace_in(tmp_path / "shaders/sky.frag", "void main() {", f"void main() {{ // {number}\n")
        driver.frames()
        assert driver.app.session.level.params.player.mass == number
        if number in (200, 1000):
            gc.collect()
            count = live_objects()
            ctypes.CDLL(None).malloc_trim(0)  # or pages that are free, but not yet given back, would count
            readings.append((count, megabytes()))
    (objects, memory), (later_objects, later_memory) = readings
    assert later_objects == objects
    assert later_memory - memory < 10, readings  # MB


def test_reloading_leaks_no_opengl_objects(start, write_level):
    driver, counts = start(write_level(params=PLAIN), size=(160, 100)), []
    for number in range(12):
        write_level(thing("platform", 3, 2, size=[1 + number / 20, 1], path=[[3, 4]]), params=PLAIN)
        driver.frames()
        counts.append(sum(bool(GL.glIsBuffer(name)) for name in range(1, 6000)))
    assert len(set(counts)) == 1


def test_a_key_cannot_be_given_two_handlers():
    with pytest.raises(ValueError, match="the key K is taken"):
        actions_by_key([*ACTIONS, Action("Clash", print, ("K",))], editor_only=False)


@pytest.mark.parametrize("quality", ["medium", "high"])
def test_slow_frames_are_each_shown_whole_and_in_order_and_a_pause_at_once(start, write_level, quality):
    driver, drawn, shown = start(write_level(BLUE_BOX), render__quality=quality), [], []
    driver.app.window.swap_buffers = lambda _title: shown.append(driver.image().tobytes())
    driver.key("RIGHT")
    for _ in range(4):
        driver.frames(1, 1 / 20)
        drawn.append(driver.image().tobytes())
    driver.key("p")
    driver.frames(1, 1 / 20)
    assert len(set(drawn)) == 4
    assert shown == [*drawn, driver.image().tobytes()]


@pytest.mark.parametrize("size", [(1280, 720), (640, 360), (480, 800), (320, 200)], ids=str)
def test_the_help_and_a_dialog_stay_in_the_window_and_what_is_left_over_scrolls(start, write_level, size):
    driver = start(write_level(params={"look.plain": True}), size)
    driver.app.session.overrides.tune("player.jump_height", 3.0)
    driver.tap("h")
    driver.point(size[0] / 2, size[1] / 2)
    driver.post(pygame.MOUSEWHEEL, x=0, y=-1)
    driver.frames(2)
    driver.app.actions.files.request_quit()
    driver.frames(3)
    help_window, dialog = map(imgui.internal.find_window_by_name, ("help", "dialog"))
    assert (help_window.scroll.y > 0) == (size != (1280, 720))
    for each in (help_window, dialog):
        assert min(*each.pos, size[0] - each.pos.x - each.size.x, size[1] - each.pos.y - each.size.y) > 0


def test_an_idle_window_draws_few_frames_but_answers_a_key_or_a_save_at_once(start, tmp_path):
    path = tmp_path / "idle.json"
    path.write_text((LEVELS / "meadow.json").read_text(encoding="utf-8"), encoding="utf-8")
    driver = start(path, (320, 200))

    def drawn(seconds):
        return [driver.app.frame(1 / 32, may_skip=True) for _ in range(round(32 * seconds))]

    assert all(drawn(1.5))
    driver.tap("p")
    drawn(1.25)
    assert sum(drawn(1)) == 8
    driver.post(pygame.MOUSEMOTION, pos=(200, 100), rel=(1, 0))
    assert all(drawn(0.5))
    driver.tap("COMMA")  # which shows the trail
    drawn(1.25)
    assert (len(driver.app.viewport.view.trails), sum(drawn(1))) == (1, 8)
    replace_in(path, '"name": "Meadow"', '"name": "Another meadow"')
    assert all(drawn(0.5))

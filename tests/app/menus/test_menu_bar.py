"""The menu bar, the command palette and the help, through the window."""

import json

import pygame
import pytest
from pytest import approx

from sandbox.app.menus.action import Action
from sandbox.app.menus.keymap import actions_by_key
from sandbox.app.menus.search import COMMANDS, search
from sandbox.app.menus.table import ACTIONS, MENUS
from sandbox.state import TICK_RATE
from tests.helpers import thing

PLAIN = {"look.plain": True}
CTRL = pygame.KMOD_LCTRL


@pytest.fixture
def driver(start, write_level):
    return start(write_level(thing("crate", 3, 0.5), params=PLAIN), size=(640, 480), render__quality="low")


def labels(query):
    return [match.command.action.label for match in search(query)]


def type_command(driver, text, *keys):
    """Open the palette and type with no frame between, as a quick typist does."""
    driver.key("p", mod=CTRL)
    driver.key("p", pygame.KEYUP)
    driver.type(*text, *keys)
    driver.frames(8 + 2 * len(keys))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("restart", "Restart"),
        ("STEP b", "Step back"),
        ("wrfrm", "Wireframe"),
        ("fsv", "Flat side view"),
        ("vr left", "Snap turn left"),
        ("cyan", "Next stereo mode"),
        ("layout reset", "Reset layout"),
    ],
)
def test_the_search_finds_words_letters_initials_menus_and_help(query, first):
    assert labels(query)[0] == first


def test_every_action_is_listed_and_is_found_by_its_own_label():
    assert labels("") == [each.label for each in ACTIONS]
    assert len({(each.menu, each.action.label) for each in COMMANDS}) == len(ACTIONS)
    assert [each.label for each in ACTIONS if each.label not in labels(each.label)[:2]] == []
    assert labels("(*[\\") == labels("zzzz") == []


def test_a_movement_key_cannot_be_an_action():
    with pytest.raises(ValueError, match="taken by movement"):
        actions_by_key([Action("Clash", print, ("D",), editor_only=True)], editor_only=True)


@pytest.mark.long
def test_a_menu_entry_runs_unless_it_is_disabled_and_the_click_stays_out_of_the_level(driver):
    app = driver.app
    driver.choose("Play/Pause")
    assert app.session.clock.paused
    driver.choose("Edit/Select all")
    assert not app.editor.selection
    driver.tap("ESCAPE", "e")
    driver.choose("Edit/Select all")
    assert len(app.editor.selection) == 2
    driver.choose("View")
    driver.click(*driver.pixel_of((0, 5)))
    assert len(app.editor.selection) == 2


@pytest.mark.long
def test_the_menus_have_every_action(start, write_level):
    driver = start(write_level(params=PLAIN), size=(900, 700), render__quality="low")
    for path in dict.fromkeys(each.menu.replace(" > ", "/") for each in COMMANDS):
        driver.choose(path)
        driver.tap("ESCAPE")
    paths = {f"{each.menu.replace(' > ', '/')}/{each.action.label}" for each in COMMANDS}
    assert paths | {*MENUS} <= driver.app.gui.menu_bar.centres.keys()


def test_the_palette_takes_every_key_typed_after_it_and_gives_the_keyboard_back(driver):
    app, before = driver.app, driver.frames(20).tick
    type_command(driver, "wireframe", "RETURN")  # as tools, these letters would restart and open the editor
    assert app.session.level.params.debug.wireframe
    assert (app.ui.command_palette_open, app.session.editing, app.session.simulation.tick > before) == (
        False,
        False,
        True,
    )
    driver.tap("f")
    assert not app.session.level.params.debug.wireframe
    type_command(driver, "", "RETURN")  # the last command is first
    assert app.session.level.params.debug.wireframe


@pytest.mark.long
def test_the_palette_is_driven_by_arrows_and_by_the_mouse(driver):
    palette, session = driver.app.gui.command_palette, driver.app.session
    type_command(driver, "only", "DOWN")
    assert palette.matches[palette.index].command.action.label == "Diagram only"
    driver.tap("RETURN")
    driver.frames(2)
    assert driver.app.ui.panes == "diagram"
    type_command(driver, "pause")
    driver.click(*palette.centres["Pause"])
    driver.frames(2)
    assert (session.clock.paused, driver.app.ui.command_palette_open) == (True, False)


def test_a_search_that_matches_no_command_goes_on_to_the_parameters(driver):
    type_command(driver, "quality", "RETURN")
    assert (driver.app.ui.panel_open, driver.app.ui.command_palette_open) == (True, False)
    assert "render.quality" in driver.app.gui.panel.matches()["render"]
    assert "player" not in driver.app.gui.panel.matches()


@pytest.mark.parametrize("way", ["escape", *(pytest.param(each, marks=pytest.mark.long) for each in ("click", "save"))])
def test_leaving_the_palette_runs_nothing(driver, way):
    driver.tap("TAB")
    type_command(driver, "pause")
    {
        "escape": lambda: driver.tap("ESCAPE"),
        "click": lambda: driver.click(600, 450),
        "save": lambda: driver.tap("s", mod=CTRL),
    }[way]()
    driver.frames(6)
    ui = driver.app.ui
    assert (ui.command_palette_open, ui.panel_open, driver.app.session.clock.paused) == (False, True, False)
    assert not driver.app.gui.wants_keyboard


@pytest.mark.long
def test_an_action_at_the_cursor_waits_for_a_click_or_for_escape(driver):
    driver.tap("m")
    driver.choose("Tools/Copy the cursor's position")
    assert "Click in the level" in driver.notice_text
    driver.tap("ESCAPE")
    assert (driver.notice_text, driver.app.viewport.side_view) == ("", True)
    driver.choose("Tools/Copy the cursor's position")
    driver.click(*driver.pixel_of((-8, 4)))
    assert json.loads(driver.notice_text.removeprefix("Copied ")) == approx([-8, 4], abs=0.25)
    type_command(driver, "playfrom", "RETURN")
    driver.click(*driver.pixel_of((10, 3)))
    assert driver.frames().player.at[0] == approx(10, abs=0.25)


@pytest.mark.long
def test_rewinding_from_the_menu_goes_back_a_second_or_to_the_start(driver):
    rewinder = driver.app.session.rewinder
    driver.frames(20, 1 / 15)
    driver.tap("p")
    tick = rewinder.tick
    for expected in (tick - TICK_RATE, 0):
        driver.choose("Play/Rewind one second")
        assert rewinder.tick == expected


@pytest.mark.long
def test_a_menu_reaches_an_action_whose_key_a_script_has_and_shows_the_other_key(start, write_level, write_scripts):
    write_scripts(gun='class Gun(Mechanic):\n    fire = button(["p", "tab"])')
    driver = start(write_level(params=PLAIN), size=(640, 480), render__quality="low")
    shown = {each.label: driver.app.keymap.shortcut(each) for each in ACTIONS}
    assert (shown["Pause"], shown["Parameter panel"], shown["Command palette"]) == ("Alt+P", "F10 then Tab", "Ctrl+P")
    type_command(driver, "pause", "RETURN")
    assert driver.app.session.clock.paused


@pytest.mark.long
def test_the_menu_bar_can_be_hidden_and_brought_back_and_a_game_has_none(driver, start):
    driver.choose("View/Menu bar")
    assert (driver.app.viewport.size, "Ctrl+P" in driver.notice_text) == ((640, 480), True)
    type_command(driver, "menubar", "RETURN")
    assert driver.app.viewport.size == (640, 456)
    game = start(driver.app.session.path, as_game=True)
    game.tap("p", mod=CTRL)
    assert (game.app.viewport.top, game.app.ui.command_palette_open, game.app.gui.menu_bar.centres) == (0, False, {})


@pytest.mark.parametrize("size", [pytest.param((1280, 720), marks=pytest.mark.long), (1000, 560)])
def test_both_pages_of_the_help_fit_without_scrolling(start, write_level, size):
    driver = start(write_level(params=PLAIN), size=size, render__quality="low")
    for key, page in (("h", "Keys in play"), ("e", "Keys in the editor")):
        driver.tap(key)
        driver.frames(3)
        assert (driver.app.gui.help.page, driver.app.gui.help.overflow) == (page, 0)


@pytest.mark.long
def test_paste_from_the_menu_lands_in_the_middle_of_the_view(start, write_level):
    driver = start(write_level(params=PLAIN), size=(1000, 480), render__quality="low")
    driver.tap("e")
    pygame.scrap.put_text(json.dumps(thing("crate", 20, 20)))
    driver.point(*driver.pixel_of((-6, 3)))
    driver.choose("Edit/Paste")
    assert driver.app.editor.edits.layout.objects[-1].at[0] == approx(0, abs=0.5)

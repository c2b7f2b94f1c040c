"""Cut, copy and paste, through the keys."""

import json
import subprocess

import pygame
import pytest
from pytest import approx

from sandbox.app.edits.scope import Placement
from tests.app.editor.editing import TEXT
from tests.app.editor.placing import GROUND, PLAIN, undoes_in_steps, written
from tests.app.test_window import display, play  # noqa: F401 - fixtures
from tests.helpers import thing


@pytest.fixture
def clipboard(monkeypatch):
    """Stands in for the system's clipboard, which is the last item."""
    texts = [""]
    monkeypatch.setattr(pygame.scrap, "put_text", texts.append)
    monkeypatch.setattr(pygame.scrap, "get_text", lambda: texts[-1])
    return texts


def test_a_cut_object_is_pasted_at_the_pointer_or_in_the_middle_of_the_view(edit, clipboard):
    editing = edit()
    editing.drag((-2, 3))
    editing.keys("x")
    assert clipboard[-1] == (
        '{\n  "objects": [\n    {"type": "coin", "at": [-2, 3], "radius": 0.5, "color": "#00ffff"}\n  ]\n}\n'
    )
    cut = editing.text
    editing.driver.point(*editing.pixel(-6.05, 4.3))
    editing.keys("v")
    assert (editing.objects[2].at, editing.app.editor.selection) == ((-6, 4.25), [2])
    assert undoes_in_steps(editing, cut)
    editing.driver.point(5, 300)
    editing.keys("v")
    assert editing.pixel(*editing.objects[3].at) - editing.origin == approx(
        [each / 2 for each in editing.app.viewport.size], abs=8
    )


def test_a_paste_before_the_scene_is_drawn_lands_at_the_player(edit, clipboard):
    editing = edit()
    driver, count = editing.driver, len(editing.objects)
    driver.tap("e")
    driver.app.ui.panes = "diagram"
    focus = driver.frames(2).focus
    clipboard.append('{"type": "coin", "at": [20, 9]}')
    driver.key("e")
    editing.keys("v")
    assert len(editing.objects) == count + 1
    assert editing.objects[-1].at == approx(focus, abs=0.25)


@pytest.mark.long
def test_what_cannot_be_pasted_or_copied_changes_nothing(edit, clipboard, monkeypatch):
    editing = edit()
    for text, message in (
        ("Dear Sam", "Cannot paste"),
        ('{"type": "zone", "at": [0, 0], "params": {"no": 1}}', '"no"'),
    ):
        clipboard.append(text)
        editing.keys("v")
        assert message in editing.driver.notice_text

    def refuse(_text):
        raise pygame.error("no clipboard")

    monkeypatch.setattr(pygame.scrap, "put_text", refuse)
    editing.keys("a", "x")
    assert ("Cannot copy: no clipboard" in editing.driver.notice_text, editing.text) == (True, TEXT)


@pytest.mark.long
def test_rows_are_pasted_as_tiles_and_copied_back(edit, clipboard):
    editing = edit()
    clipboard.append("#..\n###\n")
    editing.driver.point(*editing.pixel(-5.5, 4.5, GROUND))
    editing.keys("v", "c")
    assert (editing.app.editor.tool, len(editing.app.editor_input.tile_selection.tiles)) == ("select_tiles", 4)
    assert '"#..",\n' in clipboard[-1]


@pytest.mark.long
def test_a_paste_goes_into_the_group_being_edited_unless_it_would_hold_itself(edit, clipboard, write_level):
    placed = thing("group", 3, 0, name="g", mirrored=True)
    editing = edit(write_level(placed, thing("coin", -3, 2), groups={"g": [thing("crate", 0, 0.5)]}, params=PLAIN))
    editor = editing.app.editor
    for index in (2, 1):
        editor.set_scope([], [index])
        editing.keys("c")
        editor.set_scope([Placement(1)])
        editing.driver.point(*editing.pixel(1, 3))
        editing.keys("v")
    assert editor.edits.document.data["groups"]["g"][1:] == [thing("coin", 2, 3)]
    assert ("cannot hold itself" in editing.driver.notice_text, len(written(editing))) == (True, 3)


@pytest.mark.long
def test_objects_go_between_two_real_windows_and_a_text_editor(play, write_level):  # noqa: F811
    gate = [thing("switch", 2, 0.5, targets=["door"]), thing("door", 4, 1, id="door", notes="día")]
    source, target = write_level(*gate, floor=False, file="a.json"), write_level(gate[1], file="b.json")

    def saved(window, count):
        def has_them():
            window.do("key", "ctrl+s")
            return len(json.loads(target.read_text())["objects"]) == count

        window.until(has_them)
        return json.loads(target.read_text())["objects"]

    def clipboard(window):
        command = ["xclip", "-o", "-selection", "clipboard"]
        return subprocess.run(command, env=window.environment, capture_output=True, timeout=60, check=False).stdout

    first = play("edit", source)
    first.do("key", "ctrl+a", "ctrl+c")
    first.until(lambda: clipboard(first))
    assert json.loads(clipboard(first)) == {"objects": gate}
    second = play("edit", target)
    second.do("key", "ctrl+v")
    switch, door = saved(second, 4)[2:]
    assert (switch["targets"], door["id"], door["notes"]) == (["door 2"], "door 2", "día")
    command = ["xclip", "-quiet", "-selection", "clipboard"]
    with subprocess.Popen(command, env=second.environment, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as editor:
        try:
            editor.stdin.write(b'  {"type": "coin", "at": [1, 2]},  // a prize\n')
            editor.stdin.close()
            second.until(lambda: b"prize" in clipboard(second))
            second.do("key", "ctrl+v")
            assert saved(second, 5)[4]["type"] == "coin"
        finally:
            editor.kill()

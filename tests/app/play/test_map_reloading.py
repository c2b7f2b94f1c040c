"""Another editor's map in the running application."""

import json

import pygame

from tests.helpers import replace_in
from tests.level.importing.map_writers import write_tmx

LAYER = '<layer name="Ground" width="8" height="5"><data encoding="csv">' + "0," * 32 + "1,1,1,1,1,1,1,1</data></layer>"


def test_it_reloads_with_its_tilesets_is_not_edited_and_keeps_tuning_beside_it(start, tmp_path):
    path = write_tmx(tmp_path, LAYER)
    driver = start(path)
    driver.frames(30)
    replace_in(path, "0,1,1,", "1,1,1,")
    driver.frames(3)
    assert driver.app.session.level.layout.ground_shape.area == 9
    replace_in(tmp_path / "tiles.tsx", "</tileset>", '<tile id="0" type="spikes"/></tileset>')
    driver.frames(3)
    assert sum(each.kind == "hazard" for each in driver.app.session.level.layout.objects) == 9
    before = path.read_text()
    path.write_text(before[:-30])
    driver.frames(3)
    assert "XML is damaged" in str(driver.app.viewport.problems[0])
    path.write_text(before)
    driver.frames(3)
    driver.tap("e")
    assert not driver.app.session.editing
    assert "bendbox import" in driver.notice_text
    driver.app.session.overrides.tune("player.jump_height", 4)
    driver.tap("s", mod=pygame.KMOD_CTRL)
    assert json.loads((tmp_path / "map.bendbox.json").read_text())["params"]["player"]["jump_height"] == 4
    assert (path.read_text(), driver.app.session.level.params.player.jump_height) == (before, 4)

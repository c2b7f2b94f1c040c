"""An enemy faces the way it moves, whatever it is drawn with."""

import numpy as np
import pytest
from PIL import Image

from sandbox import Simulation
from tests.helpers import draw, floor_level, thing

# A blue tetrahedron with a magenta one at its front, which is +z in the file.
SNOUT = """
v -1 0 -1 0 0 1\nv 1 0 -1 0 0 1\nv 0 2 -1 0 0 1\nv 0 1 0 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4
v -.4 .6 .3 1 0 1\nv .4 .6 .3 1 0 1\nv 0 1.4 .3 1 0 1\nv 0 1 1 1 0 1\nf 5 7 6\nf 5 6 8\nf 6 7 8\nf 7 5 8
"""


@pytest.fixture
def nose(renderer, make_level, tmp_path):
    """Pixels to the right and up from an enemy's blue body to its magenta nose, as it heads for a point."""
    sprite = Image.new("RGB", (8, 8), "blue")
    sprite.paste("magenta", (6, 0, 8, 4))
    sprite.save(tmp_path / "foe.png")
    (tmp_path / "foe.obj").write_text(SNOUT)

    def measure(direction, on_floor, **look):
        enemy = thing("enemy", 2, 2, size=[2, 2], path=[[2 + direction[0], 2 + direction[1]]], speed=1, **look)
        level = make_level(enemy, params={"bend.kind": "flat"}, **(floor_level() if on_floor else {}))
        image = draw(renderer, level, Simulation(level).run(10), size=(640, 360))
        red, green, blue = np.moveaxis(np.asarray(image)[..., :3].astype(int), -1, 0)
        vivid = blue > 3 * green + 30
        down, right = np.argwhere(vivid & (red > blue / 2)).mean(0) - np.argwhere(vivid & (red < blue / 4)).mean(0)
        return right, -down

    return measure


@pytest.mark.parametrize("on_floor", [False, True])
@pytest.mark.parametrize("direction", [-1, 1])
def test_a_sprite_is_mirrored_while_it_goes_left(nose, direction, on_floor):
    right, up = nose((direction, 0), on_floor, sprite={"image": "foe.png"})
    assert right * direction > 5
    assert up > 2


def test_a_sprite_that_is_drawn_facing_left_is_corrected_by_flip(nose):
    assert nose((-1, 0), False, sprite={"image": "foe.png", "flip": "x"})[0] > 5


@pytest.mark.parametrize("on_floor", [False, True])
@pytest.mark.parametrize("direction", [-1, 1])
def test_a_model_turns_its_front_the_way_it_goes(nose, direction, on_floor):
    assert nose((direction, 0), on_floor, model="foe.obj")[0] * direction > 5


def test_a_model_on_a_floor_turns_towards_the_viewer_and_away(nose):
    assert nose((0.3, 1), True, model="foe.obj")[1] > nose((0.3, -1), True, model="foe.obj")[1] + 5

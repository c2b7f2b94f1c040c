"""Guesses that rest on little are warned of, with the likely role; sound ones are not."""

import re

import numpy as np
import pytest

from tests.level.importing.map_writers import ldtk_layer, ldtk_level, objects, properties, write_ldtk
from tests.level.importing.roles.layouts import FLOOR, GOAL, START, Guess, box, tiles

GROUND = tiles("Ground", FLOOR)


def remedies(found):
    """Return the roles that the warnings suggest, by override key."""
    return dict(re.match(r'"(.*?)" has .*; give it (?:"(\w+)"|a role)', each).groups() for each in found.doubts)


TOUCHED = {"name": "flame", "properties": properties(collision=True)}
CASES = {
    "a lone marker, and no start": ([GROUND, GOAL, objects("A", box(2, 6, name="Robo"))], {"A": "spawn"}),
    "a floating object": ([GROUND, START, GOAL, objects("A", box(7, 3, type="Pin"))], {"A": None}),
    "two of them": ([GROUND, START, GOAL, objects("A", box(7, 3, type="Pin"), box(9, 3, type="Pin"))], {"A": "coin"}),
    "an emitter": ([GROUND, START, GOAL, objects("A", box(7, 3, name="meteor spawn"))], {"A": "enemy"}),
    "a door near the start": ([GROUND, START, objects("A", box(4, 6, name="Portal"))], {"A": "goal"}),
    "one pickup, and no goal": ([GROUND, START, objects("A", box(12, 6, name="Star"))], {"A": "goal"}),
    "a sensor marked as colliding": (
        [GROUND, GOAL, objects("A", box(1, 6, name="Player"), box(7, 6, **TOUCHED))],
        {"A: flame": "hazard"},
    ),
    "small obstacles": ([GROUND, START, GOAL, objects("Obstacles", box(7, 6))], {"Obstacles": "hazard"}),
    "a saw's path": ([GROUND, START, GOAL, objects("Moving", box(5, 5, 6, name="saw"))], {"Moving": None}),
    "flags everywhere": ([GROUND, START, tiles("Flags", "....*...*...*", "")], {"Flags": "checkpoint"}),
    "water": ([GROUND, START, GOAL, tiles("Water", "......WW", "")], {"Water": "hazard"}),
    "a bush in the ground's layer": (
        [tiles("Ground", ".....*...*", FLOOR), START, GOAL],
        {"Ground: sheet 112,0": "scenery"},
    ),
}


@pytest.mark.parametrize(("layers", "expected"), CASES.values(), ids=CASES)
def test_a_weak_guess_is_warned_of_until_the_user_answers(guess, layers, expected):
    assert remedies(guess(*layers)) == expected
    assert guess(*layers, overrides={key: role or "ignore" for key, role in expected.items()}).doubts == []


@pytest.mark.parametrize(
    "layer",
    [
        objects("A", box(7, 3, name="Torch"), box(9, 3, name="Note", properties=properties(says="Mind the gap"))),
        objects("A", box(7, 7, gid=8, name="Shrub")),
        objects("A", box(3, 0, 9, 6, name="Region")),
        tiles("Water", fill="W"),
        tiles("Blocks", ".....?", "....BBB", ""),
    ],
    ids=["a light and a message", "a picture", "a large area", "a flooded level", "a block on blocks"],
)
def test_a_sound_guess_is_not(guess, layer):
    assert guess(layer, GROUND, START, GOAL).doubts == []


def test_a_rare_int_grid_value_is_doubted_unless_its_name_is_known(tmp_path):
    values = np.zeros((5, 8), int)
    values[3:], values[2, 2], values[2, 5] = 1, 2, 3
    layer = ldtk_layer("Karte", "IntGrid", intGridCsv=values.ravel().tolist())
    found = Guess(write_ldtk(tmp_path, ("Erde", "Chain", "Brick"), levels=[ldtk_level("One", layer)]))
    assert remedies(found) == {"Karte: Chain": "scenery"}
    assert "has the role solid, but" in found.doubts[0]


def test_doubts_past_the_first_few_are_counted(guess):
    found = guess(GROUND, START, GOAL, objects("A", *(box(3 + x, 3, name=name) for x, name in enumerate("QRSTUVW"))))
    assert len(found.classifier.doubted) == 7
    assert found.doubts[4:] == ["3 more guesses are doubtful; the window's Map tab lists them all"]

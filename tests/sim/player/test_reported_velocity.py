"""A reported velocity is real movement: it is checked against the change of position."""

import numpy as np
import pytest
from pytest import approx

from sandbox import Command
from tests.helpers import IDLE, JUMP, RIGHT, UP, block, body, floor_level, hold, thing


def polygon(*points):
    return {"type": "platform", "points": list(points)}


WEDGE = [polygon([2, 0], [10, 0], [10, 4]), block(0, 3, 12, 4)]
FUNNEL = [polygon([1, 2], [9, 0], [9, 2]), polygon([1, -2], [9, -2], [9, 0])]
MOVING_PLATFORM = thing("platform", 0, 1, size=[20, 0.5], path=[[20, 1]], speed=2)
# The objects, the level's keys, what is held, and the player's velocity in the end if it is known.
SCENES = {
    "wedged under a ceiling": (WEDGE, {}, RIGHT, (0, 0)),
    "under a sloping ceiling": ([polygon([1, 2], [9, 0], [9, 2])], {}, RIGHT, (0, 0)),
    "at a wall": ([block(2, 0, 3, 3)], {}, RIGHT, (0, 0)),
    "at an immovable crate": ([thing("crate", 2, 0.5, mass=5000)], {}, RIGHT, (0, 0)),
    "at a crate against a wall": ([thing("crate", 2, 0.5, mass=0.05), block(3, 0, 4, 3)], {}, RIGHT, (0, 0)),
    "on a ladder under a ceiling": ([thing("ladder", 0, 3, size=[1, 6]), block(-2, 3, 2, 4)], {}, UP, (0, 0)),
    "on a ladder beside a wall": ([thing("ladder", 0.3, 9, size=[1, 18]), block(0.4, 0, 2, 20)], {}, UP, (0, 4.5)),
    "carried into a wall": ([MOVING_PLATFORM, block(1, 1.3, 2, 4)], {"spawn": [0, 1.25]}, IDLE, (0, 0)),
    "shoved by a platform": ([thing("platform", -2, 1, size=[1, 2], path=[[20, 1]], speed=3)], {}, IDLE, (3, 0)),
    "sliding down a cliff": ([polygon([-1, 60], [-1, 0], [29, 0])], {"spawn": [0, 59]}, IDLE, (10, -20)),
    "in a floor level's funnel": (FUNNEL, floor_level(), RIGHT, (0, 0)),
    "at a floor level's crate": ([thing("crate", 2, 0, mass=0.05), block(3, -3, 4, 3)], floor_level(), RIGHT, (0, 0)),
    "shoved on a floor level": (
        [thing("platform", -2, 0, path=[[20, 0]], size=[1, 2], speed=3)],
        floor_level(),
        IDLE,
        (3, 0),
    ),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_player_reports_how_they_move(simulate, scene):
    objects, keys, command, expected = SCENES[scene]
    run = hold(simulate(*objects, **keys), command, 240)[-40:]
    reported = np.array([each.as_dict()["player"]["velocity"] for each in run])
    moved = np.diff([each.player.at for each in run], axis=0) * 120
    assert moved.mean(0) == approx(expected, abs=0.02)
    assert reported[1:] == approx(moved, abs=0.02)


def test_a_wedged_player_is_hashed_by_the_controller_velocity(simulate):
    last = hold(simulate(*WEDGE), RIGHT, 240)[-1].player
    assert (last.velocity, last.controller_velocity) == ((0, 0), (8, 0))


def test_an_impact_reports_the_velocity_after_it(simulate):
    run = hold(simulate(block(3, 0, 4, 9)), RIGHT, 60)
    assert next(each for each in run if each.player.at[0] == approx(2.65)).player.velocity == (0, 0)


def test_corner_correction_is_not_reported_as_speed(simulate):
    run = hold(simulate(block(0.1, 2, 5, 3)), JUMP, 40)
    assert run[-1].player.at[0] < -0.2
    assert {each.player.velocity[0] for each in run} == {0}


@pytest.mark.parametrize("crowd", [0, 40])
def test_a_body_that_fell_asleep_drifting_reports_rest(simulate, crowd):
    others = [thing("ball", index - 20, 9) for index in range(crowd)]
    before, last = hold(
        simulate(thing("crate", 3, 0, id="box", velocity=[0.1, 0]), *others, **floor_level()), IDLE, 200
    )[-2:]
    assert body(last, "box")["at"] == body(before, "box")["at"]
    assert body(last, "box")["velocity"] == [0, 0]


def test_a_held_body_reports_its_own_movement_and_not_the_hands(simulate):
    simulation = simulate(thing("crate", 2, 3, id="box"), block(4, 0, 5, 9))
    run = [body(simulation.step(Command(grab=(2 + tick / 20, 3))), "box") for tick in range(60)]
    moved = np.diff([each["at"] for each in run], axis=0) * 120
    assert moved[[5, -1]] == approx(np.array([[6, 0], [0, 0]]), abs=0.01)
    assert np.array([each["velocity"] for each in run[1:]]) == approx(moved, abs=1e-6)

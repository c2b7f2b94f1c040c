import math
import random

import pytest
import shapely
from pytest import approx

from sandbox import Command, LevelError, Simulation
from tests.helpers import DOWN, IDLE, JUMP, LEFT, RIGHT, UP, block, body, floor_level, hold, thing


@pytest.fixture
def sail(simulate):
    return lambda *objects, **keys: simulate(*objects, **floor_level(**keys))


@pytest.mark.parametrize(
    ("command", "direction"),
    [
        (RIGHT, (1, 0)),
        (LEFT, (-1, 0)),
        (UP, (0, 1)),
        (DOWN, (0, -1)),
        (Command(up=True, left=True), (-(0.5**0.5), 0.5**0.5)),
        (Command(stick=(0.3, 0.4)), (0.3, 0.4)),
    ],
)
def test_the_player_is_steered_in_any_direction_at_the_run_speed(sail, command, direction):
    player = hold(sail(), command, 120)[-1].player
    speed = 8 * math.hypot(*direction)
    assert player.velocity == approx((8 * direction[0], 8 * direction[1]))
    assert math.hypot(*player.at) == approx(speed - speed**2 / (2 * 90), abs=0.04)
    assert math.remainder(player.heading - math.atan2(direction[1], direction[0]), math.tau) == approx(0, abs=0.01)


def test_nothing_falls_and_nothing_jumps(sail):
    last = hold(sail(thing("crate", 3, -40, id="box"), spawn=[1, -90]), JUMP, 240)[-1]
    assert (last.player.at, last.player.grounded, last.deaths, body(last, "box")["at"]) == ((1, -90), True, 0, [3, -40])


def test_a_dynamic_body_slows_by_the_drag(sail):
    simulation = sail(thing("ball", 0, 5, id="ball", velocity=[3, 4]), params={"physics.floor_drag": 0.5})
    assert math.hypot(*body(hold(simulation, IDLE, 240)[-1], "ball")["velocity"]) == approx(5 * math.exp(-1))


@pytest.mark.parametrize(
    ("command", "stop"), [(RIGHT, (2.65, 0)), (LEFT, (-2.65, 0)), (UP, (0, 2.65)), (DOWN, (0, -2.65))]
)
@pytest.mark.parametrize("speed", [8, 400])
def test_platforms_are_walls_from_every_side(sail, command, stop, speed):
    walls = block(3, -4, 3.1, 4), block(-3.1, -4, -3, 4), block(-4, 3, 4, 3.1), block(-4, -3.1, 4, -3)
    player = hold(sail(*walls, params={"player": {"run_speed": speed, "acceleration": 1e5}}), command, 120)[-1].player
    assert (player.at, player.velocity) == (approx(stop, abs=1e-6), approx((0, 0), abs=1e-6))


def test_the_player_slides_along_a_slanted_shore(sail):
    x, z = hold(sail({"type": "platform", "points": [[-9, -7], [9, 11], [-9, 11]]}), UP, 180)[-1].player.at
    assert x > 2
    assert (x + 2 - z) / 2**0.5 == approx(0.35, abs=1e-3)


@pytest.mark.parametrize(("command", "axis", "side"), [(RIGHT, 0, 1), (DOWN, 1, -1)])
def test_a_crate_is_pushed_at_the_push_speed(sail, command, axis, side):
    at = (2 * side, 0) if axis == 0 else (0, 2 * side)
    last = hold(sail(thing("crate", *at, id="box")), command, 200)[-1]
    assert body(last, "box")["velocity"][axis] * side == approx(3.5, abs=0.4)
    assert (body(last, "box")["at"][axis] - last.player.at[axis]) * side == approx(0.85, abs=0.03)


def test_a_loop_with_a_length_closes_both_ways_and_its_seam_is_like_anywhere_else(sail):
    def run(centre):
        objects = (
            thing("crate", centre, centre - 0.3, id="box"),
            thing("ball", centre + 0.2, centre + 1.4, id="ball"),
            thing("coin", centre, centre - 2),
        )
        last = hold(sail(*objects, width=20, length=20, spawn=[centre, centre - 4]), UP, 130)[-1]
        positions = [last.player.at, body(last, "box")["at"], body(last, "ball")["at"]]
        assert all(abs(value) <= 10 for position in positions for value in position)
        return [math.remainder(value - centre, 20) for position in positions for value in position], last.coins

    assert run(10) == (approx(run(0)[0], abs=1e-6), 1)


def test_walls_and_fences_stand_at_the_ends_in_z_only_with_a_length(sail):
    assert hold(sail(edges="walls", length=10), UP, 240)[-1].player.at == approx((0, 4.65))
    assert hold(sail(edges="respawn", length=10), DOWN, 120)[-1].deaths == 1
    assert hold(sail(edges="walls"), UP, 600)[-1].player.at[1] > 39


def test_hazards_checkpoints_enemies_springs_and_the_goal_work_on_a_floor(sail):
    course = thing("checkpoint", 0, 2), thing("enemy", 0, 6, range=0), thing("goal", 4, 2), thing("hazard", 9, 2)
    simulation = sail(*course, thing("spring", -9, 2, angle=180), params={"player.respawn_grace": 0})
    assert next(each for each in hold(simulation, UP, 100) if each.deaths).player.at == (0, 2)
    simulation.place((0, 2))
    assert (lambda last: (last.won, last.deaths))(hold(simulation, RIGHT, 140)[-1]) == (True, 2)
    simulation.place((-9, 2))
    assert hold(simulation, IDLE, 3)[-1].player.velocity[1] < -10


@pytest.mark.parametrize("seed", range(6))
def test_random_sailing_never_enters_land_and_replays_exactly(make_level, seed):
    rng = random.Random(seed)

    def somewhere(kind, **keys):
        return thing(kind, rng.uniform(-8, 8), rng.uniform(-8, 8), **keys)

    land = [somewhere("platform", size=[3, 1], angle=rng.uniform(0, 180)) for _ in range(7)]
    dynamic = [somewhere(kind) for kind in ("crate", "ball") * 9]
    level = make_level(
        *land,
        *dynamic,
        somewhere("zone", size=[6, 6], params={"player.run_speed": 20}),
        **floor_level(width=16, length=16),
    )
    simulation = Simulation(level)
    for _ in range(30):
        for each in hold(simulation, Command(stick=(rng.uniform(-1, 1), rng.uniform(-1, 1))), 30):
            assert level.layout.ground_shape.distance(shapely.Point(each.player.at)) > 0.35 - 0.002
    assert Simulation(level).run(replay=simulation.recording()).hash == simulation.snapshot.hash


def test_objects_stand_on_the_floor_and_scenery_on_the_land_under_it(make_level):
    objects = (
        block(0, 0, 4, 4, height=2),
        thing("scenery", 1, 1, height=3),
        thing("scenery", 9, 9, height=3),
        thing("crate", 7, 0, y=5),
    )
    level = make_level(*objects, **floor_level(spawn=None, tiles={"at": [-8, -8], "rows": ["#P"], "height": 0.5}))
    assert [each.y for each in level.layout.objects] == [1, 3.5, 1.5, 5, 0.25]
    assert level.layout.spawn == (-6.5, -7.5)


@pytest.mark.parametrize(
    ("objects", "keys", "message"),
    [
        ([thing("crate", 0, 0, z=1)], floor_level(), 'no key "z" on a floor level; did you mean "y"?'),
        ([], floor_level(tiles={"rows": ["#"], "depth": 2}), 'no key "depth" on a floor level; did you mean "height"?'),
        ([thing("crate", 0, 0, y=1)], {}, 'no key "y" without "plane": "floor"'),
        ([thing("ladder", 0, 0)], floor_level(), "can have no ladder"),
        ([], floor_level(kill_y=-3), "nothing falls on a floor level"),
        ([], {"length": 9}, '"length" needs "plane": "floor"'),
        ([], {"plane": "flor"}, 'did you mean "floor"?'),
        ([thing("crate", 0, 0, material="wood", image="a.png")], {}, 'both "material" and "image"'),
    ],
)
def test_keys_of_the_other_plane_are_refused_with_advice(make_level, objects, keys, message):
    with pytest.raises(LevelError) as caught:
        make_level(*objects, **keys)
    assert [message in problem.message for problem in caught.value.problems] == [True]

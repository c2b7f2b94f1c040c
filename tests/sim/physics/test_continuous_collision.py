"""Seeded bodies of every size, angle and speed, fired at a barrier that has no way round it."""

import math
import random

import numpy as np
import pytest
from pytest import approx

from sandbox import Command
from tests.helpers import IDLE, block, body, hold, thing

QUICK_SEEDS = [*range(5), 23, 29, 38, 48, 67, 84]  # the later ones give very thin bodies, or fast spins
SLOPE = math.radians(30)
# Each is a barrier with the id "barrier" if it moves, the level's keys, and the normal of the side that is hit.
BARRIERS = {
    "one-way": (block(-400, -0.3, 400, 0, one_way=True), {}, (0, 1)),
    "one-way at the seam": (block(-2, -0.3, 2, 0, one_way=True), {"width": 4, "edges": "loop"}, (0, 1)),
    "sloped one-way": (
        thing("platform", 0, -0.01, size=[900, 0.02], angle=30, one_way=True),
        {},
        (-math.sin(SLOPE), math.cos(SLOPE)),
    ),
    "rising one-way": (block(-400, -0.3, 400, 0, one_way=True, id="barrier", path=[[0, 99]], speed=12), {}, (0, 1)),
    "sinking one-way": (block(-400, -0.3, 400, 0, one_way=True, id="barrier", path=[[0, -99]], speed=2), {}, (0, 1)),
    "thin floor": (block(-400, -0.02, 400, 0), {}, (0, 1)),
    "thin lift": (block(-400, -0.02, 400, 0, id="barrier", path=[[0, 99]], speed=12), {}, (0, 1)),
    "door": (thing("door", -0.01, 0, size=[0.02, 800]), {}, (1, 0)),
}


def random_body(rng):
    def length(max_length):
        return math.exp(rng.uniform(math.log(0.02), math.log(max_length)))

    shape = rng.choice(
        [
            {"type": "ball", "radius": length(0.5)},
            {"type": "crate", "size": [length(1)] * 2},
            {"type": "crate", "size": [rng.uniform(0.3, 2), length(0.2)]},
        ]
    )
    return shape | {"id": "shot", "angle": rng.uniform(0, 180), "bounce": rng.choice([0, 0, 0.5])}


def clearances(simulate, name, seed, thrown):
    """Metres from the barrier's face out to the body's centre, at each tick."""
    rng, (barrier, keys, normal) = random.Random(seed), BARRIERS[name]
    shot, at = random_body(rng), (np.multiply(normal, rng.uniform(1.3, 2))).tolist()
    speed = math.exp(rng.uniform(math.log(2), math.log(300)))
    direction = math.atan2(normal[1], normal[0]) + math.pi + rng.uniform(-1.2, 1.2)
    velocity = [speed * math.cos(direction), speed * math.sin(direction)]
    keys = {"floor": False, "width": 900, "edges": "open", "spawn": [0, 900], "kill_y": -900} | keys
    simulation = simulate(barrier, shot | {"at": at, "velocity": [0, 0] if thrown else velocity}, **keys)
    if thrown:
        simulation.step(Command(grab=tuple(at)))
        simulation.step(Command(throw=(*velocity, rng.uniform(-4000, 4000))))
    run = hold(simulation, IDLE, 70)
    positions = np.array([body(each, "shot")["at"] for each in run])
    if "id" in barrier:
        positions -= np.array([body(each, "barrier")["at"] for each in run]) - barrier["at"]
    return positions @ normal


@pytest.mark.parametrize("name", BARRIERS)
@pytest.mark.parametrize("thrown", [False, True])
@pytest.mark.parametrize("seeds", [QUICK_SEEDS, pytest.param(range(200), marks=pytest.mark.long)], ids=["few", "many"])
@pytest.mark.long
def test_no_body_passes_through_a_barrier(simulate, name, thrown, seeds):
    assert [seed for seed in seeds if clearances(simulate, name, seed, thrown).min() < 0] == []


def test_a_small_tilted_crate_at_100_metres_a_second_stays_on_a_one_way_platform(simulate):
    crate = thing("crate", 5, 7, id="box", size=[0.06, 0.06], angle=20, velocity=[0, -100])
    run = hold(simulate(block(-40, 4.85, 40, 5.15, one_way=True), crate, width=80, edges="walls"), IDLE, 480)
    assert min(body(each, "box")["at"][1] for each in run) > 5.15  # its centre never reaches the top
    assert body(run[-1], "box")["at"][1] == approx(5.18, abs=0.005)  # it first tumbles for 3 s, as on solid ground


@pytest.mark.parametrize("shot", [thing("ball", 5, 1, radius=0.02), thing("crate", 5, 1, size=[0.06, 0.06], angle=20)])
@pytest.mark.parametrize("speed", [15, 100])
def test_a_small_fast_body_still_rises_through_a_one_way_platform(simulate, shot, speed):
    run = hold(simulate(block(0, 2.8, 9, 3, one_way=True), shot | {"id": "shot", "velocity": [0, speed]}), IDLE, 30)
    assert body(run[-1], "shot")["velocity"] == approx([0, speed - 25 * 30 / 120])


def test_thin_planks_ride_a_moving_platform_without_being_crushed(simulate):
    planks = [thing("crate", 5, 1.6 + 0.1 * index, id=str(index), size=[1, 0.03]) for index in range(2)]
    last = hold(simulate(block(3, 0.5, 7, 1, id="lift", path=[[5, 30]], speed=3), *planks), IDLE, 240)[-1]
    top = body(last, "lift")["at"][1] + 0.25
    assert [body(last, name)["at"][1] - top for name in "01"] == approx([0.015, 0.045], abs=0.012)

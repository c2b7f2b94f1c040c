"""The same scene is played in mid-level and on the seam, and must come out the same."""

import numpy as np
import pytest
from pytest import approx

from sandbox import Command
from tests.helpers import IDLE, RIGHT, block, hold, thing


def wrap(x):
    return (x + 32) % 64 - 32


def moved(objects, shift):
    return [
        each
        | {"at": [wrap(each["at"][0] + shift), each["at"][1]]}
        | (
            {"path": [[x + wrap(each["at"][0] + shift) - each["at"][0], y] for x, y in each["path"]]}
            if "path" in each
            else {}
        )
        for each in objects
    ]


def outcome(simulate, objects, spawn, command, ticks, shift):
    run = hold(simulate(*moved(objects, shift), spawn=[wrap(spawn[0] + shift), spawn[1]]), command, ticks)
    positions = np.array([[each.player.at, *each.motion[:, 1:3]] for each in run])
    assert np.abs(positions[..., 0]).max() <= 32
    positions[..., 0] = wrap(positions[..., 0] - shift)
    return positions, (run[-1].coins, run[-1].deaths, run[-1].won)


def scenes(side):
    toward = Command(right=side > 0, left=side < 0)
    start = [-3 * side, 0]
    lift = thing("platform", -4 * side, 2, size=[4, 0.5], path=[[5 * side, 2]], speed=4)
    return {
        "push a crate": ([thing("crate", -1.5 * side, 0.5)], start, toward),
        "push a stack": ([thing("crate", -1.5 * side, 0.5 + row, size=[1.4, 1]) for row in range(2)], start, toward),
        "a tower stands": ([thing("crate", 0.02 * side * (row % 2), 0.5 + row) for row in range(8)], start, IDLE),
        "balls collide": (
            [thing("ball", -2 * side, 0.3, velocity=[6 * side, 0]), thing("ball", 0.3 * side, 0.3)],
            [10, 0],
            IDLE,
        ),
        "collect and die": ([thing("coin", 0, 0.5), thing("hazard", 0.9 * side, 0.25)], start, toward),
        "ride a platform": ([lift, thing("crate", -3 * side, 2.75)], [-5 * side, 2.25], IDLE),
        "spring and wall": ([thing("spring", 0, 0.2), block(2 * side - 0.5, 0, 2 * side + 0.5, 9)], start, toward),
        "meet an enemy": ([thing("enemy", 1 * side, 0.35)], start, toward),
    }


@pytest.mark.parametrize("name", scenes(1))
@pytest.mark.parametrize("side", [-1, 1])
def test_the_seam_is_like_mid_level(simulate, name, side):
    middle, seam = (outcome(simulate, *scenes(side)[name], 360, shift) for shift in (0, 32))
    assert np.abs(seam[0] - middle[0]).max() < 0.01
    assert seam[1] == middle[1]


@pytest.mark.parametrize("side", [-1, 1])
def test_what_is_compared_does_happen_on_the_seam(simulate, side):
    """Or two scenes in which nothing happens would agree."""
    for name in ("push a crate", "push a stack"):
        positions, _ = outcome(simulate, *scenes(side)[name], 360, 32)
        assert (side * positions[0, :, 0] < -1).all()
        assert (side * positions[-1, :, 0] > 1).all()
        assert positions[-1, :, 1] == approx(positions[0, :, 1], abs=0.05)
    for kind, expected in (("coin", (1, 0, False)), ("hazard", (0, 1, False))):
        beyond = thing(kind, 0.1 * side, 0.25)  # the player stops short of the seam, and touches it across
        assert outcome(simulate, [beyond], [-0.4 * side, 0], IDLE, 1, 32)[1] == expected


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("spawn", [0, 30, -30])
def test_a_crate_is_grabbed_from_across_the_seam(simulate, side, spawn):
    simulation = simulate(thing("crate", 31.9 * side, 0.5), spawn=[spawn, 0])
    for hand in ((-31.8 * side, 0.5), (-31.8 * side, 2), (-30.8 * side, 2)):
        last = simulation.step(Command(grab=hand))
    assert last.motion[0, 1:3] == approx((-31.1 * side, 2), abs=0.01)


def test_laps_never_change_the_stride_or_jolt_the_camera(simulate):
    run = hold(simulate(thing("crate", 9, 3.5), block(8, 2, 10, 3)), RIGHT, 3000)[400:]
    assert wrap(np.diff([each.player.at[0] for each in run])) == approx(8 / 120)
    assert wrap(np.diff([each.focus[0] for each in run])) == approx(8 / 120, abs=1e-4)


def test_bodies_that_fill_the_loop_still_collide_everywhere(simulate):
    """With no gap to cut in, momentum must still pass all the way round, and be conserved."""
    balls = [thing("ball", x - 7.5, 5, radius=0.49, bounce=0, friction=0) for x in range(16)]
    balls[0]["velocity"] = [16, 0]
    run = hold(simulate(*balls, width=16, params={"physics.gravity": 0}), IDLE, 900)
    for snapshot in run[60::30]:
        xs = np.sort(snapshot.motion[:, 1])
        assert np.diff(xs, append=xs[0] + 16).min() > 0.96
        assert snapshot.motion[:, 3].sum() == approx(16)
    assert run[-1].motion[:, 3] == approx(1, abs=0.1)

"""The editor's jump preview, against jumps that are really played."""

import numpy as np
import pytest
from pytest import approx

from sandbox import Command, Simulation, load_level
from sandbox.analysis.jump_preview import JumpPreviewer, reach_outline
from tests.helpers import thing

LOW_GRAVITY = thing("zone", 0, 0, size=[60, 40], params={"player.jump_height": 4, "player.jump_time": 0.6})
CEILING = thing("platform", 0, 6.5, size=[60, 1])


def played_jump(level, run_up=1.0, presses=(0,), ticks=600):
    """Run right, hold jump from each tick of `presses`, and return the positions from take-off to landing."""
    simulation = Simulation(level)
    for _ in range(round(run_up * 120)):
        simulation.step(Command(right=True))
    points = [simulation.snapshot.player.at]
    for tick in range(ticks):
        simulation.step(Command(right=True, jump=tick >= presses[0] and tick + 1 not in presses))
        points.append(simulation.snapshot.player.at)
        if simulation.snapshot.player.grounded and tick > presses[0]:
            break
    return np.array(points)


@pytest.mark.parametrize(
    ("objects", "params"),
    [
        ([], {}),
        ([], {"player.run_speed": 5, "player.jump_height": 3.5, "player.fall_gravity": 2}),
        ([thing("platform", 3, 2.5, size=[6, 1])], {}),
        ([thing("platform", 4, 0.75, size=[3, 1.5])], {}),
        ([thing("platform", 4, 1.5, size=[6, 0.25], one_way=True)], {}),
        ([thing("door", 3, 2, size=[0.5, 4])], {}),
        ([LOW_GRAVITY], {}),
    ],
    ids=["plain", "tuned", "ceiling", "step", "one way", "door", "zone"],
)
def test_the_arc_is_the_jump_that_is_played(write_level, objects, params):
    level = load_level(write_level(*objects, spawn=[-9, 0], params=params))
    played = played_jump(level)
    jump = JumpPreviewer().preview(level, (played[0, 0], 0.7)).held[1]
    assert jump.landed
    assert jump.feet == approx(played, abs=1e-6)


def test_it_is_the_same_across_the_seam_and_to_the_left(write_level):
    level, previewer = load_level(write_level()), JumpPreviewer()
    middle, seam = previewer.preview(level, (0, 0)), previewer.preview(level, (30, 0))
    assert seam.held[1].feet - (30, 0) == approx(middle.held[1].feet, abs=1e-6)
    assert middle.held[0].feet * (-1, 1) == approx(middle.held[1].feet, abs=1e-6)


def test_with_reversed_gravity_it_hangs_from_the_ceiling(write_level):
    upright = JumpPreviewer().preview(load_level(write_level(CEILING)), (0, 0.5))
    level = load_level(write_level(CEILING, params={"player.reverse_gravity": True}))
    hanging = JumpPreviewer().preview(level, (0, 5.5))
    assert hanging.held[1].feet * (1, -1) + (0, 6) == approx(upright.held[1].feet, abs=1e-6)


def test_a_point_in_the_air_jumps_from_the_first_ground_under_it(write_level):
    level = load_level(write_level(thing("platform", 8, 2.5, size=[2, 1]), thing("platform", 8, 14, size=[2, 1])))
    assert [JumpPreviewer().preview(level, (x, 10)).start for x in (0, 8)] == [(0, 0), (8, 3)]


def test_a_jump_from_a_high_ledge_lands_and_one_into_nothing_ends_early(write_level):
    level = load_level(write_level(*(thing("platform", x, y - 0.5, size=[1, 1]) for x, y in ((0, 12), (20, 20)))))
    lower, higher = (JumpPreviewer().preview(level, at).held[1] for at in ((0, 12), (20, 20)))
    assert (lower.landed, lower.feet[-1, 1]) == (True, approx(0, abs=0.01))
    assert (higher.landed, higher.feet[-1, 1]) == (False, approx(16, abs=0.2))


def test_a_point_far_from_any_ground_jumps_from_there(write_level):
    preview = JumpPreviewer().preview(load_level(write_level()), (0, 30))
    assert (preview.held[1].landed, preview.held[1].feet[:, 1].max()) == (False, approx(32.4, abs=0.005))


@pytest.mark.parametrize("air_jumps", [0, 1])
def test_the_reach_is_the_longest_jump_that_can_be_played(write_level, air_jumps):
    level = load_level(write_level(spawn=[-20, 0], params={"player.air_jumps": air_jumps, "player.coyote_time": 0}))
    jumps = [played_jump(level, presses=(0, second)[: 1 + air_jumps]) for second in range(70, 84, 2)]
    right = np.split(reach_outline(level.params.player), 2)[1]
    longest = max(each[-1, 0] - each[0, 0] for each in jumps)
    assert np.interp(0, -right[:, 1], right[:, 0]) == approx(longest, abs=0.15)

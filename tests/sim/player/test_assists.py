"""No assist leaves the player with less height or speed than they would have had without it."""

import pytest
from pytest import approx

from sandbox import Command, Simulation
from tests.helpers import IDLE, JUMP, UP, block, heights, hold, thing

SPRING = thing("spring", 0, 0.2, launch_height=10)
FAST_PLATFORM = thing("platform", 0, 0.5, size=[1, 1], path=[[0, 400]], speed=30)
LAUNCHES = {
    "air jump, spring": ([SPRING], [0, 2], {"air_jumps": 1}),
    "air jump, enemy": ([thing("enemy", 0, 0.35, speed=0)], [0, 2], {"air_jumps": 1, "stomp_bounce": 5}),
    "air jump, low bounce": ([thing("enemy", 0, 0.35, speed=0)], [0, 1], {"air_jumps": 1}),
    "wall jump, spring": ([SPRING, block(0.36, 0, 2, 30)], [0, 2], {"wall_jump": True}),
}


def apex(level, press_at, held_for, ticks=130):
    simulation = Simulation(level)
    return max(heights(simulation.step(Command(jump=0 <= tick - press_at < held_for)) for tick in range(ticks)))


@pytest.mark.parametrize("launch", LAUNCHES)
@pytest.mark.parametrize("held_for", [1, 8, 200])
def test_a_jump_at_any_tick_of_a_launch_goes_at_least_as_high(make_level, launch, held_for):
    objects, spawn, player_params = LAUNCHES[launch]
    level = make_level(*objects, spawn=spawn, params={"player": player_params})
    rising = next(each.tick for each in hold(Simulation(level), IDLE, 60) if each.player.velocity[1] > 0)
    unassisted = apex(level, 0, 0)
    apexes = [apex(level, tick, held_for) for tick in range(rising, rising + 85, 4)]
    assert min(apexes) > unassisted - 0.002
    assert max(apexes) > unassisted + 0.5


def test_an_air_jump_that_would_slow_a_launch_is_kept_for_later(simulate):
    simulation = simulate(SPRING, spawn=[0, 2], params={"player.air_jumps": 1})
    hold(simulation, IDLE, 40)
    hold(simulation, JUMP, 5)
    while simulation.step(IDLE).player.velocity[1] > 0:
        pass
    assert max(heights(hold(simulation, JUMP, 60))) == approx(10.4 + 2.4, abs=0.02)


def test_a_ceiling_ends_a_launch_that_a_jump_was_added_to(simulate):
    simulation = simulate(SPRING, block(-5, 9.5, 5, 10), spawn=[0, 2], params={"player.air_jumps": 1})
    while simulation.step(IDLE).player.at[1] < 8:
        pass
    run = hold(simulation, JUMP, 1) + hold(simulation, IDLE, 30)
    assert max(heights(run)) == approx(9.5 - 0.9)
    assert run[-1].player.at[1] < 7.5


def test_a_tapped_jump_through_a_weak_spring_rises_as_high_as_the_spring_launches(simulate):
    simulation = simulate(thing("spring", 0, 1.2, launch_height=4), params={"player.jump_height": 10})
    simulation.step(JUMP)
    while simulation.step(IDLE).player.velocity[1] > 0:
        pass
    assert simulation.snapshot.player.at[1] == approx(5.4, abs=0.01)


@pytest.mark.parametrize("lift_boost", [0, 0.5, 1])
@pytest.mark.parametrize("held_for", [1, 200])
def test_a_coyote_jump_keeps_the_speed_of_a_rising_platform(make_level, lift_boost, held_for):
    level = make_level(FAST_PLATFORM, spawn=[0, 1], params={"player.lift_boost": lift_boost})

    def top(presses):
        simulation = Simulation(level)
        while simulation.step(Command(right=True)).player.grounded:
            pass
        return max(heights(simulation.step(Command(right=True, jump=tick < presses)) for tick in range(160)))

    assert top(held_for) > top(0) - 0.002


def test_a_wall_jump_keeps_a_launch_away_from_the_wall(simulate):
    objects = thing("spring", 0, 0.3, angle=-60, launch_height=10), block(-2, 0, -0.36, 9)
    simulation = simulate(*objects, spawn=[0, 2], params={"player.wall_jump": True})
    while (launched := simulation.step(IDLE).player.velocity[0]) == 0:
        pass
    jumped = simulation.step(JUMP)
    assert jumped.bursts[-1].kind == "dust"
    assert jumped.player.velocity[0] == approx(launched, abs=0.2)


def test_holding_up_on_a_ladder_does_not_cut_a_launch(simulate):
    simulation = simulate(SPRING, thing("ladder", 0, 6, size=[1, 6]), spawn=[0, 0.5])
    assert max(heights(hold(simulation, UP, 120))) == approx(10.4, abs=0.01)


def test_corner_correction_keeps_the_whole_of_a_launch(simulate):
    assert max(heights(hold(simulate(SPRING, block(0.1, 4, 5, 5), spawn=[0, 2]), IDLE, 130))) == approx(10.4, abs=0.01)

import math
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from sandbox import Command
from sandbox.sim.player.jump_physics import jump_arc
from tests.helpers import DOWN, IDLE, JUMP, LEFT, RIGHT, RIGHT_JUMP, UP, block, body, heights, hold, thing


def player_params(**values):
    return {"player": values}


def ramp(degrees, start=2, run=4):
    rise = run * math.tan(math.radians(degrees))
    corners = [[start, 0], [start + 2 * run + 2, 0], [start + run + 2, rise], [start + run, rise]]
    return {"type": "platform", "points": corners}


@pytest.mark.parametrize("height", [0.5, 2.4, 9])
@pytest.mark.parametrize("time", [0.1, 0.36, 0.9])
@pytest.mark.parametrize("apex_gravity", [0.2, 1])
def test_a_held_jump_has_the_stated_height_and_time(simulate, height, time, apex_gravity):
    params = player_params(jump_height=height, jump_time=time, apex_gravity=apex_gravity)
    path = heights(hold(simulate(params=params), JUMP, 150))
    assert max(path) == approx(height, rel=0.002)
    assert abs(np.argmax(path) + 1 - time * 120) <= 0.5


def test_without_assists_the_jump_is_the_textbook_parabola(simulate):
    params = player_params(jump_height=3, jump_time=0.5, apex_gravity=1, fall_gravity=1)
    times = np.arange(1, 120) / 120
    assert heights(hold(simulate(params=params), JUMP, 119)) == approx(12 * times - 12 * times**2)


def test_releasing_jump_sooner_jumps_lower(simulate):
    apexes = []
    for ticks in (1, 8, 16, 30, 60):
        simulation = simulate()
        apexes.append(max(heights(hold(simulation, JUMP, ticks) + hold(simulation, IDLE, 60))))
    assert all(lower < higher for lower, higher in pairwise(apexes))
    assert apexes[0] < apexes[-1] / 2


def test_falling_is_faster_than_rising_and_has_a_limit(simulate):
    path = heights(hold(simulate(params=player_params(apex_gravity=1, fall_gravity=2.25, fall_speed=99)), JUMP, 120))
    top = int(np.argmax(path))
    assert path.index(0) - top == approx((top + 1) / 1.5, abs=1)
    falling = simulate(spawn=[0, 90])
    assert hold(falling, IDLE, 90)[-1].player.velocity[1] == -20
    assert hold(falling, DOWN, 60)[-1].player.velocity[1] == approx(-28)


def test_running_builds_up_and_brakes_at_the_stated_rates(simulate):
    simulation = simulate(params=player_params(run_speed=6, acceleration=12, braking=24))
    speeds = [each.player.velocity[0] for each in hold(simulation, RIGHT, 90) + hold(simulation, IDLE, 40)]
    assert [speeds[29], speeds[59], speeds[89], speeds[104], speeds[129]] == approx([3, 6, 6, 3, 0])


def test_air_control_scales_acceleration(simulate):
    simulation = simulate(spawn=[0, 50], params=player_params(acceleration=20, air_control=0.25))
    assert hold(simulation, RIGHT, 24)[-1].player.velocity[0] == approx(20 * 0.25 * 0.2)


def test_half_a_stick_runs_at_half_speed(simulate):
    assert hold(simulate(), Command(stick=(-0.5, 0)), 60)[-1].player.velocity[0] == approx(-4)


@pytest.mark.parametrize(("coyote", "wait", "jumps"), [(0.1, 11, True), (0.1, 12, False), (0, 0, False)])
def test_coyote_time(simulate, coyote, wait, jumps):
    simulation = simulate(block(-5, 9, 2, 10), spawn=[0, 10], params=player_params(coyote_time=coyote))
    while simulation.step(RIGHT).player.grounded:
        pass
    hold(simulation, RIGHT, wait)
    assert (simulation.step(RIGHT_JUMP).player.velocity[1] > 0) is jumps


@pytest.mark.parametrize(("buffer", "early", "jumps"), [(0.1, 12, True), (0.1, 13, False), (0, 1, False)])
def test_jump_buffer(simulate, buffer, early, jumps):
    keys = {"spawn": [0, 4], "params": player_params(jump_buffer=buffer)}
    landing = next(each.tick for each in hold(simulate(**keys), IDLE, 200) if each.player.grounded)
    simulation = simulate(**keys)
    hold(simulation, IDLE, landing - early)
    assert (heights(hold(simulation, JUMP, early + 30))[-1] > 1) is jumps


def test_holding_jump_jumps_once(simulate):
    assert set(heights(hold(simulate(), JUMP, 300))[120:]) == {0}


@pytest.mark.parametrize(("overlap", "reach", "clears"), [(0.3, 0.35, True), (0.45, 0.35, False), (0.1, 0, False)])
@pytest.mark.parametrize("side", [-1, 1])
def test_corner_correction(simulate, overlap, reach, clears, side):
    edges = sorted([side * (0.35 - overlap), side * 5])
    path = heights(
        hold(simulate(block(edges[0], 2, edges[1], 3), params=player_params(corner_correction=reach)), JUMP, 60)
    )
    assert max(path) == approx(2.4, rel=0.01) if clears else max(path) < 1.35


@pytest.mark.parametrize("extra", [0, 1, 2])
def test_air_jumps(simulate, extra):
    simulation = simulate(params=player_params(air_jumps=extra, jump_time=0.25))
    path = []
    for _ in range(3):
        path += heights(hold(simulation, JUMP, 30) + hold(simulation, IDLE, 1))
    assert max(path) == approx(2.4 * (1 + extra), rel=0.01)


@pytest.mark.parametrize("allowed", [False, True])
def test_wall_jumps_climb_a_shaft_only_when_switched_on(simulate, allowed):
    simulation = simulate(block(1, 0, 2, 40), block(-2, 0, -1, 40), params=player_params(wall_jump=allowed))
    path = []
    for leap in range(8):
        side = {"right": leap % 2 == 0, "left": leap % 2 == 1}
        path += heights(hold(simulation, Command(jump=True, **side), 36) + hold(simulation, Command(**side), 1))
    assert max(path) > 15 if allowed else max(path) < 2.41


def test_holding_a_wall_slows_the_fall(simulate):
    simulation = simulate(block(1, 0, 2, 40), spawn=[0.6, 30], params=player_params(wall_jump=True, wall_slide_speed=3))
    assert hold(simulation, RIGHT, 90)[-1].player.velocity[1] == -3


@pytest.mark.parametrize("degrees", [10, 30, 45])
@pytest.mark.parametrize("speed", [2, 8, 40])
def test_slopes_are_run_at_full_speed_with_feet_on_the_ground(simulate, degrees, speed):
    simulation = simulate(ramp(degrees), params=player_params(run_speed=speed, acceleration=1e4))
    run = hold(simulation, RIGHT, round(14 / speed * 120))
    assert all(each.player.grounded for each in run)
    assert np.diff([each.player.at[0] for each in run]) == approx(speed / 120)
    assert max(heights(run)) == approx(4 * math.tan(math.radians(degrees)), abs=1e-3)
    assert run[-1].player.at[1] == approx(0)


def test_standing_on_a_slope_does_not_slide(simulate):
    rest = hold(simulate(ramp(45), spawn=[4, 4]), IDLE, 240)
    assert rest[-1].player.grounded
    assert rest[-1].player.at == rest[100].player.at
    assert rest[-1].player.at[0] == 4


def test_a_slope_too_steep_is_a_wall(simulate):
    assert max(heights(hold(simulate(ramp(60)), RIGHT, 240))) < 0.01
    assert hold(simulate(ramp(60), spawn=[4, 5]), RIGHT, 240)[-1].player.at[1] == approx(0)


def test_a_narrow_pit_can_be_jumped_out_of(simulate):
    pit = {"type": "platform", "points": [[-3, 0], [3, 0], [3, 3], [0.8, 3], [0, 0.5], [-0.8, 3], [-3, 3]]}
    simulation = simulate(pit, spawn=[0.2, 6])
    bottom = hold(simulation, IDLE, 120)[-1].player.at[1]
    assert bottom == approx(0.5 + 0.35 * math.hypot(0.8, 2.5) / 0.8 - 0.35, abs=0.01)
    assert max(heights(hold(simulation, JUMP, 60))) == approx(bottom + 2.4, abs=0.02)


def test_the_player_fits_through_a_gap_of_one_tile(simulate):
    assert hold(simulate(block(2, 1, 6, 3)), RIGHT, 120)[-1].player.at[0] > 7
    shaft = simulate(block(-3, 1, -0.5, 5), block(0.5, 1, 3, 5), spawn=[0, 6])
    assert hold(shaft, IDLE, 120)[-1].player.at == approx((0, 0))


@pytest.mark.parametrize("speed", [8, 60, 500])
def test_no_speed_passes_through_a_thin_wall_or_floor(simulate, speed):
    params = player_params(run_speed=speed, acceleration=1e5, fall_speed=speed, jump_time=0.05)
    assert hold(simulate(block(5, 0, 5.02, 3), params=params), RIGHT, 120)[-1].player.at[0] == approx(4.65)
    fall = heights(hold(simulate(block(-3, 4.98, 3, 5), spawn=[0, 12], params=params), IDLE, 150))
    assert min(fall) == approx(5) == fall[-1]


def test_one_way_platforms_are_passed_from_below_and_dropped_through(simulate):
    simulation = simulate(block(-2, 1.7, 2, 2, one_way=True))
    jump = heights(hold(simulation, JUMP, 120))
    assert (max(jump), jump[-1]) == approx((2.4, 2), rel=0.002)
    hold(simulation, DOWN, 5)
    assert simulation.snapshot.player.at[1] == approx(2)
    assert heights(hold(simulation, Command(down=True, jump=True), 90))[-1] == approx(0)


def test_one_way_platforms_are_passed_from_the_side(simulate):
    run = hold(simulate(block(2, 0.3, 4, 0.6, one_way=True)), RIGHT, 120)
    assert run[-1].player.at[0] > 7
    assert max(heights(run)) == approx(0)


def test_ladders_are_climbed_stood_on_and_descended(simulate):
    simulation = simulate(thing("ladder", 0.2, 2, size=[1, 4]))
    assert hold(simulation, UP, 61)[-1].player.at[1] == approx(4.5 / 2, abs=0.04)
    assert np.ptp(heights(hold(simulation, IDLE, 60))) == 0
    top = hold(simulation, UP, 120)[-1].player
    assert top.at == approx((0.2, 4), abs=0.01)
    assert top.grounded
    bottom = hold(simulation, DOWN, 150)[-1].player
    assert bottom.at[1] == approx(0)
    assert bottom.grounded


def test_a_diagonal_climbs_a_ladder_to_its_top(simulate):
    simulation = simulate(thing("ladder", 0, 2, size=[1, 4]), block(0.5, 0, 9, 4), spawn=[-1, 0])
    assert hold(simulation, Command(up=True, right=True), 150)[-1].player.at[1] == approx(4)


@pytest.mark.parametrize("load", [thing("ball", 0, 2, mass=1, bounce=0), thing("crate", 0, 2, mass=2)])
def test_a_jump_under_a_load_shares_its_momentum(simulate, load):
    simulation = simulate(load, params=player_params(apex_gravity=1))
    hold(simulation, IDLE, 120)
    assert max(heights(hold(simulation, JUMP, 60))) == approx(2.4 * (4 / (4 + load["mass"])) ** 2, rel=0.1)


def test_a_ladder_can_be_jumped_off(simulate):
    simulation = simulate(thing("ladder", 0, 5, size=[1, 10]))
    start = hold(simulation, UP, 60)[-1].player.at[1]
    assert max(heights(hold(simulation, RIGHT_JUMP, 60))) == approx(start + 2.4, abs=0.01)


def test_crates_are_pushed_at_the_push_speed_and_heavy_ones_stay(simulate):
    last = hold(simulate(thing("crate", 2, 0.5, id="box")), RIGHT, 240)[-1]
    assert body(last, "box")["velocity"][0] == approx(3.5, abs=0.25)
    assert body(last, "box")["angle"] == approx(0, abs=1)
    assert body(last, "box")["at"][0] - last.player.at[0] == approx(0.85, abs=0.02)
    last = hold(simulate(thing("crate", -2, 0.5, id="box", mass=500)), LEFT, 240)[-1]
    assert body(last, "box")["at"][0] == approx(-2, abs=0.02)


def test_a_crate_is_not_pushed_into_a_wall(simulate):
    last = hold(simulate(thing("crate", 2, 0.5, id="box"), block(4, 0, 4.1, 3)), RIGHT, 600)[-1]
    assert (body(last, "box")["at"][0], last.player.at[0]) == approx((3.5, 2.65), abs=0.02)


def test_a_jump_from_a_crate_is_full_height(simulate):
    simulation = simulate(thing("crate", 0, 0.5), thing("crate", 0, 1.5), spawn=[0, 5])
    start = hold(simulation, IDLE, 240)[-1].player
    assert start.grounded
    assert start.at == approx((0, 2), abs=0.02)
    assert max(heights(hold(simulation, JUMP, 60))) - start.at[1] == approx(2.4, rel=0.01)


def test_the_players_weight_tips_a_seesaw(simulate):
    pivot = {"type": "platform", "points": [[-0.5, 0], [0.5, 0], [0, 1]]}
    simulation = simulate(pivot, thing("crate", 0, 1.1, size=[6, 0.2], id="plank"), spawn=[2.5, 1.3])
    assert body(hold(simulation, IDLE, 180)[-1], "plank")["angle"] == approx(-math.degrees(math.asin(1 / 3)), abs=2)


def test_the_drawn_jump_arc_is_the_one_that_is_flown(simulate):
    simulation = simulate()
    start = hold(simulation, RIGHT, 60)[-1].player.at
    flown = np.array([each.player.at for each in hold(simulation, RIGHT_JUMP, 70)]) - start
    assert flown == approx(jump_arc(simulation.level.params.player, held=True)[1:71])

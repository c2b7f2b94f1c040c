import math

import numpy as np
import pytest
from pytest import approx

from tests.helpers import IDLE, JUMP, LEFT, RIGHT, block, body, heights, hold, thing


def track(snapshots, name, key="at"):
    return np.array([body(each, name)[key] for each in snapshots])


def test_a_ball_falls_by_the_formula_and_bounces_by_its_restitution(simulate):
    fall = hold(simulate(thing("ball", 5, 10.3, id="ball", bounce=0.5), params={"physics.gravity": 20}), IDLE, 230)
    path = track(fall, "ball")[:, 1] - 0.3
    assert path[59] == approx(10 - 20 * 0.5**2 / 2, abs=0.05)
    assert path[130:].max() == approx(10 * 0.5**2, rel=0.04)
    assert path.min() > -0.01


def test_a_sliding_crate_stops_where_friction_says(simulate):
    slide = hold(simulate(thing("crate", 2, 0.5, id="box", velocity=[10, 0], friction=0.4)), IDLE, 200)
    assert track(slide, "box")[-1, 0] - 2 == approx(10**2 / (2 * 0.4 * 25), rel=0.02)


@pytest.mark.parametrize("drop", [0, 0.3, 2, 7])
@pytest.mark.parametrize("joined_from", ["tiles", "boxes"])
def test_nothing_snags_on_the_joints_of_sixty_tiles(simulate, drop, joined_from):
    crate = thing("crate", -27, 0.5 + drop, id="box", velocity=[9, 0], friction=0)
    ground = {"tiles": {"at": [-32, -2], "rows": ["#" * 64] * 2}} if joined_from == "tiles" else {}
    boxes = [] if ground else [block(x * 0.8, -1, x * 0.8 + 0.8, 0) for x in range(-40, 40)]
    run = hold(simulate(crate, *boxes, floor=False, spawn=[-30, drop], **ground), RIGHT, 915)
    assert track(run, "box", "velocity")[:, 0] == approx(9, abs=1e-6)
    assert np.diff([each.player.at[0] for each in run[30:]]) == approx(8 / 120)
    assert np.diff([each.player.at[0] for each in run[:32]], 2).min() > -1e-9  # the low drops land while it speeds up
    assert run[-1].player.at[0] > -30 + 60


@pytest.mark.parametrize("speed", [5, 30, 200, 1000])
@pytest.mark.parametrize("shape", [{"type": "ball", "radius": 0.1}, {"type": "crate", "size": [0.2, 0.2]}])
def test_fast_bodies_stay_in_a_thin_box(simulate, speed, shape):
    walls = [block(3, 0, 3.02, 4), block(7, 0, 7.02, 4), block(3, 4, 7.02, 4.02)]
    for degrees in (0, 37, 110, 250):
        velocity = [speed * math.cos(math.radians(degrees)), speed * math.sin(math.radians(degrees))]
        shot = shape | {"at": [5, 2], "id": "shot", "velocity": velocity, "bounce": 0.9}
        path = track(hold(simulate(*walls, shot), IDLE, 60), "shot")
        assert (path.min(0) > (3.02 + 0.07, 0.07)).all()
        assert (path.max(0) < (7 - 0.07, 4 - 0.07)).all()


@pytest.mark.parametrize("speed", [6, 11, 25])
def test_a_bowled_row_of_dominoes_moves_as_its_velocities_say(simulate, speed):
    dominoes = [thing("crate", 5 + 1.1 * index, 0.8, size=[0.25, 1.6]) for index in range(5)]
    run = hold(simulate(thing("ball", 3, 0.55, radius=0.55, mass=5, velocity=[speed, 0]), *dominoes), IDLE, 150)
    motion = np.array([each.motion for each in run])
    assert motion[-1, :, 0] - motion[0, :, 0] == approx(motion[:-1, :, 5].sum(0) / 120, abs=0.35)
    assert np.abs(motion[-1, 1:, 0]).max() > 1


def test_fast_bodies_hit_each_other(simulate):
    balls = [thing("ball", 10 + side * 3.1, 5, id=str(side), velocity=[-side * 150, 0], bounce=1) for side in (-1, 1)]
    last = hold(simulate(*balls, params={"physics.gravity": 0}), IDLE, 6)[-1]
    assert body(last, "1")["velocity"] == approx([150, 0])


def test_a_crate_lands_on_a_one_way_platform_that_it_rose_through(simulate):
    objects = block(3, 2.8, 7, 3, one_way=True), thing("crate", 5, 0.5, id="box", velocity=[0, 15])
    path = track(hold(simulate(*objects), IDLE, 240), "box")[:, 1]
    assert (path.max(), path[-1]) == approx((0.5 + 15**2 / 50, 3.5), abs=0.08)


def test_a_platform_travels_its_path_and_back_at_its_speed(simulate):
    lift = thing("platform", 5, 2, id="lift", path=[[8, 2], [8, 6]], speed=2)
    path = track(hold(simulate(lift), IDLE, 840), "lift")
    assert path[[119, 299, 419, 539, 839]] == approx(np.array([[7, 2], [8, 4], [8, 6], [8, 4], [5, 2]]), abs=1e-5)


@pytest.mark.parametrize("end", [[8, 5], [0, 12], [6, 11], [-40, 5]])
@pytest.mark.parametrize("speed", [2, 12, 60])
@pytest.mark.parametrize("one_way", [False, True])
def test_riders_stay_put_on_a_moving_platform(simulate, end, speed, one_way):
    lift = thing("platform", 0, 5, id="lift", size=[5, 0.5], path=[end], speed=speed, one_way=one_way)
    crates = thing("crate", 1.5, 5.75), thing("crate", 1.5, 6.75, id="top")
    ride = hold(simulate(lift, *crates, spawn=[-1.5, 5.25]), IDLE, 600)
    offsets = np.stack([np.array([each.player.at for each in ride]), track(ride, "top")]) - track(ride, "lift")
    offsets[..., 0] = (offsets[..., 0] + 32) % 64 - 32
    assert np.abs(offsets[0] - (-1.5, 0.25)).max() < 1e-3
    assert np.abs(offsets[1] - (1.5, 1.75)).max() < 0.04
    assert all(each.player.grounded for each in ride)


def test_a_jump_on_a_moving_platform_lands_where_it_left(simulate):
    simulation = simulate(thing("platform", 0, 2, id="lift", size=[2, 1], path=[[30, 2]], speed=6), spawn=[0, 2.5])
    hold(simulation, IDLE, 10)
    last = hold(simulation, JUMP, 120)[-1]
    assert last.player.at == approx((body(last, "lift")["at"][0], 2.5))


def test_a_platform_shoves_the_player_and_crushes_them_at_a_wall(simulate):
    simulation = simulate(thing("platform", -2, 1, size=[1, 2], path=[[4.5, 1]], speed=3), block(5, 0, 5.1, 3))
    shoved = hold(simulation, IDLE, 260)
    assert shoved[159].player.at[0] == approx(2.85)
    assert max(each.player.at[0] for each in shoved) <= 4.651
    assert shoved[-1].deaths == 1


def test_a_crushed_crate_returns_instead_of_entering_the_wall(simulate):
    press = thing("platform", 2, 1, size=[1, 2], path=[[9.5, 1]], speed=3)
    path = track(hold(simulate(press, thing("crate", 5, 0.5, id="box"), block(10, 0, 10.1, 3)), IDLE, 320), "box")
    assert 9.4 < path[:, 0].max() < 9.75
    assert path[-1] == approx([5, 0.5], abs=0.02)


@pytest.mark.parametrize("spawn", [[0, 0], [2, 9]])
def test_a_spring_launches_to_its_height_however_it_is_entered(simulate, spawn):
    simulation = simulate(thing("spring", 2, 0.2, launch_height=6), spawn=spawn)
    path = heights(hold(simulation, IDLE if spawn[1] else RIGHT, 200))
    assert max(path[path.index(min(path[:100])) :]) == approx(6.4, rel=0.01)


def test_a_spring_launches_crates_too(simulate):
    objects = thing("spring", 5, 0.2, launch_height=6), thing("crate", 5, 2, id="box")
    assert track(hold(simulate(*objects), IDLE, 200), "box")[:, 1].max() - 0.5 == approx(6.4, rel=0.01)


def test_a_slanted_spring_launches_the_way_it_points(simulate):
    flight = hold(simulate(thing("spring", 0, 0.3, angle=-45), spawn=[0, 2]), IDLE, 60)
    speed_x, speed_y = next(each.player.velocity for each in flight if each.player.velocity[1] > 0)
    assert speed_x == approx(speed_y)


@pytest.mark.parametrize("speed", [8, 400])
def test_coins_count_once_and_the_goal_wins_at_any_speed(simulate, speed):
    objects = *(thing("coin", x, 0.5) for x in (3, 5, 7)), thing("coin", 4, 3), thing("goal", 9, 1)
    simulation = simulate(*objects, params={"player": {"run_speed": speed, "acceleration": 1e5}})
    assert not simulation.snapshot.won
    last = hold(simulation, RIGHT, 160)[-1]
    assert (last.coins, last.won) == (3, True)


def test_a_hazard_returns_the_player_to_the_last_checkpoint(simulate):
    simulation = simulate(thing("hazard", -3, 0.25), thing("checkpoint", 3, 0.8), thing("hazard", 6, 0.25))
    assert next(each for each in hold(simulation, LEFT, 60) if each.deaths == 1).player.at == (0, 0)
    assert next(each for each in hold(simulation, RIGHT, 200) if each.deaths == 2).player.at == approx((3, 0))


def test_an_enemy_turns_at_a_wall_and_at_a_ledge(simulate):
    objects = block(4, 2, 10, 3), block(9, 3, 10, 5), thing("enemy", 6, 3.35, id="foe", range=9)
    path = track(hold(simulate(*objects), IDLE, 900), "foe")
    assert (path[:, 0].min(), path[:, 0].max()) == approx((4.45, 8.55), abs=0.11)
    assert path[:, 1] == approx(3.35)


@pytest.mark.parametrize(("spawn", "stompable", "deaths"), [([-2, 0], True, 1), ([0, 3], True, 0), ([0, 3], False, 1)])
def test_an_enemy_kills_unless_stomped(simulate, spawn, stompable, deaths):
    simulation = simulate(thing("enemy", 0, 0.35, speed=0, stompable=stompable), spawn=spawn)
    assert hold(simulation, IDLE if spawn[1] else RIGHT, 40 + 100 * (not deaths))[-1].deaths == deaths


def test_an_enemy_that_walks_over_the_spawn_kills_once_a_pass(simulate):
    run = hold(simulate(thing("enemy", 2, 0.35, path=[[-9, 0.35]], speed=0.6)), IDLE, 900)
    assert run[-1].deaths == 1


@pytest.mark.parametrize("friction", [0.06, 0.2])
def test_a_rolling_ball_stops_where_its_rolling_friction_says(simulate, friction):
    ball = thing("ball", 2, 0.3, id="ball", velocity=[6, 0], rolling_friction=friction)
    run = hold(simulate(ball), IDLE, 600)
    speeds = track(run, "ball", "velocity")[:, 0]
    assert (speeds[30] - speeds[90]) * 2 == approx(friction * 25 / 1.5, rel=0.03)  # a disc's inertia is 1.5 m
    assert speeds[-1] == approx(0, abs=1e-6)


def test_scenery_has_no_collider(simulate):
    assert hold(simulate(thing("scenery", 2, 1, size=[2, 2])), RIGHT, 120)[-1].player.at[0] > 7


@pytest.mark.parametrize(("kill_y", "expected"), [(None, -21), (-5, -5)])
def test_falling_out_respawns(simulate, kill_y, expected):
    fall = hold(simulate(block(-2, -1, 2, 0), floor=False, kill_y=kill_y), RIGHT, 240)
    death = next(index for index, each in enumerate(fall) if each.deaths)
    assert 0 <= fall[death - 1].player.at[1] - expected < 20 / 120
    assert fall[death].player.at == (0, 0)


@pytest.mark.parametrize(
    ("edges", "x", "deaths"), [("loop", -26, 0), ("walls", 31.65, 0), ("open", 38, 0), ("respawn", 31.8, 1)]
)
def test_the_four_edges(simulate, edges, x, deaths):
    params = {"player.acceleration": 1e5}
    last = hold(simulate(block(-50, -1, 50, 0), edges=edges, spawn=[30, 0], params=params), RIGHT, 120)[-1]
    assert last.player.at[0] == approx(x, abs=0.1)
    assert last.deaths >= 1 if deaths else last.deaths == 0


@pytest.mark.parametrize("x", [0, 24.5, 1e6 + 0.1])
def test_a_moving_platform_keeps_to_its_speed_and_its_path_through_many_turns(simulate, x):
    lift = thing("platform", x, 5, id="lift", path=[[x + 5, 5]], speed=2.5)
    states = [body(each, "lift") for each in hold(simulate(lift, edges="open"), IDLE, 4800)]
    assert [abs(each["velocity"][0]) for each in states] == approx([2.5] * 4800, abs=1e-6)
    assert states[-1]["at"] == approx([x, 5], abs=1e-5, rel=0)

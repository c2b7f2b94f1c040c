import math

import numpy as np
import pytest
from pytest import approx

from sandbox import Command, LevelError, Simulation, load_level, load_replay
from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.geometry.tiling import Tiling
from sandbox.level.params.builtin import ExplorerParams
from sandbox.sim.cameras.explorer import ExplorerCamera
from tests.helpers import RIGHT, floor_level, hold

FORWARD, BACK = Command(move=(0, 0, 1)), Command(move=(0, 0, -1))
RADIUS = 10
each_space = pytest.mark.parametrize("kind", ["sphere", "hyperbolic"])


@pytest.fixture
def explore(simulate):
    def begin(kind, mode="walk", speed=6):
        params = {"bend.kind": kind, f"{kind}.radius": RADIUS, "explorer": {"mode": mode, "speed": speed}}
        return simulate(**floor_level(), spawn=[0, 5], params=params)

    return begin


def eye(simulation):
    """The transform from the level's origin to the eye."""
    space, explorer, orientation = simulation.level.space, simulation.snapshot.explorer, np.eye(4)
    orientation[:3, :3] = explorer.orientation
    return (
        space.inverse(explorer.origin_transform)
        @ explorer.ground_transform
        @ space.translation((0, explorer.height, 0))
        @ orientation
    )


@pytest.mark.parametrize("amount", [1, 0.5])
def test_straight_on_round_a_sphere_comes_home_by_way_of_the_antipode(explore, amount):
    simulation = explore("sphere", speed=math.tau * RADIUS / amount / 10)
    simulation.change(simulation.level.with_params({"bend.amount": amount}))
    away = [each.explorer.from_start for each in hold(simulation, FORWARD, 1200)]
    gone = np.arange(1, 1201) / 1200 * math.tau * RADIUS / amount
    assert away == approx(np.minimum(gone, gone[-1] - gone), abs=1e-6)


@each_space
@pytest.mark.parametrize("mode", ["walk", "fly"])
def test_the_speed_is_the_same_everywhere_and_every_way(explore, kind, mode):
    simulation, rng = explore(kind, mode), np.random.default_rng(2)
    for _ in range(30):
        move, turn = rng.choice([-1, 1], 3), rng.uniform(-60, 60, 3)
        hold(simulation, Command(move=tuple(move), turn=tuple(turn)), 40)
        before = eye(simulation) if mode == "fly" else simulation.snapshot.explorer
        simulation.step(Command(move=tuple(move)))
        space = simulation.level.space
        if mode == "fly":
            assert space.distance(space.inverse(before) @ eye(simulation)[:, 3]) == approx(6 / 120, abs=1e-6)
        else:
            ground_transforms = [
                space.inverse(each.origin_transform) @ each.ground_transform
                for each in (before, simulation.snapshot.explorer)
            ]
            assert space.distance(space.inverse(ground_transforms[0]) @ ground_transforms[1][:, 3]) == approx(
                6 / 120, abs=1e-6
            )
            assert (ground_transforms[1][1, 3], simulation.snapshot.explorer.height) == (approx(0, abs=1e-9), 1.6)


@each_space
@pytest.mark.parametrize(
    ("command", "plane"),
    [
        (Command(move=(1, 0, 0)), (0, 3)),
        (Command(move=(0, 1, 0)), (1, 3)),
        (Command(move=(0, 0, 1)), (2, 3)),
        (Command(turn=(40, 0, 0)), (0, 2)),
        (Command(turn=(0, 40, 0)), (1, 2)),
        (Command(turn=(0, 0, 40)), (0, 1)),
    ],
)
def test_flying_turns_in_each_of_the_six_planes(explore, kind, command, plane):
    """For 3 s, which on the sphere is right over the top of the sky."""
    simulation = explore(kind, "fly")
    start, expected, second = eye(simulation), np.eye(4), plane[1]
    hold(simulation, command, 360)
    angle, boost = 1.8 if second == 3 else math.radians(120), second == 3 and kind == "hyperbolic"
    cos, sin = (math.cosh(angle), math.sinh(angle)) if boost else (math.cos(angle), math.sin(angle))
    scale = RADIUS if second == 3 else 1
    expected[np.ix_(plane, plane)] = [[cos, sin * scale], [(sin if boost else -sin) / scale, cos]]
    assert simulation.level.space.inverse(start) @ eye(simulation) == approx(expected, abs=1e-6)


@pytest.mark.long
def test_an_hour_of_motion_does_not_drift():
    """Against one tick's transform raised to that power, by repeated squaring."""
    explorer = ExplorerCamera(CurvedSpace(1, RADIUS), Tiling(5, 3), np.zeros(3), 1.6)
    params = ExplorerParams("fly", speed=0.6 * math.tau)
    start, command = explorer.state, Command(move=(0, 0, 1), turn=(0.08 * 360, 0, 0))
    step = CurvedSpace(1, RADIUS).translation((0, 0, params.speed / 120))
    yaw = math.radians(command.turn[0] / 120)
    turned = np.array(
        [[math.cos(yaw), 0, math.sin(yaw), 0], [0, 1, 0, 0], [-math.sin(yaw), 0, math.cos(yaw), 0], [0, 0, 0, 1]]
    )
    for _ in range(3600 * 120):
        explorer.step(command, params)
    end, space, orientation = explorer.state, CurvedSpace(1, RADIUS), np.eye(4)
    orientation[:3, :3] = end.orientation
    found = end.ground_transform @ space.translation((0, end.height, 0)) @ orientation
    assert space.inverse(found) @ found == approx(np.eye(4), abs=1e-11)
    assert found == approx(
        space.translation((0, start.height, 0)) @ np.linalg.matrix_power(turned @ step, 3600 * 120), abs=1e-6
    )


def test_a_thousand_tiles_out_the_pose_is_as_small_and_as_true_as_at_first(explore):
    simulation, crossed, worst = explore("hyperbolic", speed=300), 0, 0
    space, tiling = simulation.level.space, Tiling(5, 4)
    while crossed < 1000:
        before, after = simulation.snapshot.explorer, simulation.step(FORWARD).explorer
        crossed += before.odd_tile != after.odd_tile
        worst = max(worst, np.abs(space.inverse(after.ground_transform) @ after.ground_transform - np.eye(4)).max())
        assert space.distance(after.ground_transform[:, 3]) <= tiling.circumradius * RADIUS + 1e-6
    assert worst < 1e-10
    assert (after.origin_transform, after.from_start) == (None, math.inf)
    assert np.isfinite(after.trail).all()
    assert simulation.snapshot.as_dict()["explorer"]["from_start"] is None


def test_the_origin_is_found_again_from_where_plain_rounding_would_have_lost_it(explore):
    simulation = explore("hyperbolic", speed=120)
    start = eye(simulation)
    assert hold(simulation, FORWARD, 220)[-1].explorer.from_start == approx(22 * RADIUS, rel=1e-6)
    assert hold(simulation, BACK, 220)[-1].explorer.from_start < 0.01
    assert eye(simulation) == approx(start, abs=0.01)


@each_space
def test_unrolling_leaves_the_explorer_at_the_same_position_in_the_level(explore, kind):
    simulation = explore(kind)
    hold(simulation, Command(move=(1, 0, 1), turn=(10, 0, 0)), 240)
    positions = []
    for amount in (1, 0.6, 0, 0.3, 1):
        simulation.change(simulation.level.with_params({"bend.amount": amount}))
        space, explorer = simulation.level.space.at_amount(max(amount, 0.03)), simulation.snapshot.explorer
        positions.append(space.to_flat(space.inverse(explorer.origin_transform) @ explorer.ground_transform[:, 3]))
    assert np.linalg.norm(positions[0]) > 10
    assert np.array(positions) == approx(np.tile(positions[0], (5, 1)), abs=1e-6)


def test_a_replay_keeps_the_explorers_input_and_mode_and_the_hash_ignores_them(explore, tmp_path):
    simulation = explore("sphere", "off")
    level = simulation.level
    hold(simulation, RIGHT, 30)
    for mode in ("walk", "fly"):
        simulation.change(level.with_params({"explorer.mode": mode}))
        hold(simulation, Command(move=(0.5, 1, -1), turn=(12.5, 30, -7)), 50)
    simulation.recording().save(tmp_path / "run.json")
    again = Simulation(level)
    assert again.run(replay=load_replay(tmp_path / "run.json")).hash == simulation.snapshot.hash
    assert (eye(again) == eye(simulation)).all()
    assert (
        Simulation(level.with_params({"bend.kind": "ring"})).run(replay=simulation.recording()).hash
        == simulation.snapshot.hash
    )


@pytest.mark.parametrize("name", ["garden", "court"])
def test_the_bundled_walks_come_home(name):
    explorer = Simulation(load_level(name)).run(replay=load_replay(name)).explorer
    assert explorer.walked > 25
    assert explorer.from_start < 1e-4


def test_each_invalid_prop_is_reported(make_level):
    props = [{"angles": [1, 2]}, {"angles": [0, 0, 0], "shape": "tre", "count": 0}, {"at": [0, 0], "angles": [0, 0, 0]}]
    with pytest.raises(LevelError) as caught:
        make_level(props=props)
    expected = [
        '"angles" should be three numbers',
        'did you mean "tree"',
        '"count" should be at least 1',
        'this prop has no key "at"',
    ]
    assert [part in problem.message for part, problem in zip(expected, caught.value.problems, strict=True)] == [
        True
    ] * 4
    with pytest.raises(LevelError, match="30,000 props in a level"):
        make_level(props=[{"angles": [0, 0, 0], "count": 15000}] * 2)


def test_a_film_of_the_garden_with_no_replay_is_one_lap():
    from sandbox.testing.video import VideoClip

    views = list(VideoClip(load_level("garden"), None, 2, (64, 36), "scene").views())
    assert [view.snapshot.explorer.from_start for view in views[::8]] == approx([0, 24, 48, 24], abs=1e-6)


def test_flying_against_the_height_limit_adds_no_distance(explore):
    simulation = explore("hyperbolic", "fly", speed=60)
    simulation.step(Command(turn=(0, 120 * math.degrees(math.acos(simulation.snapshot.explorer.orientation[1, 1])), 0)))
    last = hold(simulation, Command(move=(0, 1, 0)), 240)[-1].explorer
    assert last.height == 6 * RADIUS
    assert last.walked == approx(last.height - 1.6, abs=0.01)

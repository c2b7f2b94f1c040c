"""Determinism, reloading in mid-play, and replays."""

import json
import os
import subprocess
import sys

import pytest
from pytest import approx

from sandbox import Command, Simulation, load_level, load_replay
from sandbox.level.discovery import list_levels
from sandbox.level.files.paths import LEVELS
from sandbox.state import interpolate
from tests.helpers import IDLE, JUMP, RIGHT, UP, block, body, hold, thing

# These are played by test_explorer.py, test_endless.py and test_throwing.py.
NO_GOAL = ("garden", "court", "hills", "archipelago", "city", "buckets")
BUNDLED = [path.stem for path in list_levels(LEVELS) if path.stem not in NO_GOAL]


@pytest.mark.parametrize("name", BUNDLED)
def test_each_bundled_level_is_won_by_its_replay_and_not_by_standing_still(name):
    last = Simulation(load_level(name)).run(replay=load_replay(name))
    assert (last.won, last.deaths) == (True, 0)
    idle = Simulation(load_level(name)).run(1200)
    assert (idle.won, idle.deaths) == (False, 0)


def test_the_hash_is_the_same_in_other_processes_and_under_other_bends():
    expected = Simulation(load_level("playground")).run(1200, load_replay("playground")).hash
    for seed, setting in (("1", "bend.kind=flat"), ("2", "camera.lag=1")):
        command = ["main.py", "run", "playground", "--replay", "playground", "--ticks", "1200", "--set", setting]
        output = subprocess.check_output(
            [sys.executable, *command], env=os.environ | {"PYTHONHASHSEED": seed}, cwd=LEVELS.parent
        )
        assert json.loads(output)["hash"] == expected


def test_the_hash_notices_a_body_a_coin_and_a_timer(simulate):
    def after(*objects, command=IDLE):
        return hold(simulate(*objects, spawn=[0, 5]), command, 2)[-1].hash

    ball = thing("ball", 5, 5)
    hashes = [after(), after(command=JUMP), after(thing("coin", 0, 5.5)), after(ball), after(ball | {"at": [5, 5.001]})]
    assert len(set(hashes)) == len(hashes)


def test_a_reload_keeps_the_player_and_every_unedited_object(simulate, make_level):
    kept = [
        thing("ball", 9, 8, id="ball", velocity=[2, 0]),
        thing("platform", -9, 3, id="lift", path=[[-9, 9]]),
        thing("coin", 1, 0.5),
    ]
    edited = thing("crate", 12, 6, id="box")
    simulation, untouched = simulate(*kept, edited), simulate(*kept, edited)
    hold(simulation, RIGHT, 60)
    hold(untouched, RIGHT, 60)
    simulation.change(make_level(thing("coin", 20, 1), *reversed(kept), edited | {"mass": 9}))
    assert body(simulation.snapshot, "box")["at"] == [12, 6]
    now, expected = (hold(each, RIGHT, 10)[-1] for each in (simulation, untouched))
    assert (now.tick, now.coins, now.player) == (70, 1, expected.player)
    for name in ("ball", "lift"):
        assert body(now, name)["at"] == approx(body(expected, name)["at"])


def test_a_reload_keeps_the_checkpoint_and_the_hold_on_a_ladder(simulate, make_level):
    objects = [thing("checkpoint", 0.3, 0.8), thing("ladder", 0, 5, size=[1, 10])]
    simulation = simulate(*objects)
    height = hold(simulation, UP, 90)[-1].player.at[1]
    simulation.change(make_level(*objects, thing("coin", 9, 1)))
    assert hold(simulation, IDLE, 30)[-1].player.at[1] == approx(height)
    simulation.change(make_level(*objects, thing("hazard", 0, height + 0.5)))
    assert simulation.step().player.at == approx((0.3, 0))


@pytest.mark.parametrize(
    ("wall", "freed"),
    [(block(-20, -1, 20, 3), (0, 3)), (block(-0.2, 0, 5, 30), (-0.55, 0)), (block(-9, 0.4, 9, 0.5), (0, 0.5))],
)
def test_a_player_built_over_is_moved_out(simulate, make_level, wall, freed):
    simulation = simulate()
    hold(simulation, IDLE, 5)
    simulation.change(make_level(wall))
    assert hold(simulation, IDLE, 30)[-1].player.at == approx(freed, abs=0.01)
    assert simulation.snapshot.deaths == 0


def test_a_player_who_grows_under_a_ceiling_is_moved_out(simulate):
    simulation = simulate(block(-1, 1, 5, 9))
    hold(simulation, IDLE, 5)
    simulation.change(simulation.level.with_params({"player.height": 2}))
    assert hold(simulation, IDLE, 30)[-1].player.at == approx((-1.35, 0), abs=0.01)


def test_a_recording_plays_back_exactly_with_all_that_was_changed_on_the_way(write_level, tmp_path):
    crates = [thing("crate", 3, 0.5 + row) for row in range(3)]
    simulation = Simulation(load_level(write_level(*crates), {"player.run_speed": 5}))
    hold(simulation, Command(stick=(0.7, 0)), 100)
    simulation.change(simulation.level.with_params({"player.jump_height": 4, "physics.gravity": 9}))
    hold(simulation, JUMP, 50)
    path = write_level(*crates, block(6, 0, 8, 1), params={"player.run_speed": 11})
    simulation.change(load_level(path))
    hold(simulation, RIGHT, 50)
    simulation.place((31.9, 3))
    live = hold(simulation, RIGHT, 100)[-1]
    simulation.recording(load_level(path)).save(tmp_path / "run.json")
    assert Simulation(load_level(path)).run(replay=load_replay(tmp_path / "run.json")).as_dict() == live.as_dict()


def test_interpolation_takes_the_short_way_over_the_seam(simulate):
    ball = thing("ball", 31.99, 9, velocity=[12, 0])
    simulation = simulate(ball, spawn=[31.99, 0], params={"player.acceleration": 1e5})
    halfway = interpolate(simulation.snapshot, simulation.step(RIGHT), 0.5, (64, 0))
    assert halfway.player.at[0] % 64 == approx(31.99 + 4 / 120)
    assert halfway.motion[0, 1] % 64 == approx(31.99 + 6 / 120)


@pytest.mark.parametrize("name", ["meadow", "hills", "garden"])
def test_running_ends_where_playing_tick_by_tick_does(name):
    level, replay = load_level(name, {"world.block": 4}), load_replay(name)
    *_, played = Simulation(level).play(300, replay)
    ran = Simulation(level).run(300, replay)
    assert (ran.hash, ran.focus, ran.origin, ran.bursts) == (played.hash, played.focus, played.origin, played.bursts)

"""Play on streamed terrain, and far from the origin."""

import gc
from itertools import pairwise

import numpy as np
import pymunk
import pytest
import shapely
from pytest import approx

from sandbox import Command, Simulation, load_level, load_replay
from sandbox.terrain import footprints
from sandbox.terrain.land import land_of
from tests.helpers import (
    HILLY,
    IDLE,
    ISLES,
    LEFT,
    RIGHT,
    RIGHT_JUMP,
    block,
    body,
    endless,
    hold,
    node,
    replace_in,
    thing,
)

COINS = [{"type": "coin", "spacing": 2}]


@pytest.mark.parametrize("start", [0, 1e9])
def test_a_run_keeps_to_the_ground_at_full_speed_across_chunks(simulate, start):
    simulation = simulate(**endless(HILLY, height="land"), spawn=[start, 0])
    land, run = land_of(simulation.level.layout), hold(simulation, RIGHT, 1500)[40:]
    assert all(each.player.grounded for each in run)
    assert np.diff([each.player.at[0] for each in run]) == approx(8 / 120, abs=1e-5)
    assert [each.player.at[1] for each in run[::20]] == approx(
        [land.ground_at(each.player.at[0]) for each in run[::20]], abs=0.06
    )


def test_nothing_is_too_fast_for_the_ground_to_arrive(simulate):
    params = {"player": {"run_speed": 500, "acceleration": 1e5}}
    simulation = simulate(
        thing("ball", -3, 2.4, id="shot", velocity=[-1000, -20], bounce=0), **endless(height=2), params=params
    )
    end = hold(simulation, RIGHT, 240)[-1]
    assert end.player.at == approx((1000, 2), abs=4)
    assert end.player.grounded
    assert body(end, "shot")["at"][0] < -1000
    assert body(end, "shot")["at"][1] > 2.2


@pytest.mark.parametrize("sleep", [True, False])
def test_bodies_that_are_left_behind_stay_on_the_ground(simulate, sleep):
    objects = thing("crate", 3, 0, id="box"), thing("ball", -5, 0, id="ball", velocity=[-9, 0], rolling_friction=0)
    simulation = simulate(*objects, **endless(height=2), params={"physics.sleep": sleep})
    simulation.place((5000, 0))
    end = simulation.run(1800)
    assert body(end, "box")["at"] == approx([3, 2.5], abs=0.01)
    assert body(end, "ball")["at"][0] < -80
    assert body(end, "ball")["at"][1] == approx(2.3, abs=0.01)


def test_collected_coins_stay_collected_when_their_chunk_comes_back(simulate):
    simulation = simulate(**endless(height=1, scatter=COINS))
    out = hold(simulation, RIGHT, 1500)[-1]
    assert out.coins == approx(out.player.at[0] / 2, abs=0.7)
    assert (0, 0) not in simulation._game.terrain_streamer.cells
    turned = hold(simulation, LEFT, 100)[-1]
    back = hold(simulation, LEFT, 1380)[-1]
    assert 0 < back.player.at[0] < 4
    assert back.coins == turned.coins <= out.coins + 1


def test_a_long_run_keeps_no_more_shapes_than_a_short_one(simulate):
    simulation, counts = simulate(**endless(HILLY, height="land", scatter=COINS), params={"player.run_speed": 60}), []
    for _ in range(2):
        hold(simulation, RIGHT, 2000)
        gc.collect()
        counts.append(
            (
                sum(isinstance(each, pymunk.Shape) for each in gc.get_objects()),
                len(land_of(simulation.level.layout)._chunks),
            )
        )
    assert counts[1][0] < counts[0][0] + 40
    assert counts[1][1] <= 20


@pytest.mark.parametrize("name", ["hills", "archipelago", "city"])
def test_a_replay_is_exact_whichever_chunks_are_ready(name):
    level, replay, hashes = load_level(name), load_replay(name), []
    land = land_of(level.layout)
    for ready in (False, True):
        kept = [land.chunk(cell) for cell in reversed(land.cells_overlapping((-40, -40), (110, 110))) if ready]
        for chunk in kept:
            assert chunk.heightfield.heights.size
        hashes.append([each.hash for each in Simulation(level).play(replay.ticks, replay)][::10])
    assert hashes[0] == hashes[1]
    assert np.hypot(*Simulation(level).run(replay=replay).player.at) > 60


def test_a_boat_never_gets_into_the_land_a_building_or_a_tree(simulate):
    terrain = endless(
        ISLES | {"flat": node("max", a="land", b=0)},
        height="flat",
        city={"density": 0.5},
        scatter=[{"type": "scenery", "solid": True, "density": 0.3}],
    )
    simulation, rng = simulate(**terrain, plane="floor", params={"player.run_speed": 20}), np.random.default_rng(3)
    land, path = land_of(simulation.level.layout), []
    for _ in range(60):
        path += [each.player.at for each in hold(simulation, Command(stick=tuple(rng.uniform(-1, 1, 2))), 50)[::5]]
    chunks = [land.chunk(cell) for cell in land.cells_overlapping(np.min(path, 0), np.max(path, 0))]
    houses = shapely.union_all(
        [shapely.polygons(each) for chunk in chunks for each in footprints.corners(chunk.buildings) + chunk.corner]
    )
    trees = shapely.multipoints(
        np.vstack([chunk.scatter_points(0).positions[:, ::2] + chunk.corner for chunk in chunks])
    )
    assert max(land.ground_at(*at) for at in path) <= 0
    assert shapely.distance(houses, shapely.points(path)).min() == approx(0.35, abs=0.01)
    assert shapely.distance(trees, shapely.points(path)).min() > 0.35 + 0.37


def test_a_spawn_on_an_island_is_moved_to_the_water(simulate):
    nodes = {"x": node("position", axis="x"), "land": node("subtract", a=20, b="x")}
    assert simulate(**endless(nodes, height="land"), plane="floor").snapshot.player.at == approx((21.5, 0), abs=1.2)


def test_an_edit_of_the_graph_lifts_the_player_and_keeps_the_coins(write_level):
    simulation = Simulation(load_level(path := write_level(**endless(height=1, scatter=COINS))))
    before = hold(simulation, RIGHT, 200)[-1]
    replace_in(path, '"height": 1', '"height": 4')
    simulation.change(load_level(path))
    assert (simulation.snapshot.player.at, simulation.snapshot.coins) == (
        approx((before.player.at[0], 4)),
        before.coins,
    )
    end = hold(simulation, LEFT, 200)[-1]
    assert end.coins <= before.coins + 1
    assert Simulation(base := simulation._first_level).run(replay=simulation.recording(base)).hash == end.hash


def test_an_enemy_patrols_the_terrain(simulate):
    simulation = simulate(thing("enemy", 100, 2.5, id="it"), **endless(height=2))
    assert [body(each, "it")["at"][1] for each in hold(simulation, IDLE, 300)] == approx([2.35] * 300)


def test_play_is_the_same_far_out(simulate):
    runs = []
    for far in (0, 1e9):
        objects = [
            block(far - 30, -1, far + 60, 0),
            thing("coin", far + 2, 0.5),
            thing("platform", far + 14, 0, size=[6, 1], angle=15),
        ]
        simulation = simulate(
            *objects, thing("crate", far + 5, 0.5, id="box"), floor=False, edges="open", spawn=[far, 0]
        )
        run = hold(simulation, RIGHT, 130) + hold(simulation, RIGHT_JUMP, 60) + hold(simulation, RIGHT, 200)
        runs.append(
            np.array([(*each.player.at, *body(each, "box")["at"], each.coins) for each in run]) - (far, 0, far, 0, 0)
        )
    assert runs[0][-1, 0] > 18
    assert runs[1] == approx(runs[0], abs=1e-3)


def test_the_origin_jumps_by_whole_blocks_and_pacing_on_a_border_does_not_shake_it(simulate):
    simulation = simulate(**endless(height=1), params={"world.block": 16})
    run = hold(simulation, RIGHT, 190)
    assert [
        (round(after.player.at[0]), after.origin) for before, after in pairwise(run) if before.origin != after.origin
    ] == [(12, (16, 0))]
    paced = [each for command in (LEFT, RIGHT) * 4 for each in hold(simulation, command, 100)]
    assert min(each.player.at[0] for each in paced) < 8 < 12 < max(each.player.at[0] for each in paced)
    assert {each.origin for each in paced} == {(16, 0)}

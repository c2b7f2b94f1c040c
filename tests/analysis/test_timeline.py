import gc
import tracemalloc

import numpy as np
import pytest
from pytest import approx

from sandbox import Simulation, load_level, load_replay
from sandbox.analysis.prediction import Predictor, build_trail
from sandbox.analysis.timeline import Keyframe, Timeline
from sandbox.level.replay import Replay
from tests.helpers import IDLE, JUMP, RIGHT, block, thing


def recorded(level, replay, ticks, **budget):
    simulation, timeline = Simulation(level), Timeline(**budget)
    timeline.record(simulation)
    snapshots = [simulation.snapshot]
    for snapshot in simulation.play(ticks, replay):
        timeline.record(simulation)
        snapshots.append(snapshot)
    return simulation, timeline, snapshots


def test_memory_stays_within_the_budget_and_recent_ticks_are_all_kept(make_level):
    simulation, timeline = Simulation(make_level(*(thing("crate", x, 9) for x in range(2, 30, 2)))), Timeline(1_000_000)
    timeline.record(simulation)
    gc.collect()
    tracemalloc.start()
    for _ in range(1500):
        simulation.step(IDLE)
        timeline.record(simulation)
    gc.collect()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 200_000 < used < 1_000_000
    assert [each.tick for each in timeline.snapshots_between(1480, 1500)] == list(range(1480, 1501))
    assert timeline.keyframe_before(0).snapshot.tick == 0


def test_a_tick_that_was_thinned_out_is_shown_between_its_neighbours(make_level):
    _, timeline, truth = recorded(make_level(), Replay(((0, RIGHT),)), 1200, budget=1_000_000)
    assert len(timeline.snapshots_between(100, 700)) < 100
    for tick in range(100, 700, 7):  # over the seam too
        assert timeline.sample(tick)[1].player.at == approx(truth[tick].player.at, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "tick"), [("meadow", 380), ("meadow", 0), ("ruins", 333), ("islands", 101), ("hills", 77)]
)
def test_with_nothing_changed_the_prediction_is_what_happened(name, tick):
    level, replay = load_level(name), load_replay(name)
    _, timeline, truth = recorded(level, replay, tick + 240, budget=1_500_000)
    samples = list(Predictor().predict(timeline.keyframe_before(tick), tick, level, replay, 240))
    assert [each[0] for each in samples] == list(range(tick, tick + 241))
    assert np.array([each[1].at for each in samples]) == approx(
        np.array([each.player.at for each in truth[tick:]]), abs=0.01
    )


def test_the_prediction_jumps_as_high_as_the_new_value_says(make_level):
    level, replay, predictor = make_level(), Replay(((30, JUMP),)), Predictor()
    keyframe = recorded(level, replay, 200)[1].keyframe_before(20)
    for height in (1.0, 4.0, 2.5):
        changed = level.with_params({"player.jump_height": height})
        trail = build_trail(list(predictor.predict(keyframe, 20, changed, replay, 180)), changed.params)
        assert trail.points[:, 1].max() == approx(height, abs=0.01)


def test_the_prediction_meets_what_an_edit_has_put_in_the_way_as_real_play_does(make_level):
    lift = thing("platform", 9, 3, size=[2, 0.4], path=[[9, 0]], speed=1)
    before, replay = make_level(thing("coin", 1, 0.5), lift), Replay(((0, RIGHT),))
    after = make_level(thing("hazard", 12, 0.2), block(20, 0, 21, 1), thing("coin", 1, 0.5), lift)
    simulation = recorded(before, replay, 60)[0]
    samples = list(Predictor().predict(Keyframe.capture(simulation), 60, after, replay, 200))
    simulation.change(after)
    assert np.array([each[1].at for each in samples[1:]]) == approx(
        np.array([each.player.at for each in simulation.play(200, replay)])
    )
    assert build_trail(samples, after.params).deaths == (approx((11.2, 0), abs=0.3),)

"""Ghosts, paths and markers from stored paths, with no window."""

from dataclasses import replace

import numpy as np
import pytest

from sandbox import Command, load_level
from sandbox.app.playtests.camera import group_centre
from sandbox.app.playtests.idle_world import IdleWorld
from sandbox.app.playtests.runs.paths import crowd_paths
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.level.playtests.run import Death, PlayerPath
from sandbox.sim.simulation import Simulation
from tests.playtests import as_run, record


@pytest.fixture(scope="module")
def along():
    """Makes a run through points, a sample every 6 ticks."""
    blank = as_run(record(load_level("meadow"), lambda _: Command(), 1), "restarted")

    def make(points, breaks=(), deaths=()):
        ticks = 6 * np.arange(len(points))
        path = PlayerPath(ticks, np.array(points, float), np.isin(np.arange(len(points)), [0, *breaks]))
        return replace(blank, path=path, ticks=int(ticks[-1]), deaths=tuple(Death(*each) for each in deaths))

    return make


def test_ghosts_interpolate_but_never_across_a_respawn_and_leave_when_their_run_ends(along):
    runs = [along([(0, 0), (1, 0), (9, 9), (8, 9)], breaks=[2]), along([(5, y) for y in range(30)])]
    tracks = ShownRuns(runs, (0, 0), False).tracks
    assert tracks.ghosts_at(3).positions.tolist() == [[0.5, 0], [5, 0.5]]
    assert tracks.ghosts_at(9).positions.tolist() == [[1, 0], [5, 1.5]]
    assert tracks.ghosts_at(30).positions[0].tolist() == [8, 9] and tracks.ghosts_at(30).headings[0] == np.pi
    assert tracks.ghosts_at(120).ids.tolist() == [1]
    assert not len(ShownRuns([], (0, 0), False).tracks.ghosts_at(0).ids)


def test_deaths_share_a_marker_across_the_seam_and_a_fall_is_marked_at_the_ledge(along):
    fall = along([(0, 2), (1, 2), (2, 2), (3, 1.8), (4, -3), (5, -20)], deaths=[(30, (5, -20))])
    seam = [along([(x, 2)] * 3, deaths=[(6, (x, 2))]) for x in (19.7, -19.8, 19.9)]
    clusters = ShownRuns([fall, *seam], (40, 0), False).clusters["death"]
    assert [(each.at, len(each.events)) for each in clusters] == [((19.9, 2), 3), ((3, 1.6), 1)]


def test_thinning_keeps_a_route_that_only_one_player_took(along):
    xs = np.arange(0, 50, 0.5)
    busy = [along(np.column_stack([xs, np.full(100, 0.001 * index)])) for index in range(100)]
    segments = crowd_paths([*busy, along(np.column_stack([xs, np.full(100, 5)]))], budget=450).segments
    assert 300 < len(segments) <= 450 and np.count_nonzero(segments[:, 0, 1] == 5) == 99


def test_the_camera_stays_with_its_group_until_another_is_much_larger():
    here, at_seam = [(0.0, 0)] * 4, [(49.0, 0), (-49.0, 0)]
    assert group_centre(np.array(here + at_seam * 3), (0, 0), (100, 0)) == pytest.approx((0, 0))
    assert abs(group_centre(np.array(here + at_seam * 4), (0, 0), (100, 0))[0]) > 49.5


def test_platforms_move_with_the_shared_clock():
    level = load_level("meadow")
    world = IdleWorld(level)
    world.simulate_to(200, np.inf)
    truth = Simulation(level).run(101)
    assert np.abs(truth.motion - Simulation(level).snapshot.motion).max() > 0.5
    assert world.snapshot(101).motion[:, 1:3] == pytest.approx(truth.motion[:, 1:3], abs=0.01)

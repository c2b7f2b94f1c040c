"""The lattice that stands in for the probe in steady play."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from sandbox import Simulation, load_level, load_replay
from sandbox.level.files.paths import SHADERS
from sandbox.render.bend.curved_model import bend_curved, matches_shader
from sandbox.render.bend.lattice import MAX_LINEAR_ERROR, BendLattice
from sandbox.render.bend.probe import BendProbe
from sandbox.render.view import View
from sandbox.testing.image_diff import compare_images
from tests.helpers import write_bend


def lattice_of(renderer, level):
    bend_state = renderer.check(level)
    return bend_state, BendLattice(bend_state.evaluate)


@pytest.mark.parametrize("kind", ["ring", "log", "planet", "tower", "twist"])
def test_it_agrees_with_the_probe(renderer, make_level, kind):
    bend_state, lattice = lattice_of(renderer, make_level(params={"bend.kind": kind}))
    points = np.random.default_rng(0).uniform((-20, -3, -4), (20, 12, 4), (200, 3))
    bent, shown = lattice.sample(points)
    exact = bend_state.evaluate(points)
    assert (np.abs(bent - exact.bent).max() < MAX_LINEAR_ERROR, (shown >= exact.shown).all()) == (True, True)
    near = [lattice.around(point, 0.125) for point in points[:20]]
    assert np.array([each[2, 1, 0] for each in near]) == approx(
        bend_state.evaluate(points[:20] + (0.125, 0, -0.125)).bent, abs=3e-4
    )


@pytest.mark.parametrize("offset", ["floor(p.x / 3.0)", "0.2 * sin(9.0 * p.x)", "sqrt(p.x - 8.4)"])
def test_it_declines_a_bend_that_it_cannot_follow(renderer, make_level, tmp_path, offset):
    write_bend(
        tmp_path,
        "odd",
        f"vec3 bend(vec3 p) {{ return p + vec3(0.0, {offset}, 0.0); }}\nbool shown(vec3 p) {{ return p.x > 8.5; }}",
    )
    _, lattice = lattice_of(renderer, make_level(params={"bend.kind": "odd"}))
    assert lattice.around(np.array([8.9, 1, 0.5]), 0.125) is None
    assert lattice.sample(np.array([[8.9, 1, 0.5]])) is None


def test_it_declines_points_that_are_far_away_or_not_numbers(renderer, make_level):
    _, lattice = lattice_of(renderer, make_level())
    assert [lattice.sample(np.array([[x, 0, 0]])) for x in (1e9, np.nan)] == [None, None]


@pytest.mark.parametrize("name", ["meadow", "islands", "city", "road", "garden", "court"])
def test_steady_play_reads_nothing_back_and_looks_the_same(renderer, monkeypatch, name):
    level = load_level(name, {"render.quality": "low"})
    snapshots = list(Simulation(level).play(280, load_replay(name)))[::10]
    views, reads, capture = [View(level, each, (480, 270), live=True) for each in snapshots], [], BendProbe.capture
    renderer.draw(replace(views[0], live=False))
    for view in views[:1] * 10 + views[::3]:
        renderer.draw(view)
    monkeypatch.setattr(BendProbe, "capture", lambda *arguments: reads.append(1) or capture(*arguments))
    for view in views[1::3]:
        renderer.draw(view)
    assert not reads
    live = renderer.image()
    renderer.draw(replace(view, live=False))
    assert reads
    assert compare_images(live, renderer.image(), 4).area <= 4


@pytest.mark.parametrize("kind", ["sphere", "hyperbolic"])
@pytest.mark.parametrize("from_inside", [False, True])
def test_curved_space_on_the_cpu_agrees_with_the_probe_as_the_explorer_moves(renderer, make_level, kind, from_inside):
    bend_state = renderer.check(make_level(params={"bend.kind": kind}))
    space, points = bend_state.space, np.random.default_rng(0).uniform((-34, -17, -17), (34, 17, 17), (400, 3))
    motion = space.isometry_at((5, -2, 7))
    exact = bend_state.with_motion(motion, from_inside=from_inside).evaluate(points)
    bent, shown = bend_curved(space, points, motion, from_inside=from_inside)
    assert (matches_shader(space, bend_state.evaluate), (shown == exact.shown).all()) == (True, True)
    assert bent[shown] == approx(exact.bent[shown], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("change", [("carried_to(p, ORIGIN));", "carried_to(p, ORIGIN)) * 1.01;"), ("-0.95", "-0.5")])
def test_an_edited_curved_bend_is_not_taken_for_the_bundled_one(renderer, make_level, tmp_path, change):
    write_bend(tmp_path, "mine", (SHADERS / "bends/sphere.glsl").read_text(encoding="utf-8").replace(*change))
    bend_state = renderer.check(make_level(params={"bend.kind": "mine"}))
    assert not matches_shader(bend_state.space, bend_state.evaluate)

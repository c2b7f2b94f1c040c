import math

import numpy as np
import pytest
from pytest import approx

from sandbox import LevelError, screenshot
from sandbox.level.geometry.curved_space import ORIGIN, CurvedSpace
from sandbox.level.geometry.tiling import Tiling

SPHERICAL = {(3, 3): 4, (4, 3): 6, (3, 4): 8, (5, 3): 12, (3, 5): 20}


@pytest.mark.parametrize(("p", "q", "counts"), [(5, 4, [1, 5, 15, 40, 105]), (7, 3, [1, 7, 21, 56, 147])])
def test_the_tiles_at_each_number_of_steps(p, q, counts):
    tiling = Tiling(p, q)
    assert np.bincount(tiling.patch(8 * tiling.inradius + 0.01).steps)[:5].tolist() == counts


@pytest.mark.parametrize(("pair", "faces"), SPHERICAL.items())
def test_the_sphere_has_the_five_regular_solids(pair, faces):
    assert len(Tiling(*pair).patch(math.tau).steps) == faces


def test_the_corners_of_the_central_tile_in_the_disk():
    tiling = Tiling(5, 4)
    assert np.linalg.norm(tiling.space.to_conformal(tiling.point(tiling.circumradius, 0.5))) / 2 == approx(
        0.397975, abs=1e-6
    )


@pytest.mark.parametrize(("p", "q"), [*SPHERICAL, (5, 4), (4, 5), (7, 3), (3, 7), (6, 6), (12, 12)])
def test_q_tiles_meet_at_a_corner_and_the_drawn_edges_make_its_angle(p, q):
    from sandbox.render.diagram.map_page import _tiling_edges

    tiling = Tiling(p, q)
    space, corner = tiling.space, tiling.point(tiling.circumradius, 0.5)
    centres = tiling.patch(2 * tiling.circumradius + 0.01).isometries[..., 3]
    assert np.isclose(centres * space.metric @ corner, space.cos(tiling.circumradius)).sum() == q
    # Seen from the corner itself, each edge that starts there runs straight away from it.
    to_corner, angles = space.inverse(space.translation(space.log_map(corner))), []
    for line in (line for lines in _tiling_edges(tiling) for line in lines @ to_corner.T):
        for end in (line, line[::-1]):
            if end[0] == approx(ORIGIN, abs=1e-6):
                assert np.cross(end[1, :3], end[-1, :3]) == approx(0, abs=1e-6)
                angles.append(math.atan2(end[1, 2], end[1, 0]))
    assert len(angles) == q
    assert np.diff(sorted(angles)) == approx(math.tau / q, abs=1e-6)


@pytest.mark.parametrize(("p", "q"), [(5, 4), (4, 5), (7, 3), (6, 4), (5, 5), (3, 8)])
def test_a_tiling_repeats_after_its_period(p, q):
    tiling = Tiling(p, q)
    isometry, crossed = tiling.space.translation((tiling.period, 0, 0)), 0
    while (edge := tiling.edge_crossed(isometry[:, 3])) is not None:
        isometry, crossed = tiling.space.inverse(tiling.neighbour_isometries[edge]) @ isometry, crossed + 1
    assert np.abs(tiling.edge_rotations - isometry).max((1, 2)).min() < 1e-4
    assert q % 2 or crossed % 2 == 0


@pytest.mark.parametrize("sign", [1, -1])
def test_isometries_preserve_distances_and_coordinates_round_trip(sign):
    space, rng = CurvedSpace(sign, 7), np.random.default_rng(1)
    flat = rng.uniform((-21, -10, -10), (21, 10, 10), (50, 3))
    isometries = np.array([space.isometry_at(each) for each in flat])
    points, isometry = isometries[..., 3], isometries[0] @ space.translation((3, -4, 5))
    assert space.to_flat(points) == approx(flat, abs=1e-6)
    assert space.from_conformal(space.to_conformal(points)) == approx(points, abs=1e-3)
    moved = points @ isometry.T
    assert moved * space.metric @ moved.T == approx(points * space.metric @ points.T, abs=1e-6)
    assert space.inverse(isometry) @ isometry == approx(np.eye(4), abs=1e-8)


@pytest.mark.parametrize(
    ("kind", "p", "q", "message"),
    [
        (
            "sphere",
            5,
            4,
            "{5, 4} tiles hyperbolic space, not the sphere; tiling.p and tiling.q can be {3, 3}, {4, 3}, {5, 3}",
        ),
        ("sphere", 7, 0, "no tiling of the sphere has 7 sides to a tile"),
        (
            "hyperbolic",
            4,
            4,
            "not hyperbolic space; that needs (p − 2)(q − 2) > 4, so with tiling.p = 4, tiling.q can be 5 or more",
        ),
        ("hyperbolic", 3, 2, "2 tiles cannot make a corner"),
    ],
)
def test_a_pair_that_does_not_fit_says_which_do(write_level, bendbox, kind, p, q, message):
    path = write_level(params={"bend.kind": kind, "tiling": {"p": p, "q": q}})
    with pytest.raises(LevelError) as caught:
        screenshot(path, size=(64, 36))
    assert message in str(caught.value)
    assert bendbox("check", path).stderr.count(message) == 1


def test_an_invalid_tiling_is_blamed_on_the_file_only_if_it_is_written_there(make_level):
    level = make_level(params={"bend.kind": "hyperbolic", "tiling": {"p": 3, "q": 4}})
    assert level.tiling_problems()[0].line > 0
    (problem,) = level.with_params({"tiling.q": 5}).tiling_problems()
    assert str(problem).startswith("parameters: {3, 5} tiles the sphere")

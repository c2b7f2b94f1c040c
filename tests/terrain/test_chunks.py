"""Chunks, scatter and cities, against Shapely and against the graph itself."""

import math

import numpy as np
import pytest
import shapely
from pytest import approx

from sandbox.terrain import footprints
from sandbox.terrain.city import tangent_field
from sandbox.terrain.graph import GraphSampler
from sandbox.terrain.land import Land
from tests.helpers import HILLY, ISLES, endless, node

FAR = 62_500_000  # chunks in 1e9 m
ATTRACTORS = [{"at": [0, 0], "angle": 10}, {"at": [50, 20], "angle": 70}, {"at": [-30, 60], "angle": -40}]


@pytest.fixture
def make_land(make_level):
    def make(nodes=None, plane="floor", **terrain):
        layout = make_level(**endless(nodes, **terrain), plane=plane).layout
        return Land(layout.terrain, layout.on_floor)

    return make


def square(land, first, count):
    return [land.chunk((first + column, first + row)) for column in range(count) for row in range(count)]


def positions(chunks, layer=0):
    return np.vstack(
        [chunk.scatter_points(layer).positions + (chunk.corner[0], 0, chunk.corner[1]) for chunk in chunks]
    )


def buildings(chunks):
    rows = [chunk.own_buildings + np.pad(chunk.corner, (0, footprints.COLUMN_COUNT - 2)) for chunk in chunks]
    return np.vstack(rows)


@pytest.mark.parametrize("first", [-1, FAR])
@pytest.mark.parametrize("step", [0.5, 2])
def test_neighbours_agree_exactly_along_their_border_and_one_line_past_it(make_land, first, step):
    land = make_land(ISLES | {"paint": node("gradient", input="land")}, height="land", color="paint", step=step)
    here, north, east, _ = (chunk.heightfield for chunk in square(land, first, 2))
    for name in ("heights", "colors"):
        assert (getattr(here, name)[-3:] == getattr(east, name)[:3]).all()
        assert (getattr(here, name)[:, -3:] == getattr(north, name)[:, :3]).all()
    assert np.ptp(here.heights) > 0.5


def test_a_chunk_is_the_same_whatever_was_made_before_it(make_land):
    keys = {"height": "land", "scatter": [{"type": "scenery", "spacing": 2}], "city": {"attractors": ATTRACTORS}}
    nodes = {"land": node("simplex", range=[-0.2, 3])}
    alone, amid = make_land(nodes, **keys).chunk((1, 1)), make_land(nodes, **keys)
    for chunk in reversed(square(amid, -4, 9)):
        chunk.scatter_points(0)
    again = amid.chunk((1, 1))
    assert len(alone.buildings) and len(alone.scatter_points(0).ids)
    assert (alone.buildings == again.buildings).all()
    assert (alone.scatter_points(0).positions == again.scatter_points(0).positions).all()


def test_the_shore_is_closed_across_chunks_and_lies_where_the_ground_is_0(make_land):
    chunks = square(land := make_land(ISLES, height="land"), -2, 4)
    edges = np.concatenate([chunk.heightfield.edges + chunk.corner for chunk in chunks]).round(9)
    starts = {tuple(point) for point in edges[:, 1]}
    inner = [tuple(point) for point in edges[:, 2] if np.abs(point).max() < 32]
    assert len(inner) > 200
    assert set(inner) <= starts
    for _, start, end, _ in edges[::7]:
        left = (end - start)[::-1] * (-1, 1) * 1e-3
        assert land.ground_at(*(start + end) / 2 + left) > 0 > land.ground_at(*(start + end) / 2 - left)


def test_a_platformer_has_the_same_ground_across_its_play_strip(make_land):
    land = make_land(HILLY, "wall", height="land")
    truth = GraphSampler(land.terrain, 21, [0, 0, 0, 7.5]).scalar("land")
    assert [land.ground_at(21, z) for z in (-1.4, 0, 1.5, 7.5)] == approx(truth)


@pytest.mark.parametrize("kind", ["scenery", "grass", "coin"])
def test_density_is_the_fraction_of_grid_points_that_are_used(make_land, kind):
    chunks = square(make_land(scatter=[{"type": kind, "spacing": 0.7, "density": 0.3}]), FAR, 4)
    found = positions(chunks)
    assert len(found) == approx(0.3 * (64 / 0.7) ** 2, rel=0.06)
    assert len(np.unique(found[:, ::2] // 0.7, axis=0)) == len(found)  # none twice at a border


def test_a_wall_of_trees_follows_its_slice_and_stands_on_the_ground(make_land):
    nodes = HILLY | {"wall": node("slice", input="land", at=3, width=0.4, softness=0)}
    land = make_land(nodes, height="land", scatter=[{"type": "scenery", "density": "wall", "spacing": 1}])
    x, y, z = positions(square(land, -2, 4)).T
    assert len(x) > 200
    assert np.abs(GraphSampler(land.terrain, x, z).scalar("land") - 3).max() <= 0.2
    assert y == approx([land.ground_at(*each) for each in zip(x, z, strict=True)])


def test_on_a_floor_scenery_keeps_to_the_land_and_coins_off_it(make_land):
    land = make_land(ISLES, height="land", scatter=[{"type": "scenery"}, {"type": "coin", "spacing": 4}])
    trees, coins = ([land.ground_at(x, z) for x, _, z in positions(square(land, -2, 4), layer)] for layer in (0, 1))
    assert max(coins) <= 0 <= min(trees)


def test_the_field_is_the_mean_of_lines_weighted_by_inverse_square_distance(make_land):
    def angle(attractors, point):
        return math.degrees(
            math.atan2(
                *tangent_field(make_land(city={"attractors": attractors}).terrain.attractors, np.array(point))[::-1]
            )
        )

    pair = [{"at": [0, 0], "angle": 0}, {"at": [30, 0], "angle": 45}]
    assert [angle(pair, (x, 0.0)) for x in (0, 15, 30, 10)] == approx(
        [0, 22.5, 45, math.degrees(math.atan(1 / 4)) / 2], abs=1e-6
    )
    opposed = [{"at": [0, 0], "angle": 170}, {"at": [30, 0], "angle": 10}]
    assert angle(opposed, (15.0, 0)) == approx(0, abs=1e-9)  # and not 90


@pytest.mark.parametrize(
    ("first", "size", "gap"), [(-4, [7, 5], 0.4), (FAR, [7, 5], 0.4), (-4, [2, 3], 0.05), (-4, [16, 4], 2)]
)
def test_buildings_keep_their_gap_and_lie_along_or_across_the_field(make_land, first, size, gap):
    land = make_land(city={"attractors": ATTRACTORS, "size": size, "gap": gap})
    rows = buildings(square(land, first, 8))
    shapes = shapely.polygons(footprints.corners(rows) - first * 16)
    pairs = shapely.STRtree(shapes).query(shapes, "dwithin", gap - 1e-5)
    assert (pairs[0] == pairs[1]).all()
    assert shapely.area(shapes).sum() / 128**2 > 0.2
    alignment = np.abs(
        (tangent_field(land.terrain.attractors, rows[:, footprints.CENTRE]) * rows[:, footprints.DIRECTION]).sum(1)
    )
    assert set(alignment.round(6)) == {0, 1}


def test_a_chunk_has_every_building_that_overlaps_it_and_scatters_nothing_there(make_land):
    land = make_land(city={"attractors": ATTRACTORS}, scatter=[{"type": "scenery", "spacing": 1}])
    shapes = shapely.polygons(footprints.corners(buildings(square(land, -4, 8))))
    for chunk in square(land, -3, 6):
        box = shapely.box(*chunk.corner, *np.add(chunk.corner, 16))
        known = shapely.polygons(footprints.corners(chunk.buildings) + chunk.corner)
        assert shapely.intersects(known, box).sum() == shapely.intersects(shapes, box).sum()
    x, _, z = positions(square(land, -3, 6)).T
    assert len(x) > 500
    assert not shapely.contains_xy(shapely.union_all(shapes), x, z).any()


def test_a_skyline_stands_behind_the_play_strip_and_out_of_the_sea(make_land):
    land = make_land({"land": node("simplex", scale=50, range=[-2, 4])}, "wall", height="land", city={})
    rows = buildings([land.chunk((column, 0)) for column in range(20)])
    assert len(rows) > 30
    assert footprints.corners(rows)[..., 1].min() >= 4
    assert rows[:, footprints.BASE].min() >= 0

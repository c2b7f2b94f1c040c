"""Each operator's values, against its definition computed one point at a time."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

from sandbox.level.terrain.nodes import NODE_TYPES
from sandbox.terrain import noise
from sandbox.terrain.graph import GraphSampler
from tests.helpers import endless, node

X, Z = np.random.default_rng(1).uniform(-300, 300, (2, 4000))
AXES = {"x": node("position", axis="x"), "z": node("position", axis="z")}
PATTERNS = ["simplex", "perlin", "voronoi", "discrete", "flowers"]


@pytest.fixture
def value(make_level):
    def of(node_entry, x=X, z=Z, seed=0, **others):
        terrain = make_level(**endless(AXES | others | {"it": node_entry}, seed=seed)).layout.terrain
        found = GraphSampler(terrain, x, z)["it"]
        return found[..., 0] if found.shape[-1] == 1 else found

    return of


def uniform(column, row, seed, part=0):
    return float(noise.uniform(noise.hash_cells(column, row, seed), part)[0])


def gradient(column, row, seed):
    turn = ((int(noise.hash_cells(column, row, seed)[0]) >> 59) + 0.5) * math.tau / 32
    return np.array([math.cos(turn), math.sin(turn)])


def site(column, row, seed):
    return column + uniform(column, row, seed, 0), row + uniform(column, row, seed, 1)


def cells_around(x, z, reach):
    return itertools.product(*(range(math.floor(each) - reach, math.floor(each) + reach + 1) for each in (x, z)))


def test_perlin_is_the_quintic_blend_of_four_slopes():
    for x, z in zip(X[:60], Z[:60], strict=True):
        column, row = math.floor(x), math.floor(z)
        u, v = (6 * t**5 - 15 * t**4 + 10 * t**3 for t in (x - column, z - row))
        (a, b), (c, d) = (
            [gradient(column + i, row + j, 5) @ (x - column - i, z - row - j) for i in (0, 1)] for j in (0, 1)
        )
        expected = (a + u * (b - a)) * (1 - v) + (c + u * (d - c)) * v
        assert noise.perlin(np.array([x]), np.array([z]), 5)[0] == approx(expected * math.sqrt(2), abs=1e-12)


def test_simplex_sums_a_bump_for_every_corner_of_a_triangular_grid():
    unskew, skew = (3 - math.sqrt(3)) / 6, (math.sqrt(3) - 1) / 2
    for x, z in zip(X[:40], Z[:40], strict=True):
        total = 0
        for i, j in cells_around(x + (x + z) * skew, z + (x + z) * skew, 2):  # not just the three that it chooses
            away = np.array([x - i + (i + j) * unskew, z - j + (i + j) * unskew])
            total += max(0.5 - away @ away, 0) ** 4 * (gradient(i, j, 5) @ away)
        assert noise.simplex(np.array([x]), np.array([z]), 5)[0] == approx(total * 99.2043, abs=1e-5)


def test_voronoi_finds_the_two_nearest_of_all_points():
    for x, z in zip(X[:60], Z[:60], strict=True):
        distances = sorted(math.dist((x, z), site(*cell, 5)) for cell in cells_around(x, z, 3))
        assert np.ravel(noise.voronoi(np.array([x]), np.array([z]), 5, 1)) == approx(distances[:2])


def test_voronoi_without_jitter_is_the_distance_to_a_square_grid(value):
    across, along = (np.abs(each / 10 % 1 - 0.5) for each in (X, Z))
    nearest, second = np.hypot(across, along), np.hypot(1 - np.maximum(across, along), np.minimum(across, along))
    for distance, expected in (("d0", nearest), ("D1", second), ("D1 - D0", second - nearest)):
        assert value(node("voronoi", scale=10, jitter=0, distance=distance)) == approx(expected)


def test_discrete_cells_are_flat_inside_with_soft_edges_between(value):
    xs = np.array([11.1, 15, 18.9, 20, 21.1, 25, 19.5])
    low, middle, high, edge, after, next_middle, slope = value(node("discrete", scale=10, softness=0.2), xs, 5)
    assert low == middle == high != after == next_middle
    assert edge == approx((middle + after) / 2)
    assert slope == approx(middle + (after - middle) * (3 * 0.25**2 - 2 * 0.25**3))
    cells = value(node("discrete", scale=1, softness=0), np.arange(4000) + 0.5, 0.5)
    assert np.histogram(cells, 4, (0, 1))[0] == approx([1000] * 4, abs=100)
    assert abs(np.corrcoef(cells[1:], cells[:-1])[0, 1]) < 0.05


@pytest.mark.parametrize("petals", [3, 4, 7])
def test_a_flower_stands_on_its_voronoi_point_with_its_petals_round_it(petals):
    x, z = site(3, -2, 5)
    turns = np.arange(720) * math.tau / 720
    ring = noise.flowers(x + 0.008 * np.cos(turns), z + 0.008 * np.sin(turns), 5, petals, 0.02, 0.5)
    assert noise.flowers(np.array([x]), np.array([z]), 5, petals, 0.02, 0.5)[0] == approx(1)
    assert ((ring > np.roll(ring, 1)) & (ring >= np.roll(ring, -1))).sum() == petals
    assert (ring.max(), ring.min()) == approx((1 - 0.008 / 0.02, 1 - 0.008 / 0.01), abs=0.02)


@pytest.mark.parametrize("op", PATTERNS)
def test_a_pattern_has_no_jump_at_its_cells_and_is_as_good_far_out(value, op):
    node_entry = node(op, scale=4, **({"radius": 1} if op == "flowers" else {}))
    along = np.arange(40_000) * 0.002
    for start in (0, -1e9):
        assert np.abs(np.diff(value(node_entry, start + along, start + along * 0.6))).max() < 0.03
    near, far = value(node_entry), value(node_entry, X + 1e9, Z - 1e9)
    assert (far.mean(), far.std()) == approx((near.mean(), near.std()), abs=0.03)
    assert near.std() > 0.1


@pytest.mark.parametrize("op", PATTERNS)
def test_scale_stretch_range_and_seeds(value, op):
    plain = value(node(op, scale=5, range=[0, 1]))
    assert value(node(op, scale=10, stretch=3, range=[2, -6]), X * 6, Z * 2) == approx(2 - 8 * plain)
    for other in (value(node(op, scale=5, seed=1)), value(node(op, scale=5), seed=1)):
        assert abs(np.corrcoef(plain, other)[0, 1]) < 0.06


@pytest.mark.parametrize("op", ["simplex", "perlin"])
def test_noise_keeps_to_its_range_and_each_octave_is_twice_as_fine(value, op):
    one, two = (value(node(op, scale=2, octaves=count, roughness=0.4, range=[-1, 1])) for count in (1, 2))
    assert 0.7 < np.abs(one).max() <= 1
    line = np.arange(60_000) * 0.02
    first, both = (value(node(op, scale=2, octaves=count, roughness=0.4), line, line * 0.37) for count in (1, 2))
    second = (both * 1.4 - first) / 0.4
    assert np.diff(second).std() / np.diff(first).std() == approx(2, rel=0.1)
    assert two.std() == approx(one.std() * math.hypot(1, 0.4) / 1.4, rel=0.06)
    assert len({value(node(op), 0, 0, seed=seed)[0] for seed in range(5)}) == 5


def test_slice(value):
    xs = np.array([3, 2, 4, 4.25, 4.5, 5, 1, -50])
    assert value(node("slice", input="x", at=3, width=2, softness=1), xs, 0) == approx([1, 1, 1, 27 / 32, 0.5, 0, 0, 0])
    assert list(value(node("slice", input="x", width=2, softness=0), np.array([-1, 1, 1.001]), 0)) == [1, 1, 0]


def test_distort_reads_its_input_somewhere_else(value):
    waves = node("perlin", scale=7)
    moved = value(node("distort", input="waves", by="z", along=[0.5, -2]), waves=waves)
    assert moved == approx(value(node("add", a="waves", b=0), X + 0.5 * Z, -Z, waves=waves))


ARITHMETIC = {
    "add": (node("add", a="x", b="z"), X + Z),
    "subtract": (node("subtract", a=2, b="z"), 2 - Z),
    "multiply": (node("multiply", a="x", b="z"), X * Z),
    "divide": (node("divide", a="x", b="z"), X / Z),
    "min": (node("min", a="x", b="z"), np.where(X < Z, X, Z)),
    "max": (node("max", a="x", b="z"), np.where(X > Z, X, Z)),
    "abs": (node("abs", input="x"), np.sqrt(X * X)),
    "mix": (node("mix", a="x", b="z", by=0.25), 0.75 * X + 0.25 * Z),
    "remap": (node("remap", input="x", span=[100, -100], range=[2, 6]), np.interp(X, (-100, 100), (6, 2))),
    "position": (node("position"), Z),
}


@pytest.mark.parametrize("op", ARITHMETIC)
def test_arithmetic(value, op):
    assert value(ARITHMETIC[op][0]) == approx(ARITHMETIC[op][1])


def test_colours(value):
    ramp = node("gradient", input="x", stops=[[0, "#000"], [2, "red"], [4, "#ffffff"]])
    assert value(ramp, np.array([-1, 1, 3, 9]), 0) == approx(
        np.array([(0, 0, 0), (0.5, 0, 0), (1, 0.5, 0.5), (1, 1, 1)])
    )
    assert value(node("multiply", a="#ff3300", b="x"), 0.5, 0)[0] == approx([0.5, 0.1, 0])
    assert value(node("mix", a="#000000", b="#00ff00", by="x"), 7, 0)[0] == approx([0, 1, 0])


def test_arithmetic_stays_finite(value):
    assert not value(node("divide", a=1, b=0)).any()
    squares = {f"n{each}": node("multiply", a=f"n{each - 1}", b=f"n{each - 1}") for each in range(1, 12)}
    assert np.isfinite(
        value(node("distort", input="noise", by="n11"), n0=AXES["x"], noise=node("simplex"), **squares)
    ).all()


def test_no_operator_is_left_out_here():
    assert set(NODE_TYPES) == {*PATTERNS, *ARITHMETIC, "slice", "distort", "gradient"}

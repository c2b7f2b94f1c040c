"""Deliberate changes must be noticed, and a driver's noise must not."""

import json

import numpy as np
import pytest
from PIL import Image

from sandbox import screenshot
from sandbox.level.files.paths import LEVELS
from sandbox.testing.baselines import Baseline
from tests.helpers import FLOOR, thing

MEADOW = json.loads((LEVELS / "meadow.json").read_text())
SIZES = [(480, 270), (640, 360), (1280, 720)]


@pytest.fixture
def passes(tmp_path):
    def matches(expected, actual, color_tolerance=4, area_tolerance=4):
        baseline = Baseline(tmp_path / "baseline.png", color_tolerance, area_tolerance)
        baseline.update(expected)
        return baseline.find_mismatch(actual) is None

    return matches


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("at", [[2, 0.7], [3.2, 1.6], [4.4, 2.3]], ids=str)
@pytest.mark.parametrize("amount", [1, 0])
def test_one_missing_coin_fails_even_without_the_coin_count(passes, make_level, size, at, amount):
    params = {"look.hud": False, "bend.amount": amount}
    fewer = [each for each in MEADOW["objects"] if each.get("at") != at]
    whole, robbed = (
        screenshot(make_level(*objects, floor=False), params=params, size=size)
        for objects in (MEADOW["objects"], fewer)
    )
    assert not passes(whole, robbed)


@pytest.mark.parametrize("size", SIZES[:2], ids=str)
@pytest.mark.parametrize("tinted", ["#74b04c", "#6aa64c", "#6ab056", "#60a642"])
@pytest.mark.parametrize("grass", [False, True])
def test_a_floor_tinted_by_10_of_255_fails(passes, make_level, size, tinted, grass):
    before, after = (
        screenshot(make_level(FLOOR | {"color": color, "grass": grass}, floor=False), size=size)
        for color in ("#6ab04c", tinted)
    )
    assert not passes(before, after)
    assert passes(before, after, color_tolerance=12)


def test_a_missing_coin_that_is_out_of_sight_fails_by_the_count(passes, make_level):
    coins = [thing("coin", x, 1) for x in (28, 29, 30, 31)]
    four, three = (screenshot(make_level(*each), size=(480, 270)) for each in (coins, coins[1:]))
    assert (passes(four, four), passes(four, three)) == (True, False)


def test_rounding_and_other_sample_positions_pass(passes):
    """What a GPU does differently: every pixel a level or two off, and edges sampled elsewhere."""
    expected = screenshot("meadow", size=(640, 360))
    nudged = screenshot("meadow", size=(640, 360), params={"camera": {"yaw": 0.04, "tilt": 0.04}})  # a fifth of a pixel
    noisy = np.asarray(nudged) + np.random.default_rng(0).integers(-2, 3, (360, 640, 3))
    actual = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
    assert (np.abs(np.asarray(expected).astype(int) - np.asarray(actual)).max(2) > 10).sum() > 1000
    assert passes(expected, actual)
    assert not passes(expected, actual, color_tolerance=0)


def test_the_area_tolerance_counts_pixels(passes):
    expected, actual = Image.new("RGB", (40, 40), "gray"), Image.new("RGB", (40, 40), "gray")
    actual.paste("white", (5, 5, 10, 10))
    assert [passes(expected, actual, area_tolerance=area) for area in (24, 25)] == [False, True]


def test_a_missing_hairline_fails(passes):
    expected = Image.new("RGB", (40, 40), "white")
    expected.paste("black", (5, 5, 35, 6))
    assert not passes(expected, Image.new("RGB", (40, 40), "white"))

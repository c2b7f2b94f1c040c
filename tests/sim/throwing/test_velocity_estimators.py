"""Release velocities. The swings are simulated: see swings.py."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

from benchmarks.throws import squared_errors
from sandbox.level.params.builtin import ThrowParams
from sandbox.level.pose_csv import PoseSamples
from sandbox.sim.throwing.velocity_estimators import ESTIMATORS, estimate_angular_velocity
from tests.swings import HELD_OUT

PARAMS, TIMES = ThrowParams(), np.arange(-30, 1) / 90
STEADY = np.outer(TIMES, (3, 4, 0))


def estimate(name, times, positions, orientations=None, **params):
    return ESTIMATORS[name](
        PoseSamples(np.asarray(times, float), np.asarray(positions, float), orientations), ThrowParams(**params)
    )


@pytest.mark.parametrize("name", ESTIMATORS)
def test_each_estimator_finds_a_steady_velocity_anywhere_and_at_any_time(name):
    assert estimate(name, TIMES + 1e6, STEADY + 1e4) == approx((3, 4, 0), abs=0.02)
    assert estimate(name, TIMES, np.ones_like(STEADY)) == approx((0, 0, 0))
    assert np.isfinite(estimate(name, [0], [(1, 2, 3)])).all()


@pytest.mark.parametrize(
    ("name", "lag"),
    [("quadratic", 0), ("hand", 0.5 / 90), ("smoothed", 0.75 / 90), ("linear", 2.5 / 90), ("joint", 2 / (20 * np.pi))],
)
def test_under_steady_acceleration_each_lags_as_theory_says(name, lag):
    assert estimate(name, TIMES, STEADY + np.outer(TIMES**2 / 2, (0, 0, 20)))[2] == approx(-20 * lag, abs=0.005)


def test_their_parameters_tune_them():
    positions = np.outer(TIMES**2 / 2, (20, 0, 0))
    assert estimate("linear", TIMES, positions, samples=3)[0] == approx(-20 / 90)
    assert estimate("smoothed", TIMES, positions, response=0.5)[0] == approx(-20 * 1.5 / 90, rel=1e-3)
    assert estimate("joint", TIMES, positions, joint_frequency=5)[0] == approx(-20 / (5 * np.pi), rel=0.02)


def test_the_wrist_adds_its_flick_and_each_finds_the_spin():
    orientations = np.column_stack([np.sin(5 * TIMES), 0 * TIMES, 0 * TIMES, np.cos(5 * TIMES)])  # 10 rad/s about x
    orientations[::3] *= -1  # the same orientations
    assert estimate("wrist", TIMES, STEADY, orientations, lever=0.2) == approx((3, 4 + 2, 0))
    for name in ESTIMATORS:
        assert estimate_angular_velocity(PoseSamples(TIMES, STEADY, orientations), PARAMS, name) == approx(
            (10, 0, 0), abs=0.05
        )


@pytest.mark.parametrize("both_repeat", [False, True])
def test_a_repeated_pose_a_repeated_time_and_a_gap_do_not_corrupt_a_throw_wherever_they_fall(both_repeat):
    for pose, time, gap in product(range(-5, 0), repeat=3):
        times = TIMES - 0.05 * (np.arange(-len(TIMES), 0) < gap)
        positions = np.outer(times, (5, 0, 0))
        times[time], positions[time] = times[time - 1], positions[time - both_repeat]
        positions[pose] = positions[pose - 1]
        assert estimate("default", times, positions) == approx((5, 0, 0), abs=0.75), (pose, time, gap)


def test_a_hand_that_stops_before_it_opens_drops_the_body():
    assert np.linalg.norm(estimate("default", TIMES, np.outer(TIMES.clip(None, -0.15), (5, 0, 0)))) < 0.5


@pytest.mark.long
@pytest.mark.parametrize("rate", [60, 90, 144])
@pytest.mark.parametrize(("fault", "max_ratio"), [("clean", 1), ("repeats", 0.7), ("drops", 0.7), ("uneven", 0.7)])
def test_the_default_beats_them_all_on_shapes_that_it_was_not_tuned_on(fault, max_ratio, rate):
    errors = sum(squared_errors(shape, rate, noise, fault, 30) for shape in HELD_OUT for noise in (0.001, 0.003))
    default, *others = np.sqrt(errors)
    assert default < min(others)
    assert default < max_ratio * others[-1]


@pytest.mark.parametrize("noisy", [(1, 1, 0), (1, 0, 0), (1, 0.05, 0)])
def test_the_default_does_not_take_a_still_axis_to_mean_that_the_others_are_exact(noisy):
    rng, times = np.random.default_rng(3), np.arange(17) / 60
    swings = [np.outer(times**2, (15, 0, 0)) + rng.normal(0, 0.008, (17, 3)) * noisy for _ in range(60)]
    default, quadratic = (
        np.linalg.norm([estimate(name, times, each) - (8, 0, 0) for each in swings])
        for name in ("default", "quadratic")
    )
    assert default < quadratic


def test_a_hand_that_stops_short_does_not_throw_backwards():
    times = np.arange(11) / 20
    for stop in np.linspace(0.4, 0.5, 11):
        assert estimate("default", times, np.outer(times.clip(0.2, stop), (12, 0, 0)))[0] >= 0


def test_on_slow_and_jittery_frames_the_default_is_as_steady_as_the_quadratic():
    rng, times = np.random.default_rng(4), np.arange(8) / 20
    swings = [np.outer(times + rng.uniform(-0.006, 0.006, 8), (10, 0, 0)) for _ in range(40)]
    default, quadratic = (
        np.std([estimate(name, times, each)[0] for each in swings]) for name in ("default", "quadratic")
    )
    assert default <= 1.001 * quadratic

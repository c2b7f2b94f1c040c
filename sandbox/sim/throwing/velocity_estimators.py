"""The estimators of a hand's velocity at release, one for each choice of `throw.estimator`."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from sandbox.level.geometry.quaternions import quaternion_to_matrix, rotation_vectors_between
from sandbox.level.params.builtin import ThrowParams
from sandbox.level.pose_csv import PoseSamples
from sandbox.sim.throwing.gaussian_process import fit_trajectory
from sandbox.util.types import FloatArray

_CONTROLLER_FORWARD = np.array([0.0, 0, -1])  # the forward axis of a VR controller
_MAX_SAMPLES = 200  # older samples have no effect


def _default(samples: PoseSamples, params: ThrowParams) -> FloatArray:
    """Use the slope of a Gaussian process fit."""
    return fit_trajectory(samples.times, samples.positions, params.window).velocity


def _joint(samples: PoseSamples, params: ThrowParams) -> FloatArray:
    """Use the velocity of a body on a critically damped spring to the hand, solved exactly from sample to sample."""
    rate, lag, velocity = math.tau * params.joint_frequency, np.zeros(3), np.zeros(3)
    for seconds, hand_velocity in zip(*_finite_differences(samples.times, samples.positions), strict=True):
        start = lag + 2 * hand_velocity / rate  # relative to where it would trail a steady hand
        growth, decay = velocity - hand_velocity + rate * start, math.exp(-rate * seconds)
        lag = (start + growth * seconds) * decay - 2 * hand_velocity / rate
        velocity = hand_velocity + (growth - rate * (start + growth * seconds)) * decay
    return velocity


def _hand(samples: PoseSamples, _params: ThrowParams) -> FloatArray:
    """Use the last finite difference."""
    return np.asarray(_finite_differences(samples.times, samples.positions)[1][-1])


def _wrist(samples: PoseSamples, params: ThrowParams) -> FloatArray:
    """Use the last finite difference, plus the wrist's angular velocity acting on a lever."""
    if samples.orientations is None:
        return _hand(samples, params)
    lever = quaternion_to_matrix(samples.orientations[-1]) @ _CONTROLLER_FORWARD * params.lever
    return np.asarray(
        _hand(samples, params) + np.cross(_hand(_rotation_samples(samples.times, samples.orientations), params), lever)
    )


def _smoothed(samples: PoseSamples, params: ThrowParams) -> FloatArray:
    """Use an exponential moving average of the finite differences."""
    smooth, *later = _finite_differences(samples.times, samples.positions)[1]
    for velocity in later:
        smooth = smooth + params.response * (velocity - smooth)
    return np.asarray(smooth)


def _linear(samples: PoseSamples, params: ThrowParams) -> FloatArray:
    return np.asarray(fit_polynomial(samples, params.samples, 1)[1])


def _quadratic(samples: PoseSamples, params: ThrowParams) -> FloatArray:
    return np.asarray(fit_polynomial(samples, params.samples, 2)[1])


ESTIMATORS: dict[str, Callable[[PoseSamples, ThrowParams], FloatArray]] = {
    each.__name__[1:]: each for each in (_default, _joint, _hand, _wrist, _smoothed, _linear, _quadratic)
}


def estimate_angular_velocity(samples: PoseSamples, params: ThrowParams, name: str) -> FloatArray:
    """Return the angular velocity in rad/s, as a vector along its axis, from the estimator called `name`."""
    if samples.orientations is None:
        return np.zeros(3)
    return ESTIMATORS[name](_rotation_samples(samples.times, samples.orientations), params)


def fit_polynomial(samples: PoseSamples, count: int, degree: int) -> FloatArray:
    """Fit a polynomial to the last `count` samples by least squares. Return its coefficients, the constant first.

    Times and positions are relative to the last sample.
    """
    times, positions = samples.times[-count:] - samples.times[-1], samples.positions[-count:] - samples.positions[-1]
    terms, degree = np.zeros((3, 3)), min(degree, len(set(times.tolist())) - 1)
    span = max(-times[0], 1e-300)
    terms[: degree + 1] = np.linalg.lstsq(np.vander(times / span, degree + 1, increasing=True), positions)[0]
    terms[: degree + 1] /= span ** np.arange(degree + 1)[:, None]
    return terms


def _rotation_samples(times: FloatArray, orientations: FloatArray) -> PoseSamples:
    """Accumulate orientations into rotation vectors, which an estimator can then treat as positions."""
    return PoseSamples(times, np.cumsum(np.vstack([np.zeros(3), rotation_vectors_between(orientations)]), axis=0))


def _finite_differences(times: FloatArray, positions: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the duration and the velocity of each step between samples. Of samples with one time, the last counts."""
    last = np.flatnonzero(np.append(np.diff(times) > 0, True))[-_MAX_SAMPLES:]
    if len(last) < 2:
        return np.ones(1), np.zeros((1, 3))
    seconds = np.diff(times[last])
    return seconds, np.diff(positions[last], axis=0) / seconds[:, None]

"""The ways to find how fast a hand was going when it let go."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from sandbox.level.geometry.quaternions import quaternion_to_matrix, rotation_vectors_between
from sandbox.level.params.builtin import ThrowParams
from sandbox.level.pose_csv import PoseSamples
from sandbox.sim.throwing.gaussian_process import fit_trajectory
from sandbox.util.types import FloatArray

_CONTROLLER_FORWARD = np.array([0.0, 0, -1])  # of a controller
_MAX_SAMPLES = 200  # samples; nothing before those still counts


def _default(samples: PoseSamples, feel: ThrowParams) -> FloatArray:
    return fit_trajectory(samples.times, samples.positions, feel.window).velocity


def _joint(samples: PoseSamples, feel: ThrowParams) -> FloatArray:
    """What a body on a critically damped spring to the hand would have, solved exactly from each sample to the next."""
    rate, lag, velocity = math.tau * feel.joint_frequency, np.zeros(3), np.zeros(3)
    for seconds, hand in zip(*_finite_differences(samples.times, samples.positions), strict=True):
        start = lag + 2 * hand / rate  # from where it would trail a steady hand
        growth, fade = velocity - hand + rate * start, math.exp(-rate * seconds)
        lag = (start + growth * seconds) * fade - 2 * hand / rate
        velocity = hand + (growth - rate * (start + growth * seconds)) * fade
    return velocity


def _hand(samples: PoseSamples, _feel: ThrowParams) -> FloatArray:
    return np.asarray(_finite_differences(samples.times, samples.positions)[1][-1])


def _wrist(samples: PoseSamples, feel: ThrowParams) -> FloatArray:
    if samples.orientations is None:
        return _hand(samples, feel)
    lever = quaternion_to_matrix(samples.orientations[-1]) @ _CONTROLLER_FORWARD * feel.lever
    return np.asarray(
        _hand(samples, feel) + np.cross(_hand(_rotation_samples(samples.times, samples.orientations), feel), lever)
    )


def _smoothed(samples: PoseSamples, feel: ThrowParams) -> FloatArray:
    smooth, *later = _finite_differences(samples.times, samples.positions)[1]
    for velocity in later:
        smooth = smooth + feel.response * (velocity - smooth)
    return np.asarray(smooth)


def _linear(samples: PoseSamples, feel: ThrowParams) -> FloatArray:
    return np.asarray(fit_polynomial(samples, feel.samples, 1)[1])


def _quadratic(samples: PoseSamples, feel: ThrowParams) -> FloatArray:
    return np.asarray(fit_polynomial(samples, feel.samples, 2)[1])


ESTIMATORS: dict[str, Callable[[PoseSamples, ThrowParams], FloatArray]] = {
    each.__name__[1:]: each for each in (_default, _joint, _hand, _wrist, _smoothed, _linear, _quadratic)
}


def estimate_angular_velocity(samples: PoseSamples, feel: ThrowParams, name: str) -> FloatArray:
    """The axis times radians a second, found in the same way as the velocity."""
    if samples.orientations is None:
        return np.zeros(3)
    return ESTIMATORS[name](_rotation_samples(samples.times, samples.orientations), feel)


def fit_polynomial(samples: PoseSamples, count: int, degree: int) -> FloatArray:
    """Least squares through the last samples, in the time and the way from the last: the constant term first."""
    times, places = samples.times[-count:] - samples.times[-1], samples.positions[-count:] - samples.positions[-1]
    terms, degree = np.zeros((3, 3)), min(degree, len(set(times.tolist())) - 1)
    span = max(-times[0], 1e-300)
    terms[: degree + 1] = np.linalg.lstsq(np.vander(times / span, degree + 1, increasing=True), places)[0]
    terms[: degree + 1] /= span ** np.arange(degree + 1)[:, None]
    return terms


def _rotation_samples(times: FloatArray, turns: FloatArray) -> PoseSamples:
    return PoseSamples(times, np.cumsum(np.vstack([np.zeros(3), rotation_vectors_between(turns)]), axis=0))


def _finite_differences(times: FloatArray, places: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How long each step took, and its velocity. Of samples that share a time, the last counts."""
    last = np.flatnonzero(np.append(np.diff(times) > 0, True))[-_MAX_SAMPLES:]
    if len(last) < 2:
        return np.ones(1), np.zeros((1, 3))
    seconds = np.diff(times[last])
    return seconds, np.diff(places[last], axis=0) / seconds[:, None]

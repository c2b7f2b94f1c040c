"""The ways to find how fast a hand was going when it let go."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from sandbox.level.params import ThrowParams
from sandbox.level.samples import Samples
from sandbox.level.turns import matrix_of, steps_between
from sandbox.sim.swing import fit_swing
from sandbox.state import Floats

_AHEAD = np.array([0.0, 0, -1])  # of a controller
_LONGEST = 200  # samples; nothing before those still counts


def _default(samples: Samples, feel: ThrowParams) -> Floats:
    return fit_swing(samples.times, samples.places, feel.window).velocity


def _joint(samples: Samples, feel: ThrowParams) -> Floats:
    """What a body on a critically damped spring to the hand would have, solved exactly from each sample to the next."""
    rate, lag, velocity = math.tau * feel.joint_frequency, np.zeros(3), np.zeros(3)
    for seconds, hand in zip(*_velocities(samples.times, samples.places), strict=True):
        start = lag + 2 * hand / rate  # from where it would trail a steady hand
        growth, fade = velocity - hand + rate * start, math.exp(-rate * seconds)
        lag = (start + growth * seconds) * fade - 2 * hand / rate
        velocity = hand + (growth - rate * (start + growth * seconds)) * fade
    return velocity


def _hand(samples: Samples, _feel: ThrowParams) -> Floats:
    return np.asarray(_velocities(samples.times, samples.places)[1][-1])


def _wrist(samples: Samples, feel: ThrowParams) -> Floats:
    if samples.turns is None:
        return _hand(samples, feel)
    lever = matrix_of(samples.turns[-1]) @ _AHEAD * feel.lever
    return np.asarray(_hand(samples, feel) + np.cross(_hand(_turning(samples.times, samples.turns), feel), lever))


def _smoothed(samples: Samples, feel: ThrowParams) -> Floats:
    smooth, *later = _velocities(samples.times, samples.places)[1]
    for velocity in later:
        smooth = smooth + feel.response * (velocity - smooth)
    return np.asarray(smooth)


def _linear(samples: Samples, feel: ThrowParams) -> Floats:
    return np.asarray(polynomial(samples, feel.samples, 1)[1])


def _quadratic(samples: Samples, feel: ThrowParams) -> Floats:
    return np.asarray(polynomial(samples, feel.samples, 2)[1])


ESTIMATORS: dict[str, Callable[[Samples, ThrowParams], Floats]] = {
    each.__name__[1:]: each for each in (_default, _joint, _hand, _wrist, _smoothed, _linear, _quadratic)
}


def spin_of(samples: Samples, feel: ThrowParams, name: str) -> Floats:
    """The axis times radians a second, found in the same way as the velocity."""
    if samples.turns is None:
        return np.zeros(3)
    return ESTIMATORS[name](_turning(samples.times, samples.turns), feel)


def polynomial(samples: Samples, count: int, degree: int) -> Floats:
    """Least squares through the last samples, in the time and the way from the last: the constant term first."""
    times, places = samples.times[-count:] - samples.times[-1], samples.places[-count:] - samples.places[-1]
    terms, degree = np.zeros((3, 3)), min(degree, len(set(times.tolist())) - 1)
    span = max(-times[0], 1e-300)
    terms[: degree + 1] = np.linalg.lstsq(np.vander(times / span, degree + 1, increasing=True), places)[0]
    terms[: degree + 1] /= span ** np.arange(degree + 1)[:, None]
    return terms


def _turning(times: Floats, turns: Floats) -> Samples:
    return Samples(times, np.cumsum(np.vstack([np.zeros(3), steps_between(turns)]), axis=0))


def _velocities(times: Floats, places: Floats) -> tuple[Floats, Floats]:
    """How long each step took, and its velocity. Of samples that share a time, the last counts."""
    last = np.flatnonzero(np.append(np.diff(times) > 0, True))[-_LONGEST:]
    if len(last) < 2:
        return np.ones(1), np.zeros((1, 3))
    seconds = np.diff(times[last])
    return seconds, np.diff(places[last], axis=0) / seconds[:, None]

"""The default way to find a release velocity: the average of many smooth curves, each weighted by how well it fits.

Each curve is a Gaussian process, with its own smoothness, size and noise. A clean, sharp swing is then followed
closely, and a noisy or slow one is smoothed over more samples, with no setting to choose between the two.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.util.types import FloatArray, IntArray

_LENGTH_SCALES = np.array([0.08, 0.11, 0.15, 0.2, 0.28, 0.4])[:, None, None]  # s over which a swing changes
_SIGNAL_VARIANCES = (
    np.array([1e-4, 1, 2, 4])[:, None, None] ** 2
)  # against the samples' extent; the first is an axis at rest
_REST_PENALTY = 5.0  # in log likelihood: an arc that is taken for a straight line loses its sideways speed
_UNEQUAL_NOISE_PENALTY = 2.0  # the same
_NOISE_VARIANCES = np.geomspace(5e-5, 0.3, 20)[:, None] ** 2  # against the same
_SLOW_INTERVALS = (0.025, 0.04)  # s between samples, over which a plain parabola takes over
_REST_DURATIONS = (0.15, 0.06)  # s; a pose that repeats for longer, once or more often, is a hand at rest
_MAX_SAMPLES, _MIN_SAMPLES = 48, 5  # samples


class TrajectoryFit(NamedTuple):
    velocity: FloatArray  # at the last of the times that were given
    times: FloatArray  # of the samples that were believed, from the release
    positions: FloatArray  # and the curve there


def fit_trajectory(times: FloatArray, places: FloatArray, window: float) -> TrajectoryFit:
    times = times - times[-1]
    first = max(min(int(times.searchsorted(-window - 1e-9)), len(times) - _MIN_SAMPLES - 1), 0)
    times, places = times[first:], places[first:]
    kept = _drop_duplicate_times(times, places)
    kept = kept[_drop_stale_poses(times[kept], places[kept])]
    kept = kept[np.unique(np.linspace(0, len(kept) - 1, _MAX_SAMPLES).round().astype(np.int64))]
    middle, extent = places[kept].mean(0), float(np.linalg.norm(np.ptp(places[kept], axis=0)))
    if not extent or not np.ptp(times[kept]):
        return TrajectoryFit(np.zeros(3), times[kept], places[kept])
    if len(kept) < _MIN_SAMPLES:  # too few to tell a curve from noise
        return TrajectoryFit(_parabola_slope(times[kept], places[kept]), times[kept], places[kept])
    # Along the swing's own axes, so that each can have a size of its own.
    axes = np.linalg.svd(places[kept] - middle, full_matrices=False)[2]
    along = (places[kept] - middle) @ axes.T / extent
    evidence, found = (
        np.concatenate(each)
        for each in zip(*(_fit_models(clock[kept], along) for clock in _candidate_timestamps(times)), strict=True)
    )
    weights = np.exp(evidence - evidence.max())
    best = np.tensordot(weights / weights.sum(), found, 1) @ axes * extent
    # Slow frames come late and early, and are too few to show that they have; so a close fit would follow their jitter.
    slowness = np.interp(np.median(np.diff(times[kept])), _SLOW_INTERVALS, (0, 1))
    best[-1] += slowness * (_parabola_slope(times[kept], places[kept]) - best[-1])
    # A hand that stops short is at rest, where a smooth curve would have it on its way back.
    onward = (best[-1] @ (best[-2] - best[-4])) > 0
    return TrajectoryFit(best[-1] * onward, times[kept], best[:-1] + middle)


def _parabola_slope(times: FloatArray, places: FloatArray) -> FloatArray:
    """Its slope at time 0, through the last six."""
    terms = np.vander(times[-6:], min(len(times), 3), increasing=True)
    return np.asarray(np.linalg.lstsq(terms, places[-6:] - places[-1])[0][1])


def _drop_duplicate_times(times: FloatArray, places: FloatArray) -> IntArray:
    """One sample for each time. Where two poses claim the same, either may be wrong, so neither is kept."""
    firsts = np.flatnonzero(np.append(True, np.diff(times) > 0))
    agreed = (np.maximum.reduceat(places, firsts) == np.minimum.reduceat(places, firsts)).all(1)
    agreed[1:] &= agreed[:-1] | (places[firsts[1:]] != places[firsts[1:] - 1]).any(1)  # nor is a repeat of one
    return np.asarray(firsts[agreed] if agreed.sum() >= _MIN_SAMPLES else np.append(firsts[1:], len(times)) - 1)


def _drop_stale_poses(times: FloatArray, places: FloatArray) -> IntArray:
    """A tracker that has no new pose gives the last one again."""
    moved = np.append(True, (places[1:] != places[:-1]).any(1))
    run = np.cumsum(moved) - 1
    longest = np.where(np.bincount(run) > 2, _REST_DURATIONS[1], _REST_DURATIONS[0])
    lasting = np.maximum.reduceat(times, np.flatnonzero(moved)) - times[moved] > longest
    # But if the hand then turns up where it would have been, it was the tracker that rested.
    for number in np.flatnonzero(lasting[1:-1]) + 1:
        before, start, after = np.flatnonzero(moved)[number - 1 : number + 2]
        steps = np.diff(places[moved][number - 1 : number + 2], axis=0)
        speed = np.linalg.norm(steps[0]) / max(times[start] - times[before], 1e-9)
        lasting[number] = np.linalg.norm(steps[1]) < 0.5 * speed * (times[after] - times[start])
    return np.flatnonzero(moved | lasting[run])


def _candidate_timestamps(times: FloatArray) -> list[FloatArray]:
    """The times as written; and if those may be a steady beat that was written down late or early, the beat."""
    counts = np.arange(1 - len(times), 1)
    period, shift = np.polyfit(counts, times, 1)
    return [times, counts * period] if 1e-5 < np.abs(counts * period + shift - times).max() < 0.7 * period else [times]


def _kernels(lags: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Squared exponential and Matérn 7/2, at each smoothness; and their slopes."""
    bells, rate = np.exp(-0.5 * (lags / _LENGTH_SCALES) ** 2), math.sqrt(7) / (1.6 * _LENGTH_SCALES)
    far = rate * np.abs(lags)
    matern = (1 + far + 0.4 * far**2 + far**3 / 15) * np.exp(-far)
    slopes = -(rate**2) * lags * (3 + 3 * far + far**2) / 15 * np.exp(-far)
    return np.concatenate([bells, matern]), np.concatenate([-lags / _LENGTH_SCALES**2 * bells, slopes])


def _fit_models(times: FloatArray, along: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For each kernel and noise: its log evidence, and its places followed by its velocity at time 0."""
    kernels, slopes = _kernels(np.append(times, 0)[:, None] - times)
    differences = np.linalg.svd(np.ones((len(times), 1)))[0][:, 1:]  # where the swing is says nothing of it
    strengths, modes = np.linalg.eigh(differences.T @ kernels[:, :-1] @ differences)
    strengths, modes = strengths.clip(0), differences @ modes
    shares = modes.swapaxes(1, 2) @ along  # by kernel, mode and axis
    variances = _SIGNAL_VARIANCES * strengths[:, None, None] + _NOISE_VARIANCES  # by kernel, size, noise and mode
    evidence = -0.5 * (np.log(variances).sum(-1, keepdims=True) + (1 / variances) @ shares[:, None] ** 2)
    evidence[:, 0] -= _REST_PENALTY
    peaks = evidence.max(1, keepdims=True)
    weights = np.exp(evidence - peaks)
    gains = np.einsum("ksna,ksnm->knma", weights / weights.sum(1, keepdims=True), _SIGNAL_VARIANCES / variances)
    outputs = np.concatenate([modes * strengths[:, None], slopes[:, -1:] @ modes], axis=1)
    found = outputs[:, None] @ (gains * shares[:, None])
    by_axis = np.log(weights.sum(1)) + peaks[:, 0]  # by kernel, noise and axis
    apart, own = _per_axis_noise_models(by_axis, found)
    return np.append(by_axis.sum(-1), apart), np.concatenate([found.reshape(-1, len(times) + 1, 3), own])


def _per_axis_noise_models(by_axis: FloatArray, found: FloatArray) -> tuple[FloatArray, FloatArray]:
    """One more curve for each kernel, whose axes are not equally noisy: a mouse has no noise at all off its plane."""
    peaks = by_axis.max(1, keepdims=True)
    weights = np.exp(by_axis - peaks)
    evidence = (
        (np.log(weights.sum(1)) + peaks[:, 0]).sum(-1) - 2 * math.log(len(_NOISE_VARIANCES)) - _UNEQUAL_NOISE_PENALTY
    )
    return evidence, np.einsum("kna,knta->kta", weights / weights.sum(1, keepdims=True), found)

"""The default estimator of release velocity: Bayesian model averaging over Gaussian process fits.

Each model has its own kernel, length scale, signal variance and noise variance, and is weighted by its evidence. A
clean, sharp swing is then followed closely, and a noisy or slow one is smoothed over more samples, with no setting to
choose between the two.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.util.types import FloatArray, IntArray

_LENGTH_SCALES = np.array([0.08, 0.11, 0.15, 0.2, 0.28, 0.4])[:, None, None]  # s over which a swing changes
# Relative to the samples' extent; the first is an axis at rest.
_SIGNAL_VARIANCES = np.array([1e-4, 1, 2, 4])[:, None, None] ** 2
_REST_PENALTY = 5.0  # in log likelihood, since an arc that is taken for a straight line loses its sideways speed
_UNEQUAL_NOISE_PENALTY = 2.0  # in log likelihood
_NOISE_VARIANCES = np.geomspace(5e-5, 0.3, 20)[:, None] ** 2  # relative to the samples' extent
# s between samples. Across this range, the estimate is blended from the Gaussian process to a parabola fit.
_PARABOLA_BLEND_INTERVALS = (0.025, 0.04)
# A pose that stays identical for longer than this is a hand at rest; for less, it is stale tracking data.
_REST_TIME_ONE_REPEAT = 0.15  # s, for a pose that is repeated once
_REST_TIME_MANY_REPEATS = 0.06  # s, for one that is repeated more often
_MAX_SAMPLES, _MIN_SAMPLES = 48, 5  # samples


class TrajectoryFit(NamedTuple):
    """A smooth curve fitted to the positions of a hand, and its velocity at release."""

    velocity: FloatArray  # m/s at the last of the given times
    times: FloatArray  # s from the release, of the samples that were used
    positions: FloatArray  # m, the curve at those times


def fit_trajectory(times: FloatArray, positions: FloatArray, window: float) -> TrajectoryFit:
    """Fit the samples of the last `window` seconds, leaving out tracking faults."""
    times = times - times[-1]
    first = max(min(int(times.searchsorted(-window - 1e-9)), len(times) - _MIN_SAMPLES - 1), 0)
    times, positions = times[first:], positions[first:]
    kept = _drop_duplicate_times(times, positions)
    kept = kept[_drop_stale_poses(times[kept], positions[kept])]
    kept = kept[np.unique(np.linspace(0, len(kept) - 1, _MAX_SAMPLES).round().astype(np.int64))]
    centre, extent = positions[kept].mean(0), float(np.linalg.norm(np.ptp(positions[kept], axis=0)))
    if not extent or not np.ptp(times[kept]):
        return TrajectoryFit(np.zeros(3), times[kept], positions[kept])
    if len(kept) < _MIN_SAMPLES:  # too few to tell a curve from noise
        return TrajectoryFit(_parabola_slope(times[kept], positions[kept]), times[kept], positions[kept])
    # Fit along the swing's principal axes, so that each can have its own signal variance.
    axes = np.linalg.svd(positions[kept] - centre, full_matrices=False)[2]
    local = (positions[kept] - centre) @ axes.T / extent
    evidence, predictions = (
        np.concatenate(each)
        for each in zip(
            *(_fit_models(timestamps[kept], local) for timestamps in _candidate_timestamps(times)), strict=True
        )
    )
    weights = np.exp(evidence - evidence.max())
    average = np.tensordot(weights / weights.sum(), predictions, 1) @ axes * extent
    # At low frame rates there are too few samples to detect timing jitter, so the Gaussian process would overfit it.
    parabola_weight = np.interp(np.median(np.diff(times[kept])), _PARABOLA_BLEND_INTERVALS, (0, 1))
    average[-1] += parabola_weight * (_parabola_slope(times[kept], positions[kept]) - average[-1])
    # After a sudden stop the smooth fit overshoots, and its velocity points backwards. Report zero instead.
    moves_forward = (average[-1] @ (average[-2] - average[-4])) > 0
    return TrajectoryFit(average[-1] * moves_forward, times[kept], average[:-1] + centre)


def _parabola_slope(times: FloatArray, positions: FloatArray) -> FloatArray:
    """Return the slope at time 0 of a parabola fitted to the last six samples."""
    terms = np.vander(times[-6:], min(len(times), 3), increasing=True)
    return np.asarray(np.linalg.lstsq(terms, positions[-6:] - positions[-1])[0][1])


def _drop_duplicate_times(times: FloatArray, positions: FloatArray) -> IntArray:
    """Return the indices of one sample for each time. Poses that share a time but differ are all dropped."""
    firsts = np.flatnonzero(np.append(True, np.diff(times) > 0))
    consistent = (np.maximum.reduceat(positions, firsts) == np.minimum.reduceat(positions, firsts)).all(1)
    # Also drop the next sample if it only repeats the last of those conflicting poses.
    consistent[1:] &= consistent[:-1] | (positions[firsts[1:]] != positions[firsts[1:] - 1]).any(1)
    return np.asarray(firsts[consistent] if consistent.sum() >= _MIN_SAMPLES else np.append(firsts[1:], len(times)) - 1)


def _drop_stale_poses(times: FloatArray, positions: FloatArray) -> IntArray:
    """Return the indices of the fresh samples. A tracker that has no new pose repeats the last one."""
    moved = np.append(True, (positions[1:] != positions[:-1]).any(1))
    run = np.cumsum(moved) - 1
    rest_time = np.where(np.bincount(run) > 2, _REST_TIME_MANY_REPEATS, _REST_TIME_ONE_REPEAT)
    at_rest = np.maximum.reduceat(times, np.flatnonzero(moved)) - times[moved] > rest_time
    # But if the hand then reappears where its motion would have taken it, it was the tracker that stalled.
    for index in np.flatnonzero(at_rest[1:-1]) + 1:
        before, start, after = np.flatnonzero(moved)[index - 1 : index + 2]
        steps = np.diff(positions[moved][index - 1 : index + 2], axis=0)
        speed = np.linalg.norm(steps[0]) / max(times[start] - times[before], 1e-9)
        at_rest[index] = np.linalg.norm(steps[1]) < 0.5 * speed * (times[after] - times[start])
    return np.flatnonzero(moved | at_rest[run])


def _candidate_timestamps(times: FloatArray) -> list[FloatArray]:
    """Return the recorded times; and evenly spaced ones too, if they look like a fixed rate with jitter."""
    counts = np.arange(1 - len(times), 1)
    period, shift = np.polyfit(counts, times, 1)
    return [times, counts * period] if 1e-5 < np.abs(counts * period + shift - times).max() < 0.7 * period else [times]


def _kernels(lags: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the squared exponential and Matérn 7/2 kernels at each length scale, and their derivatives."""
    gaussian, rate = np.exp(-0.5 * (lags / _LENGTH_SCALES) ** 2), math.sqrt(7) / (1.6 * _LENGTH_SCALES)
    scaled_lag = rate * np.abs(lags)
    matern = (1 + scaled_lag + 0.4 * scaled_lag**2 + scaled_lag**3 / 15) * np.exp(-scaled_lag)
    slopes = -(rate**2) * lags * (3 + 3 * scaled_lag + scaled_lag**2) / 15 * np.exp(-scaled_lag)
    return np.concatenate([gaussian, matern]), np.concatenate([-lags / _LENGTH_SCALES**2 * gaussian, slopes])


def _fit_models(times: FloatArray, local: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each model's log evidence, and its predicted positions followed by its velocity at time 0."""
    kernels, slopes = _kernels(np.append(times, 0)[:, None] - times)
    differences = np.linalg.svd(np.ones((len(times), 1)))[0][:, 1:]  # removes the mean position
    eigenvalues, modes = np.linalg.eigh(differences.T @ kernels[:, :-1] @ differences)
    eigenvalues, modes = eigenvalues.clip(0), differences @ modes
    projections = modes.swapaxes(1, 2) @ local  # indexed by kernel, mode and axis
    # Indexed by kernel, signal variance, noise variance and mode.
    variances = _SIGNAL_VARIANCES * eigenvalues[:, None, None] + _NOISE_VARIANCES
    evidence = -0.5 * (np.log(variances).sum(-1, keepdims=True) + (1 / variances) @ projections[:, None] ** 2)
    evidence[:, 0] -= _REST_PENALTY
    peaks = evidence.max(1, keepdims=True)
    weights = np.exp(evidence - peaks)
    gains = np.einsum("ksna,ksnm->knma", weights / weights.sum(1, keepdims=True), _SIGNAL_VARIANCES / variances)
    outputs = np.concatenate([modes * eigenvalues[:, None], slopes[:, -1:] @ modes], axis=1)
    predictions = outputs[:, None] @ (gains * projections[:, None])
    axis_evidence = np.log(weights.sum(1)) + peaks[:, 0]  # indexed by kernel, noise variance and axis
    per_axis_evidence, per_axis_predictions = _per_axis_noise_models(axis_evidence, predictions)
    return np.append(axis_evidence.sum(-1), per_axis_evidence), np.concatenate(
        [predictions.reshape(-1, len(times) + 1, 3), per_axis_predictions]
    )


def _per_axis_noise_models(axis_evidence: FloatArray, predictions: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return one more model for each kernel, with a noise variance for each axis: a mouse has none off its plane."""
    peaks = axis_evidence.max(1, keepdims=True)
    weights = np.exp(axis_evidence - peaks)
    evidence = (
        (np.log(weights.sum(1)) + peaks[:, 0]).sum(-1) - 2 * math.log(len(_NOISE_VARIANCES)) - _UNEQUAL_NOISE_PENALTY
    )
    return evidence, np.einsum("kna,knta->kta", weights / weights.sum(1, keepdims=True), predictions)

"""The default way to find a release velocity: the average of many smooth curves, each weighted by how well it fits.

Each curve is a Gaussian process, with its own smoothness, size and noise. A clean, sharp swing is then followed
closely, and a noisy or slow one is smoothed over more samples, with no setting to choose between the two.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.state import Floats, Integers

_SMOOTHNESS = np.array([0.08, 0.11, 0.15, 0.2, 0.28, 0.4])[:, None, None]  # s over which a swing changes
_SIZES = np.array([1e-4, 1, 2, 4])[:, None, None] ** 2  # against the samples' extent; the first is an axis at rest
_REST_DOUBTED = 5.0  # in log likelihood: an arc that is taken for a straight line loses its sideways speed
_UNEQUAL_DOUBTED = 2.0  # the same
_NOISES = np.geomspace(5e-5, 0.3, 20)[:, None] ** 2  # against the same
_SLOW = (0.025, 0.04)  # s between samples, over which a plain parabola takes over
_STALE = (0.15, 0.06)  # s; a pose that repeats for longer, once or more often, is a hand at rest
_MOST, _FEWEST = 48, 5  # samples


class Swing(NamedTuple):
    velocity: Floats  # at the last of the times that were given
    times: Floats  # of the samples that were believed, from the release
    places: Floats  # and the curve there


def fit_swing(times: Floats, places: Floats, window: float) -> Swing:
    times = times - times[-1]
    first = max(min(int(times.searchsorted(-window - 1e-9)), len(times) - _FEWEST - 1), 0)
    times, places = times[first:], places[first:]
    kept = _dated(times, places)
    kept = kept[_fresh(times[kept], places[kept])]
    kept = kept[np.unique(np.linspace(0, len(kept) - 1, _MOST).round().astype(np.int64))]
    middle, extent = places[kept].mean(0), float(np.linalg.norm(np.ptp(places[kept], axis=0)))
    if not extent or not np.ptp(times[kept]):
        return Swing(np.zeros(3), times[kept], places[kept])
    if len(kept) < _FEWEST:  # too few to tell a curve from noise
        return Swing(_parabola(times[kept], places[kept]), times[kept], places[kept])
    # Along the swing's own axes, so that each can have a size of its own.
    axes = np.linalg.svd(places[kept] - middle, full_matrices=False)[2]
    along = (places[kept] - middle) @ axes.T / extent
    evidence, found = (
        np.concatenate(each) for each in zip(*(_curves(clock[kept], along) for clock in _clocks(times)), strict=True)
    )
    weights = np.exp(evidence - evidence.max())
    best = np.tensordot(weights / weights.sum(), found, 1) @ axes * extent
    # Slow frames come late and early, and are too few to show that they have; so a close fit would follow their jitter.
    slowness = np.interp(np.median(np.diff(times[kept])), _SLOW, (0, 1))
    best[-1] += slowness * (_parabola(times[kept], places[kept]) - best[-1])
    # A hand that stops short is at rest, where a smooth curve would have it on its way back.
    onward = (best[-1] @ (best[-2] - best[-4])) > 0
    return Swing(best[-1] * onward, times[kept], best[:-1] + middle)


def _parabola(times: Floats, places: Floats) -> Floats:
    """Its slope at time 0, through the last six."""
    terms = np.vander(times[-6:], min(len(times), 3), increasing=True)
    return np.asarray(np.linalg.lstsq(terms, places[-6:] - places[-1])[0][1])


def _dated(times: Floats, places: Floats) -> Integers:
    """One sample for each time. Where two poses claim the same, either may be wrong, so neither is kept."""
    firsts = np.flatnonzero(np.append(True, np.diff(times) > 0))
    agreed = (np.maximum.reduceat(places, firsts) == np.minimum.reduceat(places, firsts)).all(1)
    agreed[1:] &= agreed[:-1] | (places[firsts[1:]] != places[firsts[1:] - 1]).any(1)  # nor is a repeat of one
    return np.asarray(firsts[agreed] if agreed.sum() >= _FEWEST else np.append(firsts[1:], len(times)) - 1)


def _fresh(times: Floats, places: Floats) -> Integers:
    """A tracker that has no new pose gives the last one again."""
    moved = np.append(True, (places[1:] != places[:-1]).any(1))
    run = np.cumsum(moved) - 1
    longest = np.where(np.bincount(run) > 2, _STALE[1], _STALE[0])
    lasting = np.maximum.reduceat(times, np.flatnonzero(moved)) - times[moved] > longest
    # But if the hand then turns up where it would have been, it was the tracker that rested.
    for number in np.flatnonzero(lasting[1:-1]) + 1:
        before, start, after = np.flatnonzero(moved)[number - 1 : number + 2]
        steps = np.diff(places[moved][number - 1 : number + 2], axis=0)
        speed = np.linalg.norm(steps[0]) / max(times[start] - times[before], 1e-9)
        lasting[number] = np.linalg.norm(steps[1]) < 0.5 * speed * (times[after] - times[start])
    return np.flatnonzero(moved | lasting[run])


def _clocks(times: Floats) -> list[Floats]:
    """The times as written; and if those may be a steady beat that was written down late or early, the beat."""
    counts = np.arange(1 - len(times), 1)
    period, shift = np.polyfit(counts, times, 1)
    return [times, counts * period] if 1e-5 < np.abs(counts * period + shift - times).max() < 0.7 * period else [times]


def _kernels(lags: Floats) -> tuple[Floats, Floats]:
    """Squared exponential and Matérn 7/2, at each smoothness; and their slopes."""
    bells, rate = np.exp(-0.5 * (lags / _SMOOTHNESS) ** 2), math.sqrt(7) / (1.6 * _SMOOTHNESS)
    far = rate * np.abs(lags)
    matern = (1 + far + 0.4 * far**2 + far**3 / 15) * np.exp(-far)
    slopes = -(rate**2) * lags * (3 + 3 * far + far**2) / 15 * np.exp(-far)
    return np.concatenate([bells, matern]), np.concatenate([-lags / _SMOOTHNESS**2 * bells, slopes])


def _curves(times: Floats, along: Floats) -> tuple[Floats, Floats]:
    """For each kernel and noise: its log evidence, and its places followed by its velocity at time 0."""
    kernels, slopes = _kernels(np.append(times, 0)[:, None] - times)
    differences = np.linalg.svd(np.ones((len(times), 1)))[0][:, 1:]  # where the swing is says nothing of it
    strengths, modes = np.linalg.eigh(differences.T @ kernels[:, :-1] @ differences)
    strengths, modes = strengths.clip(0), differences @ modes
    shares = modes.swapaxes(1, 2) @ along  # by kernel, mode and axis
    variances = _SIZES * strengths[:, None, None] + _NOISES  # by kernel, size, noise and mode
    evidence = -0.5 * (np.log(variances).sum(-1, keepdims=True) + (1 / variances) @ shares[:, None] ** 2)
    evidence[:, 0] -= _REST_DOUBTED
    peaks = evidence.max(1, keepdims=True)
    weights = np.exp(evidence - peaks)
    gains = np.einsum("ksna,ksnm->knma", weights / weights.sum(1, keepdims=True), _SIZES / variances)
    outputs = np.concatenate([modes * strengths[:, None], slopes[:, -1:] @ modes], axis=1)
    found = outputs[:, None] @ (gains * shares[:, None])
    by_axis = np.log(weights.sum(1)) + peaks[:, 0]  # by kernel, noise and axis
    apart, own = _with_own_noises(by_axis, found)
    return np.append(by_axis.sum(-1), apart), np.concatenate([found.reshape(-1, len(times) + 1, 3), own])


def _with_own_noises(by_axis: Floats, found: Floats) -> tuple[Floats, Floats]:
    """One more curve for each kernel, whose axes are not equally noisy: a mouse has no noise at all off its plane."""
    peaks = by_axis.max(1, keepdims=True)
    weights = np.exp(by_axis - peaks)
    evidence = (np.log(weights.sum(1)) + peaks[:, 0]).sum(-1) - 2 * math.log(len(_NOISES)) - _UNEQUAL_DOUBTED
    return evidence, np.einsum("kna,knta->kta", weights / weights.sum(1, keepdims=True), found)

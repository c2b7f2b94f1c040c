"""Simulated swings of an arm, and the ways that tracking spoils them. No real hand was recorded."""

import math

import numpy as np

RATES = (60, 72, 90, 120, 144)  # Hz
NOISES = (0.001, 0.003, 0.01)  # m


def _minimum_jerk(share):
    share = np.clip(share, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def _arc(radius, turned):
    return radius * np.stack([np.sin(turned), -np.cos(turned), 0 * turned], -1)


def _straight(distance):
    return np.stack([distance, 0 * distance, 0 * distance], -1)


# Each takes chance, and gives the hand's place as a function of time, and the moment of release.


def reach(chance):
    """1.1 m in 0.35 s with minimum jerk."""
    return lambda time: _straight(1.1 * _minimum_jerk(time / 0.35)), chance.uniform(0.1, 0.2)


def overarm(chance):
    length, turn = chance.uniform(0.3, 0.5), chance.uniform(1.6, 2.4)
    return lambda time: _arc(0.6, turn * _minimum_jerk(time / length)), length * chance.uniform(0.35, 0.6)


def pendulum(chance):
    """Underarm, already swinging."""
    rate, turn = chance.uniform(4, 7), chance.uniform(0.7, 1.2)
    return lambda time: _arc(0.7, -turn * np.cos(rate * time)), chance.uniform(1.3, 2.2) / rate


def whip(chance):
    """The shoulder, then the elbow, then the wrist, each in a plane of its own."""
    slow = chance.uniform(0.9, 1.4)

    def place(time):
        first = 1.2 * _minimum_jerk(time / slow / 0.45)
        second = first + 1.1 * _minimum_jerk((time / slow - 0.1) / 0.3)
        third = second + 0.9 * _minimum_jerk((time / slow - 0.16) / 0.2)
        return _arc(0.3, first)[..., (0, 2, 1)] + _arc(0.3, second) + _arc(0.1, third)

    return place, slow * chance.uniform(0.2, 0.28)


def lopsided(chance):
    """A log-normal speed, which rises faster than it falls, along a gentle curve."""
    peak, spread, erf = chance.uniform(0.18, 0.3), chance.uniform(0.25, 0.4), np.vectorize(math.erf)

    def place(time):
        return _arc(1.5, 0.3 * (1 + erf(np.log(np.maximum(time, 1e-6) / peak) / spread / math.sqrt(2))))

    return place, peak * chance.uniform(0.75, 1.05)


def wound_up(chance):
    """Drawn back first, then forward."""
    back = chance.uniform(0.25, 0.4)

    def place(time):
        forward = 1.0 * _minimum_jerk((time - 0.8 * back) / 0.4) - 0.35 * _minimum_jerk(time / back)
        return _straight(forward) + (0, 0.2, 0) * _minimum_jerk((time - 0.5 * back) / 0.5)[..., None]

    return place, 0.8 * back + chance.uniform(0.13, 0.22)


def toss(chance):
    """Slow and short."""
    length = chance.uniform(0.5, 0.8)
    return lambda time: _arc(0.4, 1.1 * np.sin(np.clip(time / length, 0, 1) * math.pi / 2) ** 2), length * 0.5


TUNED_ON = (reach, overarm, pendulum)
HELD_OUT = (whip, lopsided, wound_up, toss)
FAULTS = ("clean", "repeats", "drops", "uneven", "late stamps")


def tracked(shape, rate, noise, fault, chance, history=0.3):
    """The times, the places and the true velocity at the last of them.

    repeats: one pose in five is the last one again. drops: one frame in four is lost. uneven: poses are taken up to
    40% of a frame early or late. late stamps: they are taken on time, but their times are written up to 30% out.
    """
    place, release = shape(chance)
    turn = np.linalg.qr(chance.normal(size=(3, 3)))[0]
    times = release - np.arange(round(history * rate))[::-1] / rate
    if fault == "uneven":
        times[:-1] += chance.uniform(-0.4, 0.4, len(times) - 1) / rate
    elif fault == "drops":
        times = times[np.append(chance.random(len(times) - 1) > 0.25, True)]
    places = place(times) @ turn + chance.normal(0, noise, (len(times), 3))
    if fault == "repeats":
        for index in np.flatnonzero(chance.random(len(times) - 1) < 0.2):
            places[index + 1] = places[index]
    elif fault == "late stamps":
        times = times + chance.uniform(-0.3, 0.3, len(times)) / rate
    before, after = place(release + np.array([-1e-5, 1e-5])) @ turn
    return times, places, (after - before) / 2e-5

"""Each bend at its defaults in float64, written apart from its shader. `a` is the amount."""

import math

import numpy as np

from tests.helpers import ring_formula


def _round_an_axis(x, y, z, radius):
    return (radius - z) * np.sin(x / radius), y, radius - (radius - z) * np.cos(x / radius)


def _runner(x, y, z, a, on_floor):
    phase = math.tau * (z if on_floor else x) / 56
    aside, drop = (
        a * 4 * np.sin(phase) * (1 - 1 / (1 + phase**2)),
        a * 0.006 * (z**2 if on_floor else x**2 + 0.3 * z**2),
    )
    return (x + aside, y - drop, z) if on_floor else (x, y - drop, z + aside)


def _twist(x, y, z, a, _):
    turned = (y - 1 + 1j * z) * np.exp(1j * np.radians(3 * a * x))
    return x, turned.real + 1, turned.imag


def _curved(x, y, z, a, sign, radius=64 / math.tau):
    cos, sin = (np.cos, np.sin) if sign > 0 else (np.cosh, np.sinh)
    alpha, beta, gamma = (a * value / radius for value in (x, y, z))
    scale = 2 * radius / a / (1 + cos(gamma) * cos(beta) * cos(alpha))
    return scale * cos(gamma) * cos(beta) * sin(alpha), scale * cos(gamma) * sin(beta), scale * sin(gamma)


CURVED = {"sphere": 1, "hyperbolic": -1}
FORMULAS = {
    "flat": lambda x, y, z, a, _: (x, y, z),
    "ring": lambda x, y, z, a, _: np.moveaxis(ring_formula(np.stack([x, y, z], -1), amount=a), -1, 0),
    "log": lambda x, y, z, a, _: (x, y - a * 0.02 * z**2, z),
    "planet": lambda x, y, z, a, _: (x, y - a * 0.02 * (x**2 + z**2), z),
    "tower": lambda x, y, z, a, _: _round_an_axis(x, y, z, 64 / math.tau / a),
    "spiral": lambda x, y, z, a, _: _round_an_axis(x, y + a * 9 * x / 48, z, 48 / math.tau / a),
    "runner": _runner,
    "twist": _twist,
    # The one that docs/bends.md has the reader write.
    "dunes": lambda x, y, z, a, _: (x, y + a * 1.2 * np.sin(math.tau * x / 18) * np.cos(math.tau * z / 18), z),
}


def bent(name, points, amount=1, on_floor=False):
    if name in CURVED:
        return np.stack(_curved(*np.moveaxis(np.asarray(points, float), -1, 0), amount, CURVED[name]), -1)
    return np.stack(FORMULAS[name](*np.moveaxis(np.asarray(points, float), -1, 0), amount, on_floor), -1)

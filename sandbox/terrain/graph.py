"""Works out a node graph at many places at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level import nodes
from sandbox.level.nodes import LARGEST, Source
from sandbox.level.terrain import Terrain
from sandbox.state import Floats
from sandbox.terrain import noise


class Sample:
    """The graph at some places. Each value has a last axis of 1 for a number, or of 3 for a colour."""

    def __init__(self, terrain: Terrain, x: ArrayLike, z: ArrayLike) -> None:
        self.terrain, self._known = terrain, dict[str, Floats]()
        self.x, self.z = np.broadcast_arrays(np.atleast_1d(np.asarray(x, np.float64)), np.asarray(z, np.float64))

    def __getitem__(self, source: Source) -> Floats:
        if not isinstance(source, str):
            return np.full((*self.x.shape, 1), source)
        if not nodes.is_name(source):
            return np.broadcast_to(np.array(list(bytes.fromhex(source[1:]))) / 255, (*self.x.shape, 3))
        if source not in self._known:
            self._known[source] = _value(self.terrain.nodes[source], self, source).clip(-LARGEST, LARGEST)
        return self._known[source]

    def number(self, source: Source) -> Floats:
        return self[source][..., 0]

    def color(self, source: Source) -> Floats:
        return self[source].clip(0, 1)


@singledispatch
def _value(node: nodes.Node, sample: Sample, name: str) -> Floats:
    raise NotImplementedError


def _cells(node: nodes.Pattern, sample: Sample, name: str) -> tuple[Floats, Floats, int]:
    seed = noise.seed_of(sample.terrain.ground.seed, name, node.seed)
    return sample.x / (node.scale * node.stretch), sample.z / node.scale, seed


def _ranged(ends: tuple[float, float], shares: Floats) -> Floats:
    return (ends[0] + (ends[1] - ends[0]) * shares)[..., None]


@_value.register
def _noise(node: nodes.Noise, sample: Sample, name: str) -> Floats:
    (x, z, seed), octaves = _cells(node, sample, name), np.arange(node.octaves)
    # Gradient noise is 0 at the corners of its cells. Unshifted, every layer and every world would be so at the origin.
    shifts = noise.hashed(octaves, 0, seed)
    x, z = (place[..., None] * 2.0**octaves + noise.chance(shifts, axis) for axis, place in enumerate((x, z)))
    layers = (noise.perlin if isinstance(node, nodes.Perlin) else noise.simplex)(x, z, seed + octaves)
    weights = node.roughness**octaves
    return _ranged(node.range, (layers * weights).sum(-1) / weights.sum() / 2 + 0.5)


@_value.register
def _voronoi(node: nodes.Voronoi, sample: Sample, name: str) -> Floats:
    nearest, second = noise.voronoi(*_cells(node, sample, name), node.jitter)
    return _ranged(node.range, {"d0": nearest, "d1": second, "d1-d0": second - nearest}[node.distance])


@_value.register
def _discrete(node: nodes.Discrete, sample: Sample, name: str) -> Floats:
    return _ranged(node.range, noise.discrete(*_cells(node, sample, name), node.softness))


@_value.register
def _flowers(node: nodes.Flowers, sample: Sample, name: str) -> Floats:
    return _ranged(node.range, noise.flowers(*_cells(node, sample, name), node.petals, node.radius, node.notch))


@_value.register
def _position(node: nodes.Position, sample: Sample, _name: str) -> Floats:
    return np.asarray(sample.x if node.axis == "x" else sample.z)[..., None]


@_value.register
def _slice(node: nodes.Slice, sample: Sample, _name: str) -> Floats:
    beyond = (np.abs(sample[node.input] - node.at) - node.width / 2).clip(0, LARGEST)
    return 1 - noise.smooth(beyond / max(node.softness, 1e-12))


@_value.register
def _distort(node: nodes.Distort, sample: Sample, _name: str) -> Floats:
    by = sample.number(node.by)
    x, z = (
        (place + by * way).clip(-LARGEST, LARGEST) for place, way in zip((sample.x, sample.z), node.along, strict=True)
    )
    return Sample(sample.terrain, x, z)[node.input]


@_value.register
def _remap(node: nodes.Remap, sample: Sample, _name: str) -> Floats:
    shares = _quotient(sample.number(node.input) - node.span[0], np.array(node.span[1] - node.span[0])).clip(0, 1)
    return _ranged(node.range, noise.smooth(shares) if node.smooth else shares)


@_value.register
def _absolute(node: nodes.Absolute, sample: Sample, _name: str) -> Floats:
    return np.abs(sample[node.input])


@_value.register
def _mix(node: nodes.Mix, sample: Sample, _name: str) -> Floats:
    share = sample[node.by].clip(0, 1)
    return np.asarray(sample[node.a] * (1 - share) + sample[node.b] * share)


@_value.register
def _gradient(node: nodes.Gradient, sample: Sample, _name: str) -> Floats:
    values, colors = zip(*((value, list(bytes.fromhex(color[1:]))) for value, color in node.stops), strict=True)
    return np.stack([np.interp(sample.number(node.input), values, each) for each in np.transpose(colors) / 255], -1)


def _quotient(a: Floats, b: Floats) -> Floats:
    usable = np.abs(b) > 1e-200
    return np.where(usable, a / np.where(usable, b, 1), 0)


_SUMS: dict[str, Callable[[Floats, Floats], Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": _quotient,
    "min": np.minimum,
    "max": np.maximum,
}


@_value.register
def _arithmetic(node: nodes.Arithmetic, sample: Sample, _name: str) -> Floats:
    return np.asarray(_SUMS[node.op](sample[node.a], sample[node.b]))

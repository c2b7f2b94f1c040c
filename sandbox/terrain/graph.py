"""Evaluates a terrain's node graph at many positions at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.terrain import nodes
from sandbox.level.terrain.definitions import TerrainDef
from sandbox.level.terrain.nodes import MAX_NODE_VALUE, InputSource
from sandbox.terrain import noise
from sandbox.util.maths import ease_in_out
from sandbox.util.types import FloatArray


class GraphSampler:
    """Evaluates and caches a graph's nodes at a fixed array of (x, z) positions.

    Index it with a node's name, a number or a `#rrggbb` colour. The result has a last axis of 1 for a scalar, or of 3
    for a colour.
    """

    def __init__(self, terrain: TerrainDef, x: ArrayLike, z: ArrayLike) -> None:
        self.terrain, self._cache = terrain, dict[str, FloatArray]()
        self.x, self.z = np.broadcast_arrays(np.atleast_1d(np.asarray(x, np.float64)), np.asarray(z, np.float64))

    def __getitem__(self, source: InputSource) -> FloatArray:
        if not isinstance(source, str):
            return np.full((*self.x.shape, 1), source)
        if not nodes.is_node_name(source):
            return np.broadcast_to(np.array(list(bytes.fromhex(source[1:]))) / 255, (*self.x.shape, 3))
        if source not in self._cache:
            self._cache[source] = _evaluate(self.terrain.nodes[source], self, source).clip(
                -MAX_NODE_VALUE, MAX_NODE_VALUE
            )
        return self._cache[source]

    def scalar(self, source: InputSource) -> FloatArray:
        return self[source][..., 0]

    def color(self, source: InputSource) -> FloatArray:
        return self[source].clip(0, 1)


@singledispatch
def _evaluate(node: nodes.TerrainNode, sampler: GraphSampler, name: str) -> FloatArray:
    """Return the node's value at the sampler's positions. Each type of node registers an implementation."""
    raise NotImplementedError


def _pattern_inputs(node: nodes.PatternNode, sampler: GraphSampler, name: str) -> tuple[FloatArray, FloatArray, int]:
    """Return x and z in the pattern's lattice cells, and its seed."""
    seed = noise.derive_seed(sampler.terrain.ground.seed, name, node.seed)
    return sampler.x / (node.scale * node.stretch), sampler.z / node.scale, seed


def _to_range(bounds: tuple[float, float], t: FloatArray) -> FloatArray:
    """Map `t` from 0..1 to `bounds`, adding the last axis of a scalar."""
    return (bounds[0] + (bounds[1] - bounds[0]) * t)[..., None]


@_evaluate.register
def _noise(node: nodes.NoiseNode, sampler: GraphSampler, name: str) -> FloatArray:
    (x, z, seed), octaves = _pattern_inputs(node, sampler, name), np.arange(node.octaves)
    # Gradient noise is 0 at lattice points. Without a shift, every octave of every seed would be 0 at the origin.
    shifts = noise.hash_cells(octaves, 0, seed)
    x, z = (
        coordinate[..., None] * 2.0**octaves + noise.uniform(shifts, axis) for axis, coordinate in enumerate((x, z))
    )
    layers = (noise.perlin if isinstance(node, nodes.PerlinNode) else noise.simplex)(x, z, seed + octaves)
    weights = node.roughness**octaves
    return _to_range(node.range, (layers * weights).sum(-1) / weights.sum() / 2 + 0.5)


@_evaluate.register
def _voronoi(node: nodes.VoronoiNode, sampler: GraphSampler, name: str) -> FloatArray:
    nearest, second = noise.voronoi(*_pattern_inputs(node, sampler, name), node.jitter)
    return _to_range(node.range, {"d0": nearest, "d1": second, "d1-d0": second - nearest}[node.distance])


@_evaluate.register
def _discrete(node: nodes.DiscreteNode, sampler: GraphSampler, name: str) -> FloatArray:
    return _to_range(node.range, noise.discrete(*_pattern_inputs(node, sampler, name), node.softness))


@_evaluate.register
def _flowers(node: nodes.FlowersNode, sampler: GraphSampler, name: str) -> FloatArray:
    return _to_range(
        node.range, noise.flowers(*_pattern_inputs(node, sampler, name), node.petals, node.radius, node.notch)
    )


@_evaluate.register
def _position(node: nodes.PositionNode, sampler: GraphSampler, _name: str) -> FloatArray:
    return np.asarray(sampler.x if node.axis == "x" else sampler.z)[..., None]


@_evaluate.register
def _slice(node: nodes.SliceNode, sampler: GraphSampler, _name: str) -> FloatArray:
    beyond = (np.abs(sampler[node.input] - node.at) - node.width / 2).clip(0, MAX_NODE_VALUE)
    t: FloatArray = (beyond / max(node.softness, 1e-12)).clip(0, 1)
    return 1 - ease_in_out(t)


@_evaluate.register
def _distort(node: nodes.DistortNode, sampler: GraphSampler, _name: str) -> FloatArray:
    amount = sampler.scalar(node.by)
    x, z = (
        (coordinate + amount * direction).clip(-MAX_NODE_VALUE, MAX_NODE_VALUE)
        for coordinate, direction in zip((sampler.x, sampler.z), node.along, strict=True)
    )
    return GraphSampler(sampler.terrain, x, z)[node.input]


@_evaluate.register
def _remap(node: nodes.RemapNode, sampler: GraphSampler, _name: str) -> FloatArray:
    t = _safe_divide(sampler.scalar(node.input) - node.span[0], np.array(node.span[1] - node.span[0])).clip(0, 1)
    return _to_range(node.range, ease_in_out(t) if node.smooth else t)


@_evaluate.register
def _absolute(node: nodes.AbsNode, sampler: GraphSampler, _name: str) -> FloatArray:
    return np.abs(sampler[node.input])


@_evaluate.register
def _mix(node: nodes.MixNode, sampler: GraphSampler, _name: str) -> FloatArray:
    t = sampler[node.by].clip(0, 1)
    return np.asarray(sampler[node.a] * (1 - t) + sampler[node.b] * t)


@_evaluate.register
def _gradient(node: nodes.GradientNode, sampler: GraphSampler, _name: str) -> FloatArray:
    values, colors = zip(*((value, list(bytes.fromhex(color[1:]))) for value, color in node.stops), strict=True)
    return np.stack(
        [np.interp(sampler.scalar(node.input), values, channel) for channel in np.transpose(colors) / 255], -1
    )


def _safe_divide(a: FloatArray, b: FloatArray) -> FloatArray:
    """Divide, giving 0 where `b` is practically 0."""
    nonzero = np.abs(b) > 1e-200
    return np.where(nonzero, a / np.where(nonzero, b, 1), 0)


_BINARY_OPS: dict[str, Callable[[FloatArray, FloatArray], Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": _safe_divide,
    "min": np.minimum,
    "max": np.maximum,
}


@_evaluate.register
def _arithmetic(node: nodes.ArithmeticNode, sampler: GraphSampler, _name: str) -> FloatArray:
    return np.asarray(_BINARY_OPS[node.op](sampler[node.a], sampler[node.b]))

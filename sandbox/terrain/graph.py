"""Works out a node graph at many places at once."""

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
    """The graph at some places. Each value has a last axis of 1 for a number, or of 3 for a colour."""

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
def _evaluate(node: nodes.TerrainNode, sample: GraphSampler, name: str) -> FloatArray:
    raise NotImplementedError


def _pattern_inputs(node: nodes.PatternNode, sample: GraphSampler, name: str) -> tuple[FloatArray, FloatArray, int]:
    seed = noise.derive_seed(sample.terrain.ground.seed, name, node.seed)
    return sample.x / (node.scale * node.stretch), sample.z / node.scale, seed


def _to_range(ends: tuple[float, float], shares: FloatArray) -> FloatArray:
    return (ends[0] + (ends[1] - ends[0]) * shares)[..., None]


@_evaluate.register
def _noise(node: nodes.NoiseNode, sample: GraphSampler, name: str) -> FloatArray:
    (x, z, seed), octaves = _pattern_inputs(node, sample, name), np.arange(node.octaves)
    # Gradient noise is 0 at the corners of its cells. Unshifted, every layer and every world would be so at the origin.
    shifts = noise.hash_cells(octaves, 0, seed)
    x, z = (place[..., None] * 2.0**octaves + noise.uniform(shifts, axis) for axis, place in enumerate((x, z)))
    layers = (noise.perlin if isinstance(node, nodes.PerlinNode) else noise.simplex)(x, z, seed + octaves)
    weights = node.roughness**octaves
    return _to_range(node.range, (layers * weights).sum(-1) / weights.sum() / 2 + 0.5)


@_evaluate.register
def _voronoi(node: nodes.VoronoiNode, sample: GraphSampler, name: str) -> FloatArray:
    nearest, second = noise.voronoi(*_pattern_inputs(node, sample, name), node.jitter)
    return _to_range(node.range, {"d0": nearest, "d1": second, "d1-d0": second - nearest}[node.distance])


@_evaluate.register
def _discrete(node: nodes.DiscreteNode, sample: GraphSampler, name: str) -> FloatArray:
    return _to_range(node.range, noise.discrete(*_pattern_inputs(node, sample, name), node.softness))


@_evaluate.register
def _flowers(node: nodes.FlowersNode, sample: GraphSampler, name: str) -> FloatArray:
    return _to_range(
        node.range, noise.flowers(*_pattern_inputs(node, sample, name), node.petals, node.radius, node.notch)
    )


@_evaluate.register
def _position(node: nodes.PositionNode, sample: GraphSampler, _name: str) -> FloatArray:
    return np.asarray(sample.x if node.axis == "x" else sample.z)[..., None]


@_evaluate.register
def _slice(node: nodes.SliceNode, sample: GraphSampler, _name: str) -> FloatArray:
    beyond = (np.abs(sample[node.input] - node.at) - node.width / 2).clip(0, MAX_NODE_VALUE)
    return 1 - ease_in_out((beyond / max(node.softness, 1e-12)).clip(0, 1))


@_evaluate.register
def _distort(node: nodes.DistortNode, sample: GraphSampler, _name: str) -> FloatArray:
    by = sample.scalar(node.by)
    x, z = (
        (place + by * way).clip(-MAX_NODE_VALUE, MAX_NODE_VALUE)
        for place, way in zip((sample.x, sample.z), node.along, strict=True)
    )
    return GraphSampler(sample.terrain, x, z)[node.input]


@_evaluate.register
def _remap(node: nodes.RemapNode, sample: GraphSampler, _name: str) -> FloatArray:
    shares = _safe_divide(sample.scalar(node.input) - node.span[0], np.array(node.span[1] - node.span[0])).clip(0, 1)
    return _to_range(node.range, ease_in_out(shares) if node.smooth else shares)


@_evaluate.register
def _absolute(node: nodes.AbsNode, sample: GraphSampler, _name: str) -> FloatArray:
    return np.abs(sample[node.input])


@_evaluate.register
def _mix(node: nodes.MixNode, sample: GraphSampler, _name: str) -> FloatArray:
    share = sample[node.by].clip(0, 1)
    return np.asarray(sample[node.a] * (1 - share) + sample[node.b] * share)


@_evaluate.register
def _gradient(node: nodes.GradientNode, sample: GraphSampler, _name: str) -> FloatArray:
    values, colors = zip(*((value, list(bytes.fromhex(color[1:]))) for value, color in node.stops), strict=True)
    return np.stack([np.interp(sample.scalar(node.input), values, each) for each in np.transpose(colors) / 255], -1)


def _safe_divide(a: FloatArray, b: FloatArray) -> FloatArray:
    usable = np.abs(b) > 1e-200
    return np.where(usable, a / np.where(usable, b, 1), 0)


_BINARY_OPS: dict[str, Callable[[FloatArray, FloatArray], Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": _safe_divide,
    "min": np.minimum,
    "max": np.maximum,
}


@_evaluate.register
def _arithmetic(node: nodes.ArithmeticNode, sample: GraphSampler, _name: str) -> FloatArray:
    return np.asarray(_BINARY_OPS[node.op](sample[node.a], sample[node.b]))

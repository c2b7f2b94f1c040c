"""The grass near the player. Each layer is one draw call, of rows that are packed once for each chunk."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.terrain.definitions import CHUNK_SIDE, ScatterDef
from sandbox.render.draw_list import Culler
from sandbox.render.environment.chunk_streamer import BuildSteps, ChunkStreamer
from sandbox.render.geometry.instances import (
    OFFSET,
    PACKED_COLOR,
    PACKED_ROTATION,
    PACKED_SCALE,
    PACKED_WIDTHS,
    PackedRows,
)
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.mesh_batch import MeshCache
from sandbox.render.geometry.tessellation import NO_TESSELLATION
from sandbox.render.looks.billboards import billboard_faces, billboard_material
from sandbox.terrain.land import Land, TerrainChunk
from sandbox.terrain.scatter import ScatterPoints
from sandbox.util.caching import Memo
from sandbox.util.types import Cell, FloatArray

_CLUSTER_SIZE = 4.0  # m; grass is culled in squares of this side
_WIND_WAVELENGTH = 50.0  # m along x in which the wind comes round to the same phase
_PREFETCH_MARGIN = 10.0  # m
_NO_ROTATION = (1, 1, 0, 0, 1, 0)


class _LayerGrass(NamedTuple):
    """One layer in one chunk, in plots."""

    clusters: list[PackedRows]  # from the chunk's corner
    boxes: FloatArray  # (plots, 2, 3), in the level
    corner: FloatArray


class _Inputs(NamedTuple):
    land: Land
    draw_distance: float  # m
    density: float


@dataclass(eq=False)
class _ChunkGrass:
    layers: dict[int, _LayerGrass] = field(default_factory=dict)


class GrassRenderer:
    """A layer for a brush, once `stream` has been called."""

    tessellation = NO_TESSELLATION

    def __init__(self) -> None:
        self.uniforms: dict[str, Any] = {}
        self.meshes: dict[int, Mesh] = {}  # by the layer's number
        self._streamer, self._cache = ChunkStreamer(self._build_chunk, _ChunkGrass, lambda _: None), MeshCache()
        self._inputs: _Inputs | None = None
        self._chunks, self._prefetch_cells = list[_ChunkGrass](), list[Cell]()
        self._anchor, self._origin = np.zeros((2, 3))
        self._rows: dict[int, Memo[PackedRows]] = {}

    def stream(
        self,
        land: Land,
        assets: Assets,
        anchor: FloatArray,
        origin: FloatArray,
        reach: float,
        share: float,
        *,
        blocking: bool,
    ) -> None:
        if (recipe := _Inputs(land, reach, share)) != self._inputs:
            self._inputs = recipe
            self._streamer.invalidate()
        layers = {number: each for number, each in enumerate(land.terrain.scatter) if each.type == "grass" and share}
        self.meshes = {number: self._mesh(number, layer, assets) for number, layer in layers.items()}
        self._cache.keep_only(list(self.meshes.values()))
        needed, self._prefetch_cells, kept = (
            land.cells_overlapping(anchor[::2] - margin, anchor[::2] + margin) if layers else []
            for margin in (reach, reach + _PREFETCH_MARGIN, reach + 2 * _PREFETCH_MARGIN)
        )
        self._chunks = self._streamer.get(needed, set(kept), blocking=blocking)
        self._anchor, self._origin = anchor, origin
        self.uniforms = {"u_anchor": anchor - origin, "u_grass_reach": reach}

    def prefetch(self, deadline: float) -> None:
        self._streamer.prefetch(self._prefetch_cells, deadline)

    def batches(self, sight: Culler) -> Iterator[tuple[Mesh, PackedRows]]:
        for number, mesh in self.meshes.items():
            if len(rows := self._visible_rows(number, sight)):
                yield mesh, rows

    def free(self) -> None:
        self._streamer.free()
        self._cache.keep_only([])
        self.meshes, self._chunks, self._prefetch_cells, self._rows, self._inputs = {}, [], [], {}, None

    def _mesh(self, number: int, layer: ScatterDef, assets: Assets) -> Mesh:
        style = billboard_material(assets.bitmap(layer.image) if layer.image else None)
        # The period is not used. It keeps the layers' meshes apart, so that each holds on to its own rows.
        return self._cache.instanced_mesh(
            billboard_faces(bool(layer.image)), (1, 1, 1), material=style._replace(uv_period=(number, 0))
        )

    def _visible_rows(self, number: int, sight: Culler) -> PackedRows:
        assert self._inputs is not None
        beds = [lawn.layers[number] for lawn in self._chunks if number in lawn.layers]
        lows, highs = (np.concatenate([np.zeros((0, 2, 3)), *(bed.boxes for bed in beds)]) - self._anchor).swapaxes(
            0, 1
        )
        seen = np.hypot(*np.maximum(lows, -highs).clip(0)[:, ::2].T) < self._inputs.draw_distance
        if sight:
            seen &= sight.boxes_visible(lows, highs)

        def joined() -> PackedRows:
            plots = [(plot, bed.corner - self._origin) for bed in beds for plot in bed.clusters]
            chosen = [plots[index] for index in np.flatnonzero(seen)]
            rows = np.concatenate([np.zeros((0, sum(PACKED_WIDTHS)), np.float32), *(plot for plot, _ in chosen)])
            shifts = np.array([shift for _, shift in chosen], np.float32).reshape(-1, 3)
            rows[:, OFFSET] += np.repeat(shifts, [len(plot) for plot, _ in chosen], axis=0)
            return rows

        return self._rows.setdefault(number, Memo()).get((self._chunks, seen.tobytes(), (*self._origin,)), joined)

    def _build_chunk(self, cell: Cell, lawn: _ChunkGrass) -> BuildSteps[None]:
        assert self._inputs is not None
        land, reach, share = self._inputs
        chunk = land.chunk(cell)
        for number in list(self.meshes):
            spots = chunk.generate_scatter(number, reach)
            yield
            lawn.layers[number] = _pack_layer(chunk, land.terrain.scatter[number], spots, share)
            yield


def _pack_layer(chunk: TerrainChunk, layer: ScatterDef, spots: ScatterPoints, share: float) -> _LayerGrass:
    corner, kept = np.array([chunk.corner[0], 0, chunk.corner[1]]), np.flatnonzero(spots.variation < share)
    plot_of = (spots.positions[kept, ::2] // _CLUSTER_SIZE) @ (1, CHUNK_SIDE)
    order = kept[np.argsort(plot_of, kind="stable")]
    firsts = np.flatnonzero(np.diff(np.sort(plot_of), prepend=-np.inf))
    places, luck, rows = (
        spots.positions[order],
        spots.variation[order] * 61 % 1,
        np.zeros((len(order), sum(PACKED_WIDTHS)), np.float32),
    )
    rows[:, OFFSET], rows[:, PACKED_SCALE] = places, np.outer(spots.scales[order], (*layer.extent, 1))
    rows[:, PACKED_COLOR] = 1 if spots.colors is None else spots.colors[order] * (0.93 + 0.12 * luck[:, None])
    rows[:, PACKED_ROTATION] = _NO_ROTATION
    # A billboard cannot roll, so the last column holds its phase in the wind.
    rows[:, -1] = 0.25 * luck - math.tau * ((places[:, 0] + corner[0]) / _WIND_WAVELENGTH % 1)
    margin = 1.2 * max(layer.extent) * (1 + layer.vary)
    boxes = np.stack([np.minimum.reduceat(places, firsts) - margin, np.maximum.reduceat(places, firsts) + margin], 1)
    return _LayerGrass(np.split(rows, firsts[1:]) if len(rows) else [], boxes + corner, corner)

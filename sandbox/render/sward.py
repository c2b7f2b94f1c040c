"""The grass near the player. Each layer is one draw call, of rows that are packed once for each chunk."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.terrain import CHUNK_SIDE, Scatter
from sandbox.render.groups import MeshStore
from sandbox.render.instances import AT, PACKED_COLOR, PACKED_SCALE, PACKED_TURNS, PACKED_WIDTHS, Rows
from sandbox.render.looks.billboards import billboard, billboard_style
from sandbox.render.memo import Memo
from sandbox.render.meshes import Mesh
from sandbox.render.slicing import UNCUT
from sandbox.render.staging import Sight
from sandbox.render.streamer import Job, Streamer
from sandbox.state import Cell, Floats
from sandbox.terrain.land import Chunk, Land
from sandbox.terrain.scatter import Spots

_PLOT = 4.0  # m; grass is culled in squares of this side
_GUST = 50.0  # m along x in which the wind comes round to the same phase
_AHEAD = 10.0  # m
_UNTURNED = (1, 1, 0, 0, 1, 0)


class _Bed(NamedTuple):
    """One layer in one chunk, in plots."""

    plots: list[Rows]  # from the chunk's corner
    boxes: Floats  # (plots, 2, 3), in the level
    corner: Floats


class _Recipe(NamedTuple):
    land: Land
    reach: float  # m
    share: float


@dataclass(eq=False)
class _Lawn:
    beds: dict[int, _Bed] = field(default_factory=dict)


class Sward:
    """A layer for a brush, once `stream` has been called."""

    fineness = UNCUT

    def __init__(self) -> None:
        self.uniforms: dict[str, Any] = {}
        self.meshes: dict[int, Mesh] = {}  # by the layer's number
        self._streamer, self._store = Streamer(self._lawn, _Lawn, lambda _: None), MeshStore()
        self._recipe: _Recipe | None = None
        self._lawns, self._coming = list[_Lawn](), list[Cell]()
        self._anchor, self._origin = np.zeros((2, 3))
        self._rows: dict[int, Memo[Rows]] = {}

    def stream(
        self, land: Land, assets: Assets, anchor: Floats, origin: Floats, reach: float, share: float, *, patient: bool
    ) -> None:
        if (recipe := _Recipe(land, reach, share)) != self._recipe:
            self._recipe = recipe
            self._streamer.outdate()
        layers = {number: each for number, each in enumerate(land.terrain.scatter) if each.type == "grass" and share}
        self.meshes = {number: self._mesh(number, layer, assets) for number, layer in layers.items()}
        self._store.keep_only(list(self.meshes.values()))
        needed, self._coming, kept = (
            land.cells(anchor[::2] - margin, anchor[::2] + margin) if layers else []
            for margin in (reach, reach + _AHEAD, reach + 2 * _AHEAD)
        )
        self._lawns = self._streamer.get(needed, set(kept), patient=patient)
        self._anchor, self._origin = anchor, origin
        self.uniforms = {"u_anchor": anchor - origin, "u_grass_reach": reach}

    def work_ahead(self, deadline: float) -> None:
        self._streamer.work_ahead(self._coming, deadline)

    def batches(self, sight: Sight) -> Iterator[tuple[Mesh, Rows]]:
        for number, mesh in self.meshes.items():
            if len(rows := self._seen(number, sight)):
                yield mesh, rows

    def free(self) -> None:
        self._streamer.free()
        self._store.keep_only([])
        self.meshes, self._lawns, self._coming, self._rows, self._recipe = {}, [], [], {}, None

    def _mesh(self, number: int, layer: Scatter, assets: Assets) -> Mesh:
        style = billboard_style(assets.picture(layer.image) if layer.image else None)
        # The period is not used. It keeps the layers' meshes apart, so that each holds on to its own rows.
        return self._store.model(billboard(bool(layer.image)), (1, 1, 1), style=style._replace(period=(number, 0)))

    def _seen(self, number: int, sight: Sight) -> Rows:
        assert self._recipe is not None
        beds = [lawn.beds[number] for lawn in self._lawns if number in lawn.beds]
        lows, highs = (np.concatenate([np.zeros((0, 2, 3)), *(bed.boxes for bed in beds)]) - self._anchor).swapaxes(
            0, 1
        )
        seen = np.hypot(*np.maximum(lows, -highs).clip(0)[:, ::2].T) < self._recipe.reach
        if sight:
            seen &= sight.of(lows, highs)

        def joined() -> Rows:
            plots = [(plot, bed.corner - self._origin) for bed in beds for plot in bed.plots]
            chosen = [plots[index] for index in np.flatnonzero(seen)]
            rows = np.concatenate([np.zeros((0, sum(PACKED_WIDTHS)), np.float32), *(plot for plot, _ in chosen)])
            shifts = np.array([shift for _, shift in chosen], np.float32).reshape(-1, 3)
            rows[:, AT] += np.repeat(shifts, [len(plot) for plot, _ in chosen], axis=0)
            return rows

        return self._rows.setdefault(number, Memo()).get((self._lawns, seen.tobytes(), (*self._origin,)), joined)

    def _lawn(self, cell: Cell, lawn: _Lawn) -> Job[None]:
        assert self._recipe is not None
        land, reach, share = self._recipe
        chunk = land.chunk(cell)
        for number in list(self.meshes):
            spots = chunk.strew(number, reach)
            yield
            lawn.beds[number] = _bed(chunk, land.terrain.scatter[number], spots, share)
            yield


def _bed(chunk: Chunk, layer: Scatter, spots: Spots, share: float) -> _Bed:
    corner, kept = np.array([chunk.corner[0], 0, chunk.corner[1]]), np.flatnonzero(spots.luck < share)
    plot_of = (spots.places[kept, ::2] // _PLOT) @ (1, CHUNK_SIDE)
    order = kept[np.argsort(plot_of, kind="stable")]
    firsts = np.flatnonzero(np.diff(np.sort(plot_of), prepend=-np.inf))
    places, luck, rows = (
        spots.places[order],
        spots.luck[order] * 61 % 1,
        np.zeros((len(order), sum(PACKED_WIDTHS)), np.float32),
    )
    rows[:, AT], rows[:, PACKED_SCALE] = places, np.outer(spots.sizes[order], (*layer.extent, 1))
    rows[:, PACKED_COLOR] = 1 if spots.colors is None else spots.colors[order] * (0.93 + 0.12 * luck[:, None])
    rows[:, PACKED_TURNS] = _UNTURNED
    # A billboard cannot roll, so the last column holds its phase in the wind.
    rows[:, -1] = 0.25 * luck - math.tau * ((places[:, 0] + corner[0]) / _GUST % 1)
    margin = 1.2 * max(layer.extent) * (1 + layer.vary)
    boxes = np.stack([np.minimum.reduceat(places, firsts) - margin, np.maximum.reduceat(places, firsts) + margin], 1)
    return _Bed(np.split(rows, firsts[1:]) if len(rows) else [], boxes + corner, corner)

"""One moment, ready to draw."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandbox.level.assets.images import Bitmap
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.bend.culling import CullingGrid, GridCuller, RigidCuller
from sandbox.render.cameras.camera import Camera
from sandbox.render.draw_list import Drawable, DrawList
from sandbox.render.environment.curved_space import ExplorerView
from sandbox.render.environment.environment_builder import Aabb, Environment
from sandbox.render.scene.reach_mask import ReachMask
from sandbox.state import Snapshot, Trail
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH
from sandbox.terrain.land import Land, TerrainChunk
from sandbox.util.types import Cell, FloatArray, Triple


class OpenWorld(NamedTuple):
    origin: FloatArray  # the floating one
    land: Land | None = None
    chunks: Sequence[TerrainChunk] = ()  # that are drawn
    loaded_cells: Collection[Cell] = ()  # those, and any that are ready beyond them
    grass: Sequence[Drawable] = ()

    def heights_at(self, x: FloatArray, z: FloatArray) -> FloatArray:
        """Of the ground that is drawn, and minus infinity elsewhere."""
        found, (width, depth) = np.full(x.shape, -np.inf), self.land.chunk_size if self.land else (0, 0)
        front, low, high = (
            0 if self.land and self.land.on_floor else -PLAY_STRIP_HALF_DEPTH,
            (x.min(), z.min()),
            (x.max(), z.max()),
        )
        for chunk in self.chunks:
            left, near = chunk.corner
            if low[0] - width < left <= high[0] and low[1] - depth < near <= high[1] - front:
                inside = (left <= x) & (x < left + width) & (near + front <= z) & (z < near + depth)
                found[inside] = chunk.heightfield.height_at(x[inside] - left, z[inside] - near)
        return found


@dataclass(frozen=True)
class Frame:
    level: Level
    snapshot: Snapshot
    bend_state: BendState
    follow_point: FloatArray  # the flat point that a travelling anchor and the diagram go with: the player, or a flight
    anchor: FloatArray  # a flat point
    draw_range: DrawRange
    camera: Camera
    content_bounds: Aabb  # the heights and depths of the level's objects
    opaque: list[DrawList]  # the player's, the level's, then any others; these cast shadows, and can be picked
    art: list[DrawList]  # see-through, so it is drawn last, and in this order
    bitmaps: frozenset[Bitmap]
    environment: Environment
    culler: GridCuller | RigidCuller | None  # None when culling is off
    culling_grid: CullingGrid | None = None
    explorer_view: ExplorerView | None = None  # while the explorer has the view
    open_world: OpenWorld | None = None  # on an open level
    trails: tuple[Trail, ...] = ()
    ghosts: Sequence[tuple[DrawList, bool]] = ()  # with whether they are faint
    reach_mask: ReachMask | None = None
    vr_origin: Camera | None = None  # in VR: the origin and the axes of the room

    @property
    def is_panorama(self) -> bool:
        """Whether the picture is a panorama, so that `camera` and `visibility` are of just a part of it."""
        return self.level.params.stereo.mode == "panorama" and not self.camera.orthographic

    def to_level_position(self, from_anchor: FloatArray) -> Triple:
        """A flat point, as the level's file would write it."""
        x, y, z = self.bend_state.relative_to_anchor(from_anchor + self.anchor, np.zeros(3)).tolist()
        return x, y, z

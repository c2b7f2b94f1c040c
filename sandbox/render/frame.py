"""One moment, ready to draw."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandbox.level.loading import Level
from sandbox.level.pictures import Picture
from sandbox.render.bending import Bending, Window
from sandbox.render.camera import Camera
from sandbox.render.curved import Outing
from sandbox.render.lattice import Lattice, Unlatticed, Visibility
from sandbox.render.reach import Reach
from sandbox.render.staging import Layer, Staged
from sandbox.render.surroundings import Box, Surround
from sandbox.state import Cell, Floats, Snapshot, Trail, Triple
from sandbox.terrain.land import Chunk, Land
from sandbox.terrain.relief import PATH


class OpenWorld(NamedTuple):
    origin: Floats  # the floating one
    land: Land | None = None
    chunks: Sequence[Chunk] = ()  # that are drawn
    made: Collection[Cell] = ()  # those, and any that are ready beyond them
    grass: Sequence[Layer] = ()

    def heights(self, x: Floats, z: Floats) -> Floats:
        """Of the ground that is drawn, and minus infinity elsewhere."""
        found, (width, depth) = np.full(x.shape, -np.inf), self.land.chunk_size if self.land else (0, 0)
        front, low, high = 0 if self.land and self.land.on_floor else -PATH, (x.min(), z.min()), (x.max(), z.max())
        for chunk in self.chunks:
            left, near = chunk.corner
            if low[0] - width < left <= high[0] and low[1] - depth < near <= high[1] - front:
                inside = (left <= x) & (x < left + width) & (near + front <= z) & (z < near + depth)
                found[inside] = chunk.relief.height_at(x[inside] - left, z[inside] - near)
        return found


@dataclass(frozen=True)
class Frame:
    level: Level
    snapshot: Snapshot
    bending: Bending
    followed: Floats  # the flat point that a travelling anchor and the diagram go with: the player, or a flight
    anchor: Floats  # a flat point
    window: Window
    camera: Camera
    content: Box  # the heights and depths of the level's objects
    actors: list[Staged]  # the player's, the level's, then any others; these cast shadows, and can be picked
    art: list[Staged]  # see-through, so it is drawn last, and in this order
    pictures: frozenset[Picture]
    surround: Surround
    visibility: Visibility | Unlatticed | None  # None when culling is off
    lattice: Lattice | None = None
    outing: Outing | None = None  # while the explorer has the view
    open_world: OpenWorld | None = None  # on an open level
    trails: tuple[Trail, ...] = ()
    ghosts: Sequence[tuple[Staged, bool]] = ()  # with whether they are faint
    reach: Reach | None = None
    stand: Camera | None = None  # in VR: the origin and the axes of the room

    @property
    def all_round(self) -> bool:
        """Whether the picture is a panorama, so that `camera` and `visibility` are of just a part of it."""
        return self.level.params.stereo.mode == "panorama" and not self.camera.parallel

    def in_level(self, from_anchor: Floats) -> Triple:
        """A flat point, as the level's file would write it."""
        x, y, z = self.bending.from_anchor(from_anchor + self.anchor, np.zeros(3)).tolist()
        return x, y, z

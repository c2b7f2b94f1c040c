"""One moment, ready to draw."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sandbox.level.loading import Level
from sandbox.level.pictures import Picture
from sandbox.render.bending import Bending, Window
from sandbox.render.camera import Camera
from sandbox.render.curved import Outing
from sandbox.render.lattice import Lattice, Unlatticed, Visibility
from sandbox.render.staging import Layer, Staged
from sandbox.render.surroundings import Box, Surround
from sandbox.state import Cell, Floats, Snapshot
from sandbox.terrain.land import Chunk, Land


class OpenWorld(NamedTuple):
    origin: Floats  # the floating one
    land: Land | None = None
    chunks: Sequence[Chunk] = ()  # that are drawn
    made: Collection[Cell] = ()  # those, and any that are ready beyond them
    grass: Sequence[Layer] = ()


@dataclass(frozen=True)
class Frame:
    level: Level
    snapshot: Snapshot
    bending: Bending
    followed: Floats  # the flat point that a travelling anchor goes with
    anchor: Floats  # a flat point
    window: Window
    camera: Camera
    content: Box  # the heights and depths of the level's objects
    actors: list[Staged]  # the player's, the level's, then any others; these cast shadows, and can be picked
    pictures: frozenset[Picture]
    surround: Surround
    visibility: Visibility | Unlatticed | None  # None when culling is off
    lattice: Lattice | None = None
    outing: Outing | None = None  # while the explorer has the view
    open_world: OpenWorld | None = None  # on an open level

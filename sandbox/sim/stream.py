"""The terrain's colliders and coins, kept round the player and every loose body.

What is in the space depends only on where those are, tick by tick: never on a clock, or on what has been drawn.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pymunk

from sandbox.level.terrain import CHUNK_SIDE
from sandbox.sim.behaviour import Behaviour
from sandbox.sim.progress import Progress
from sandbox.sim.world import Role, World
from sandbox.state import Cell, Floats, Point
from sandbox.terrain import plots
from sandbox.terrain.land import Chunk, Land
from sandbox.terrain.room import posts

if TYPE_CHECKING:
    from sandbox.sim.player import Player

_GRAIN = 2.0  # m that something moves before the chunks are thought about again
_NEEDED = _GRAIN + 9.0  # m; in one tick, nothing can go further than 9
_AHEAD = 5.0  # m more, in which chunks come one at a time
_BEHIND = 16.0  # m more again, so that pacing about drops none
_PACE = 8  # ticks between those that come one at a time


class Stream:
    def __init__(self, world: World, progress: Progress, land: Land) -> None:
        self._world, self._progress, self._land = world, progress, land
        self._loaded: dict[Cell, list[pymunk.Shape]] = {}
        self._coming: list[Cell] = []
        self._last: object = None
        # A post belongs to the chunk that has its middle, and sticks out into the next.
        self._overhang = max([layer.extent[0] / 2 for layer in land.terrain.scatter if layer.solid], default=0.0)

    @property
    def cells(self) -> list[Cell]:
        return list(self._loaded)

    def cover(self, at: Point, reach: float) -> None:
        """Have the colliders within `reach` metres of a place, now."""
        self._load(self._near(np.array([at]), np.array([reach])))

    def follow(self, player: Player, bodies: Floats, reaches: Floats) -> None:
        """Before each tick. `bodies` is where the loose ones are, and `reaches` how large."""
        capsule = player.capsule
        state = capsule.x // _GRAIN, capsule.y // _GRAIN, capsule.height, (bodies // _GRAIN).tobytes()
        if state != self._last:
            self._last, places = state, np.vstack([(capsule.x, capsule.y), bodies])
            reaches = np.append(capsule.height, reaches) + self._overhang + _NEEDED
            self._load(self._near(places, reaches))
            self._coming = [cell for cell in self._near(places, reaches + _AHEAD) if cell not in self._loaded]
            kept = set(self._near(places, reaches + _AHEAD + _BEHIND))
            for cell in [cell for cell in self._loaded if cell not in kept]:
                self._world.remove(self._loaded.pop(cell))
        if self._coming and not self._progress.tick % _PACE:
            self._load([self._coming.pop()])

    def _near(self, places: Floats, reaches: Floats) -> list[Cell]:
        boxes = np.hstack([places - reaches[:, None], places + reaches[:, None]]) // CHUNK_SIDE * CHUNK_SIDE
        boxes[:, 1::2] *= self._land.on_floor
        distinct = dict.fromkeys(map(tuple, boxes.tolist()))
        return list(dict.fromkeys(cell for box in distinct for cell in self._land.cells(box[:2], box[2:])))

    def _load(self, cells: list[Cell]) -> None:
        for cell in cells:
            if cell not in self._loaded:
                chunk = self._land.chunk(cell)
                self._world.add(solids := self._solids(chunk), Role.SOLID)
                self._loaded[cell] = solids + self._coins(chunk)
                self._world.finish()

    def _solids(self, chunk: Chunk) -> list[pymunk.Shape]:
        fixed, shapes = self._world.space.static_body, list[pymunk.Shape]()
        for before, start, end, after in (chunk.relief.edges + chunk.corner).tolist():
            if start != end:  # far out, rounding can close up a sliver
                shapes.append(edge := pymunk.Segment(fixed, start, end, 0))
                edge.set_neighbors(before, after)
        if self._land.on_floor:
            shapes += [pymunk.Poly(fixed, each) for each in (plots.corners(chunk.buildings) + chunk.corner).tolist()]
            rows = (posts(self._land, chunk) + (*chunk.corner, 0)).tolist()
            shapes += [pymunk.Circle(fixed, radius, (x, z)) for x, z, radius in rows]
        return shapes

    def _coins(self, chunk: Chunk) -> list[pymunk.Shape]:
        world, shapes = self._world, list[pymunk.Shape]()
        for number, layer in enumerate(self._land.terrain.scatter):
            if layer.type == "coin":
                spots, radius = chunk.spots(number), layer.extent[0] / 2
                centres = (spots.places + (chunk.corner[0], radius, chunk.corner[1]))[:, world.layout.axes[:2]]
                for name, (x, y) in zip(spots.names.tolist(), centres.tolist(), strict=True):
                    if name not in self._progress.gathered:
                        shapes.append(pymunk.Circle(world.space.static_body, radius, (x, y)))
                        world.add(shapes[-1:], Role.TRIGGER, _ScatteredCoin(world, self._progress, name, (x, y)))
        return shapes


class _ScatteredCoin(Behaviour):
    """It is none of the level's objects, so its `index` is its name in the terrain."""

    def __init__(self, world: World, progress: Progress, name: int, at: Point) -> None:
        self.world, self.progress, self.index, self.start, self.body = world, progress, name, at, None

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        if self.index not in self.progress.gathered:
            self.progress.gather(self.index)
            self.progress.burst("sparkle", self.start)

"""The terrain's colliders and coins, kept round the player and every loose body.

What is in the space depends only on where those are, tick by tick: never on a clock, or on what has been drawn.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pymunk

from sandbox.level.terrain.definitions import CHUNK_SIDE
from sandbox.sim.game_state import GameState
from sandbox.sim.objects.behaviour import Behaviour
from sandbox.sim.physics.world import ColliderKind, PhysicsWorld
from sandbox.terrain import footprints
from sandbox.terrain.depenetration import scenery_colliders
from sandbox.terrain.land import Land, TerrainChunk
from sandbox.util.types import Cell, FloatArray, Point

if TYPE_CHECKING:
    from sandbox.sim.player.platformer_controller import PlayerController

_UPDATE_DISTANCE = 2.0  # m that something moves before the chunks are thought about again
_REQUIRED_DISTANCE = _UPDATE_DISTANCE + 9.0  # m; in one tick, nothing can go further than 9
_PREFETCH_MARGIN = 5.0  # m more, in which chunks come one at a time
_UNLOAD_MARGIN = 16.0  # m more again, so that pacing about drops none
_PREFETCH_INTERVAL = 8  # ticks between those that come one at a time


class TerrainColliderStreamer:
    def __init__(self, world: PhysicsWorld, progress: GameState, land: Land) -> None:
        self._world, self._game_state, self._land = world, progress, land
        self._loaded: dict[Cell, list[pymunk.Shape]] = {}
        self._prefetch_queue: list[Cell] = []
        self._last_key: object = None
        # A post belongs to the chunk that has its middle, and sticks out into the next.
        self._overhang = max([layer.extent[0] / 2 for layer in land.terrain.scatter if layer.solid], default=0.0)

    @property
    def cells(self) -> list[Cell]:
        return list(self._loaded)

    def load_around(self, at: Point, reach: float) -> None:
        """Have the colliders within `reach` metres of a place, now."""
        self._load(self._cells_near(np.array([at]), np.array([reach])))

    def update(self, player: PlayerController, bodies: FloatArray, reaches: FloatArray) -> None:
        """Before each tick. `bodies` is where the loose ones are, and `reaches` how large."""
        capsule = player.mover
        state = (
            capsule.x // _UPDATE_DISTANCE,
            capsule.y // _UPDATE_DISTANCE,
            capsule.height,
            (bodies // _UPDATE_DISTANCE).tobytes(),
        )
        if state != self._last_key:
            self._last_key, places = state, np.vstack([(capsule.x, capsule.y), bodies])
            reaches = np.append(capsule.height, reaches) + self._overhang + _REQUIRED_DISTANCE
            self._load(self._cells_near(places, reaches))
            self._prefetch_queue = [
                cell for cell in self._cells_near(places, reaches + _PREFETCH_MARGIN) if cell not in self._loaded
            ]
            kept = set(self._cells_near(places, reaches + _PREFETCH_MARGIN + _UNLOAD_MARGIN))
            for cell in [cell for cell in self._loaded if cell not in kept]:
                self._world.remove(self._loaded.pop(cell))
        if self._prefetch_queue and not self._game_state.tick % _PREFETCH_INTERVAL:
            self._load([self._prefetch_queue.pop()])

    def _cells_near(self, places: FloatArray, reaches: FloatArray) -> list[Cell]:
        boxes = np.hstack([places - reaches[:, None], places + reaches[:, None]]) // CHUNK_SIDE * CHUNK_SIDE
        boxes[:, 1::2] *= self._land.on_floor
        distinct = dict.fromkeys(map(tuple, boxes.tolist()))
        return list(dict.fromkeys(cell for box in distinct for cell in self._land.cells_overlapping(box[:2], box[2:])))

    def _load(self, cells: list[Cell]) -> None:
        for cell in cells:
            if cell not in self._loaded:
                chunk = self._land.chunk(cell)
                self._world.add(solids := self._make_solids(chunk), ColliderKind.SOLID)
                self._loaded[cell] = solids + self._add_coins(chunk)
                self._world.flush()

    def _make_solids(self, chunk: TerrainChunk) -> list[pymunk.Shape]:
        fixed, shapes = self._world.space.static_body, list[pymunk.Shape]()
        for before, start, end, after in (chunk.heightfield.edges + chunk.corner).tolist():
            if start != end:  # far out, rounding can close up a sliver
                shapes.append(edge := pymunk.Segment(fixed, start, end, 0))
                edge.set_neighbors(before, after)
        if self._land.on_floor:
            shapes += [
                pymunk.Poly(fixed, each) for each in (footprints.corners(chunk.buildings) + chunk.corner).tolist()
            ]
            rows = (scenery_colliders(self._land, chunk) + (*chunk.corner, 0)).tolist()
            shapes += [pymunk.Circle(fixed, radius, (x, z)) for x, z, radius in rows]
        return shapes

    def _add_coins(self, chunk: TerrainChunk) -> list[pymunk.Shape]:
        world, shapes = self._world, list[pymunk.Shape]()
        for number, layer in enumerate(self._land.terrain.scatter):
            if layer.type == "coin":
                spots, radius = chunk.scatter_points(number), layer.extent[0] / 2
                centres = (spots.positions + (chunk.corner[0], radius, chunk.corner[1]))[:, world.layout.axes[:2]]
                for name, (x, y) in zip(spots.ids.tolist(), centres.tolist(), strict=True):
                    if name not in self._game_state.gathered:
                        shapes.append(pymunk.Circle(world.space.static_body, radius, (x, y)))
                        world.add(
                            shapes[-1:],
                            ColliderKind.TRIGGER,
                            _ScatteredCoinBehaviour(world, self._game_state, name, (x, y)),
                        )
        return shapes


class _ScatteredCoinBehaviour(Behaviour):
    """It is none of the level's objects, so its `index` is its name in the terrain."""

    def __init__(self, world: PhysicsWorld, progress: GameState, name: int, at: Point) -> None:
        self.world, self.game_state, self.index, self.start_position, self.body = world, progress, name, at, None

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        if self.index not in self.game_state.gathered:
            self.game_state.gather_coin(self.index)
            self.game_state.add_burst("sparkle", self.start_position)

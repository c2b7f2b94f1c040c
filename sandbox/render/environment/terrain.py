"""The terrain round the anchor: its ground, buildings, scenery and coins, made and dropped by the chunk."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.terrain.definitions import CHUNK_SIDE
from sandbox.render.bend.bend_state import DrawRange
from sandbox.render.environment.chunk_streamer import BuildSteps, ChunkStreamer
from sandbox.render.geometry.faces import NO_ID, UV, Faces, merge_faces, rgb
from sandbox.render.geometry.instances import (
    COLOR,
    INSTANCE_COLUMNS,
    OFFSET,
    OFFSET_Y,
    OWNER_ID,
    ROTATION_Y,
    SCALE,
    instance_at,
)
from sandbox.render.geometry.materials import DEFAULT_MATERIAL, Material
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, MeshInstances
from sandbox.render.geometry.tessellation import NO_TESSELLATION, Tessellation
from sandbox.render.looks.appearance import ground_material, object_parts
from sandbox.render.looks.registry import Animation, AnimationInput, MeshPart, plain_look
from sandbox.render.looks.world.buildings import WINDOWS, building_faces
from sandbox.render.looks.world.ground import MeshOptions, SurfacePattern
from sandbox.render.looks.world.terrain import floor_terrain, platformer_terrain
from sandbox.state import NEVER, TICK, Snapshot
from sandbox.terrain.land import Land, TerrainChunk
from sandbox.util.caching import Memo
from sandbox.util.types import Cell, FloatArray, IntArray, Triple

MAX_TERRAIN_DISTANCES = {
    True: 160.0,
    False: 800.0,
}  # m, the most that is drawn each way: on a floor level, and on a platformer

_PREFETCH_MARGIN = 16.0  # m beyond what is drawn
_LEAD_FRAMES = 30  # frames; the chunks that the view is heading for in that time come first


@dataclass(eq=False)
class ChunkMeshes:
    """One chunk, ready to draw."""

    chunk: TerrainChunk | None = None
    owned_meshes: list[Mesh] = field(default_factory=list)
    mesh_instances: MeshInstances = field(default_factory=list)
    coins: list[tuple[Mesh, FloatArray, IntArray, Animation]] = field(default_factory=list)

    def free(self) -> None:
        for mesh in self.owned_meshes:
            mesh.free()


class _Inputs(NamedTuple):
    land: Land
    options: MeshOptions
    assets: Assets


class _TerrainBatch(NamedTuple):
    batch: MeshBatch  # its last rows are the coins
    coin_ids: list[int]
    animation: Animation | None


class TerrainMeshes:
    def __init__(self) -> None:
        self.chunks: list[ChunkMeshes] = []  # in the last picture
        self.bitmaps: frozenset[Bitmap] = frozenset()
        self.streamer = ChunkStreamer(self._build_chunk, ChunkMeshes, ChunkMeshes.free)
        self._inputs: _Inputs | None = None
        self._scatter_meshes: set[Mesh] = set()  # that this recipe has used
        self._tessellation, self._prefetch_cells, self._anchor_cell = NO_TESSELLATION, list[Cell](), (0.0, 0.0)
        self._lead: FloatArray = np.zeros(2)
        self._cache, self._batch, self._collected_ticks = MeshCache(), Memo[_TerrainBatch](), Memo[IntArray]()

    def stream(
        self,
        land: Land,
        setting: MeshOptions,
        assets: Assets,
        anchor: FloatArray,
        window: DrawRange,
        fineness: Tessellation,
        *,
        blocking: bool,
    ) -> None:
        """Have all that reaches into the window."""
        if (recipe := _Inputs(land, setting, assets)) != self._inputs:
            self._inputs, self._scatter_meshes = recipe, set()
            self.streamer.invalidate()
        low, high, here = anchor[::2] + window[::2], anchor[::2] + window[1::2], anchor[::2] / CHUNK_SIDE - 0.5
        needed, self._prefetch_cells, kept = (
            land.cells_overlapping(low - margin, high + margin)
            for margin in np.add(land.overhang, (0, _PREFETCH_MARGIN, 2 * _PREFETCH_MARGIN))
        )
        self._lead = np.clip((here - self._anchor_cell) * _LEAD_FRAMES, -2, 2)
        self._tessellation, self._anchor_cell = fineness, (float(here[0]), float(here[1]))
        needed.sort(key=self._distance)  # which also draws the nearest first, and so spares the software renderer
        self.chunks = self.streamer.get(needed, set(kept), blocking=blocking)

    def prefetch(self, deadline: float) -> None:
        missing = [cell for cell in self._prefetch_cells if cell not in self.streamer.ready]
        soonest = np.abs(np.reshape(missing, (-1, 2)) - self._anchor_cell - self._lead).max(1).argsort(kind="stable")
        self.streamer.prefetch([missing[index] for index in soonest], deadline)

    def animated_batch(self, snapshot: Snapshot | None) -> tuple[MeshBatch, FloatArray]:
        """All of it as one group, and that group's instances at this moment."""
        group, names, animation = ensemble = self._batch.get(frozenset(self.chunks), self._build_batch)
        if animation is None or snapshot is None:
            return group, group.instances
        taken = self._collected_ticks.get(
            (id(ensemble), names, snapshot.gathered),
            lambda: np.array([snapshot.gathered.get(name, NEVER) for name in names]),
        )
        instances, now = group.instances.copy(), snapshot.tick - snapshot.lag
        ages = np.where(taken == NEVER, np.inf, np.maximum(now - taken, 0) * TICK)
        animation(instances[-len(names) :], AnimationInput(now * TICK, ages, np.zeros(len(names))))
        return group, instances

    def free(self) -> None:
        self.streamer.free()
        self._cache.keep_only([])
        self.chunks, self.bitmaps, self._inputs, self._prefetch_cells = [], frozenset(), None, []
        self._batch, self._collected_ticks = Memo(), Memo()

    def _scatter_mesh(self, piece: MeshPart, scale: Triple, turns: int, style: Material) -> Mesh:
        self._scatter_meshes.add(mesh := self._cache.instanced_mesh(piece.faces, scale, turns, style))
        return mesh

    def _distance(self, cell: Cell) -> float:
        return math.dist(cell, self._anchor_cell)

    def _build_batch(self) -> _TerrainBatch:
        coins = [each for patch in self.chunks for each in patch.coins]
        group = MeshBatch.from_meshes(
            [each for patch in self.chunks for each in patch.mesh_instances] + [each[:2] for each in coins]
        )
        self._cache.keep_only([*self._scatter_meshes, *group.meshes])
        self.bitmaps = frozenset(mesh.material.bitmap for mesh in group.meshes if mesh.material.bitmap)
        names = [name for _, _, each, _ in coins for name in each.tolist()]
        return _TerrainBatch(group, names, coins[0][3] if coins else None)

    def _build_chunk(self, cell: Cell, patch: ChunkMeshes) -> BuildSteps[None]:
        assert self._inputs is not None
        land = self._inputs.land
        chunk = patch.chunk = land.chunk(cell)
        for district in chunk.districts:
            yield from land.prepare_district(district)
        chunk.heightfield  # noqa: B018 - made here, as a step of its own
        yield
        for faces, style in _static_faces(self._inputs, chunk):
            yield
            if len(faces.counts):
                patch.owned_meshes.append(mesh := Mesh(faces, style))
                patch.mesh_instances.append((mesh, instance_at(np.array([chunk.corner[0], 0, chunk.corner[1]]))))
                mesh.upload(self._tessellation)
                yield
        for number, layer in enumerate(land.terrain.scatter):
            if layer.type != "grass":
                self._add_scatter_layer(self._inputs, patch, chunk, number)
                yield

    def _add_scatter_layer(self, recipe: _Inputs, patch: ChunkMeshes, chunk: TerrainChunk, number: int) -> None:
        layer, spots = recipe.land.terrain.scatter[number], chunk.scatter_points(number)
        thing, count = layer.as_object(recipe.land.on_floor), len(spots.ids)
        pieces: list[MeshPart] = plain_look(thing) if recipe.options.plain else object_parts(thing, recipe.assets)
        for piece in pieces if count else ():
            rows, height = np.zeros((count, INSTANCE_COLUMNS)), thing.size_3d[1]
            rows[:, OFFSET] = spots.positions + (chunk.corner[0], 0, chunk.corner[1])
            rows[:, SCALE], rows[:, OWNER_ID] = np.outer(spots.scales, piece.scale), NO_ID
            rows[:, OFFSET_Y] += (
                spots.scales * height * (0.5 if layer.type == "coin" else 0.46)
            )  # a little sunk, for slopes
            rows[:, COLOR] = rgb(thing.base_color) if spots.colors is None else spots.colors
            if piece.animation and layer.type == "coin":
                patch.coins.append(
                    (self._scatter_mesh(piece, piece.scale, 0, piece.material), rows, spots.ids, piece.animation)
                )
                continue
            rows[:, ROTATION_Y] = math.tau * spots.variation
            rows[:, COLOR] *= 1 if recipe.options.plain else 0.92 + 0.14 * (spots.variation[:, None] * 53 % 1)
            style = piece.material._replace(foot_y=round(-height / 2 / piece.scale[1], 6) if layer.rigid else None)
            x, y, z = np.multiply(piece.scale, 1 + layer.vary).tolist()
            patch.mesh_instances.append((self._scatter_mesh(piece, (x, y, z), 2, style), rows))


def _static_faces(recipe: _Inputs, chunk: TerrainChunk) -> list[tuple[Faces, Material]]:
    (land, setting, assets), corner = recipe, np.array([chunk.corner[0], 0, chunk.corner[1]])
    style, city = ground_material(SurfacePattern.from_object(land.terrain.ground), assets, (0, 0)), land.terrain.city
    if land.on_floor:
        top, rest = floor_terrain(chunk.heightfield, setting.water_color, patterned=style.patterned)
        style = style._replace(casts_shadow=bool(chunk.heightfield.heights.max() > 0))
    else:
        top, rest = platformer_terrain(chunk.heightfield, patterned=style.patterned)
    if style.patterned:
        top.vertices[:, UV] = (top.vertices[:, :3] * style.uv_scale + style.uv_offset_at(corner))[:, ::2]
    solids = [(top, style), (rest, DEFAULT_MATERIAL)] if style.patterned else [(merge_faces([top, rest]), style)]
    if city and len(own := chunk.own_buildings):
        solids.append((building_faces(own, city.colors), Material(WINDOWS)))
    return solids

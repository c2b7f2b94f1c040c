"""A piece of endless terrain that can stand alone, for export."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sandbox.render.bend.bend_state import DrawRange
from sandbox.render.geometry.faces import NORMAL, PATTERN, POSITION, VERTEX_COLOR, Faces, merge_faces
from sandbox.render.geometry.instances import INSTANCE_COLUMNS, OFFSET, instance_at
from sandbox.render.geometry.materials import Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, MeshInstances
from sandbox.render.geometry.tessellation import clip_faces
from sandbox.render.looks.world.buildings import PAVEMENT_WIDTH, WINDOWS, building_faces
from sandbox.render.looks.world.terrain import earth_skirt
from sandbox.terrain import footprints
from sandbox.terrain.land import Land
from sandbox.util.types import BoolArray, FloatArray

_FADE_THRESHOLD = 0.5  # of a pattern


def crop_terrain(terrain: MeshBatch, land: Land, store: MeshCache, anchor: FloatArray, window: DrawRange) -> MeshBatch:
    """The ground is cut off at the window's sides. What stands on it is kept whole, or left out."""
    low, high = anchor[::2] + window[::2], anchor[::2] + window[1::2]
    drawn: MeshInstances = []
    solids = list(_buildings_within(land, low, high))
    for number, mesh in enumerate(terrain.meshes):
        rows = terrain.instances[terrain.mesh_indices == number]
        lows, highs = low - rows[:, OFFSET][:, ::2], high - rows[:, OFFSET][:, ::2]
        if len(rows) > 1 or (rows[:, :INSTANCE_COLUMNS] != instance_at(rows[0, OFFSET])).any():
            drawn.append((mesh, rows[((lows <= 0) & (highs >= 0)).all(1)]))
        elif mesh.material.name != WINDOWS:
            faces = clip_faces(clip_faces(mesh.faces, 0, lows[0, 0], highs[0, 0]), 2, lows[0, 1], highs[0, 1])
            solids += [(*each, rows[0, OFFSET]) for each in _split_by_pattern(faces, mesh.material)]
            if not land.on_floor:
                same_chunk = terrain.mesh_indices[(terrain.instances[:, OFFSET] == rows[0, OFFSET]).all(1)]
                foot = terrain.boxes[same_chunk, 0, 1].min()
                walls = [_end_wall(faces, x, side, foot) for x, side in ((lows[0, 0], -1), (highs[0, 0], 1))]
                solids.append((merge_faces(walls), Material(), rows[0, OFFSET]))
    drawn += [(store.chunk_mesh(faces, style), instance_at(at)) for faces, style, at in solids if len(faces.counts)]
    return MeshBatch.from_meshes(drawn)


def _buildings_within(land: Land, low: FloatArray, high: FloatArray) -> Iterator[tuple[Faces, Material, FloatArray]]:
    if (city := land.terrain.city) is None:
        return
    for chunk in map(land.chunk, land.cells_overlapping(low, high)):
        corners = footprints.corners(own := chunk.own_buildings, PAVEMENT_WIDTH) + chunk.corner
        if len(within := own[((corners >= low) & (corners <= high)).all((1, 2))]):
            yield (
                building_faces(within, city.colors),
                Material(WINDOWS),
                np.array([chunk.corner[0], 0, chunk.corner[1]]),
            )


def _split_by_pattern(faces: Faces, style: Material) -> list[tuple[Faces, Material]]:
    """A glTF texture cannot fade, so it ends where the pattern is half gone."""
    if not (style.atlas or style.name):
        return [(faces, style)]
    bare = clip_faces(faces.take(faces.ranges(PATTERN)[1] > _FADE_THRESHOLD), PATTERN, _FADE_THRESHOLD, np.inf)
    vertices = bare.vertices.copy()
    if style.bitmap:
        vertices[:, VERTEX_COLOR.start : VERTEX_COLOR.start + 3] *= style.bitmap.pixels[..., :3].mean((0, 1)) / 255
    return [
        (clip_faces(faces, PATTERN, -np.inf, _FADE_THRESHOLD), style),
        (replace(bare, vertices=vertices), Material()),
    ]


def _end_wall(faces: Faces, x: float, side: int, foot: float) -> Faces:
    """Under each edge of the ground's top that lies along the cut."""
    edges = np.stack([faces.vertices, faces.vertices[faces.next_vertices]], 1)
    along = np.isclose(edges[..., 0], x, 0, 1e-6).all(1) & (edges[:, 0, NORMAL.start + 1] > 0)
    along &= np.ptp(edges[..., 2], axis=1) > 1e-6
    along[along] = ~_is_buried(edges[along][..., POSITION])
    return earth_skirt(
        edges[along][..., POSITION], foot, side, np.repeat(faces.component_sizes, faces.counts, 0)[along]
    )


def _is_buried(edges: FloatArray) -> BoolArray:
    """Whether the middle of each is under another, as where the far ground is tucked under the near."""
    middles, starts, spans = edges.mean(1)[:, None], edges[:, 0], edges[:, 1] - edges[:, 0]
    shares = (middles[..., 2] - starts[:, 2]) / spans[:, 2]
    above = starts[:, 1] + shares * spans[:, 1] > middles[..., 1] + 1e-6
    return np.asarray((above & (shares > 0) & (shares < 1)).any(1))

"""Crops endless terrain to a closed piece, for export."""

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

_FADE_THRESHOLD = 0.5  # how far a pattern has faded where the exported one ends


def crop_terrain(
    terrain: MeshBatch, land: Land, mesh_cache: MeshCache, anchor: FloatArray, draw_range: DrawRange
) -> MeshBatch:
    """Clip the ground to the draw range. Whatever stands on it is either kept whole or left out."""
    low, high = anchor[::2] + draw_range[::2], anchor[::2] + draw_range[1::2]
    entries: MeshInstances = []
    solids = list(_buildings_within(land, low, high))
    for index, mesh in enumerate(terrain.meshes):
        rows = terrain.instances[terrain.mesh_indices == index]
        lows, highs = low - rows[:, OFFSET][:, ::2], high - rows[:, OFFSET][:, ::2]
        if len(rows) > 1 or (rows[:, :INSTANCE_COLUMNS] != instance_at(rows[0, OFFSET])).any():
            entries.append((mesh, rows[((lows <= 0) & (highs >= 0)).all(1)]))
        elif mesh.material.name != WINDOWS:
            faces = clip_faces(clip_faces(mesh.faces, 0, lows[0, 0], highs[0, 0]), 2, lows[0, 1], highs[0, 1])
            solids += [(*each, rows[0, OFFSET]) for each in _split_by_pattern(faces, mesh.material)]
            if not land.on_floor:
                same_chunk = terrain.mesh_indices[(terrain.instances[:, OFFSET] == rows[0, OFFSET]).all(1)]
                bottom = terrain.boxes[same_chunk, 0, 1].min()
                walls = [_end_wall(faces, x, side, bottom) for x, side in ((lows[0, 0], -1), (highs[0, 0], 1))]
                solids.append((merge_faces(walls), Material(), rows[0, OFFSET]))
    entries += [
        (mesh_cache.chunk_mesh(faces, material), instance_at(position))
        for faces, material, position in solids
        if len(faces.counts)
    ]
    return MeshBatch.from_meshes(entries)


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


def _split_by_pattern(faces: Faces, material: Material) -> list[tuple[Faces, Material]]:
    """Split faces into a patterned and a plain part where the pattern is half faded: a glTF texture cannot fade."""
    if not (material.atlas or material.name):
        return [(faces, material)]
    unpatterned = clip_faces(faces.take(faces.ranges(PATTERN)[1] > _FADE_THRESHOLD), PATTERN, _FADE_THRESHOLD, np.inf)
    vertices = unpatterned.vertices.copy()
    if material.bitmap:
        vertices[:, VERTEX_COLOR.start : VERTEX_COLOR.start + 3] *= material.bitmap.pixels[..., :3].mean((0, 1)) / 255
    return [
        (clip_faces(faces, PATTERN, -np.inf, _FADE_THRESHOLD), material),
        (replace(unpatterned, vertices=vertices), Material()),
    ]


def _end_wall(faces: Faces, x: float, side: int, bottom: float) -> Faces:
    """Build the wall that closes the ground where it was clipped at `x`, under each top edge there."""
    edges = np.stack([faces.vertices, faces.vertices[faces.next_vertices]], 1)
    on_edge = np.isclose(edges[..., 0], x, 0, 1e-6).all(1) & (edges[:, 0, NORMAL.start + 1] > 0)
    on_edge &= np.ptp(edges[..., 2], axis=1) > 1e-6
    on_edge[on_edge] = ~_is_buried(edges[on_edge][..., POSITION])
    return earth_skirt(
        edges[on_edge][..., POSITION], bottom, side, np.repeat(faces.component_sizes, faces.counts, 0)[on_edge]
    )


def _is_buried(edges: FloatArray) -> BoolArray:
    """Return whether each edge's midpoint is under another edge, as where far ground is tucked under near ground."""
    centres, starts, spans = edges.mean(1)[:, None], edges[:, 0], edges[:, 1] - edges[:, 0]
    t = (centres[..., 2] - starts[:, 2]) / spans[:, 2]
    above = starts[:, 1] + t * spans[:, 1] > centres[..., 1] + 1e-6
    return np.asarray((above & (t > 0) & (t < 1)).any(1))

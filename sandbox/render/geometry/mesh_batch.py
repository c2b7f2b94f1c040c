"""Meshes with rows of instances, and the store that owns the meshes."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sandbox.render.geometry.faces import Faces
from sandbox.render.geometry.instances import ROTATION_X, instance_at
from sandbox.render.geometry.materials import DEFAULT_MATERIAL, Material
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE, split_into_chunks
from sandbox.util.types import FloatArray, IntArray, Triple

MeshInstances = list[tuple[Mesh, FloatArray]]


class MeshCache:
    """Owns the meshes. Those that an edit did not change are found again, and stay on the GPU."""

    def __init__(self) -> None:
        self._meshes: dict[Hashable, Mesh] = {}

    def chunk_mesh(self, faces: Faces, material: Material) -> Mesh:
        key = (
            hashlib.blake2b(faces.vertices.tobytes() + faces.component_sizes.tobytes(), digest_size=16).digest(),
            material,
        )
        if key not in self._meshes:
            self._meshes[key] = Mesh(faces, material)
        return self._meshes[key]

    def instanced_mesh(
        self, faces: Faces, scale: Triple, turn_axis: int = 0, material: Material = DEFAULT_MATERIAL
    ) -> Mesh:
        largest = tuple(2 ** (math.ceil(2 * math.log2(max(each, 1e-3))) / 2) for each in scale)
        key = faces, material, largest if max(largest) < 0.1 else tuple(max(each, 0.5) for each in largest), turn_axis
        if key not in self._meshes:
            self._meshes[key] = Mesh(faces, material, key[2], turn_axis=turn_axis)
        return self._meshes[key]

    def keep_only(self, used: list[Mesh]) -> None:
        kept = set(used)
        for key in [key for key, mesh in self._meshes.items() if mesh not in kept]:
            self._meshes.pop(key).free()


@dataclass(frozen=True)
class MeshBatch:
    """Instances that repeat alike, each with the number of its mesh."""

    meshes: list[Mesh]
    mesh_indices: IntArray
    instances: FloatArray
    boxes: FloatArray  # (meshes, 2, 3): the low and high corner of each
    foot_ys: FloatArray  # of each mesh; NaN for those that are not rigid

    @cached_property
    def radii(self) -> FloatArray:
        """Of each mesh, from its origin."""
        return np.asarray(np.linalg.norm(np.abs(self.boxes).max(1, initial=0), axis=1))

    @classmethod
    def from_meshes(cls, drawn: MeshInstances) -> MeshBatch:
        # In order of style, so that the shader changes seldom.
        meshes = sorted(dict.fromkeys(mesh for mesh, _ in drawn), key=lambda mesh: _sort_key(mesh.material))
        numbers = {mesh: number for number, mesh in enumerate(meshes)}
        mesh_of = np.repeat(np.array([numbers[mesh] for mesh, _ in drawn], np.int64), [len(rows) for _, rows in drawn])
        instances, first = np.zeros((len(mesh_of), ROTATION_X + 1)), 0
        for _, rows in drawn:
            instances[first : first + len(rows), : rows.shape[1]] = rows
            first += len(rows)
        boxes = np.array([(mesh.low, mesh.high) for mesh in meshes]).reshape(-1, 2, 3)
        return cls(meshes, mesh_of, instances, boxes, np.array([mesh.material.foot_y for mesh in meshes], np.float64))


def _sort_key(style: Material) -> tuple[bool, bool, bool, bool, str]:
    return style.billboard, not style.casts_shadow, style.foot_y is not None, style.bitmap is not None, style.name


def build_chunks(
    store: MeshCache, faces: Faces, material: Material = DEFAULT_MATERIAL, *, second_axis: int = 1, span: int = 1
) -> MeshInstances:
    """Still faces as a mesh for each `span` by `span` chunks along x and `upward`, stored relative to those."""
    faces = split_into_chunks(faces, (0, second_axis))
    if not len(faces.counts):
        return []
    # Rows are centred on 0, where most ground is, so that it shares a draw call with what stands on it.
    middles = np.column_stack([np.add(*faces.ranges(axis)) / 2 for axis in (0, second_axis)])
    cells = span * np.floor(middles / (span * MESH_CHUNK_SIZE) + (0, 0.5))
    order = np.lexsort(cells.T)
    faces, cells = faces.take(order), cells[order]
    firsts = np.flatnonzero(np.append(True, np.diff(cells, axis=0).any(1))).tolist()
    ends = np.append(faces.starts, len(faces.vertices))
    drawn = []
    for first, last in zip(firsts, [*firsts[1:], len(cells)], strict=True):
        origin = np.zeros(3)
        origin[[0, second_axis]] = cells[first] * MESH_CHUNK_SIZE
        part = Faces(
            faces.vertices[ends[first] : ends[last]], faces.counts[first:last], faces.component_sizes[first:last]
        )
        part = part.transformed(-origin)
        if material.uv_scale:
            part = part.with_box_uvs(material.uv_scale, material.uv_offset_at(origin))
        drawn.append((store.chunk_mesh(part, material), instance_at(origin)))
    return drawn

"""Meshes with rows of instances, and the store that owns the meshes."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sandbox.render.faces import Faces
from sandbox.render.instances import ROLL, unmoved
from sandbox.render.meshes import Mesh
from sandbox.render.slicing import CHUNK, split_into_chunks
from sandbox.render.styles import PLAIN, Style
from sandbox.state import Floats, Integers, Triple

Drawn = list[tuple[Mesh, Floats]]


class MeshStore:
    """Owns the meshes. Those that an edit did not change are found again, and stay on the GPU."""

    def __init__(self) -> None:
        self._meshes: dict[Hashable, Mesh] = {}

    def chunk(self, faces: Faces, style: Style) -> Mesh:
        key = hashlib.blake2b(faces.vertices.tobytes() + faces.grain.tobytes(), digest_size=16).digest(), style
        if key not in self._meshes:
            self._meshes[key] = Mesh(faces, style)
        return self._meshes[key]

    def model(self, faces: Faces, scale: Triple, turns: int = 0, style: Style = PLAIN) -> Mesh:
        largest = tuple(2 ** (math.ceil(2 * math.log2(max(each, 1e-3))) / 2) for each in scale)
        key = faces, style, largest if max(largest) < 0.1 else tuple(max(each, 0.5) for each in largest), turns
        if key not in self._meshes:
            self._meshes[key] = Mesh(faces, style, key[2], turns=turns)
        return self._meshes[key]

    def keep_only(self, used: list[Mesh]) -> None:
        kept = set(used)
        for key in [key for key, mesh in self._meshes.items() if mesh not in kept]:
            self._meshes.pop(key).free()


@dataclass(frozen=True)
class Group:
    """Instances that repeat alike, each with the number of its mesh."""

    meshes: list[Mesh]
    mesh_of: Integers
    instances: Floats
    boxes: Floats  # (meshes, 2, 3): the low and high corner of each
    feet: Floats  # of each mesh; NaN for those that are not rigid

    @cached_property
    def reaches(self) -> Floats:
        """Of each mesh, from its origin."""
        return np.asarray(np.linalg.norm(np.abs(self.boxes).max(1, initial=0), axis=1))

    @classmethod
    def of(cls, drawn: Drawn) -> Group:
        # In order of style, so that the shader changes seldom.
        meshes = sorted(dict.fromkeys(mesh for mesh, _ in drawn), key=lambda mesh: _order(mesh.style))
        numbers = {mesh: number for number, mesh in enumerate(meshes)}
        mesh_of = np.repeat(np.array([numbers[mesh] for mesh, _ in drawn], np.int64), [len(rows) for _, rows in drawn])
        instances, first = np.zeros((len(mesh_of), ROLL + 1)), 0
        for _, rows in drawn:
            instances[first : first + len(rows), : rows.shape[1]] = rows
            first += len(rows)
        boxes = np.array([(mesh.low, mesh.high) for mesh in meshes]).reshape(-1, 2, 3)
        return cls(meshes, mesh_of, instances, boxes, np.array([mesh.style.foot for mesh in meshes], np.float64))


def _order(style: Style) -> tuple[bool, bool, bool, bool, str]:
    return style.billboard, not style.casts, style.foot is not None, style.picture is not None, style.material


def chunked(store: MeshStore, faces: Faces, style: Style = PLAIN, *, upward: int = 1, span: int = 1) -> Drawn:
    """Still faces as a mesh for each `span` by `span` chunks along x and `upward`, stored relative to those."""
    faces = split_into_chunks(faces, (0, upward))
    if not len(faces.counts):
        return []
    # Rows are centred on 0, where most ground is, so that it shares a draw call with what stands on it.
    middles = np.column_stack([np.add(*faces.ranges(axis)) / 2 for axis in (0, upward)])
    cells = span * np.floor(middles / (span * CHUNK) + (0, 0.5))
    order = np.lexsort(cells.T)
    faces, cells = faces.take(order), cells[order]
    firsts = np.flatnonzero(np.append(True, np.diff(cells, axis=0).any(1))).tolist()
    ends = np.append(faces.starts, len(faces.vertices))
    drawn = []
    for first, last in zip(firsts, [*firsts[1:], len(cells)], strict=True):
        origin = np.zeros(3)
        origin[[0, upward]] = cells[first] * CHUNK
        part = Faces(faces.vertices[ends[first] : ends[last]], faces.counts[first:last], faces.grain[first:last])
        part = part.placed(-origin)
        if style.units:
            part = part.mapped(style.units, style.shift_at(origin))
        drawn.append((store.chunk(part, style), unmoved(origin)))
    return drawn

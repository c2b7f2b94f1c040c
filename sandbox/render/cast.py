"""Everything that there is to draw, as meshes and rows of instances in flat float64 coordinates."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from sandbox.level.layout import Layout
from sandbox.level.objects import Loose, Thing
from sandbox.render.faces import FIRST_OBJECT, Faces, rgb, together
from sandbox.render.looks import props, scenery  # noqa: F401 - importing registers their looks
from sandbox.render.looks.ground import ground
from sandbox.render.looks.pieces import ANGLE, COLUMNS, Animation, Moment, Piece, Triple, look, plain_look
from sandbox.render.meshes import Mesh
from sandbox.render.slicing import CHUNK, split_into_chunks
from sandbox.state import ANGLE as MOTION_ANGLE
from sandbox.state import NEVER, TICK, VELOCITY_X, Floats, Integers, Snapshot, X, Y, wrapped


class MeshStore:
    """Owns the meshes. Those that an edit did not change are found again, and stay on the GPU."""

    def __init__(self) -> None:
        self._meshes: dict[Hashable, Mesh] = {}

    def chunk(self, faces: Faces) -> Mesh:
        key = hashlib.blake2b(faces.vertices.tobytes() + faces.grain.tobytes(), digest_size=16).digest()
        if key not in self._meshes:
            self._meshes[key] = Mesh(faces)
        return self._meshes[key]

    def model(self, faces: Faces, scale: Triple, turns: bool) -> Mesh:
        key = faces, tuple(2 ** (math.ceil(2 * math.log2(max(each, 0.5))) / 2) for each in scale), turns
        if key not in self._meshes:
            self._meshes[key] = Mesh(faces, key[1], turns=turns)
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

    @classmethod
    def of(cls, drawn: list[tuple[Mesh, Floats]]) -> Group:
        numbers: dict[Mesh, int] = {}
        mesh_of = [numbers.setdefault(mesh, len(numbers)) for mesh, _ in drawn]
        instances = np.concatenate([np.zeros((0, COLUMNS)), *(rows for _, rows in drawn)])
        boxes = np.array([(mesh.low, mesh.high) for mesh in numbers]).reshape(-1, 2, 3)
        counts = [len(rows) for _, rows in drawn]
        return cls(list(numbers), np.repeat(np.array(mesh_of, np.int64), counts), instances, boxes)


def chunked(store: MeshStore, faces: Faces, height: float = 0.0, span: int = 1) -> list[tuple[Mesh, Floats]]:
    """Still faces as a mesh for each `span` by `span` chunks, stored relative to those, and raised by `height`."""
    faces = split_into_chunks(faces)
    if not len(faces.counts):
        return []
    # Rows are centred on y = 0, where most ground is, so that it shares a draw call with what stands on it.
    middles = np.column_stack([np.add(*faces.ranges(axis)) / 2 for axis in (0, 1)])
    cells = span * np.floor(middles / (span * CHUNK) + (0, 0.5))
    order = np.lexsort(cells.T)
    faces, cells = faces.take(order), cells[order]
    firsts = np.flatnonzero(np.append(True, np.diff(cells, axis=0).any(1))).tolist()
    ends = np.append(faces.starts, len(faces.vertices))
    drawn = []
    for first, last in zip(firsts, [*firsts[1:], len(cells)], strict=True):
        x, y = cells[first] * CHUNK
        part = Faces(faces.vertices[ends[first] : ends[last]], faces.counts[first:last], faces.grain[first:last])
        instance = np.array([(x, y + height, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0)], np.float64)
        drawn.append((store.chunk(part.placed((-x, -y, 0))), instance))
    return drawn


class Cast:
    """A level's objects. What never changes is merged into chunks; the rest are instances."""

    def __init__(self, store: MeshStore, layout: Layout, plain: bool) -> None:
        self.layout, self.plain = layout, plain
        still, owners = [ground(layout, plain)], []
        drawn: list[tuple[Mesh, Floats]] = []
        animated: dict[Animation, list[int]] = {}
        for index, thing in enumerate(layout.objects):
            for piece in [] if thing.is_ground else plain_look(thing) if plain else look(thing):
                if piece.animation is None and not thing.moves and not piece.shared:
                    still.append(self._in_place(piece, thing).owned(thing.paint, FIRST_OBJECT + index))
                    continue
                if piece.animation:
                    animated.setdefault(piece.animation, []).append(len(drawn))
                mesh = store.model(piece.faces, piece.scale, isinstance(thing, Loose) or bool(thing.angle))
                pose = *self._centre(thing), math.radians(thing.angle), *piece.scale, 0
                drawn.append((mesh, np.array([(*pose, *rgb(thing.paint), FIRST_OBJECT + index)])))
                owners.append(index)
        self._owners = np.array(owners, np.int64)
        # A loose body's angle is all in its motion; a driven one keeps the angle that it was written with.
        self._keeps_angle = np.array([not isinstance(layout.objects[index], Loose) for index in owners], bool)
        self._animated = {animation: np.array(rows) for animation, rows in animated.items()}
        self.group = Group.of(drawn + chunked(store, together(still)))

    def posed(self, snapshot: Snapshot) -> Floats:
        """The group's instances at this moment."""
        instances, owners = self.group.instances.copy(), self._owners
        motion_row = np.full(len(snapshot.touched), -1)
        motion_row[snapshot.moving] = np.arange(len(snapshot.moving))
        moving = np.flatnonzero(motion_row[owners] >= 0)
        motion = snapshot.motion[motion_row[owners[moving]]]
        instances[moving, :2] = motion[:, X : Y + 1]
        instances[moving, ANGLE] = motion[:, MOTION_ANGLE] + instances[moving, ANGLE] * self._keeps_angle[moving]
        speeds = np.zeros(len(owners))
        speeds[moving] = motion[:, VELOCITY_X]
        now, touched = snapshot.tick - snapshot.lag, snapshot.touched[owners]
        ages = np.where(touched == NEVER, np.inf, np.maximum(now - touched, 0) * TICK)
        for animation, rows in self._animated.items():
            part = instances[rows]
            animation(part, Moment(now * TICK, ages[rows], speeds[rows]))
            instances[rows] = part
        return instances

    def _centre(self, thing: Thing) -> tuple[float, float, float]:
        return wrapped(thing.at[0], self.layout.period), thing.at[1], thing.z

    def _in_place(self, piece: Piece, thing: Thing) -> Faces:
        return piece.faces.placed(self._centre(thing), piece.scale, math.radians(thing.angle))

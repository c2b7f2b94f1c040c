"""A mesh that is subdivided and sent to the GPU only when it is first drawn."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from sandbox.render.faces import POSITION, VERTEX_WIDTHS, Faces
from sandbox.render.gpu import Buffer, VertexArray
from sandbox.render.looks.pieces import ANGLE, AT, COLOR, SCALE, TURN
from sandbox.render.slicing import Cuts, Fineness, Steps
from sandbox.state import Floats

_INSTANCE_WIDTHS = (3, 3, 4, 4)


def packed(instances: Floats) -> NDArray[np.float32]:
    """Instances as place.glsl takes them."""
    angles = instances[:, (ANGLE, TURN)]
    columns = (instances[:, AT], instances[:, SCALE], instances[:, COLOR.start :], np.cos(angles), np.sin(angles))
    return np.concatenate(columns, axis=1, dtype=np.float32)


class Mesh:
    def __init__(self, faces: Faces, largest: Steps = (1, 1, 1), *, turns: bool = False) -> None:
        """`largest` is the most that it is ever scaled by; one that `turns` may have any side along x."""
        self.faces, self._largest, self._turns = faces, largest, turns
        self.low, self.high = faces.vertices[:, POSITION].min(0), faces.vertices[:, POSITION].max(0)
        self.triangles = 0
        self._fineness: Fineness | None = None
        self._cuts: Cuts | None = None
        self._instances = b""  # as last sent
        self._parts: tuple[VertexArray, Buffer, Buffer, Buffer] | None = None

    def draw(self, instances: NDArray[np.float32], fineness: Fineness) -> None:
        array, vertices, indexes, per_instance = self._parts = self._parts or self._make_parts()
        array.bind()
        if fineness is not self._fineness:
            self._fineness, cuts = fineness, fineness.cuts(self.faces, self._largest, turns=self._turns)
            if cuts != self._cuts:  # most changes of a bend leave most meshes as they were
                rows, triangles = cuts.made_in(self.faces).indexed()
                vertices.fill(rows, GL.GL_STATIC_DRAW)
                indexes.fill(triangles.astype(np.uint32), GL.GL_STATIC_DRAW)
                self._cuts, self.triangles = cuts, len(triangles)
        if (content := instances.tobytes()) != self._instances:
            self._instances = content
            per_instance.fill(instances)
        GL.glDrawElementsInstanced(GL.GL_TRIANGLES, 3 * self.triangles, GL.GL_UNSIGNED_INT, None, len(instances))

    def free(self) -> None:
        for part in self._parts or ():
            part.free()
        self._parts, self._fineness, self._cuts, self._instances = None, None, None, b""

    def _make_parts(self) -> tuple[VertexArray, Buffer, Buffer, Buffer]:
        array, vertices, per_instance = VertexArray(), Buffer(), Buffer()
        array.read_from(vertices, VERTEX_WIDTHS)
        array.read_from(per_instance, _INSTANCE_WIDTHS, instanced=True)
        return array, vertices, Buffer(GL.GL_ELEMENT_ARRAY_BUFFER), per_instance

"""A mesh that is subdivided and sent to the GPU only when it is first drawn."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from sandbox.render.faces import POSITION, VERTEX_WIDTHS, Faces
from sandbox.render.gpu import Buffer, VertexArray
from sandbox.render.looks.pieces import INSTANCE_WIDTHS
from sandbox.render.slicing import Fineness


class Mesh:
    def __init__(self, faces: Faces, largest: float = 1.0, *, turns: bool = False) -> None:
        """`largest` is the most that it is ever scaled by; one that `turns` may have any side along x."""
        self.faces, self._largest, self._turns = faces, largest, turns
        self.low, self.high = faces.vertices[:, POSITION].min(0), faces.vertices[:, POSITION].max(0)
        self.triangles = 0
        self._instances = b""  # as last sent
        self._fineness: Fineness | None = None
        self._parts: tuple[VertexArray, Buffer, Buffer, Buffer] | None = None

    def draw(self, instances: NDArray[np.float32], fineness: Fineness) -> None:
        if self._parts is None or fineness != self._fineness:
            self.free()
            self._parts = self._upload(fineness.cut(self.faces, self._largest, turns=self._turns))
            self._fineness = fineness
        array, _, _, per_instance = self._parts
        array.bind()
        if (content := instances.tobytes()) != self._instances:
            self._instances = content
            per_instance.fill(instances)
        GL.glDrawElementsInstanced(
            GL.GL_TRIANGLES, 3 * self.triangles, GL.GL_UNSIGNED_INT, None, len(instances)
        )

    def free(self) -> None:
        for part in self._parts or ():
            part.free()
        self._parts, self._instances = None, b""

    def _upload(self, faces: Faces) -> tuple[VertexArray, Buffer, Buffer, Buffer]:
        array, vertices, per_instance = VertexArray(), Buffer(), Buffer()
        indexes, (rows, triangles) = Buffer(GL.GL_ELEMENT_ARRAY_BUFFER), faces.indexed()
        vertices.fill(rows, GL.GL_STATIC_DRAW)
        array.read_from(vertices, VERTEX_WIDTHS)
        array.read_from(per_instance, INSTANCE_WIDTHS, instanced=True)
        indexes.fill(triangles.astype(np.uint32), GL.GL_STATIC_DRAW)
        self.triangles = len(triangles)
        return array, vertices, indexes, per_instance

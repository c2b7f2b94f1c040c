"""A mesh that is subdivided and sent to the GPU only when it is first drawn."""

from __future__ import annotations

import numpy as np
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_3_1

from sandbox.render.faces import GLOW, NORMAL, POSITION, VERTEX_WIDTHS, Faces
from sandbox.render.gpu import Buffer, VertexArray
from sandbox.render.instances import PACKED_WIDTHS, Rows
from sandbox.render.slicing import UNCUT, Cuts, Fineness, Steps
from sandbox.render.styles import ART, PLAIN, Style
from sandbox.state import Integers

_NO_ROWS: Rows = np.zeros(0, np.float32)


class Mesh:
    def __init__(self, faces: Faces, style: Style = PLAIN, largest: Steps = (1, 1, 1), *, turns: int = 0) -> None:
        """`largest` is the most that it is ever scaled by, and it may turn from x towards the axis `turns`."""
        self.faces, self.style, self._largest, self._turns = faces, style, largest, turns
        self.low, self.high = faces.vertices[:, POSITION].min(0), faces.vertices[:, POSITION].max(0)
        if style.billboard:  # it turns to face the camera, and sways
            reach = 2 * np.abs(faces.vertices[:, NORMAL][:, :2]).max()
            self.low, self.high = self.low - reach, self.high + reach
        self.triangles = 0
        self._fineness: Fineness | None = None
        self._cuts: Cuts | None = None
        self._instances = _NO_ROWS  # as last sent
        self._parts: tuple[VertexArray, Buffer, Buffer, Buffer] | None = None

    def subdivided(self, fineness: Fineness) -> tuple[Rows, Integers]:
        """Its vertices and triangles, as they are drawn."""
        return self._cut(self._cuts_for(fineness))

    def draw(self, instances: Rows, fineness: Fineness) -> None:
        self.bind(instances, fineness)
        GL_3_1.glDrawElementsInstanced(GL.GL_TRIANGLES, 3 * self.triangles, GL.GL_UNSIGNED_INT, None, len(instances))

    def upload(self, fineness: Fineness) -> None:
        """Do now what the first drawing would have to."""
        self.bind(self._instances, fineness)

    def bind(self, instances: Rows, fineness: Fineness) -> None:
        array, vertices, indexes, per_instance = self._parts = self._parts or self._make_parts()
        array.bind()
        if fineness is not self._fineness:
            self._fineness, cuts = fineness, self._cuts_for(fineness)
            if cuts != self._cuts:  # most changes of a bend leave most meshes as they were
                rows, triangles = self._cut(cuts)
                vertices.fill(rows, GL.GL_STATIC_DRAW)
                indexes.fill(triangles.astype(np.uint32), GL.GL_STATIC_DRAW)
                self._cuts, self.triangles = cuts, len(triangles)
        if instances is not self._instances and instances.tobytes() != self._instances.tobytes():
            self._instances = instances
            per_instance.fill(instances)

    def free(self) -> None:
        for part in self._parts or ():
            part.free()
        self._parts, self._fineness, self._cuts, self._instances = None, None, None, _NO_ROWS

    def _cut(self, cuts: Cuts) -> tuple[Rows, Integers]:
        faces = cuts.made_in(self.faces)
        if self.style.material == ART:
            faces = faces.take(np.argsort(faces.vertices[faces.starts, GLOW], kind="stable"))
        return faces.indexed()

    def _cuts_for(self, fineness: Fineness) -> Cuts:
        whole = self.style.foot is not None or self.style.billboard
        return (UNCUT if whole else fineness).cuts(self.faces, self._largest, turns=self._turns)

    def _make_parts(self) -> tuple[VertexArray, Buffer, Buffer, Buffer]:
        array, vertices, per_instance = VertexArray(), Buffer(), Buffer()
        array.read_from(vertices, VERTEX_WIDTHS)
        array.read_from(per_instance, PACKED_WIDTHS, instanced=True)
        return array, vertices, Buffer(GL.GL_ELEMENT_ARRAY_BUFFER), per_instance

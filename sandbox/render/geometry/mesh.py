"""A mesh that is subdivided and sent to the GPU only when it is first drawn."""

from __future__ import annotations

import numpy as np
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_3_1

from sandbox.render.geometry.faces import GLOW, NORMAL, POSITION, VERTEX_WIDTHS, Faces
from sandbox.render.geometry.instances import PACKED_WIDTHS, PackedRows
from sandbox.render.geometry.materials import ART, DEFAULT_MATERIAL, Material
from sandbox.render.geometry.tessellation import NO_TESSELLATION, FaceSteps, Steps, Tessellation
from sandbox.render.gl.resources import Buffer, VertexArray
from sandbox.util.types import IntArray

_NO_ROWS: PackedRows = np.zeros(0, np.float32)


class Mesh:
    def __init__(
        self, faces: Faces, material: Material = DEFAULT_MATERIAL, max_scale: Steps = (1, 1, 1), *, turn_axis: int = 0
    ) -> None:
        """`largest` is the most that it is ever scaled by, and it may turn from x towards the axis `turns`."""
        self.faces, self.material, self._max_scale, self._turn_axis = faces, material, max_scale, turn_axis
        self.low, self.high = faces.vertices[:, POSITION].min(0), faces.vertices[:, POSITION].max(0)
        if material.billboard:  # it turns to face the camera, and sways
            reach = 2 * np.abs(faces.vertices[:, NORMAL][:, :2]).max()
            self.low, self.high = self.low - reach, self.high + reach
        self.triangle_count = 0
        self._tessellation: Tessellation | None = None
        self._face_steps: FaceSteps | None = None
        self._instances = _NO_ROWS  # as last sent
        self._gl_objects: tuple[VertexArray, Buffer, Buffer, Buffer] | None = None

    def tessellate(self, fineness: Tessellation) -> tuple[PackedRows, IntArray]:
        """Its vertices and triangles, as they are drawn."""
        return self._triangulate(self._face_steps_for(fineness))

    def draw(self, instances: PackedRows, fineness: Tessellation) -> None:
        self.bind(instances, fineness)
        GL_3_1.glDrawElementsInstanced(
            GL.GL_TRIANGLES, 3 * self.triangle_count, GL.GL_UNSIGNED_INT, None, len(instances)
        )

    def upload(self, fineness: Tessellation) -> None:
        """Do now what the first drawing would have to."""
        self.bind(self._instances, fineness)

    def bind(self, instances: PackedRows, fineness: Tessellation) -> None:
        array, vertices, indexes, per_instance = self._gl_objects = self._gl_objects or self._create_gl_objects()
        array.bind()
        if fineness is not self._tessellation:
            self._tessellation, cuts = fineness, self._face_steps_for(fineness)
            if cuts != self._face_steps:  # most changes of a bend leave most meshes as they were
                rows, triangles = self._triangulate(cuts)
                vertices.upload(rows, GL.GL_STATIC_DRAW)
                indexes.upload(triangles.astype(np.uint32), GL.GL_STATIC_DRAW)
                self._face_steps, self.triangle_count = cuts, len(triangles)
        if instances is not self._instances and instances.tobytes() != self._instances.tobytes():
            self._instances = instances
            per_instance.upload(instances)

    def free(self) -> None:
        for part in self._gl_objects or ():
            part.free()
        self._gl_objects, self._tessellation, self._face_steps, self._instances = None, None, None, _NO_ROWS

    def _triangulate(self, cuts: FaceSteps) -> tuple[PackedRows, IntArray]:
        faces = cuts.apply(self.faces)
        if self.material.name == ART:
            faces = faces.take(np.argsort(faces.vertices[faces.starts, GLOW], kind="stable"))
        return faces.triangulate()

    def _face_steps_for(self, fineness: Tessellation) -> FaceSteps:
        whole = self.material.foot_y is not None or self.material.billboard
        return (NO_TESSELLATION if whole else fineness).face_steps(
            self.faces, self._max_scale, turn_axis=self._turn_axis
        )

    def _create_gl_objects(self) -> tuple[VertexArray, Buffer, Buffer, Buffer]:
        array, vertices, per_instance = VertexArray(), Buffer(), Buffer()
        array.add_attributes(vertices, VERTEX_WIDTHS)
        array.add_attributes(per_instance, PACKED_WIDTHS, instanced=True)
        return array, vertices, Buffer(GL.GL_ELEMENT_ARRAY_BUFFER), per_instance

"""Runs the bend's own GLSL on points, and reads the answers back."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_1, GL_1_5

from sandbox.render.gl.resources import Buffer, RenderTarget, ShaderProgram, VertexArray
from sandbox.util.types import BoolArray, FloatArray

_OUTPUT_WIDTH = 9  # floats
_INFINITE = 1e18  # m; its square would be, in float32


class BendSamples(NamedTuple):
    """Each has the shape of the points that were asked about."""

    bent: FloatArray
    shown: BoolArray
    non_finite: BoolArray  # the bend says that it is valid there, but gives NaN or infinity
    viewer: FloatArray
    scrolls: BoolArray
    angle: FloatArray  # rad


class BendProbe:
    def __init__(self) -> None:
        self._input, self._output, self._vertex_array = Buffer(), Buffer(), VertexArray()
        self._vertex_array.add_attributes(self._input, [4])
        self._target = RenderTarget((1, 1), [GL.GL_RGBA8])  # nothing is drawn, but a draw needs a complete target

    def evaluate(
        self, program: ShaderProgram, uniforms: Mapping[str, Any], points: ArrayLike, amounts: ArrayLike
    ) -> BendSamples:
        """`points` are measured from the anchor, and `amounts` broadcast over them."""
        points = np.asarray(points)
        questions = np.empty((*points.shape[:-1], 4), np.float32)
        questions[..., :3], questions[..., 3] = points, amounts
        answers = np.empty((*points.shape[:-1], _OUTPUT_WIDTH), np.float32)
        if answers.size:
            program.use(uniforms)
            self._input.upload(questions)
            self._vertex_array.bind()
            self.capture(lambda: GL.glDrawArrays(GL.GL_POINTS, 0, questions.size // 4), answers)
        found = answers.astype(np.float64)
        valid, finite = found[..., 3] > 0, (np.abs(found[..., :3]) < _INFINITE).all(-1)
        found[~finite, :3] = np.nan
        return BendSamples(
            found[..., :3], valid & finite, valid & ~finite, found[..., 4:7], found[..., 7] > 0, found[..., 8]
        )

    def free(self) -> None:
        for each in (self._input, self._output, self._vertex_array, self._target):
            each.free()

    def capture(self, draw_points: Callable[[], None], answers: NDArray[np.float32]) -> None:
        """Fill `answers` with the current program's outputs."""
        feedback, size, address = GL.GL_TRANSFORM_FEEDBACK_BUFFER, answers.nbytes, answers.ctypes.data
        drawn_to = (ctypes.c_int * 1)()  # a question may come in mid-picture
        GL_1_1.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING, drawn_to)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self._target.handle)
        GL.glBindBuffer(feedback, self._output.handle)  # Apple's driver needs this before the indexed binding
        GL_1_5.glBufferData(feedback, size, None, GL.GL_STREAM_READ)
        GL.glBindBufferBase(feedback, 0, self._output.handle)
        GL.glEnable(GL.GL_RASTERIZER_DISCARD)
        GL.glBeginTransformFeedback(GL.GL_POINTS)
        draw_points()
        GL.glEndTransformFeedback()
        GL.glDisable(GL.GL_RASTERIZER_DISCARD)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, drawn_to[0])
        GL_1_5.glGetBufferSubData(feedback, 0, size, ctypes.c_void_p(address))

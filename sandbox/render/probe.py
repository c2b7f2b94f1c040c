"""Runs the bend's own GLSL on points, and reads the answers back."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from OpenGL import GL

from sandbox.render.gpu import Buffer, Program, Target, VertexArray
from sandbox.state import Flags, Floats

_ANSWER_WIDTH = 9  # floats


class Answers(NamedTuple):
    """Each has the shape of the points that were asked about."""

    bent: Floats
    shown: Flags
    viewer: Floats
    scrolls: Flags
    angle: Floats  # rad


class Probe:
    def __init__(self) -> None:
        self._questions, self._answers, self._array = Buffer(), Buffer(), VertexArray()
        self._array.read_from(self._questions, [4])
        self._target = Target((1, 1), [GL.GL_RGBA8])  # nothing is drawn, but a draw needs a complete target

    def ask(self, program: Program, uniforms: Mapping[str, Any], points: ArrayLike, amounts: ArrayLike) -> Answers:
        """`points` are measured from the anchor, and `amounts` broadcast over them."""
        points = np.asarray(points)
        questions = np.empty((*points.shape[:-1], 4), np.float32)
        questions[..., :3], questions[..., 3] = points, amounts
        answers = np.empty((*points.shape[:-1], _ANSWER_WIDTH), np.float32)
        if answers.size:
            program.use(uniforms)
            self._questions.fill(questions)
            self._capture(questions.size // 4, answers.ctypes.data)
        found = answers.astype(np.float64)
        shown = (found[..., 3] > 0) & np.isfinite(found[..., :3]).all(-1)
        return Answers(found[..., :3], shown, found[..., 4:7], found[..., 7] > 0, found[..., 8])

    def free(self) -> None:
        for each in (self._questions, self._answers, self._array, self._target):
            each.free()

    def _capture(self, count: int, address: int) -> None:
        feedback, size = GL.GL_TRANSFORM_FEEDBACK_BUFFER, count * _ANSWER_WIDTH * 4
        self._target.bind()
        self._array.bind()
        GL.glBindBufferBase(feedback, 0, self._answers.handle)
        GL.glBufferData(feedback, size, None, GL.GL_STREAM_READ)
        GL.glEnable(GL.GL_RASTERIZER_DISCARD)
        GL.glBeginTransformFeedback(GL.GL_POINTS)
        GL.glDrawArrays(GL.GL_POINTS, 0, count)
        GL.glEndTransformFeedback()
        GL.glDisable(GL.GL_RASTERIZER_DISCARD)
        GL.glGetBufferSubData(feedback, 0, size, ctypes.c_void_p(address))

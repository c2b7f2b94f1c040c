"""Quick ways to make and add shapes, which a large level has by the hundred thousand."""

from __future__ import annotations

import weakref

import pymunk
from pymunk._chipmunk_cffi import ffi, lib

from sandbox.util.types import Point


class ChainSegment(pymunk.Segment):
    """A `pymunk.Segment` of no thickness that knows its neighbours, which prevents ghost collisions at corners.

    It is made in a third of the time and half of the memory, by leaving out what pymunk keeps for pickling. That uses
    pymunk's private names, so check it against `Shape._init` and `Space._add_shape` before allowing another version.
    """

    __setattr__ = object.__setattr__  # type: ignore[assignment]  # pymunk's own only passes the call on

    def __init__(self, body: pymunk.Body, before: Point, start: Point, end: Point, after: Point) -> None:
        shape = lib.cpSegmentShapeNew(body._body, start, end, 0)
        lib.cpSegmentShapeSetNeighbors(shape, before, after)
        self._body, self._shape, self._h = weakref.ref(body), shape, ffi.new_handle(self)
        body._shapes[self] = None
        lib.cpShapeSetUserData(shape, self._h)

    def __del__(self) -> None:
        if (space := lib.cpShapeGetSpace(self._shape)) != ffi.NULL:
            lib.cpSpaceRemoveShape(space, self._shape)
        lib.cpShapeFree(self._shape)


def add_shapes(space: pymunk.Space, shapes: list[pymunk.Shape]) -> None:
    """Do what `space.add` does, outside a step, without its checks of each shape, which take most of its time."""
    reference = weakref.ref(space)
    for shape in shapes:
        object.__setattr__(shape, "_space", reference)
        space._shapes[shape] = None
        lib.cpSpaceAddShape(space._space, shape._shape)

"""Reads every moving body out of pymunk as one array."""

from __future__ import annotations

import numpy as np
import pymunk
from pymunk.batch import BodyFields, Buffer, get_space_bodies

from sandbox.util.types import FloatArray

_FIELDS = (
    BodyFields.BODY_ID | BodyFields.ANGLE | BodyFields.POSITION | BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY
)


class BodyReader:
    """Reads the poses and velocities of a fixed list of bodies with one call of pymunk's batch API."""

    def __init__(self, space: pymunk.Space, bodies: list[pymunk.Body]) -> None:
        self._space, self._buffer = space, Buffer()
        self._body_ids = np.array([body.id for body in bodies], np.uintp)
        self._order = b""
        self._rows = np.zeros(0, np.int64)

    def read(self) -> FloatArray:
        """Return a row for each body, in the order given, with the columns of `Snapshot.motion`."""
        self._buffer.clear()
        get_space_bodies(self._space, _FIELDS, self._buffer)
        order = bytes(self._buffer.int_buf())
        if order != self._order:  # pymunk reorders bodies as they fall asleep and wake
            ids = np.frombuffer(order, np.uintp)
            by_id = np.argsort(ids)
            self._order, self._rows = order, by_id[np.searchsorted(ids, self._body_ids, sorter=by_id)]
        return np.frombuffer(self._buffer.float_buf(), np.float64).reshape(-1, 6).take(self._rows, 0)


def fast_max(values: FloatArray) -> float:
    """Return the maximum of an array. For the few bodies of most levels, `ndarray.max` takes five times as long."""
    return values.item(values.argmax())

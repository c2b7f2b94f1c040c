"""The explorer: a free camera that walks and flies through a curved space. It collides with nothing.

Transforms here are isometries of the space, as 4 by 4 matrices.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.level.geometry.curved_space import CurvedSpace, plane_rotation
from sandbox.level.geometry.tiling import Tiling
from sandbox.level.params.builtin import ExplorerParams
from sandbox.state import TICK, Command, ExplorerState
from sandbox.util.types import FloatArray, Triple

_MAX_PITCH = math.radians(89)
_MAX_HEIGHT = 6.0  # radii above or below hyperbolic ground; float32 could not draw from much further
_DESCENT_TIME = 0.15  # s in which the eye comes most of the way down, after a switch from flying to walking
_ORTHONORMALIZE_EVERY = 64  # moves
_TRAIL_SPACING = 0.03  # radii
_MAX_TRAIL_POINTS = 1500
_MAX_TRAIL_DISTANCE = 9.0  # radii; further trail points are dropped, as they are too near the map's rim to see
_VISIBLE_DISTANCE = 10.0  # radii
_REVISIT_WINDOW = 16  # how many recent tiles are checked for a revisit
_MAX_W = 1e100  # of the origin's w coordinate, whose square must not overflow
_MAX_ORTHONORMALIZED_W = math.cosh(8)


class _TileVisit(NamedTuple):
    """One tile in the chain of tiles that leads from the explorer's start to its current tile."""

    crossing: FloatArray  # the transform from the previous tile
    origin_transform: FloatArray | None  # the level's origin in this tile's coordinates; None if it is unknown


class OriginTracker:
    """Tracks the transform to the level's origin from a tile that may be any distance away in hyperbolic space.

    Undoing a walk of d radii magnifies rounding error by e^2d, so a tile that is revisited reuses its earlier
    transform.
    """

    def __init__(self, space: CurvedSpace, *, origin_known: bool) -> None:
        self._space, self._visits = space, [_TileVisit(np.eye(4), np.eye(4) if origin_known else None)]

    @property
    def origin_transform(self) -> FloatArray | None:
        return self._visits[-1].origin_transform

    def cross_edge(self, crossing: FloatArray) -> None:
        """Step to a neighbouring tile, given the transform from the current tile to it."""
        space, relative = self._space, crossing
        for back in range(1, min(_REVISIT_WINDOW, len(self._visits)) + 1):
            visit = self._visits[-back]
            if abs(relative[3, 3] - 1) < 1e-3:  # the same tile, perhaps rotated
                rotation = np.eye(4)
                rotation[:3, :3] = space.orthonormalize(relative)[:3, :3]
                self._visits[-back:] = [
                    _TileVisit(visit.crossing @ rotation, self._rebase(visit.origin_transform, rotation))
                ]
                return
            relative = visit.crossing @ relative
            if relative[3, 3] > 1e5:  # further than this, rounding error could be taken for a revisit
                break
        self._visits.append(_TileVisit(crossing, self._rebase(self.origin_transform, crossing)))

    def _rebase(self, origin_transform: FloatArray | None, transform: FloatArray) -> FloatArray | None:
        if origin_transform is None or abs(origin_transform[3, 3]) > _MAX_W:
            return None
        origin_transform = self._space.inverse(transform) @ origin_transform
        return (
            self._space.orthonormalize(origin_transform)
            if origin_transform[3, 3] < _MAX_ORTHONORMALIZED_W
            else origin_transform
        )


class ExplorerCamera:
    """A first-person camera in a spherical or hyperbolic space.

    Its pose is kept as a transform along the ground, a height and an orientation, whose product is the eye's transform.
    """

    state: ExplorerState
    _ground_transform: FloatArray

    def __init__(
        self, space: CurvedSpace, tiling: Tiling, start: FloatArray, height: float, flat_origin: Triple = (0, 0, 0)
    ) -> None:
        """Start above `start`, a flat point on the ground. The space has its origin at the flat point `flat_origin`."""
        self._space, self._tiling, self._start, self._flat_origin = space, tiling, start - flat_origin, flat_origin
        self._height, self._distance_travelled, self._move_count = self._clamp_height(height), 0.0, 0
        # Hyperbolic ground ends below eye level, so the camera starts pitched down at its rim.
        dip = math.atan(space.sin(self._height) / space.radius) if space.sign < 0 else 0.0
        self._orientation = plane_rotation(2, 1, -dip)
        self._reset(space.isometry_at(self._clamp_flat_position(self._start)), np.zeros((0, 4)), origin_known=True)

    def step(self, command: Command, params: ExplorerParams) -> None:
        settled = params.mode == "fly" or (self._height == params.eye_height and abs(self._orientation[1, 0]) < 1e-9)
        if settled and not any(command.move) and not any(command.turn):
            return
        turn = tuple(math.radians(rate) * TICK for rate in command.turn)
        (self._fly if params.mode == "fly" else self._walk)(command.move, turn, params)
        self._move_count += 1
        if not self._move_count % _ORTHONORMALIZE_EVERY:
            self._ground_transform = _project_to_ground(self._space.orthonormalize(self._ground_transform))
            self._orientation = self._space.orthonormalize(self._orientation)
        self._recentre()
        self._extend_trail()
        self._update_state()

    def set_space(self, space: CurvedSpace, tiling: Tiling) -> None:
        """Continue in a space of another curvature, from the same flat position and with the same orientation."""
        if (space, tiling) == (self._space, self._tiling):
            return
        old, origin_transform = self._space, self.state.origin_transform
        to_level = np.eye(4) if origin_transform is None else old.inverse(origin_transform)
        position = old.to_flat((ground_transform := to_level @ self._ground_transform)[:, 3])
        rotated = old.inverse(old.isometry_at(position)) @ ground_transform
        trail = old.to_flat(self._trail @ to_level.T)
        self._space, self._tiling = space, tiling
        self._height = self._clamp_height(self._height)
        ground_transform = _project_to_ground(
            space.orthonormalize(space.isometry_at(self._clamp_flat_position(position)) @ rotated)
        )
        x, _, z = self._clamp_flat_position(trail).T
        trail = np.column_stack([space.cos(z) * space.sin(x), 0 * x, space.sin(z), space.cos(z) * space.cos(x)])
        self._reset(ground_transform, trail, origin_known=origin_transform is not None)

    def _reset(self, ground_transform: FloatArray, trail: FloatArray, *, origin_known: bool) -> None:
        self._ground_transform, self._trail, self._last_trail_distance = ground_transform, trail, -math.inf
        self._origin_tracker, self._odd_tile = OriginTracker(self._space, origin_known=origin_known), False
        self._start_point = self._space.isometry_at(self._clamp_flat_position(self._start))[:, 3]
        self._recentre()
        self._extend_trail()
        self._update_state()

    def _walk(self, move: Triple, turn: tuple[float, ...], params: ExplorerParams) -> None:
        """Move by rotations in the planes xw, zw and xz, which preserve the ground. Pitch is an ordinary rotation."""
        heading = self.state.heading + turn[0]
        pitch = min(max(math.asin(min(max(self._orientation[1, 2], -1), 1)) + turn[1], -_MAX_PITCH), _MAX_PITCH)
        yaw = plane_rotation(2, 0, heading)
        self._orientation = yaw @ plane_rotation(2, 1, pitch)
        gap = self._clamp_height(params.eye_height) - self._height
        self._height = (
            self._height + gap * TICK / _DESCENT_TIME if abs(gap) > 1e-3 else self._clamp_height(params.eye_height)
        )
        step = self._displacement((move[0], 0, move[2]), params)
        self._ground_transform = self._ground_transform @ self._space.translation(yaw[:3, :3] @ step)

    def _fly(self, move: Triple, turn: tuple[float, ...], params: ExplorerParams) -> None:
        space = self._space
        rotated = plane_rotation(2, 0, turn[0]) @ plane_rotation(2, 1, turn[1]) @ plane_rotation(1, 0, turn[2])
        displacement = self._displacement(move, params)
        eye = space.translation((0, self._height, 0)) @ self._orientation @ rotated @ space.translation(displacement)
        x, y, z, w = eye[:, 3].tolist()
        norm = math.sqrt(max(w * w + space.curvature * (x * x + z * z), 1e-30))
        height, step = float(space.arc(y, norm)), space.log_map(np.array([x, 0, z, w]) / norm)
        self._orientation = np.eye(4)
        self._orientation[:3, :3] = (space.translation((0, -height, 0)) @ space.translation(-step) @ eye)[:3, :3]
        if (clamped := self._clamp_height(height)) != height:  # the climb beyond the limit does not count as travelled
            length = math.hypot(*displacement)
            clamped_part = (height - self._height) ** 2 - (clamped - self._height) ** 2
            self._distance_travelled -= length - math.sqrt(max(length**2 - clamped_part, 0))
        self._ground_transform, self._height = self._ground_transform @ space.translation(step), clamped

    def _displacement(self, move: Triple, params: ExplorerParams) -> FloatArray:
        """Return this tick's displacement in metres, and add its length to the distance travelled."""
        input_length = math.hypot(*move)
        length = min(params.speed * TICK, self._space.radius) * min(input_length, 1)  # a diagonal is no faster
        self._distance_travelled += length
        return np.multiply(move, length / input_length if input_length else 0.0, dtype=np.float64)

    def _clamp_height(self, height: float) -> float:
        limit = self._space.radius * (_MAX_HEIGHT if self._space.sign < 0 else math.pi / 2)
        return min(max(height, -limit), limit)

    def _clamp_flat_position(self, flat: FloatArray) -> FloatArray:
        limit = self._space.radius * _VISIBLE_DISTANCE / 2 if self._space.sign < 0 else math.inf
        return np.asarray(flat.clip(-limit, limit))

    def _recentre(self) -> None:
        """Make the tile under the explorer the central one, since hyperbolic coordinates grow exponentially."""
        space, scale = self._space, (self._space.radius,) * 3 + (1,)
        while space.sign < 0 and (edge := self._tiling.edge_crossed(self._ground_transform[:, 3] / scale)) is not None:
            crossing = space.scale_from_unit(self._tiling.neighbour_isometries[edge])
            inverse_crossing = space.inverse(crossing)
            # Orthonormalise every time, since each inverse magnifies rounding error.
            self._ground_transform = _project_to_ground(space.orthonormalize(inverse_crossing @ self._ground_transform))
            self._trail, self._odd_tile = self._trail @ inverse_crossing.T, not self._odd_tile
            too_far = np.flatnonzero(self._trail[:, 3] > math.cosh(_MAX_TRAIL_DISTANCE))
            self._trail = self._trail[too_far.max(initial=-1) + 1 :]
            self._origin_tracker.cross_edge(crossing)

    def _extend_trail(self) -> None:
        if self._distance_travelled - self._last_trail_distance >= min(_TRAIL_SPACING * self._space.radius, 0.5):
            self._last_trail_distance = self._distance_travelled
            self._trail = np.vstack([self._trail[-_MAX_TRAIL_POINTS:], self._ground_transform[:, 3]])

    def _update_state(self) -> None:
        space, origin_transform, from_start = self._space, self._origin_tracker.origin_transform, math.inf
        if origin_transform is not None:
            from_start = float(
                space.distance(space.inverse(self._ground_transform) @ (origin_transform @ self._start_point))
            )
        visible_origin = (
            origin_transform
            if origin_transform is not None and origin_transform[3, 3] < math.cosh(_VISIBLE_DISTANCE)
            else None
        )
        orientation = self._orientation[:3, :3]
        self.state = ExplorerState(
            self._ground_transform,
            self._height,
            orientation,
            visible_origin,
            from_start,
            self._odd_tile,
            self._trail,
            self._distance_travelled,
            self._flat_origin,
        )


def _project_to_ground(ground_transform: FloatArray) -> FloatArray:
    """Remove any motion along y from a transform, in place."""
    ground_transform[1], ground_transform[:, 1] = np.eye(4)[1], np.eye(4)[1]
    return ground_transform

"""Where the level's origin is, from a tile that may be any distance away in hyperbolic space.

A camera that walks and flies through a curved space. It meets nothing, and changes nothing.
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

_REVISIT_WINDOW = 16  # tiles
_MAX_W = 1e100  # for w, whose square must not overflow
_MAX_ORTHONORMALISED_W = math.cosh(8)


class _TileVisit(NamedTuple):
    crossing: FloatArray  # from the tile before
    origin_transform: FloatArray | None


class OriginTracker:
    """Undoing a walk of d radii magnifies rounding by e^2d. So a tile that is come back to gets its old answer."""

    def __init__(self, space: CurvedSpace, *, origin_known: bool) -> None:
        self._space, self._visits = space, [_TileVisit(np.eye(4), np.eye(4) if origin_known else None)]

    @property
    def origin_transform(self) -> FloatArray | None:
        return self._visits[-1].origin_transform

    def cross_edge(self, crossing: FloatArray) -> None:
        space, since = self._space, crossing
        for back in range(1, min(_REVISIT_WINDOW, len(self._visits)) + 1):
            visit = self._visits[-back]
            if abs(since[3, 3] - 1) < 1e-3:  # the same tile, perhaps turned round
                turn = np.eye(4)
                turn[:3, :3] = space.orthonormalize(since)[:3, :3]
                self._visits[-back:] = [_TileVisit(visit.crossing @ turn, self._rebase(visit.origin_transform, turn))]
                return
            since = visit.crossing @ since
            if since[3, 3] > 1e5:  # further than this, rounding could pass for a return
                break
        self._visits.append(_TileVisit(crossing, self._rebase(self.origin_transform, crossing)))

    def _rebase(self, home: FloatArray | None, motion: FloatArray) -> FloatArray | None:
        if home is None or abs(home[3, 3]) > _MAX_W:
            return None
        home = self._space.inverse(motion) @ home
        return self._space.orthonormalize(home) if home[3, 3] < _MAX_ORTHONORMALISED_W else home


_MAX_PITCH = math.radians(89)
_MAX_HEIGHT = 6.0  # radii above or below hyperbolic ground; float32 could not draw from much further
_DESCENT_TIME = 0.15  # s in which a flier who starts to walk comes most of the way down
_ORTHONORMALISE_EVERY = 64  # moves
_TRAIL_SPACING = 0.03  # radii
_MAX_TRAIL_POINTS = 1500
_MAX_TRAIL_DISTANCE = 9.0  # radii; in hyperbolic space the rest is lost in the rim
_VISIBLE_DISTANCE = 10.0  # radii


class ExplorerCamera:
    """The pose is kept as a foot on the ground, a height and a facing; their product is the eye's motion."""

    state: ExplorerState
    _ground_transform: FloatArray

    def __init__(
        self, space: CurvedSpace, tiling: Tiling, start: FloatArray, height: float, base: Triple = (0, 0, 0)
    ) -> None:
        """`start` is a flat point on the ground. The space has its origin at `base`."""
        self._space, self._tiling, self._start, self._flat_origin = space, tiling, start - base, base
        self._height, self._walked, self._move_count = self._clamp_height(height), 0.0, 0
        # Hyperbolic ground ends below eye level, so the first look is at its rim.
        dip = math.atan(space.sin(self._height) / space.radius) if space.sign < 0 else 0.0
        self._orientation = plane_rotation(2, 1, -dip)
        self._reset(space.isometry_at(self._clamp_flat_position(self._start)), np.zeros((0, 4)), origin_known=True)

    def step(self, command: Command, feel: ExplorerParams) -> None:
        settled = feel.mode == "fly" or (self._height == feel.eye_height and abs(self._orientation[1, 0]) < 1e-9)
        if settled and not any(command.move) and not any(command.turn):
            return
        turn = tuple(math.radians(rate) * TICK for rate in command.turn)
        (self._fly if feel.mode == "fly" else self._walk)(command.move, turn, feel)
        self._move_count += 1
        if not self._move_count % _ORTHONORMALISE_EVERY:
            self._ground_transform, self._orientation = (
                _project_to_ground(self._space.orthonormalize(self._ground_transform)),
                self._space.orthonormalize(self._orientation),
            )
        self._recentre()
        self._extend_trail()
        self._update_state()

    def set_space(self, space: CurvedSpace, tiling: Tiling) -> None:
        """Go on in a space of another curvature, from the same flat place and facing the same way."""
        if (space, tiling) == (self._space, self._tiling):
            return
        old, home = self._space, self.state.origin_transform
        to_level = np.eye(4) if home is None else old.inverse(home)
        place = old.to_flat((foot := to_level @ self._ground_transform)[:, 3])
        turned, trail = old.inverse(old.isometry_at(place)) @ foot, old.to_flat(self._trail @ to_level.T)
        self._space, self._tiling = space, tiling
        self._height = self._clamp_height(self._height)
        foot = _project_to_ground(space.orthonormalize(space.isometry_at(self._clamp_flat_position(place)) @ turned))
        x, _, z = self._clamp_flat_position(trail).T
        trail = np.column_stack([space.cos(z) * space.sin(x), 0 * x, space.sin(z), space.cos(z) * space.cos(x)])
        self._reset(foot, trail, origin_known=home is not None)

    def _reset(self, foot: FloatArray, trail: FloatArray, *, origin_known: bool) -> None:
        self._ground_transform, self._trail, self._last_trail_distance = foot, trail, -math.inf
        self._origin_tracker, self._odd_tile = OriginTracker(self._space, origin_known=origin_known), False
        self._start_point = self._space.isometry_at(self._clamp_flat_position(self._start))[:, 3]
        self._recentre()
        self._extend_trail()
        self._update_state()

    def _walk(self, move: Triple, turn: tuple[float, ...], feel: ExplorerParams) -> None:
        """Only the planes xw, zw and xz, which keep the ground; looking up and down is an ordinary pitch."""
        heading = self.state.heading + turn[0]
        pitch = min(max(math.asin(min(max(self._orientation[1, 2], -1), 1)) + turn[1], -_MAX_PITCH), _MAX_PITCH)
        level = plane_rotation(2, 0, heading)
        self._orientation = level @ plane_rotation(2, 1, pitch)
        gap = self._clamp_height(feel.eye_height) - self._height
        self._height = (
            self._height + gap * TICK / _DESCENT_TIME if abs(gap) > 1e-3 else self._clamp_height(feel.eye_height)
        )
        step = self._displacement((move[0], 0, move[2]), feel)
        self._ground_transform = self._ground_transform @ self._space.translation(level[:3, :3] @ step)

    def _fly(self, move: Triple, turn: tuple[float, ...], feel: ExplorerParams) -> None:
        space, turned = (
            self._space,
            plane_rotation(2, 0, turn[0]) @ plane_rotation(2, 1, turn[1]) @ plane_rotation(1, 0, turn[2]),
        )
        stride = self._displacement(move, feel)
        eye = space.translation((0, self._height, 0)) @ self._orientation @ turned @ space.translation(stride)
        x, y, z, w = eye[:, 3].tolist()
        girth = math.sqrt(max(w * w + space.curvature * (x * x + z * z), 1e-30))
        height, step = float(space.arc(y, girth)), space.log_map(np.array([x, 0, z, w]) / girth)
        self._orientation = np.eye(4)
        self._orientation[:3, :3] = (space.translation((0, -height, 0)) @ space.translation(-step) @ eye)[:3, :3]
        if (allowed := self._clamp_height(height)) != height:  # the climb that the limit refuses is not travelled
            length, refused = math.hypot(*stride), (height - self._height) ** 2 - (allowed - self._height) ** 2
            self._walked -= length - math.sqrt(max(length**2 - refused, 0))
        self._ground_transform, self._height = self._ground_transform @ space.translation(step), allowed

    def _displacement(self, move: Triple, feel: ExplorerParams) -> FloatArray:
        wish = math.hypot(*move)
        length = min(feel.speed * TICK, self._space.radius) * min(wish, 1)  # a diagonal is no faster
        self._walked += length
        return np.multiply(move, length / wish if wish else 0.0, dtype=np.float64)

    def _clamp_height(self, height: float) -> float:
        limit = self._space.radius * (_MAX_HEIGHT if self._space.sign < 0 else math.pi / 2)
        return min(max(height, -limit), limit)

    def _clamp_flat_position(self, flat: FloatArray) -> FloatArray:
        limit = self._space.radius * _VISIBLE_DISTANCE / 2 if self._space.sign < 0 else math.inf
        return np.asarray(flat.clip(-limit, limit))

    def _recentre(self) -> None:
        """Hyperbolic coordinates grow exponentially, so the tile that is stood on becomes the central one."""
        space, scale = self._space, (self._space.radius,) * 3 + (1,)
        while space.sign < 0 and (edge := self._tiling.edge_crossed(self._ground_transform[:, 3] / scale)) is not None:
            crossing = space.scale_from_unit(self._tiling.neighbour_isometries[edge])
            back = space.inverse(crossing)
            self._ground_transform = _project_to_ground(
                space.orthonormalize(back @ self._ground_transform)
            )  # each step back magnifies what rounding it has
            self._trail, self._odd_tile = self._trail @ back.T, not self._odd_tile
            too_far = np.flatnonzero(self._trail[:, 3] > math.cosh(_MAX_TRAIL_DISTANCE))
            self._trail = self._trail[too_far.max(initial=-1) + 1 :]
            self._origin_tracker.cross_edge(crossing)

    def _extend_trail(self) -> None:
        if self._walked - self._last_trail_distance >= min(_TRAIL_SPACING * self._space.radius, 0.5):
            self._last_trail_distance, self._trail = (
                self._walked,
                np.vstack([self._trail[-_MAX_TRAIL_POINTS:], self._ground_transform[:, 3]]),
            )

    def _update_state(self) -> None:
        space, home, from_start = self._space, self._origin_tracker.origin_transform, math.inf
        if home is not None:
            from_start = float(space.distance(space.inverse(self._ground_transform) @ (home @ self._start_point)))
        seen = home if home is not None and home[3, 3] < math.cosh(_VISIBLE_DISTANCE) else None
        facing = self._orientation[:3, :3]
        self.state = ExplorerState(
            self._ground_transform,
            self._height,
            facing,
            seen,
            from_start,
            self._odd_tile,
            self._trail,
            self._walked,
            self._flat_origin,
        )


def _project_to_ground(foot: FloatArray) -> FloatArray:
    """With nothing at all along y."""
    foot[1], foot[:, 1] = np.eye(4)[1], np.eye(4)[1]
    return foot

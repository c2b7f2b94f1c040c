"""A camera that walks and flies through a curved space. It meets nothing, and changes nothing."""

from __future__ import annotations

import math

import numpy as np

from sandbox.level.params import ExplorerParams
from sandbox.level.space import Space, rotation
from sandbox.level.tiling import Tiling
from sandbox.sim.homeward import Homeward
from sandbox.state import TICK, Command, Floats, Triple, Viewpoint

_STEEPEST = math.radians(89)
_HIGHEST = 6.0  # radii above or below hyperbolic ground; float32 could not draw from much further
_SETTLING = 0.15  # s in which a flier who starts to walk comes most of the way down
_TIDY_EVERY = 64  # moves
_TRAIL_STEP = 0.03  # radii
_TRAIL_POINTS = 1500
_TRAIL_REACH = 9.0  # radii; in hyperbolic space the rest is lost in the rim
_SEEN_WITHIN = 10.0  # radii


class Explorer:
    """The pose is kept as a foot on the ground, a height and a facing; their product is the eye's motion."""

    viewpoint: Viewpoint
    _foot: Floats

    def __init__(self, space: Space, tiling: Tiling, start: Floats, height: float, base: Triple = (0, 0, 0)) -> None:
        """`start` is a flat point on the ground. The space has its origin at `base`."""
        self._space, self._tiling, self._start, self._base = space, tiling, start - base, base
        self._height, self._walked, self._moves = self._allowed(height), 0.0, 0
        # Hyperbolic ground ends below eye level, so the first look is at its rim.
        dip = math.atan(space.sin(self._height) / space.radius) if space.sign < 0 else 0.0
        self._facing = rotation(2, 1, -dip)
        self._begin(space.frame(self._within_reach(self._start)), np.zeros((0, 4)), known=True)

    def step(self, command: Command, feel: ExplorerParams) -> None:
        settled = feel.mode == "fly" or (self._height == feel.eye_height and abs(self._facing[1, 0]) < 1e-9)
        if settled and not any(command.move) and not any(command.turn):
            return
        turn = tuple(math.radians(rate) * TICK for rate in command.turn)
        (self._fly if feel.mode == "fly" else self._walk)(command.move, turn, feel)
        self._moves += 1
        if not self._moves % _TIDY_EVERY:
            self._foot, self._facing = _on_ground(self._space.tidied(self._foot)), self._space.tidied(self._facing)
        self._recentre()
        self._mark_trail()
        self._publish()

    def enter(self, space: Space, tiling: Tiling) -> None:
        """Go on in a space of another curvature, from the same flat place and facing the same way."""
        if (space, tiling) == (self._space, self._tiling):
            return
        old, home = self._space, self.viewpoint.home
        to_level = np.eye(4) if home is None else old.inverse(home)
        place = old.flat((foot := to_level @ self._foot)[:, 3])
        turned, trail = old.inverse(old.frame(place)) @ foot, old.flat(self._trail @ to_level.T)
        self._space, self._tiling = space, tiling
        self._height = self._allowed(self._height)
        foot = _on_ground(space.tidied(space.frame(self._within_reach(place)) @ turned))
        x, _, z = self._within_reach(trail).T
        trail = np.column_stack([space.cos(z) * space.sin(x), 0 * x, space.sin(z), space.cos(z) * space.cos(x)])
        self._begin(foot, trail, known=home is not None)

    def _begin(self, foot: Floats, trail: Floats, *, known: bool) -> None:
        self._foot, self._trail, self._marked_at = foot, trail, -math.inf
        self._homeward, self._odd_tile = Homeward(self._space, known=known), False
        self._started_at = self._space.frame(self._within_reach(self._start))[:, 3]
        self._recentre()
        self._mark_trail()
        self._publish()

    def _walk(self, move: Triple, turn: tuple[float, ...], feel: ExplorerParams) -> None:
        """Only the planes xw, zw and xz, which keep the ground; looking up and down is an ordinary pitch."""
        heading = self.viewpoint.heading + turn[0]
        pitch = min(max(math.asin(min(max(self._facing[1, 2], -1), 1)) + turn[1], -_STEEPEST), _STEEPEST)
        level = rotation(2, 0, heading)
        self._facing = level @ rotation(2, 1, pitch)
        gap = self._allowed(feel.eye_height) - self._height
        self._height = self._height + gap * TICK / _SETTLING if abs(gap) > 1e-3 else self._allowed(feel.eye_height)
        step = self._stride((move[0], 0, move[2]), feel)
        self._foot = self._foot @ self._space.shift(level[:3, :3] @ step)

    def _fly(self, move: Triple, turn: tuple[float, ...], feel: ExplorerParams) -> None:
        space, turned = self._space, rotation(2, 0, turn[0]) @ rotation(2, 1, turn[1]) @ rotation(1, 0, turn[2])
        stride = self._stride(move, feel)
        eye = space.shift((0, self._height, 0)) @ self._facing @ turned @ space.shift(stride)
        x, y, z, w = eye[:, 3].tolist()
        girth = math.sqrt(max(w * w + space.curvature * (x * x + z * z), 1e-30))
        height, step = float(space.arc(y, girth)), space.step_to(np.array([x, 0, z, w]) / girth)
        self._facing = np.eye(4)
        self._facing[:3, :3] = (space.shift((0, -height, 0)) @ space.shift(-step) @ eye)[:3, :3]
        if (allowed := self._allowed(height)) != height:  # the climb that the limit refuses is not travelled
            length, refused = math.hypot(*stride), (height - self._height) ** 2 - (allowed - self._height) ** 2
            self._walked -= length - math.sqrt(max(length**2 - refused, 0))
        self._foot, self._height = self._foot @ space.shift(step), allowed

    def _stride(self, move: Triple, feel: ExplorerParams) -> Floats:
        wish = math.hypot(*move)
        length = min(feel.speed * TICK, self._space.radius) * min(wish, 1)  # a diagonal is no faster
        self._walked += length
        return np.multiply(move, length / wish if wish else 0.0, dtype=np.float64)

    def _allowed(self, height: float) -> float:
        limit = self._space.radius * (_HIGHEST if self._space.sign < 0 else math.pi / 2)
        return min(max(height, -limit), limit)

    def _within_reach(self, flat: Floats) -> Floats:
        limit = self._space.radius * _SEEN_WITHIN / 2 if self._space.sign < 0 else math.inf
        return np.asarray(flat.clip(-limit, limit))

    def _recentre(self) -> None:
        """Hyperbolic coordinates grow exponentially, so the tile that is stood on becomes the central one."""
        space, scale = self._space, (self._space.radius,) * 3 + (1,)
        while space.sign < 0 and (edge := self._tiling.edge_passed(self._foot[:, 3] / scale)) is not None:
            crossing = space.in_metres(self._tiling.crossings[edge])
            back = space.inverse(crossing)
            self._foot = _on_ground(space.tidied(back @ self._foot))  # each step back magnifies what rounding it has
            self._trail, self._odd_tile = self._trail @ back.T, not self._odd_tile
            too_far = np.flatnonzero(self._trail[:, 3] > math.cosh(_TRAIL_REACH))
            self._trail = self._trail[too_far.max(initial=-1) + 1 :]
            self._homeward.cross(crossing)

    def _mark_trail(self) -> None:
        if self._walked - self._marked_at >= min(_TRAIL_STEP * self._space.radius, 0.5):
            self._marked_at, self._trail = self._walked, np.vstack([self._trail[-_TRAIL_POINTS:], self._foot[:, 3]])

    def _publish(self) -> None:
        space, home, from_start = self._space, self._homeward.home, math.inf
        if home is not None:
            from_start = float(space.distance(space.inverse(self._foot) @ (home @ self._started_at)))
        seen = home if home is not None and home[3, 3] < math.cosh(_SEEN_WITHIN) else None
        facing = self._facing[:3, :3]
        self.viewpoint = Viewpoint(
            self._foot, self._height, facing, seen, from_start, self._odd_tile, self._trail, self._walked, self._base
        )


def _on_ground(foot: Floats) -> Floats:
    """With nothing at all along y."""
    foot[1], foot[:, 1] = np.eye(4)[1], np.eye(4)[1]
    return foot

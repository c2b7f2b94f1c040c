"""Measures a bend at its current parameters: the anchor, the draw range and local axes."""

from __future__ import annotations

import copy
import math
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.bends import Bend
from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.level_data import LevelData
from sandbox.level.params.builtin import Params
from sandbox.render.bend.curved_model import bend_curved, matches_shader
from sandbox.render.bend.lattice import BendLattice
from sandbox.render.bend.probe import BendProbe, BendSamples
from sandbox.render.geometry.vectors import cross, normalize
from sandbox.render.gl.resources import ShaderProgram
from sandbox.util.maths import smoothstep, wrap
from sandbox.util.types import BoolArray, FloatArray, Point

MAX_LAPS = 40  # of a loop, drawn either side of the anchor
MAX_FLOOR_LAPS = 6  # the same, for a floor that loops both ways
UNBOUNDED = 1e9  # m

_MAX_SEARCH_DISTANCE = 5000.0  # m searched for the edge of what a bend shows
_NEARLY_FLAT = 0.1  # the amount below which the draw range widens to the draw distance
_END_MARGIN = 0.125  # m drawn beyond each end of a level that does not loop
_IDENTITY = tuple(map(tuple, np.eye(4).tolist()))
_DELTA = 0.125  # m, for finite differences
_STENCIL = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * _DELTA
_STENCIL_INDICES = tuple((np.round(_STENCIL / _DELTA).astype(np.int64) + 1).T)
_FINE_CELL = 0.25  # m
_STEADY_FRAMES = 10  # of play with one bend state, after which a lattice is worth filling


class DrawRange(NamedTuple):
    """The range of flat x and z that is drawn, in metres from the anchor."""

    left: float
    right: float
    near: float = -UNBOUNDED
    far: float = UNBOUNDED

    def along(self, axis: int) -> Point:
        """Return the range along x for axis 0, and along z for any other."""
        return (self.near, self.far) if axis else (self.left, self.right)

    def to_box(self, low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the box from `low` to `high`, with this range's x, and with its z too if that is bounded."""
        near, far = (self.near, self.far) if self.far < UNBOUNDED else (low[2], high[2])
        return np.array([self.left, low[1], near]), np.array([self.right, high[1], far])


class LocalAxes(NamedTuple):
    """The bent position of a flat point, and the orthonormal axes that x, y and z become there."""

    origin: FloatArray
    right: FloatArray
    up: FloatArray
    forward: FloatArray
    stretch: FloatArray  # bent metres per flat metre, along x, y and z

    @property
    def scale(self) -> float:
        """The overall magnification here: the median stretch. Camera distance, haze and shadows scale with it."""
        return min(max(float(sorted(self.stretch.tolist())[1]), 0.01), 100)


def bend_uniforms(bend: Bend, layout: LevelData, params: Params) -> dict[str, Any]:
    """Return the uniforms that a bend can read, except `amount`."""
    declared = {
        name: params.values.get(f"{bend.name}.{name.lower()}", each.default) for name, each in bend.uniforms.items()
    }
    level_flags = {
        "level_loops": layout.edges == "loop",
        "level_open": layout.edges == "open",
        "level_floor": layout.on_floor,
        "level_terrain": layout.terrain is not None,
    }
    return declared | level_flags | {"width": layout.width, "motion": _IDENTITY, "from_inside": False}


class BendState:
    """A bend with its parameter values, and what is measured from it.

    A new one is built whenever an input changes, so every measurement can be cached.
    """

    def __init__(
        self,
        probe: BendProbe,
        program: ShaderProgram,
        bend: Bend,
        uniforms: dict[str, Any],
        amount: float,
        draw_distance: float,
        periods: Point,
        full_space: CurvedSpace | None,
    ) -> None:
        self._probe, self.program, self.bend = probe, program, bend
        self.uniforms, self.amount, self.draw_distance = uniforms, amount, draw_distance
        self.full_space = full_space  # the curved space at amount 1
        self.space = full_space.at_amount(max(amount, 1e-6)) if full_space else None
        self._width: float = uniforms["width"]
        self.on_floor: bool = uniforms["level_floor"]
        self.periods, self.period = periods, periods[0]  # m along x and z
        self._axes_cache: dict[tuple[float, ...], LocalAxes] = {}
        self._live_frames = 0
        self._lattice: BendLattice | None = None
        self._fine_lattice: BendLattice | None = None  # for the axes, where the other is too coarse
        self._modelled_space: CurvedSpace | None = None  # in steady play, if `bend_curved` can stand in for the shader
        at_anchor = self.evaluate(np.zeros((1, 3)))
        self.viewer: FloatArray = np.nan_to_num(at_anchor.viewer[0], posinf=0, neginf=0)
        # With a fixed anchor the whole level is drawn once; when fully bent it also stays still as the player moves.
        self.draws_whole_level = bend.fixed_anchor and not at_anchor.scrolls[0] and not uniforms["level_open"]
        self.stationary = self.draws_whole_level and amount == 1
        self.ends_meet = self.stationary and bool(self.period)  # so nothing is clipped at the seam, or drawn twice

    def evaluate(self, points: ArrayLike, amounts: ArrayLike | None = None) -> BendSamples:
        """Run the bend on flat points relative to the anchor, at the current amount unless `amounts` is given."""
        return self._probe.evaluate(self.program, self.uniforms, points, self.amount if amounts is None else amounts)

    def begin_frame(self, *, live: bool) -> None:
        """Count a frame. In steady play, `estimate` and `axes_at` interpolate; any other frame is exact."""
        self._live_frames = self._live_frames + 1 if live else 0
        if self._live_frames == _STEADY_FRAMES:
            # It must not refer to this state, or a cycle would keep its memory.
            evaluate = partial(self._probe.evaluate, self.program, self.uniforms, amounts=self.amount)
            self._lattice, self._fine_lattice = BendLattice(evaluate), BendLattice(evaluate, _FINE_CELL)
            self._modelled_space = self.space if self.space and matches_shader(self.space, evaluate) else None
        elif self._lattice and not live:
            self._lattice, self._fine_lattice, self._modelled_space, self._axes_cache = None, None, None, {}

    def estimate(self, points: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Return the bent positions of flat points, within `MAX_LINEAR_ERROR`, and whether each is shown, to 1 m.

        In curved space they are exact but for rounding, since its map magnifies any error without limit.
        """
        if space := self._modelled_space:
            motion = np.asarray(self.uniforms["motion"])
            return bend_curved(space, points, motion, from_inside=self.uniforms["from_inside"])
        if self._lattice and not self.space and (found := self._lattice.sample(points.reshape(-1, 3))):
            return found[0].reshape(points.shape), found[1].reshape(points.shape[:-1])
        return self.evaluate(points)[:2]

    def with_motion(self, motion: FloatArray, *, from_inside: bool) -> BendState:
        """Return a copy whose curved space is moved by the isometry `motion`. The draw range stays the same."""
        _ = self.draw_range, self.bent_draw_range, self.mirrored
        other = copy.copy(self)
        other._axes_cache, other._lattice, other._fine_lattice = {}, None, None
        other.uniforms = self.uniforms | {"motion": motion, "from_inside": from_inside}
        return other

    def anchor_for(self, follow_point: FloatArray) -> FloatArray:
        """Return the anchor for a view that follows a flat point.

        A partly unrolled loop is anchored at the player, or crossing the seam would swing the view. A curved space is
        undistorted only at the anchor, so there the anchor follows in height too.
        """
        stays = self.stationary or (self.draws_whole_level and not self.period)
        return np.array([0.0 if stays else follow_point[0], follow_point[1] if self.space else 0.0, follow_point[2]])

    def relative_to_anchor(self, points: ArrayLike, anchor: FloatArray) -> FloatArray:
        """Convert flat points to the bend's input coordinates. On a loop, each is wrapped to the nearest lap."""
        result: FloatArray = np.asarray(points) - anchor
        result[..., 0], result[..., 2] = wrap(result[..., 0], self.period), wrap(result[..., 2], self.periods[1])
        return result

    @cached_property
    def mirrored(self) -> bool:
        """Whether the bend reverses handedness, judged at the anchor."""
        bent = np.nan_to_num(self.evaluate(_STENCIL).bent)
        return bool(np.linalg.det(bent[1:4] - bent[4:]) < 0)

    @cached_property
    def bent_half_width(self) -> float:
        """Metres drawn either side of the anchor when fully bent: for a ring, half a turn."""
        if self.draws_whole_level:
            return self._width / 2
        distance = self.shown_distance((1, 0, 0), 1.0)
        return distance if distance < _MAX_SEARCH_DISTANCE else self.draw_distance

    @cached_property
    def bent_draw_range(self) -> DrawRange:
        """The draw range at amount 1."""
        return DrawRange(-self.bent_half_width, self.bent_half_width, *self._z_range(1.0))

    @cached_property
    def draw_range(self) -> DrawRange:
        """The draw range at the current amount."""
        flat_distance = self.draw_distance + (self._width / 2 if self.draws_whole_level and not self.period else 0)
        bent_weight = float(smoothstep(0, _NEARLY_FLAT, self.amount))
        distance = flat_distance + (self.bent_half_width - flat_distance) * bent_weight
        if self.period:
            distance = min(distance, (MAX_FLOOR_LAPS if self.periods[1] else MAX_LAPS) * self.period)
        if self.draws_whole_level:
            distance += 0 if self.period else _END_MARGIN
            return DrawRange(-distance, distance, *self._z_range(self.amount))
        left, right = (side * min(distance, self.shown_distance((side, 0, 0))) for side in (-1, 1))
        return DrawRange(left, right, *self._z_range(self.amount))

    def _z_range(self, amount: float) -> tuple[float, ...]:
        distance = min(self.draw_distance, MAX_FLOOR_LAPS * self.periods[1] or math.inf)
        return tuple(
            side * min(distance, self.shown_distance((0, 0, side), amount)) for side in (-1, 1) if self.on_floor
        )

    def shown_distance(self, direction: tuple[int, int, int], amount: float | None = None) -> float:
        """Return the metres from the anchor, in a flat direction, for which the bend's `shown()` stays true."""
        if direction[0] and self.full_space and self.full_space.sign > 0:  # all the way round, past the hidden antipode
            return min(
                math.pi * self.full_space.radius / max(self.amount if amount is None else amount, 1e-6),
                _MAX_SEARCH_DISTANCE,
            )
        distances = np.geomspace(0.01, _MAX_SEARCH_DISTANCE, 128)
        for _ in range(3):
            samples = self.evaluate(distances[:, None] * direction, amount)
            hidden = np.flatnonzero(~samples.shown & ~samples.non_finite)
            if not len(hidden):
                return float(distances[-1])
            distances = np.linspace(distances[max(hidden[0] - 1, 0)], distances[hidden[0]], 128)
        return float(distances[0])

    def axes_at(self, point: ArrayLike) -> LocalAxes:
        """Return the local axes at a flat point relative to the anchor.

        The last few used are cached: the camera and the diagram need the same ones, as does each frame at rest. So a
        fixed point, such as the VR origin, keeps its exact axes when the lattice takes over.
        """
        key = tuple(np.asarray(point).tolist())
        axes = self._axes_cache.pop(key, None) or self._measure_axes(key)
        self._axes_cache = dict(list(self._axes_cache.items())[-5:]) | {key: axes}
        return axes

    def _measure_axes(self, point: tuple[float, ...]) -> LocalAxes:
        found = (each.around(np.array(point), _DELTA) for each in (self._lattice, self._fine_lattice) if each)
        near = next((each for each in found if each is not None), None)
        bent = self.evaluate(_STENCIL + point).bent if near is None else near[_STENCIL_INDICES]
        bent[np.isnan(bent)] = 0
        jacobian = (bent[1:4] - bent[4:]) / (2 * _DELTA)
        up = normalize(jacobian[1], (0, 1, 0))  # first, so that a bend which only shears does not roll the camera
        forward = normalize(cross(jacobian[0], up), (0, 0, 1))
        return LocalAxes(bent[0], cross(up, forward), up, forward, np.linalg.norm(jacobian, axis=1))

"""What follows from a bend and its parameters: the anchor, the part of the level that is drawn, local axes."""

from __future__ import annotations

import copy
import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.bends import Bend
from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.level_data import LevelData
from sandbox.level.params.builtin import Params
from sandbox.render.bend.probe import BendProbe, BendSamples
from sandbox.render.geometry.vectors import cross, normalize
from sandbox.render.gl.resources import ShaderProgram
from sandbox.util.maths import smoothstep, wrap
from sandbox.util.types import FloatArray, Point

MAX_LAPS = 40  # of a loop, drawn either side of the anchor
MAX_FLOOR_LAPS = 6  # of one that loops both ways
UNBOUNDED = 1e9  # m

_MAX_SEARCH_DISTANCE = 5000.0  # m searched for the edge of what a bend shows
_NEARLY_FLAT = 0.1  # the amount below which the drawn stretch opens out to the draw distance
_END_MARGIN = 0.125  # m drawn beyond each end of a level that does not loop
_IDENTITY = tuple(map(tuple, np.eye(4).tolist()))
_DELTA = 0.125  # m, for finite differences
_STENCIL = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * _DELTA


class DrawRange(NamedTuple):
    """The flat x and z that are drawn, in metres from the anchor."""

    left: float
    right: float
    near: float = -UNBOUNDED
    far: float = UNBOUNDED

    def along(self, axis: int) -> Point:
        return (self.near, self.far) if axis else (self.left, self.right)

    def to_box(self, low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The corners of a box with the window's x, and its z if it has any."""
        near, far = (self.near, self.far) if self.far < UNBOUNDED else (low[2], high[2])
        return np.array([self.left, low[1], near]), np.array([self.right, high[1], far])


class LocalAxes(NamedTuple):
    """Where a flat point is drawn, and what has become of x, y and z there."""

    origin: FloatArray
    right: FloatArray
    up: FloatArray
    forward: FloatArray
    stretch: FloatArray  # drawn metres for each flat metre, along the three

    @property
    def scale(self) -> float:
        """How much larger things are drawn here, all round. Cameras, haze and shadows keep in step with it."""
        return min(max(float(sorted(self.stretch)[1]), 0.01), 100)


def bend_uniforms(bend: Bend, layout: LevelData, params: Params) -> dict[str, Any]:
    own = {name: params.values.get(f"{bend.name}.{name.lower()}", each.default) for name, each in bend.uniforms.items()}
    kinds = {
        "level_loops": layout.edges == "loop",
        "level_open": layout.edges == "open",
        "level_floor": layout.on_floor,
        "level_terrain": layout.terrain is not None,
    }
    return own | kinds | {"width": layout.width, "motion": _IDENTITY, "from_inside": False}


class BendState:
    """Made again whenever anything that it was made from changes, so all of it can be cached."""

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
        self.full_space = full_space  # as it is when fully bent
        self.space = full_space.at_amount(max(amount, 1e-6)) if full_space else None
        self._width: float = uniforms["width"]
        self.on_floor: bool = uniforms["level_floor"]
        self.periods, self.period = periods, periods[0]  # m along x and z
        self._axes_cache: dict[tuple[float, ...], LocalAxes] = {}
        at_anchor = self.evaluate(np.zeros((1, 3)))
        self.viewer: FloatArray = np.nan_to_num(at_anchor.viewer[0], posinf=0, neginf=0)
        # The whole level is drawn, once, standing still when fully bent.
        self.draws_whole_level = bend.fixed_anchor and not at_anchor.scrolls[0] and not uniforms["level_open"]
        self.stationary = self.draws_whole_level and amount == 1
        self.ends_meet = self.stationary and bool(self.period)  # so nothing is cut there, or drawn at both

    def evaluate(self, points: ArrayLike, amounts: ArrayLike | None = None) -> BendSamples:
        return self._probe.evaluate(self.program, self.uniforms, points, self.amount if amounts is None else amounts)

    def with_motion(self, motion: FloatArray, *, from_inside: bool) -> BendState:
        """The same curved space after a motion. What is drawn of it stays as it is."""
        _ = self.draw_range, self.bent_draw_range, self.mirrored
        other = copy.copy(self)
        other._axes_cache = {}
        other.uniforms = self.uniforms | {"motion": motion, "from_inside": from_inside}
        return other

    def anchor_for(self, followed: FloatArray) -> FloatArray:
        """A partly unrolled loop unrolls about the player, or crossing the seam would swing the view.

        A curved space is true only at the anchor, so there it follows in height too.
        """
        stays = self.stationary or (self.draws_whole_level and not self.period)
        return np.array([0.0 if stays else followed[0], followed[1] if self.space else 0.0, followed[2]])

    def relative_to_anchor(self, points: ArrayLike, anchor: FloatArray) -> FloatArray:
        """Flat points as the bend takes them; on a loop, the copies nearest the anchor."""
        found: FloatArray = np.asarray(points) - anchor
        found[..., 0], found[..., 2] = wrap(found[..., 0], self.period), wrap(found[..., 2], self.periods[1])
        return found

    @cached_property
    def mirrored(self) -> bool:
        """Whether it turns space inside out, as it is at the anchor."""
        bent = np.nan_to_num(self.evaluate(_STENCIL).bent)
        return bool(np.linalg.det(bent[1:4] - bent[4:]) < 0)

    @cached_property
    def bent_half_width(self) -> float:
        """Metres drawn either side of the anchor when fully bent: for a ring, half a turn."""
        if self.draws_whole_level:
            return self._width / 2
        reach = self.shown_distance((1, 0, 0), 1.0)
        return reach if reach < _MAX_SEARCH_DISTANCE else self.draw_distance

    @cached_property
    def bent_draw_range(self) -> DrawRange:
        """What is drawn when fully bent."""
        return DrawRange(-self.bent_half_width, self.bent_half_width, *self._z_range(1.0))

    @cached_property
    def draw_range(self) -> DrawRange:
        flat_reach = self.draw_distance + (self._width / 2 if self.draws_whole_level and not self.period else 0)
        bent_share = float(smoothstep(0, _NEARLY_FLAT, self.amount))
        reach = flat_reach + (self.bent_half_width - flat_reach) * bent_share
        if self.period:
            reach = min(reach, (MAX_FLOOR_LAPS if self.periods[1] else MAX_LAPS) * self.period)
        if self.draws_whole_level:
            reach += 0 if self.period else _END_MARGIN
            return DrawRange(-reach, reach, *self._z_range(self.amount))
        left, right = (side * min(reach, self.shown_distance((side, 0, 0))) for side in (-1, 1))
        return DrawRange(left, right, *self._z_range(self.amount))

    def _z_range(self, amount: float) -> tuple[float, ...]:
        reach = min(self.draw_distance, MAX_FLOOR_LAPS * self.periods[1] or math.inf)
        return tuple(side * min(reach, self.shown_distance((0, 0, side), amount)) for side in (-1, 1) if self.on_floor)

    def shown_distance(self, direction: tuple[int, int, int], amount: float | None = None) -> float:
        """Metres from the anchor that the bend says it stays valid, in a flat direction."""
        if direction[0] and self.full_space and self.full_space.sign > 0:  # right round, though the antipode is hidden
            return min(
                math.pi * self.full_space.radius / max(self.amount if amount is None else amount, 1e-6),
                _MAX_SEARCH_DISTANCE,
            )
        distances = np.geomspace(0.01, _MAX_SEARCH_DISTANCE, 128)
        for _ in range(3):
            answers = self.evaluate(distances[:, None] * direction, amount)
            hidden = np.flatnonzero(~answers.shown & ~answers.non_finite)
            if not len(hidden):
                return float(distances[-1])
            distances = np.linspace(distances[max(hidden[0] - 1, 0)], distances[hidden[0]], 128)
        return float(distances[0])

    def axes_at(self, point: ArrayLike) -> LocalAxes:
        """The last few are remembered: the camera and the diagram ask the same, and at rest so does each frame."""
        key = tuple(np.asarray(point).tolist())
        if key not in self._axes_cache:
            self._axes_cache = dict(list(self._axes_cache.items())[-3:]) | {key: self._measure_axes(key)}
        return self._axes_cache[key]

    def _measure_axes(self, point: tuple[float, ...]) -> LocalAxes:
        bent = self.evaluate(_STENCIL + point).bent
        bent[np.isnan(bent)] = 0
        slopes = (bent[1:4] - bent[4:]) / (2 * _DELTA)
        up = normalize(slopes[1], (0, 1, 0))  # first, so that a bend which only shears does not roll the camera
        forward = normalize(cross(slopes[0], up), (0, 0, 1))
        return LocalAxes(bent[0], cross(up, forward), up, forward, np.linalg.norm(slopes, axis=1))

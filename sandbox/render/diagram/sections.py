"""A sheet through the flat level, and the side to see it from, which together show what a bend does."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from sandbox.render.bend.sampling import grid_points, sample_box
from sandbox.render.frame import Frame
from sandbox.util.types import FloatArray, Point

_HALF_EXTENT = 32.0  # m either side of the anchor, unless the bend closes sooner
_LOOK_AHEAD = 12.0  # m ahead of the player, where a section along z has its middle
_MAX_DROP = 18.0  # m; a section ends where the ground has fallen so far
_MAX_COIL_HEIGHT = 4.0  # m of height that are shown of a coil, so that its turns do not cover one another
_NEGLIGIBLE = 0.02  # of the largest movement


def _corner_view(yaw: float, pitch: float) -> FloatArray:
    cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    level, tipped = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    return np.array([(cos, 0, sin), (-sin * tipped, level, cos * tipped)])


# The title, and the page's right and up as bent directions.
_VIEWS = {
    "above": ("From above", np.eye(3)[[0, 2]]),
    "side": ("From the side", np.eye(3)[[2, 1]]),
    "front": ("From the front", np.eye(3)[[0, 1]]),
    "corner": ("From a corner", _corner_view(48, 30)),
}


@dataclass(frozen=True)
class Section:
    view: str
    axes: tuple[int, int]  # of the flat level, along the sheet
    spans: tuple[Point, Point]  # m from the anchor along those
    bounds: FloatArray  # the low and high corners of the sheet as it is seen
    unbent: bool = False  # the bend leaves it as it is
    coiled: bool = False  # it turns back on itself

    @property
    def title(self) -> str:
        return _VIEWS[self.view][0]

    @property
    def normal_axis(self) -> int:
        return 3 - sum(self.axes)

    def project(self, points: FloatArray) -> FloatArray:
        return np.asarray(points @ _VIEWS[self.view][1].T)

    def to_3d(self, on_sheet: FloatArray, offset: float) -> FloatArray:
        found = np.full((*on_sheet.shape[:-1], 3), float(offset))
        found[..., self.axes] = on_sheet
        return found


def choose_section(frame: Frame) -> Section:
    bending, layout, (low, high) = frame.bend_state, frame.level.layout, frame.content_bounds
    window = bending.bent_draw_range
    reach = (
        bending.bent_half_width
        if bending.bent_half_width != bending.draw_distance
        else min(_HALF_EXTENT, bending.draw_distance)
    )
    depths = max(window.near, _LOOK_AHEAD - _HALF_EXTENT), min(window.far, _LOOK_AHEAD + _HALF_EXTENT)
    heights = float(low[1]), float(min(high[1], low[1] + 40))
    box = np.array([(-reach, reach), heights, depths if layout.on_floor else (low[2], high[2])])
    view = bending.bend.directives.get("diagram") or _choose_view(frame, box)
    coiled = _is_coiled(frame, reach)
    if view == "side":
        box[2] = depths
    elif view == "corner" and not bending.bend.fixed_anchor:
        box[0] = np.array([-1, 1]) * min(bending.bent_half_width, 1.5 * _HALF_EXTENT if coiled else 0.75 * reach)
        box[1, 1] = min(box[1, 1], box[1, 0] + _MAX_COIL_HEIGHT) if coiled else box[1, 1]
    axes = {"above": (0, 2), "side": (2, 1), "front": (0, 1)}.get(view, layout.axes[:2])
    section = Section(
        view, axes, (_readable_span(frame, axes[0], box), _readable_span(frame, axes[1], box)), np.zeros((2, 2))
    )
    flat = section.to_3d(grid_points(*(np.linspace(*span, 33) for span in section.spans)), 0).reshape(-1, 3)
    answers = bending.evaluate(flat, 1.0)
    seen = section.project(answers.bent[answers.shown] if answers.shown.any() else flat)
    still = bool(answers.shown.all() and np.abs(answers.bent - flat).max() < 1e-3)
    return Section(view, axes, section.spans, np.array([seen.min(0), seen.max(0)]), still, coiled)


def play_plane_section(frame: Frame, beside: Section) -> Section:
    """Flat, and where it can be, over the same stretch as the section `beside` it."""
    layout, (low, high), known = (
        frame.level.layout,
        frame.content_bounds,
        dict(zip(beside.axes, beside.spans, strict=True)),
    )
    usual = (
        (-_HALF_EXTENT + _LOOK_AHEAD, _HALF_EXTENT + _LOOK_AHEAD)
        if layout.on_floor
        else (low[1], min(high[1], low[1] + 40))
    )
    spans = known.get(0, (-_HALF_EXTENT, _HALF_EXTENT)), known.get(2, usual) if layout.on_floor else usual
    return Section("above" if layout.on_floor else "front", layout.axes[:2], spans, np.array(spans).T)


def _choose_view(frame: Frame, box: FloatArray) -> str:
    """Look along the axis that the bend leaves alone."""
    points, on_floor = sample_box(box[:, 0], box[:, 1], 200), frame.level.layout.on_floor
    answers = frame.bend_state.evaluate([points, points * (0, 1, 1)], 1.0)
    moves, at_anchor = (
        np.nan_to_num(answers.bent - [points, points * (0, 1, 1)]) * np.all(answers.shown, axis=0)[:, None]
    )
    least = _NEGLIGIBLE * np.abs(moves).max() + 1e-4
    in_x, in_y, in_z = np.abs(moves).max(0) > least
    if not in_y:
        return "above" if in_x or in_z or on_floor else "front"
    if not in_x and (
        np.abs(moves - at_anchor).max() < least or (on_floor and not in_z and np.abs(at_anchor).max() > least)
    ):
        return "side"
    return "corner" if in_z or (in_x and on_floor) else "front"


def _is_coiled(frame: Frame, reach: float) -> bool:
    """Whether it coils up, so that more of it fits the page."""
    bent = frame.bend_state.evaluate(np.linspace((-reach, 0, 0), (reach, 0, 0), 33), 1.0).bent
    return bool(np.ptp(bent[:, 0]) < reach)


def _readable_span(frame: Frame, axis: int, box: FloatArray) -> Point:
    """As the box has it, but stopping where a steep bend would leave the rest too small to read."""
    if axis == 1:
        return float(box[1, 0]), float(box[1, 1])
    stops = np.linspace(box[axis, 0], box[axis, 1], 65)
    drops = np.abs(np.nan_to_num(frame.bend_state.evaluate(stops[:, None] * np.eye(3)[axis], 1.0).bent[:, 1]))
    kept = stops[drops <= drops.min() + _MAX_DROP] if not frame.bend_state.bend.fixed_anchor else stops
    return (float(kept[0]), float(kept[-1])) if len(kept) > 4 else (float(stops[0]), float(stops[-1]))

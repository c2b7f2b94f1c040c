"""Chooses the section through the level, and the view of it, that best show what a bend does."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from sandbox.render.bend.sampling import grid_points, sample_box
from sandbox.render.frame import Frame
from sandbox.util.types import FloatArray, Point

_HALF_EXTENT = 32.0  # m either side of the anchor, unless the bend closes sooner
_LOOK_AHEAD = 12.0  # m ahead of the player, where a section along z is centred
_MAX_DROP = 18.0  # m; a section ends where the bent ground has dropped this far
_MAX_COIL_HEIGHT = 4.0  # m of a coil's height that are shown, so that its turns do not overlap
_NEGLIGIBLE = 0.02  # as a fraction of the largest displacement


def _corner_view(yaw: float, pitch: float) -> FloatArray:
    cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    cos_pitch, sin_pitch = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    return np.array([(cos, 0, sin), (-sin * sin_pitch, cos_pitch, cos * sin_pitch)])


# For each view: its title, and the page's right and up directions in bent space.
_VIEWS = {
    "above": ("From above", np.eye(3)[[0, 2]]),
    "side": ("From the side", np.eye(3)[[2, 1]]),
    "front": ("From the front", np.eye(3)[[0, 1]]),
    "corner": ("From a corner", _corner_view(48, 30)),
}


@dataclass(frozen=True)
class Section:
    """An axis-aligned rectangle through the flat level, and the direction that it is viewed from."""

    view: str  # a key of _VIEWS
    axes: tuple[int, int]  # the two axes of the flat level that it spans
    spans: tuple[Point, Point]  # m from the anchor along each of those
    bounds: FloatArray  # its low and high corners, once bent and projected
    unbent: bool = False  # the bend leaves it unchanged
    coiled: bool = False  # it turns back on itself

    @property
    def title(self) -> str:
        return _VIEWS[self.view][0]

    @property
    def normal_axis(self) -> int:
        return 3 - sum(self.axes)

    def project(self, points: FloatArray) -> FloatArray:
        """Project 3D points onto the view's right and up directions, in metres."""
        return np.asarray(points @ _VIEWS[self.view][1].T)

    def to_3d(self, uv: FloatArray, offset: float) -> FloatArray:
        """Convert 2D points of the section to flat 3D points, at `offset` along the normal axis."""
        points = np.full((*uv.shape[:-1], 3), float(offset))
        points[..., self.axes] = uv
        return points


def choose_section(frame: Frame) -> Section:
    bend_state, layout, (low, high) = frame.bend_state, frame.level.layout, frame.content_bounds
    draw_range = bend_state.bent_draw_range
    half_width = (
        bend_state.bent_half_width
        if bend_state.bent_half_width != bend_state.draw_distance
        else min(_HALF_EXTENT, bend_state.draw_distance)
    )
    depths = max(draw_range.near, _LOOK_AHEAD - _HALF_EXTENT), min(draw_range.far, _LOOK_AHEAD + _HALF_EXTENT)
    heights = float(low[1]), float(min(high[1], low[1] + 40))
    box = np.array([(-half_width, half_width), heights, depths if layout.on_floor else (low[2], high[2])])
    view = bend_state.bend.directives.get("diagram") or _choose_view(frame, box)
    coiled = _is_coiled(frame, half_width)
    if view == "side":
        box[2] = depths
    elif view == "corner" and not bend_state.bend.fixed_anchor:
        box[0] = np.array([-1, 1]) * min(
            bend_state.bent_half_width, 1.5 * _HALF_EXTENT if coiled else 0.75 * half_width
        )
        box[1, 1] = min(box[1, 1], box[1, 0] + _MAX_COIL_HEIGHT) if coiled else box[1, 1]
    axes = {"above": (0, 2), "side": (2, 1), "front": (0, 1)}.get(view, layout.axes[:2])
    section = Section(
        view, axes, (_readable_span(frame, axes[0], box), _readable_span(frame, axes[1], box)), np.zeros((2, 2))
    )
    flat = section.to_3d(grid_points(*(np.linspace(*span, 33) for span in section.spans)), 0).reshape(-1, 3)
    samples = bend_state.evaluate(flat, 1.0)
    projected = section.project(samples.bent[samples.shown] if samples.shown.any() else flat)
    unbent = bool(samples.shown.all() and np.abs(samples.bent - flat).max() < 1e-3)
    return Section(view, axes, section.spans, np.array([projected.min(0), projected.max(0)]), unbent, coiled)


def play_plane_section(frame: Frame, bent_section: Section) -> Section:
    """Return the flat play plane as a section, with the same ranges as `bent_section` on the axes they share."""
    layout, (low, high) = frame.level.layout, frame.content_bounds
    known = dict(zip(bent_section.axes, bent_section.spans, strict=True))
    default_span = (
        (-_HALF_EXTENT + _LOOK_AHEAD, _HALF_EXTENT + _LOOK_AHEAD)
        if layout.on_floor
        else (low[1], min(high[1], low[1] + 40))
    )
    spans = known.get(0, (-_HALF_EXTENT, _HALF_EXTENT)), known.get(2, default_span) if layout.on_floor else default_span
    return Section("above" if layout.on_floor else "front", layout.axes[:2], spans, np.array(spans).T)


def _choose_view(frame: Frame, box: FloatArray) -> str:
    """Choose a view along the axis that the bend leaves unchanged, or from a corner if there is none."""
    points, on_floor = sample_box(box[:, 0], box[:, 1], 200), frame.level.layout.on_floor
    samples = frame.bend_state.evaluate([points, points * (0, 1, 1)], 1.0)
    displacements, at_anchor = (
        np.nan_to_num(samples.bent - [points, points * (0, 1, 1)]) * np.all(samples.shown, axis=0)[:, None]
    )
    threshold = _NEGLIGIBLE * np.abs(displacements).max() + 1e-4
    in_x, in_y, in_z = np.abs(displacements).max(0) > threshold
    if not in_y:
        return "above" if in_x or in_z or on_floor else "front"
    if not in_x and (
        np.abs(displacements - at_anchor).max() < threshold
        or (on_floor and not in_z and np.abs(at_anchor).max() > threshold)
    ):
        return "side"
    return "corner" if in_z or (in_x and on_floor) else "front"


def _is_coiled(frame: Frame, half_width: float) -> bool:
    """Test whether the bend coils the level up, so that more of it fits on the page."""
    bent = frame.bend_state.evaluate(np.linspace((-half_width, 0, 0), (half_width, 0, 0), 33), 1.0).bent
    return bool(np.ptp(bent[:, 0]) < half_width)


def _readable_span(frame: Frame, axis: int, box: FloatArray) -> Point:
    """Return the box's range on an axis, shortened where a steep bend would leave the rest too small to read."""
    if axis == 1:
        return float(box[1, 0]), float(box[1, 1])
    lines = np.linspace(box[axis, 0], box[axis, 1], 65)
    drops = np.abs(np.nan_to_num(frame.bend_state.evaluate(lines[:, None] * np.eye(3)[axis], 1.0).bent[:, 1]))
    kept = lines[drops <= drops.min() + _MAX_DROP] if not frame.bend_state.bend.fixed_anchor else lines
    return (float(kept[0]), float(kept[-1])) if len(kept) > 4 else (float(lines[0]), float(lines[-1]))

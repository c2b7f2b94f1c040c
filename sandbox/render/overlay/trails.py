"""The line of a trail, in the scene and in any diagram."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sandbox.render.frame import Frame
from sandbox.render.overlay.canvas import Canvas, rgba
from sandbox.render.view import LineSet
from sandbox.state import Trail
from sandbox.util.types import FloatArray

SOLID_COLOR, DASHED_COLOR = "#e2402a", "#525c78"

_CROSS = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])
_DEATH_COLOR, _HALO_COLOR = "#27324a", "#ffffff"


def trail_lines(frame: Frame) -> list[LineSet]:
    """Along the feet, so that it shows what a jump clears; with a cross where they die."""
    layout, feel, lines = frame.level.layout, frame.level.params.player, []
    rise, offset = ((0, 0), 0.05) if layout.on_floor else ((0, 0.03), 0.0)
    for trail in reversed(frame.trails):
        steps, crosses = (
            _decimate(trail).segments(layout.periods) + rise,
            np.reshape(trail.deaths, (-1, 1, 1, 2)) + rise,
        )
        crosses = (crosses + _CROSS * feel.width * 0.4).reshape(-1, 2, 2)
        if trail.faint:
            lines.append(LineSet(np.concatenate([steps[::2], crosses]), DASHED_COLOR, 2.2, offset))
        else:
            lines += [LineSet(steps, _HALO_COLOR, 4, offset), LineSet(steps, SOLID_COLOR, 2, offset)]
            lines += [LineSet(crosses, _HALO_COLOR, 7, offset), LineSet(crosses, _DEATH_COLOR, 3.5, offset)] * bool(
                trail.deaths
            )
    return [each._replace(single_lap=True) for each in lines]


def draw_diagram_trails(
    canvas: Canvas, frame: Frame, to_page: Callable[[FloatArray, bool], FloatArray], anchor: FloatArray | None = None
) -> None:
    """`to_page` takes flat points from the anchor, and whether they are of a faint trail."""
    layout, anchor = frame.level.layout, frame.anchor if anchor is None else anchor
    for trail in reversed(frame.trails):
        steps = layout.to_3d(_decimate(trail).segments(layout.periods))
        steps += frame.bend_state.relative_to_anchor(steps[:, :1], anchor) - steps[:, :1]
        ghosts = frame.bend_state.relative_to_anchor(
            layout.to_3d(np.reshape([each.at for _, each in trail.ghosts], (-1, 2))), anchor
        )
        page = to_page(np.vstack([steps.reshape(-1, 3), ghosts, np.zeros(3)]), trail.faint)[:-1]
        ends, dots, color = (
            page[: 2 * len(steps)],
            page[2 * len(steps) :],
            rgba(DASHED_COLOR if trail.faint else SOLID_COLOR),
        )
        canvas.segments(ends[::2], ends[1::2], 1 if trail.faint else 1.6, color)
        canvas.dots(dots, 2.2 if trail.faint else 3.2, color)
        canvas.dots(dots, 1.3 if trail.faint else 1.7, rgba(_HALO_COLOR))


def _decimate(trail: Trail) -> Trail:
    """A point for each tick is more than a line needs."""
    points = trail.points
    typical = np.median(np.abs(np.diff(points, axis=0)).max(1)) if len(points) > 1 else 1
    return Trail(np.vstack([points[::2], points[-1:]])) if typical < 0.2 else trail

"""What is drawn flat over the scene: the HUD, bent lines, the hover mark and the side view's grid."""

from __future__ import annotations

import math

import numpy as np

from sandbox.render.frame import Frame
from sandbox.render.geometry.faces import run_indices
from sandbox.render.overlay.canvas import Canvas, Rect, rgba
from sandbox.render.overlay.hud import coin_count, draw_hud, score_line
from sandbox.render.overlay.stretch_gauge import draw_heat_legend, measure_stretch
from sandbox.render.view import LineSet, View
from sandbox.util.types import FloatArray

HOVER_COLOR = rgba("#d6249f")

_WHITE, _TEXT_COLOR = rgba("#ffffff"), rgba("#27324a")
_LINE_STEP = 0.25  # m, for lines to follow the bend
_FLAT_STEP = 2.0  # m
_MAX_SEGMENTS = 40_000  # of one set of lines, when they are bent
_MAX_SEGMENTS_PER_EDGE = 2000


class SceneOverlay:
    def __init__(self, canvas: Canvas, frame: Frame, pane: Rect) -> None:
        self._canvas, self._frame, self._pane = canvas, frame, pane
        self._centre = frame.level.layout.to_2d(frame.camera.subject.origin + frame.anchor)  # of the side view
        self.coin_count = ""  # as the HUD shows it, with any score

    def draw(self, view: View) -> None:
        canvas, params = self._canvas, view.level.params
        canvas.clip_to(self._pane)
        if self._frame.camera.orthographic and not params.look.plain:
            self._draw_grid()
        for lines in view.lines:
            self._draw_line_set(lines)
        if view.marker:
            frame, point = self._frame, np.array([view.marker])
            near = (
                point - frame.anchor
                if frame.camera.orthographic
                else frame.bend_state.relative_to_anchor(point, frame.anchor)
            )
            draw_hover_marker(canvas, self._to_screen(near))
        if params.debug.stretch:
            draw_heat_legend(canvas, self._pane, measure_stretch(self._frame, view.marker))
        if params.look.hud and not params.look.plain and not self._frame.camera.orthographic:
            if not view.vr_pose:  # who has a sign instead
                draw_hud(canvas, self._pane, view.level.layout, view.snapshot)
            self.coin_count = "; ".join(
                filter(None, (coin_count(view.level.layout, view.snapshot), score_line(view.snapshot)))
            )

    def draw_lines(self, view: View) -> None:
        """Alone, since they lie in the world, and so belong to each eye."""
        self._canvas.clip_to(self._pane)
        for lines in view.lines:
            self._draw_line_set(lines)

    def _to_screen(self, points: FloatArray) -> FloatArray:
        answers = self._frame.bend_state.evaluate(points)
        camera, sea = self._frame.camera, self._frame.environment.occluder
        seen = answers.shown & ~sea.occludes(camera.eye, answers.bent) if sea else answers.shown
        return np.where(seen[..., None], camera.project(answers.bent, (self._pane.width, self._pane.height)), np.nan)

    def _draw_line_set(self, lines: LineSet) -> None:
        frame, layout = self._frame, self._frame.level.layout
        edges = lines.edges - layout.to_2d(frame.anchor)
        _, bottom, _, top = layout.bounds_around(frame.snapshot.focus)
        heights = bottom - 50 - frame.anchor[1], top + 50 - frame.anchor[1]  # the walls at a level's ends have no top
        for axis, span in enumerate(
            (frame.draw_range.along(0), frame.draw_range.along(2) if layout.on_floor else heights)
        ):
            if period := layout.periods[axis]:
                if lines.single_lap and not frame.camera.orthographic:
                    span = max(span[0], -period / 2), min(span[1], period / 2)
                laps = np.arange(math.floor(span[0] / period) - 1, math.ceil(span[1] / period) + 2)
                edges = (edges + laps[:, None, None, None] * period * np.eye(2)[axis]).reshape(-1, 2, 2)
            edges = _clip_edges(edges, span[0], span[1], axis)
        pieces = (
            _subdivide(_limit_to_nearest(edges), _LINE_STEP)
            if frame.bend_state.amount
            else _subdivide(edges, _FLAT_STEP)
        )
        ends = self._to_screen(layout.to_3d(pieces, lines.offset))
        self._canvas.segments(ends[:, 0], ends[:, 1], lines.width, rgba(lines.color))

    def _draw_grid(self) -> None:
        canvas, pane, frame = self._canvas, self._pane, self._frame
        scale = pane.height / (2 * frame.camera.half_size[1])  # points to a metre
        middle_x, middle_y = self._centre
        fine, bold = _round_step(8 / scale, least=1), _round_step(56 / scale, least=1)
        for step, color in ((fine, rgba("#27324a", 0.09)), (bold, rgba("#27324a", 0.2))):
            xs = _multiples(middle_x, frame.camera.half_size[0], step)
            ys = _multiples(middle_y, frame.camera.half_size[1], step)
            across, down = pane.centre[0] + (xs - middle_x) * scale, pane.centre[1] - (ys - middle_y) * scale
            upright = np.array([[(x, 0), (x, pane.bottom)] for x in np.floor(across) + 0.5])
            level = np.array([[(0, y), (pane.right, y)] for y in np.floor(down) + 0.5])
            canvas.line(np.concatenate([upright.reshape(-1, 2, 2), level.reshape(-1, 2, 2)]), 1, color)
        self._draw_level_limits(scale)
        canvas.box(Rect(0, 0, pane.right, 22), rgba("#ffffff", 0.85))
        canvas.box(Rect(0, 22, 30, pane.bottom), rgba("#ffffff", 0.85))
        for x, at in zip(xs, across, strict=True):
            if 44 < at < pane.right - 14:
                canvas.text((at, 11), format_metres(x), 12, _TEXT_COLOR, align=0.5)
        for y, at in zip(ys, down, strict=True):
            if at > 30:
                canvas.text((26, at), format_metres(y), 12, _TEXT_COLOR, align=1)
        canvas.text((26, 11), "m", 12, _TEXT_COLOR, align=1, bold=True)

    def _draw_level_limits(self, scale: float) -> None:
        """Veil what lies beyond the level's ends, and draw the line below which the player respawns."""
        canvas, pane, layout = self._canvas, self._pane, self._frame.level.layout
        corners = (np.outer((-1, 1), layout.half_sizes) - self._centre) * (scale, -scale) + pane.centre
        (left, bottom), (right, top) = corners.clip(0, (pane.right, pane.bottom)).tolist()
        beside = Rect(0, 0, left, pane.bottom), Rect(right, 0, pane.right, pane.bottom)
        for beyond in (*beside, Rect(left, 0, right, top), Rect(left, bottom, right, pane.bottom)):
            if beyond.width and beyond.height:
                canvas.box(beyond, rgba("#c9d3e0", 0.65))
        y = pane.centre[1] - (layout.kill_y - self._centre[1]) * scale
        if y < pane.bottom:
            canvas.line([(0, y), (pane.right, y)], 1.5, rgba("#e2483d", 0.7))
            canvas.text((pane.centre[0], y + 11), "kill_y", 12, rgba("#c0392f"), align=0.5)


def draw_hover_marker(canvas: Canvas, points: FloatArray) -> None:
    """The hovered point, which looks the same in both panes."""
    for radius, color in ((6.5, _WHITE), (5, HOVER_COLOR), (2, _WHITE)):
        canvas.dots(points, radius, color)


def format_metres(value: float, decimals: int = 1) -> str:
    text = f"{value:.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if decimals else text
    return "0" if text == "-0" else text.replace("-", "−")


def _round_step(wanted: float, least: float) -> float:
    """The first of 1, 2, 5, 10, ... that is big enough."""
    power = 10.0 ** math.floor(math.log10(max(wanted, least)))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= wanted)


def _multiples(middle: float, reach: float, step: float) -> FloatArray:
    return np.asarray(np.arange(math.ceil((middle - reach) / step), math.floor((middle + reach) / step) + 1) * step)


def _clip_edges(edges: FloatArray, low: float, high: float, axis: int = 0) -> FloatArray:
    """The part of each edge between two lines."""
    edges = edges[(edges[..., axis].max(1) >= low) & (edges[..., axis].min(1) <= high)]
    along = edges[:, 1] - edges[:, 0]
    excess = np.clip(edges[..., axis], low, high) - edges[..., axis]
    return np.asarray(
        edges + along[:, None] * (excess / np.where(along[:, axis], along[:, axis], 1)[:, None])[..., None]
    )


def _limit_to_nearest(edges: FloatArray) -> FloatArray:
    """Those nearest the anchor. A floor that loops both ways has over a hundred copies of each within reach."""
    pieces = np.ceil(np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) / _LINE_STEP).clip(1, _MAX_SEGMENTS_PER_EDGE)
    if pieces.sum() <= _MAX_SEGMENTS:
        return edges
    order = np.argsort(np.linalg.norm(edges.mean(1), axis=1), kind="stable")
    return np.asarray(edges[order[np.cumsum(pieces[order]) <= _MAX_SEGMENTS]])


def _subdivide(edges: FloatArray, step: float) -> FloatArray:
    along = edges[:, 1] - edges[:, 0]
    counts = np.clip(np.ceil(np.hypot(*along.T) / step), 1, _MAX_SEGMENTS_PER_EDGE).astype(np.int64)
    steps = np.repeat(along / counts[:, None], counts, axis=0)
    starts = np.repeat(edges[:, 0], counts, axis=0) + steps * run_indices(counts)[:, None]
    return np.stack([starts, starts + steps], axis=1)

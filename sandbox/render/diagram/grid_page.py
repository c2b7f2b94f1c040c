"""Draws one section of the level in a rectangle, flat or bent: its grid, its objects, and what is culled.

The diagram for any bend: a section of the level as it is bent, over the same or the plane of play, flat.
"""

from __future__ import annotations

import math

import numpy as np

from sandbox.render.bend.sampling import grid_points
from sandbox.render.diagram.colors import BAND_COLORS, CAMERA, DARK, FAINT, MUTED, PLAYER, SEAM
from sandbox.render.diagram.labels import LabelPlacer
from sandbox.render.diagram.page import DiagramPlane, Page, anchored_plane, format_bend_amount
from sandbox.render.diagram.sections import Section, play_plane_section
from sandbox.render.diagram.shapes import GROUND, SCENERY, ZONE, ObjectShapes, subdivide_rectangles, subdivide_triangles
from sandbox.render.frame import Frame
from sandbox.render.geometry.vectors import normalize
from sandbox.render.overlay.canvas import Canvas, Rect, rgba, scale_alpha
from sandbox.render.overlay.scene_overlay import draw_hover_marker, format_metres
from sandbox.render.overlay.stretch_gauge import measure_stretch
from sandbox.render.overlay.trails import draw_diagram_trails
from sandbox.util.maths import wrap
from sandbox.util.types import BoolArray, FloatArray, Point, Triple

_DRAWN_CELL, _CULLED_CELL = rgba("#dcedfd"), rgba("#c4c4c4")
# In the order of the shapes' kinds.
SHAPE_COLORS = {
    "ground": rgba("#6db358"),
    "scenery": rgba("#b9dba4"),
    "moving": BAND_COLORS["moving"],
    "hazard": BAND_COLORS["hazard"],
}

_ZONE_COLOR = rgba("#12a5a0")

_KIND_COLORS = np.array(list(SHAPE_COLORS.values()))
_DRAW_ORDER = np.array([1, 0, 2, 3, 4])  # of each kind; scenery goes underneath
_TARGET_CELLS = 15  # about so many along the longer side
_MAX_SEAMS = 12
_SECTION_HALF_THICKNESS = 7.0  # m either side of a sheet that cuts across the level, within which objects are shown
_MARGINS = np.array([26, 26])  # points
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
_PYRAMID_LENGTH = 0.4  # of the way to the player; a longer one would cover the level
_MAX_FAN_ANGLE = math.radians(150)


class GridFigure:
    def __init__(
        self, canvas: Canvas, frame: Frame, section: Section, shapes: ObjectShapes, rect: Rect, *, bent: bool
    ) -> None:
        self._canvas, self._frame, self._section, self._shapes, self.rect = canvas, frame, section, shapes, rect
        self._bent, self.labels = bent, LabelPlacer(canvas, rect)
        self._player = frame.bend_state.relative_to_anchor(frame.follow_point, frame.anchor)
        self._offset = float(self._player[section.normal_axis])
        self._step = _grid_step(max(np.ptp(section.spans, axis=1)) / _TARGET_CELLS, frame.bend_state.periods)
        self._subdivisions = 4 if bent and section.coiled else 2  # so that its sides can curve
        self._lines = [self._grid_lines(axis, span) for axis, span in zip(section.axes, section.spans, strict=True)]
        self._flat = section.to_3d(grid_points(*(self._subdivide(stops) for stops in self._lines)), self._offset)
        low, high = self._bounds()
        room = np.maximum(np.array([rect.width, rect.height]) - 2 * _MARGINS, 10)
        self._scale = float((room / np.maximum(high - low, 1e-3)).min())  # points to a metre
        self._origin = np.array(rect.centre) - (low + high) / 2 * (self._scale, -self._scale)
        self.culled, self._player_on_page = self._find_culled(), self._to_page(self._player)

    def draw(self, marker: Triple | None) -> None:
        canvas = self._canvas
        canvas.clip_to(self.rect)
        points = self._to_page(self._flat)
        if self._bent:
            self._draw_grid(self._project(self._flat), scale_alpha(FAINT, 0.55), straight=True)
        canvas.quads(self._cell_quads(points, ~self.culled), _DRAWN_CELL)
        self._draw_terrain(points)
        self._draw_objects()
        canvas.quads(
            self._cell_quads(points, self.culled), scale_alpha(_CULLED_CELL, 0.7)
        )  # over the objects, which fade with it
        self._draw_grid(points, scale_alpha(MUTED, 0.3), straight=not self._bent)
        if self._bent and not (self._frame.camera.orthographic or self._frame.is_panorama):
            self._draw_view_cone()
        self._draw_ground_line()
        self._draw_seams()
        draw_diagram_trails(canvas, self._frame, lambda flat, _faint: self._to_page(flat))
        self._draw_markers(marker)
        self._label_grid_lines()

    @property
    def axes(self) -> tuple[int, int]:
        return self._section.axes

    def flat_point_at(self, point: Point) -> FloatArray | None:
        """From the anchor, the point of the sheet that is drawn under the pointer."""
        spans = np.array(self._section.spans)
        for _ in range(2):
            on_sheet = grid_points(*(np.linspace(low, high, 49) for low, high in spans)).reshape(-1, 2)
            flat = self._section.to_3d(on_sheet, self._offset)
            misses = np.nan_to_num(np.linalg.norm(self._to_page(flat) - point, axis=1), nan=np.inf)
            best = int(misses.argmin())
            near = on_sheet[best, :, None] + np.ptp(spans, axis=1, keepdims=True) * (-1, 1) / 24
            spans = near.clip(spans[:, :1], spans[:, 1:])
        return flat[best] if misses[best] < 6 else None

    def _bounds(self) -> FloatArray:
        """The corners of what it shows, in metres. They do not change as the player moves."""
        frame, section, bounds = self._frame, self._section, self._section.bounds
        if not self._bent:
            return bounds
        if frame.bend_state.amount < 1:
            answers = frame.bend_state.evaluate(
                section.to_3d(grid_points(*(np.linspace(*span, 17) for span in section.spans)), 0)
            )
            seen = np.vstack([bounds, section.project(answers.bent[answers.shown])])
            bounds = np.array([seen.min(0), seen.max(0)])
        # Room for the camera, but in steps, so that the figure holds still while it eases.
        eye = section.project(frame.camera.eye).clip(*(bounds + np.ptp(bounds, axis=0).max() * np.array([[-1], [1]])))
        return np.array([np.minimum(bounds[0], np.floor(eye / 4) * 4), np.maximum(bounds[1], np.ceil(eye / 4) * 4)])

    def _grid_lines(self, axis: int, span: Point) -> FloatArray:
        """On whole steps in the level, so that the grid slides by as the player moves."""
        anchor, step = self._frame.anchor[axis], self._step / (2 if axis == 1 else 1)
        inner = np.arange(math.ceil((anchor + span[0]) / step), (anchor + span[1]) / step) * step - anchor
        return np.unique([span[0], *inner, span[1]])

    def _subdivide(self, stops: FloatArray) -> FloatArray:
        pieces = self._subdivisions
        return np.interp(np.arange((len(stops) - 1) * pieces + 1) / pieces, np.arange(len(stops)), stops)

    def _project(self, points: FloatArray) -> FloatArray:
        return np.asarray(self._origin + self._section.project(points) * (self._scale, -self._scale))

    def _to_page(self, flat: FloatArray) -> FloatArray:
        if not self._bent:
            return self._project(flat)
        answers = self._frame.bend_state.evaluate(flat)
        return np.where(answers.shown[..., None], self._project(answers.bent), np.nan)

    def _find_culled(self) -> BoolArray:
        frame, lows, highs = self._frame, self._flat[:-1, :-1].reshape(-1, 3), self._flat[1:, 1:].reshape(-1, 3)
        middles, window = (lows + highs) / 2, frame.draw_range
        inside = ((middles[:, ::2] > (window.left, window.near)) & (middles[:, ::2] < (window.right, window.far))).all(
            1
        )
        return np.asarray(~(inside & frame.culler.boxes_visible(middles, middles)) if frame.culler else ~inside)

    def _cell_quads(self, points: FloatArray, chosen: BoolArray) -> FloatArray:
        """As quads. Where the sheet is flat, one does for each run of them."""
        chosen = chosen.reshape(len(points) - 1, -1)
        if self._bent:
            columns, starts = np.nonzero(chosen)
            ends = starts + 1
        else:
            changes = np.diff(chosen.astype(np.int8), axis=1, prepend=0, append=0)
            (columns, starts), ends = np.nonzero(changes > 0), np.nonzero(changes < 0)[1]
        return np.stack(
            [points[columns + side, rows] for side, rows in ((0, starts), (1, starts), (1, ends), (0, ends))], 1
        )

    def _draw_grid(self, points: FloatArray, color: tuple[float, ...], *, straight: bool) -> None:
        for lines in (points[:: self._subdivisions], points.swapaxes(0, 1)[:: self._subdivisions]):
            self._canvas.line(lines[:, (0, -1)] if straight else lines, 1, color)

    def _draw_terrain(self, points: FloatArray) -> None:
        """The terrain: its outline where the sheet is upright, and else the cells that are out of the sea."""
        frame, section = self._frame, self._section
        if not ((world := frame.open_world) and world.land):
            return
        if section.axes[1] != 1:
            x, _, z = np.moveaxis((self._flat[:-1, :-1] + self._flat[1:, 1:]) / 2 + frame.anchor, -1, 0)
            self._canvas.quads(self._cell_quads(points, world.heights_at(x, z) > 0), SHAPE_COLORS["ground"])
            return
        along = np.linspace(*section.spans[0], 65)
        x, _, z = (section.to_3d(grid_points(along, np.zeros(1))[:, 0], self._offset) + frame.anchor).T
        bottom, top = section.spans[1]
        bottom = max(bottom, 0) if world.land.on_floor else bottom
        tops = (world.heights_at(x, z) - frame.anchor[1]).clip(bottom, top)
        upper, lower = (np.column_stack([along, each]) for each in (tops, np.full(len(along), bottom)))
        quads = np.stack([lower[:-1], lower[1:], upper[1:], upper[:-1]], 1)[np.maximum(tops[1:], tops[:-1]) > bottom]
        smoothed = frame.level.params.render.antialias
        self._canvas.quads(
            self._to_page(section.to_3d(quads, self._offset)), SHAPE_COLORS["ground"], antialiased=smoothed
        )

    def _draw_objects(self) -> None:
        frame, section, layout = self._frame, self._section, self._frame.level.layout
        low, high = (section.to_3d(np.array(ends), 0) for ends in zip(*section.spans, strict=True))
        in_play = section.axes == layout.axes[:2]
        reach = (
            _SECTION_HALF_THICKNESS if section.normal_axis in layout.axes[:2] and section.normal_axis != 1 else np.inf
        )
        low[section.normal_axis], high[section.normal_axis] = self._offset - reach, self._offset + reach
        boxes, kinds, numbers = self._shapes.boxes(frame.snapshot, frame.anchor, low, high)
        boxes = boxes.clip(low, high)[..., section.axes]
        zones = boxes[kinds == ZONE] if in_play else ()
        filled = (kinds != ZONE) & ~(in_play & self._shapes.is_polygonal(numbers))
        order = np.flatnonzero(filled)[np.argsort(_DRAW_ORDER[kinds[filled]], kind="stable")]
        quads, rows = subdivide_rectangles(boxes[order], self._step / self._subdivisions if self._bent else np.inf)
        kinds = kinds[order][rows]
        if in_play:
            land = self._shapes.triangles(frame.anchor, low, high)[..., section.axes]
            land = subdivide_triangles(subdivide_triangles(land) if self._bent else land).clip(
                low[list(section.axes)], high[list(section.axes)]
            )
            under = int((kinds == SCENERY).sum())
            quads = np.insert(quads, under, land[:, (0, 1, 2, 2)], axis=0)
            kinds = np.insert(kinds, under, [GROUND] * len(land))
        quads = self._to_page(section.to_3d(quads, self._offset))
        self._canvas.quads(quads, _KIND_COLORS[kinds], antialiased=frame.level.params.render.antialias)
        for zone in zones:
            self._draw_zone(zone)

    def _draw_zone(self, box: FloatArray) -> None:
        corners = np.stack([box[(0, 1, 1, 0, 0), 0], box[(0, 0, 1, 1, 0), 1]], -1)
        sides = np.linspace(corners[:-1], corners[1:], 7, axis=1)
        self._canvas.line(self._to_page(self._section.to_3d(sides, self._offset)), 1.6, _ZONE_COLOR)

    def _draw_ground_line(self) -> None:
        """At height 0, or along the plane of play."""
        section = self._section
        if section.axes[1] == 1 or not self._frame.level.layout.on_floor:
            line = section.to_3d(grid_points(self._subdivide(self._lines[0]), np.zeros(1))[:, 0], self._offset)
            self._canvas.line(self._to_page(line), 1.4, DARK)

    def _draw_seams(self) -> None:
        """Where a loop's ends are joined, and its numbers start again."""
        frame, section = self._frame, self._section
        for side, axis in enumerate(section.axes):
            if period := (frame.bend_state.period, 0, frame.bend_state.periods[1])[axis]:
                (low, high), first = section.spans[side], period / 2 - frame.anchor[axis]
                places = first + period * np.arange(math.ceil((low - first) / period), (high - first) / period)
                lines = grid_points(places[:_MAX_SEAMS], self._subdivide(self._lines[1 - side]))[..., :: 1 - 2 * side]
                self._canvas.line(self._to_page(section.to_3d(lines, self._offset)), 1.4, scale_alpha(SEAM, 0.8))

    def _draw_view_cone(self) -> None:
        """A fan where the camera looks across the page; where it looks into it, a pyramid."""
        camera, canvas, eye = self._frame.camera, self._canvas, self._project(self._frame.camera.eye)
        across, up = _CORNERS.T * np.array(camera.half_size)[:, None]
        rays = camera.forward + across[:, None] * camera.right + up[:, None] * camera.up
        seen = self._section.project(rays) * (1, -1)
        middle = normalize(np.append(seen[:4].sum(0), 0), (0, -1, 0))[:2]
        turns = np.arctan2(seen @ (-middle[1], middle[0]), seen @ middle)
        if np.ptp(turns) < _MAX_FAN_ANGLE and self._section.view != "corner":
            angles = math.atan2(middle[1], middle[0]) + np.linspace(turns.min(), turns.max(), 13)
            rim = eye + np.column_stack([np.cos(angles), np.sin(angles)]) * ((camera.distance + 8) * self._scale)
            canvas.fan(eye, rim, scale_alpha(CAMERA, 0.14))
            canvas.line([rim[0], eye, rim[-1]], 1.2, scale_alpha(CAMERA, 0.75))
        else:
            rim = self._project(camera.eye + rays * camera.distance * _PYRAMID_LENGTH)
            canvas.fan(eye, rim, scale_alpha(CAMERA, 0.13))
            canvas.line(rim, 1.2, scale_alpha(CAMERA, 0.75))
            canvas.segments(np.tile(eye, (4, 1)), rim[:4], 1.2, scale_alpha(CAMERA, 0.75))
        canvas.dots(eye, 4, CAMERA)
        self.labels.reserve(eye, 4)
        self.labels.reserve(self._player_on_page, 7)
        self.labels.add(eye, "camera", CAMERA, [-middle, (0, -1), (-1, 0), (1, 0), (0, 1)])

    def _draw_markers(self, marker: Triple | None) -> None:
        at = self._player_on_page
        self._canvas.dots(at, 6.8, rgba("#ffffff"))
        self._canvas.dots(at, 5, PLAYER)
        self.labels.reserve(at, 7)
        if marker:
            draw_hover_marker(
                self._canvas, self._to_page(self._frame.bend_state.relative_to_anchor([marker], self._frame.anchor))
            )

    def _label_grid_lines(self) -> None:
        """The same lines are numbered in both figures, so that each can be found in the other."""
        section, frame = self._section, self._frame
        for side, axis in enumerate(section.axes if not self._bent and section.axes[1] != 1 else section.axes[:1]):
            places = self._lines[side] + frame.anchor[axis]
            chosen = np.abs(wrap(places, 2 * self._step)) < 1e-6
            edge = section.spans[1 - side][0]
            on_sheet = grid_points(self._lines[side][chosen], np.array([edge, edge + 0.1]))[..., :: 1 - 2 * side]
            period = frame.bend_state.periods[axis // 2] if axis != 1 else 0
            for place, (at, inner) in zip(
                places[chosen], self._to_page(section.to_3d(on_sheet, self._offset)), strict=True
            ):
                if math.isfinite(at[0] + inner[0]):
                    self.labels.add(at, format_metres(wrap(place, period)), MUTED, [at - inner], gap=3)


def _grid_step(wanted: float, periods: Point) -> float:
    """A round number of metres; if one is near, one that goes evenly into a lap, so that the seam does not show."""
    power = 10.0 ** math.floor(math.log10(max(wanted, 1)))
    steps = [power * each for each in (1, 2, 3, 4, 5, 6, 8, 10, 12, 15) if wanted <= power * each < 2 * max(wanted, 1)]
    return min(steps, key=lambda step: sum(period % (2 * step) > 1e-6 for period in periods))


_LEGEND = {**SHAPE_COLORS, "drawn": _DRAWN_CELL, "culled": _CULLED_CELL}
_MIN_FLAT_HEIGHT = 110  # points of height
_SUBTITLE_HEIGHT = 16  # points


class GridPage(Page):
    def __init__(
        self, canvas: Canvas, frame: Frame, section: Section, shapes: ObjectShapes, pane: Rect, marker: Triple | None
    ) -> None:
        super().__init__(canvas, frame, pane, marker)
        self._frame, self.section, body, flat = frame, section, self._body, play_plane_section(frame, section)
        rects = [body] if section.unbent or frame.level.layout.terrain else _split_body(body, flat)
        self.figures = [
            GridFigure(canvas, frame, each, shapes, rect, bent=each is section)
            for each, rect in zip((section, flat), rects, strict=False)
        ]

    def draw(self) -> None:
        frame, layout = self._frame, self._frame.level.layout
        for figure in self.figures:
            figure.draw(self._marker)
        along = "xyz"[self.section.axes[0]]
        caption = f"{frame.bend_state.bend.name}: {format_metres(np.ptp(self.section.spans[0]), 0)} m along {along}"
        self._draw_heading(
            self.section.title,
            caption
            + format_bend_amount(frame.bend_state.amount)
            + "; the pale grid is flat" * (frame.bend_state.amount > 0 and not self.section.unbent),
        )
        for rect in (figure.rect for figure in self.figures[1:]):
            if rect.left == self._pane.left:
                self._draw_divider(rect.top - _SUBTITLE_HEIGHT)
            view = "from above: x and z" if layout.on_floor else "from the front: x"
            self._canvas.text((rect.left + 18, rect.top - 2), f"The flat level, {view} in metres", 12, MUTED)
        reading = measure_stretch(frame, self._marker)
        worst = reading.stretch[np.abs(np.log(np.maximum(reading.stretch, 1e-6))).argmax()]
        self._draw_footer(
            worst,
            f"at the {reading.label}:  {reading.text}",
            _LEGEND | ({"seam": SEAM} if layout.period else {}) | ({"zone": _ZONE_COLOR} if layout.zones else {}),
        )

    def drag_plane_at(self, point: Point) -> DiagramPlane | None:
        figure = next((each for each in self.figures if each.rect.contains(point)), None)
        return anchored_plane(self._frame.anchor, figure.axes, figure.flat_point_at) if figure else None

    def flat_point_at(self, point: Point) -> Triple | None:
        for figure in self.figures:
            if figure.rect.contains(point) and (found := figure.flat_point_at(point)) is not None:
                return self._frame.to_level_position(found)
        return None


def _split_body(body: Rect, flat: Section) -> list[Rect]:
    """Room for the bent figure, and beside or under it for the flat one if there is enough."""
    width, height = np.ptp(flat.bounds, axis=0).clip(1e-3)
    if body.width > max(1.3 * body.height, 600) and width < 2 * height:
        divide = body.centre[0] + 60
        return [body._replace(right=divide), body._replace(left=divide, top=body.top + _SUBTITLE_HEIGHT)]
    if body.height < 3 * _MIN_FLAT_HEIGHT:
        return [body]
    wanted = (body.width - 52) * height / width + 52 + _SUBTITLE_HEIGHT
    divide = body.bottom - min(max(wanted, _MIN_FLAT_HEIGHT), body.height / 2)
    return [body._replace(bottom=divide), body._replace(top=divide + _SUBTITLE_HEIGHT)]

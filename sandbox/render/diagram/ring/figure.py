"""One figure of the ring's diagram: the flat line and the bent curve, from above."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from sandbox.render.diagram.colors import BACKGROUND, BAND_COLORS, CAMERA, CULLED, DARK, FAINT, MUTED, PLAYER, SEAM
from sandbox.render.diagram.labels import ALL_DIRECTIONS, Label, LabelPlacer
from sandbox.render.diagram.ring.geometry import GROUND, RingGeometry
from sandbox.render.overlay.canvas import Canvas, Layers, Rect, Rgba, rgba, scale_alpha
from sandbox.render.overlay.scene_overlay import HOVER_COLOR, draw_hover_marker, format_metres
from sandbox.render.overlay.trails import draw_diagram_trails
from sandbox.util.maths import smoothstep, wrap
from sandbox.util.types import FloatArray, IntArray, Point

_KIND_COLORS = np.array(list(BAND_COLORS.values()))
_CULLED_KIND_COLORS = np.array([CULLED, FAINT, FAINT, FAINT])
_KIND_WIDTHS = np.array([1, 0.55, 0.55, 0.55])  # as fractions of a band's width
# Of each kind and then of the line: pale in a close-up, and in full in an overview.
_FLAT_COLORS = [np.vstack([_KIND_COLORS, DARK]) * each + np.multiply(BACKGROUND, 1 - each) for each in (0.4, 1)]
_DASH_ENDS = np.array([[0], [4]])  # points
_ORIGIN = np.zeros(2)
_VIEW_CONE_SAMPLES = np.linspace(-1, 1, 13)[:, None]
_TITLE_HEIGHT = 22  # points, at the top of a close-up
_NARROW = 380  # points; a narrower close-up gives the margins of its angles' labels to the ring


class RingFigure:
    """Draws frames that share their `FixedRingGeometry` in a rectangle, and retains the shapes that do not change.

    An `overview` fits the whole flat line; otherwise it is a close-up of the bent level. A `detailed` figure adds the
    view cone, the grids and the ring's centre. A close-up that is `alone` on its page has no title.
    """

    def __init__(
        self, canvas: Canvas, geometry: RingGeometry, rect: Rect, *, overview: bool, detailed: bool, alone: bool = False
    ) -> None:
        self._canvas = canvas
        self._geometry = geometry
        self.rect = rect
        self._overview = overview
        self._detailed = detailed
        self._titled = not (overview or alone)
        self._compact = not overview and rect.width < min(_NARROW, rect.height + 32)
        self.labels = LabelPlacer(canvas, rect)
        self._fit()
        self._flat = {name: self._to_page(points) for name, points in geometry.fixed.flat.items()}
        self._bent = {name: self._to_page(points) for name, points in geometry.fixed.bent.items()}
        self._layers: Layers = {}
        bend_state = geometry.bend_state
        self._bent_opacity = float(smoothstep(0.05, 0.3, bend_state.amount))
        self._band_width = min(max(self._scale * 1.1, 7), 14)  # points
        self._label_gap, self._shows_line = self._band_width / 2 + 4, overview or self._bent_opacity < 0.5

    def from_page(self, point: Point) -> FloatArray:
        """Convert a page point to (x, z) in metres."""
        return np.asarray((np.array(point) - self._origin) / (self._scale, -self._scale))

    def points_to_metres(self, points: float) -> float:
        return points / self._scale

    def draw(self, geometry: RingGeometry) -> None:
        self._geometry, self.labels = geometry, LabelPlacer(self._canvas, self.rect)
        self._flat |= {name: self._to_page(geometry.flat[name]) for name in ("player", "hover")}
        self._bent |= {name: self._to_page(geometry.bent[name]) for name in ("player", "hover")}
        spans, retained = geometry.flat["spans"].tobytes(), partial(self._canvas.retained, self._layers)
        self._canvas.clip_to(self.rect)
        if self._detailed:
            self._draw_view_cone()
            retained("grids", None, self._draw_grids)
        if self._titled:
            self.labels.add((self.rect.left + 15, self.rect.top + 12), "Close-up", MUTED, [(1, 0)], gap=0)
        self._draw_guides()
        retained("level", (spans, geometry.span_kinds.tobytes(), geometry.culled.tobytes()), self._draw_level)
        retained("tick marks", None, self._draw_tick_marks)
        if self._detailed:
            self._draw_centre()
        if geometry.frame.trails:
            self._draw_trails()
        self._draw_markers()
        self._draw_labels()

    def _fit(self) -> None:
        geometry, rect = self._geometry, self.rect
        shown = np.nan_to_num(np.vstack([geometry.bent["closed"], geometry.bend_state.viewer[::2], _ORIGIN]))
        if self._overview:
            shown = np.vstack([shown, geometry.flat["line"][[0, -1]]])
        low, high = shown.min(0), shown.max(0)
        margins = np.array([30 if self._overview else 16 if self._compact else 52, 36 if self._detailed else 27])
        available = np.maximum(np.array([rect.width, rect.height]) - 2 * margins, 10)
        self._scale = float((available / np.maximum(high - low, 1e-3)).min())  # points per metre
        self._axes_scale = np.array([self._scale, -self._scale])
        self._origin: FloatArray = np.array(rect.centre) - (low + high) / 2 * (self._scale, -self._scale)
        if self._titled:
            self._origin[1] += 6  # clear of the title
        if (
            not self._overview and not geometry.bend_state.period
        ):  # such a level unrolls about x = 0, away from the player
            self._origin[0] -= geometry.bent["player"][0, 0] * self._scale * (1 - geometry.bend_state.amount)

    def _to_page(self, points: FloatArray) -> FloatArray:
        return np.asarray(points * self._axes_scale + self._origin)

    def _draw_view_cone(self) -> None:
        camera, canvas = self._geometry.camera, self._canvas
        if camera.orthographic or self._geometry.frame.is_panorama:
            return
        eye = self._to_page(camera.eye[::2])
        length = float(np.linalg.norm((camera.subject.origin - camera.eye)[::2])) * self._scale + 22
        rays = camera.forward[::2] + _VIEW_CONE_SAMPLES * camera.right[::2] * camera.half_size[0]
        rim = eye + rays / np.maximum(np.linalg.norm(rays, axis=1, keepdims=True), 1e-9) * (length, -length)
        canvas.fan(eye, rim, scale_alpha(CAMERA, 0.16))
        canvas.line([rim[0], eye, rim[-1]], 1.2, scale_alpha(CAMERA, 0.75))
        canvas.dot(eye, 4, CAMERA)
        self.labels.reserve(eye, 4)

    def _draw_grids(self) -> None:
        """Draw the same cells flat and bent, to show how the stretch varies with depth."""
        depths, spokes, color = self._flat["depths"][:, (0, -1)], self._flat["spokes"], scale_alpha(FAINT, 0.45)
        if self._titled:  # or a line would strike through the title
            top = self.rect.top + _TITLE_HEIGHT
            depths, spokes = depths[depths[:, 0, 1] > top], np.maximum(spokes, (-np.inf, top))
        self._canvas.line(depths, 1, color)
        self._canvas.line(spokes, 1, color)
        for name in ("depths", "spokes"):
            self._canvas.line(self._bent[name], 1, scale_alpha(FAINT, 0.9))

    def _draw_guides(self) -> None:
        """Draw the paths that points follow from the flat line to the curve as the level rolls up."""
        if self._overview:
            self._canvas.retained(
                self._layers, "guides", None, lambda: self._canvas.line(self._bent["paths"], 1, FAINT)
            )
        for name, color in (("player_path", PLAYER), ("hover_path", HOVER_COLOR)):
            if name in self._geometry.bent:
                self._draw_dashed(self._to_page(self._geometry.bent[name]), color)

    def _draw_dashed(self, path: FloatArray, color: Rgba) -> None:
        points, lengths = path.view(np.complex128)[:, 0], np.zeros(len(path))
        np.abs(points[1:] - points[:-1]).cumsum(out=lengths[1:])
        if 0 < lengths[-1] < 1e4:
            ends = np.interp(np.arange(0, lengths[-1], 8) + _DASH_ENDS, lengths, points).view(np.float64)
            self._canvas.segments(ends[0], ends[1], 1.6, color)

    def _draw_level(self) -> None:
        """Draw what is culled first, or the flat level would seem to have a hole where the two touch."""
        geometry, line, canvas = self._geometry, self._bent["line"], self._canvas
        bands, kinds, culled = self._to_page(geometry.bent["bands"]), geometry.band_kinds, geometry.bands_culled
        self._draw_bands(bands[culled], kinds[culled], _CULLED_KIND_COLORS)
        canvas.segments(line[:-1][geometry.culled], line[1:][geometry.culled], 1.3, rgba("#a4aab8"))
        flat_colors = _FLAT_COLORS[self._overview]
        self._draw_bands(self._to_page(geometry.flat["spans"]), geometry.span_kinds, flat_colors)
        canvas.segments(self._flat["line"][0], self._flat["line"][-1], 1.3, flat_colors[-1])
        self._draw_bands(bands[~culled], kinds[~culled], _KIND_COLORS)
        canvas.segments(line[:-1][~geometry.culled], line[1:][~geometry.culled], 1.3, DARK)

    def _draw_bands(self, ends: FloatArray, kinds: IntArray, colors: FloatArray) -> None:
        """Draw the ground, and the other kinds narrower over it. `colors` has a row for each kind."""
        order = (kinds != GROUND).argsort(kind="stable")
        ends, kinds = ends.take(order, 0), kinds.take(order)
        widths = (self._band_width * _KIND_WIDTHS).take(kinds)
        self._canvas.strokes(ends[:, 0], ends[:, 1], widths, colors.take(kinds, 0), square=True)

    def _draw_tick_marks(self) -> None:
        half_length = self._band_width / 2 + 3
        for points in (self._flat, self._bent) if self._overview else (self._bent,):
            for name, width, length, color in (
                ("marks", 1.3, half_length, DARK),
                ("seams", 2.4, half_length + 2, SEAM),
            ):
                position, normal = points[name][:, 0], _outward_normals(points[name])
                self._canvas.segments(position - normal * length, position + normal * length, width, color)

    def _draw_centre(self) -> None:
        """Draw the arc's centre, its radius and θ. They fade out as the ring opens and the centre moves away."""
        geometry, canvas = self._geometry, self._canvas
        if "viewer" not in geometry.bend_state.bend.functions:
            return
        opacity = float(smoothstep(0.6, 0.95, geometry.bend_state.amount))
        if not opacity:
            return
        centre = self._to_page(geometry.bend_state.viewer[::2] / geometry.bend_state.amount)
        sweep = self._to_page(geometry.bent["sweep"]) - centre
        arc = centre + sweep / np.maximum(np.linalg.norm(sweep, axis=1, keepdims=True), 1e-9) * 26
        canvas.line([self._origin, centre], 1.2, scale_alpha(MUTED, opacity))
        canvas.line([centre, self._bent["player"][0]], 1.6, scale_alpha(PLAYER, opacity))
        canvas.line(arc, 1.6, scale_alpha(PLAYER, opacity))
        canvas.dot(centre, 4.5, scale_alpha(DARK, opacity))
        self.labels.reserve(centre, 5)
        self._label_centre(centre, opacity)

    def _label_centre(self, centre: FloatArray, opacity: float) -> None:
        geometry, labels = self._geometry, self.labels
        side = 1 if geometry.player_angle >= 0 else -1
        half = math.radians(max(abs(geometry.player_angle), 100) / 2) * side
        direction = math.sin(half), -math.cos(half)
        text = f"θ = {format_metres(geometry.player_angle, 0)}°"
        directions = [direction, (side, 0), (side, -1), (side, 1)]
        labels.add(
            centre + np.multiply(direction, 26), text, scale_alpha(PLAYER, opacity), directions, gap=3, bold=True
        )
        radius = float(np.linalg.norm(geometry.bend_state.viewer)) / geometry.bend_state.amount
        halfway = centre + (self._origin - centre) * 0.6
        text, color = f"R = {radius:.1f} m", scale_alpha(DARK, opacity)
        if not labels.add(halfway, text, color, [(-side, 0), (side, 0)], gap=3):
            labels.add(centre, text, color, [(-side, 0), (0, 1), *ALL_DIRECTIONS], gap=34)
        labels.add(centre, "viewer", scale_alpha(DARK, opacity), [(-side, 0), *ALL_DIRECTIONS])

    def _draw_trails(self) -> None:
        """Draw the trails. From above they would overlap, so a faint one is drawn beside the level."""
        geometry = self._geometry

        def to_page(flat: FloatArray, faint: bool) -> FloatArray:
            beside = flat[:, ::2] - (0, faint * self.points_to_metres(self._band_width / 2 + 4))
            points = geometry.bend_points(beside) if self._detailed else beside
            return np.where(np.abs(flat[:, :1]) <= geometry.half_length + 0.5, self._to_page(points), np.nan)

        draw_diagram_trails(self._canvas, geometry.frame, to_page, np.array([geometry.anchor, 0, 0]))

    def _draw_markers(self) -> None:
        canvas = self._canvas
        for points, radius in ((self._flat, 4.5), (self._bent, 6)):
            canvas.dot(points["player"][0], radius + 1.8, rgba("#ffffff"))
            canvas.dot(points["player"][0], radius, PLAYER)
            self.labels.reserve(points["player"][0], radius + 1)
            if len(points["hover"]):
                draw_hover_marker(canvas, points["hover"])
                self.labels.reserve(points["hover"][0], 6)

    def _draw_labels(self) -> None:
        geometry, labels, (line_labels, curve_labels) = self._geometry, self.labels, self._fixed_labels
        if self._shows_line or not self._titled:
            self._label_player(self._label_gap + 2)
        labels.add_prepared(line_labels)
        if self._detailed and not geometry.camera.orthographic and geometry.frame.level.params.camera.mode != "centre":
            # A lone close-up's player is at the top, so its radius passes through the camera.
            directions = ALL_DIRECTIONS if self._overview or self._titled else ALL_DIRECTIONS[2:]
            labels.add(self._to_page(geometry.camera.eye[::2]), "camera", CAMERA, directions)
        labels.add_prepared(curve_labels)

    def _label_player(self, gap: float) -> None:
        (x, y), text = self._flat["player"][0], f"x = {format_metres(self._geometry.player_x)} m"
        if not self.labels.add((x, y), text, PLAYER, [(0, -1), (1, -1), (-1, -1)], gap=gap, bold=True):
            margin = self._canvas.text_width(text, 13, bold=True) / 2 + 4  # at an end of the line, slide it inwards
            x = min(max(x, self.rect.left + margin), self.rect.right - margin)
            self.labels.add((x, y), text, PLAYER, [(0, -1)], gap=gap, bold=True)

    @cached_property
    def _fixed_labels(self) -> tuple[list[Label], list[Label]]:
        """Those that come before the camera's, and those that come after it."""
        angles = self._angle_labels() if self._bent_opacity else ()
        return list(self._position_labels() if self._shows_line else ()), [*self._seam_labels(), *angles]

    def _position_labels(self) -> Iterator[Label]:
        geometry, period = self._geometry, self._geometry.bend_state.period
        for x, position in zip(geometry.fixed.mark_xs.tolist(), self._flat["marks"][:, 0].tolist(), strict=True):
            text = format_metres(x if abs(x) <= period / 2 + 1e-3 else wrap(x, period))
            yield self.labels.prepare(position, text, DARK, [(0, -1)], self._label_gap)

    def _seam_labels(self) -> Iterator[Label]:
        bend_state, bent, gap = self._geometry.bend_state, self._bent["seams"], self._label_gap + 2
        name = "seam" if bend_state.period else "end"
        if self._detailed:
            count = 1 if bend_state.stationary else 9
            for position, normal in list(zip(bent[:, 0], _outward_normals(bent), strict=True))[:count]:
                yield self.labels.prepare(position, name, SEAM, [-normal, normal], gap)
        if self._overview and (bend_state.amount or not self._detailed):
            for position in self._flat["seams"][:, 0]:
                yield self.labels.prepare(position, name, SEAM, [(0, 1)], gap)

    def _angle_labels(self) -> Iterator[Label]:
        marks, color = self._bent["marks"], scale_alpha(MUTED, self._bent_opacity)
        rows = np.column_stack([self._geometry.fixed.mark_angles, marks[:, 0], _outward_normals(marks)]).tolist()
        for angle, x, y, normal_x, normal_y in rows:
            text = "±180°" if round(abs(angle)) == 180 else f"{format_metres(angle, 0)}°"
            # Near the top, the flat line is in the way of labels outside the curve.
            crowded = abs(y - self._origin[1]) < 34
            if self._overview and crowded and not self._detailed and round(angle):
                continue
            direction = (-normal_x, -normal_y) if self._overview and crowded else (normal_x, normal_y)
            directions = [direction, (-normal_x, -normal_y)] if self._compact else [direction]
            yield self.labels.prepare((x, y), text, color, directions, self._label_gap)


def _outward_normals(pairs: FloatArray) -> FloatArray:
    directions = pairs[:, 1] - pairs[:, 0]
    return np.asarray(directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9))

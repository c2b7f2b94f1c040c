"""The diagram page for curved space: the Poincaré disk, the Klein disk or the globe, centred on the viewer."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.geometry.tiling import Tiling
from sandbox.render.bend.sampling import grid_points
from sandbox.render.diagram.colors import CAMERA, DARK, MUTED, PLAYER, SHAPE_COLORS
from sandbox.render.diagram.labels import LabelPlacer
from sandbox.render.diagram.page import DiagramPlane, Page, anchored_plane, format_bend_amount
from sandbox.render.diagram.shapes import GROUND, SCENERY, ZONE, ObjectShapes, subdivide_rectangles, subdivide_triangles
from sandbox.render.frame import Frame
from sandbox.render.geometry.instances import COLOR
from sandbox.render.overlay.canvas import Canvas, Rect, Rgba, rgba, scale_alpha
from sandbox.render.overlay.scene_overlay import draw_hover_marker, format_metres
from sandbox.render.overlay.trails import draw_diagram_trails
from sandbox.util.types import FloatArray, Point, Triple

_PATH = rgba("#e08a1e")

_KIND_COLORS = np.array(list(SHAPE_COLORS.values()))
_DISK, _GROUND = rgba("#ffffff"), rgba("#f1f6e8")
_MARGIN = 20  # points
_EDGES_RADIUS = 3.6  # radii beyond the central tile
_MAX_TILES = 260
_FAR_SIDE_OPACITY = 0.3  # of the back of the globe
_CONE_LENGTH = 0.9  # radii
_HEADING_HALF_ANGLE = 0.6  # rad; from outside, the cone only shows the explorer's heading
_LARGE_PROP_RADIUS = 0.55  # radii; a larger prop gets a larger dot
_MAX_PROP_HEIGHT = 0.15  # radii from the plane, within which props are shown
_NOTES_HEIGHT, _NOTE_PITCH = 66, 19  # points, under the map; the height allows for three lines
_MIN_NOTE_SIZE = 10  # points; a note that would be smaller is wrapped
_EXAMPLE_RADIUS = 20.0  # m, of the circle that the notes compare with a flat one


class MapFigure:
    """Draws the map of curved space's ground or play plane, with the tiling, the level and the view."""

    def __init__(self, canvas: Canvas, frame: Frame, space: CurvedSpace, shapes: ObjectShapes, rect: Rect) -> None:
        self._canvas, self._frame, self._space, self._shapes, self.rect = canvas, frame, space, shapes, rect
        self.labels, self._radius = LabelPlacer(canvas, rect), max(min(rect.width, rect.height) / 2 - _MARGIN, 4)
        self._centre, explorer_view = np.array(rect.centre), frame.explorer_view
        self.axes = (0, 2) if explorer_view or frame.level.layout.on_floor else (0, 1)
        self._bend_state = frame.bend_state.with_motion(
            explorer_view.level_to_foot if explorer_view else np.eye(4), from_inside=True
        )
        self.klein = frame.level.params.space.klein and space.sign < 0
        # As the space flattens, the map keeps its scale at the centre, and its rim moves out.
        self._full_radius = (frame.bend_state.full_space or space).radius
        self._scale = self._radius * space.radius / self._full_radius

    def draw(self, marker: Triple | None) -> None:
        canvas, frame = self._canvas, self._frame
        canvas.clip_to(self.rect)
        angles = np.linspace(0, math.tau, 97)
        rim = self._centre + np.column_stack([np.cos(angles), np.sin(angles)]) * min(self._scale, 4000)
        canvas.fan(self._centre, rim, _GROUND if self.axes[1] == 2 else _DISK)
        self._draw_tiling()
        if not frame.explorer_view or frame.explorer_view.viewpoint.origin_transform is not None:
            self._draw_level()
            self._draw_props()
            draw_diagram_trails(canvas, frame, lambda flat, _faint: self.to_page(self._flat_to_space(flat)))
        canvas.line(rim, 1.6, DARK)
        if frame.explorer_view:
            self._draw_line(
                frame.explorer_view.viewpoint.trail @ frame.explorer_view.to_foot.T, 2.2, _PATH, through_foot=True
            )
        if not frame.is_panorama:
            self._draw_view_cone()
        self._draw_markers(marker)

    def to_page(self, points: FloatArray) -> FloatArray:
        """Project points of the space onto the mapped plane, and convert them to page coordinates."""
        uv, w = points[..., self.axes] / self._space.radius, points[..., 3:]
        if self._space.sign > 0:
            uv = uv / np.maximum(np.hypot(w, np.linalg.norm(uv, axis=-1, keepdims=True)), 1e-9)
        else:
            klein = uv / w
            uv = klein if self.klein else klein / (1 + np.sqrt((1 - (klein**2).sum(-1, keepdims=True)).clip(0)))
        return np.asarray(self._centre + uv * (self._scale, -self._scale))

    def flat_point_at(self, point: Point) -> FloatArray | None:
        """Find the anchor-relative flat position that is drawn at a page point, or None if there is none."""
        uv = (np.array(point) - self._centre) / (self._scale, -self._scale)
        if (square := float(uv @ uv)) >= 1 or not self.rect.contains(point):
            return None
        space_point = np.zeros(4)
        if self._space.sign > 0:
            space_point[3] = math.sqrt(1 - square)
        else:
            uv, space_point[3] = (uv, 1) if self.klein else (2 * uv, 1 + square)
        space_point[list(self.axes)] = uv * self._space.radius
        space_point /= math.sqrt(space_point**2 @ self._space.metric)
        return self._space.to_flat(self._space.inverse(np.array(self._bend_state.uniforms["motion"])) @ space_point)

    def _flat_to_space(self, flat: FloatArray) -> FloatArray:
        bent, shown = self._bend_state.estimate(flat)
        return np.where(shown[..., None], self._space.from_conformal(bent), np.nan)

    def _plane_to_space(self, uv: FloatArray) -> FloatArray:
        flat = np.zeros((*uv.shape[:-1], 3))
        flat[..., self.axes] = uv
        return self._flat_to_space(flat)

    def _draw_line(self, points: FloatArray, width: float, color: Rgba, *, through_foot: bool = False) -> None:
        if through_foot:
            points = np.vstack([points, (0, 0, 0, 1)])
        page, in_front = self.to_page(points), (points[..., :-1, 3] + points[..., 1:, 3] > 0).ravel()
        starts, ends = page[..., :-1, :].reshape(-1, 2), page[..., 1:, :].reshape(-1, 2)
        self._canvas.segments(starts[~in_front], ends[~in_front], width, scale_alpha(color, _FAR_SIDE_OPACITY))
        self._canvas.segments(starts[in_front], ends[in_front], width, color)

    def _draw_tiling(self) -> None:
        frame, space, placement = self._frame, self._space, self._frame.environment.tiling_placement
        if placement and (space.sign < 0 or frame.level.params.tiling.show):
            motion = (
                space.inverse(frame.explorer_view.foot_to_map) @ placement.isometry
                if frame.explorer_view
                else placement.isometry
            )
            for lines in _tiling_edges(placement.tiling):
                self._draw_line(lines * ((space.radius,) * 3 + (1,)) @ motion.T, 1, scale_alpha(MUTED, 0.55))
            return
        # With no tiling, draw the level's own grid, with a line every 30° of the sphere.
        step = self._full_radius * math.pi / 6
        coarse, fine = np.arange(-6, 7) * step, np.linspace(-6, 6, 73) * step
        shift = frame.anchor[list(self.axes)] % step
        for side in (0, 1):
            lines = grid_points(coarse - shift[side], fine)[..., :: 1 - 2 * side]
            self._draw_line(self._plane_to_space(lines), 1, scale_alpha(MUTED, 0.4))

    def _draw_level(self) -> None:
        frame, layout = self._frame, self._frame.level.layout
        low, high = frame.draw_range.to_box(np.full(3, -1e4), np.full(3, 1e4))
        low, high = np.maximum(low, -5 * self._space.radius), np.minimum(high, 5 * self._space.radius)
        if frame.explorer_view and self._space.sign < 0:  # one lap, as in the scene
            low[0], high[0] = np.clip((low[0], high[0]), *(np.array([-1, 1]) * layout.half_sizes[0] - frame.anchor[0]))
        boxes, kinds, indices = self._shapes.boxes(frame.snapshot, frame.anchor, low, high)
        on_play_plane = self.axes == layout.axes[:2]
        filled = np.flatnonzero((kinds != ZONE) & ~(on_play_plane & self._shapes.is_polygonal(indices)))
        filled = filled[np.argsort(kinds[filled] != SCENERY, kind="stable")]
        quads, rows = subdivide_rectangles(boxes[filled].clip(low, high)[..., self.axes], self._space.radius / 6)
        triangles = subdivide_triangles(
            subdivide_triangles(self._shapes.triangles(frame.anchor, low, high)[..., self.axes])
        )[: None if on_play_plane else 0]
        points = self._plane_to_space(np.concatenate([quads, triangles[:, (0, 1, 2, 2)]]))
        colors = _KIND_COLORS[np.append(kinds[filled][rows], [GROUND] * len(triangles)).astype(np.int64)]
        in_front = points[..., 3].sum(1) > 0
        self._canvas.quads(self.to_page(points[~in_front]), colors[~in_front] * (1, 1, 1, _FAR_SIDE_OPACITY))
        self._canvas.quads(
            self.to_page(points[in_front]), colors[in_front], antialiased=frame.level.params.render.antialias
        )

    def _draw_props(self) -> None:
        if not self._frame.level.layout.props:
            return
        draw_list = self._frame.opaque[2]
        if draw_list.bounding_spheres is None:
            return
        points = draw_list.bounding_spheres[:, :4]
        if self._frame.explorer_view:
            points = points @ self._space.inverse(self._frame.explorer_view.foot_to_map).T
        near_plane = np.abs(points[:, 3 - sum(self.axes)]) < _MAX_PROP_HEIGHT * self._full_radius
        colors = np.column_stack(
            [draw_list.instances[:, COLOR] * 0.9, np.where(points[:, 3] > 0, 1, _FAR_SIDE_OPACITY)]
        )
        large = draw_list.bounding_spheres[:, 4] > _LARGE_PROP_RADIUS * self._full_radius
        self._canvas.dots(self.to_page(points[near_plane & ~large]), 2.4, colors[near_plane & ~large])
        self._canvas.dots(self.to_page(points[near_plane & large]), 4.6, colors[near_plane & large] * (0, 0, 0, 0.7))
        self._canvas.dots(self.to_page(points[near_plane & large]), 3.4, colors[near_plane & large])

    def _draw_view_cone(self) -> None:
        frame, space, camera = self._frame, self._space, self._frame.camera
        if frame.explorer_view:
            half_angle = math.atan(camera.half_size[0]) if frame.explorer_view.inside else _HEADING_HALF_ANGLE
            angles = frame.explorer_view.viewpoint.heading + np.linspace(-half_angle, half_angle, 17)
            radius = _CONE_LENGTH * self._full_radius
            rim = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles), 0 * angles]) * space.sin(radius)
            rim[:, 3] = space.cos(radius)
            page = self.to_page(rim)
            self._canvas.fan(self._centre, page, scale_alpha(CAMERA, 0.2))
            self._canvas.line([page[0], self._centre, page[-1]], 1.2, scale_alpha(CAMERA, 0.75))
        elif not camera.orthographic:  # draw where the frustum meets the plane
            corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * camera.half_size
            edge = np.linspace(corners[:-1], corners[1:], 13, axis=1)
            rays, normal_axis = camera.forward + edge @ (camera.right, camera.up), 3 - sum(self.axes)
            lengths = -camera.eye[normal_axis] / np.where(rays[..., normal_axis], rays[..., normal_axis], 1e-9)
            bent = camera.eye + rays * np.where(lengths > 0, lengths, np.nan)[..., None]
            bent[space.curvature * (bent**2).sum(-1) <= -4] = np.nan
            self._draw_line(space.from_conformal(bent), 1.4, scale_alpha(CAMERA, 0.8))

    def _draw_markers(self, marker: Triple | None) -> None:
        frame, canvas = self._frame, self._canvas
        if frame.explorer_view:
            canvas.dots(self._centre, 6.8, _DISK)
            canvas.dots(self._centre, 5, CAMERA)
            self.labels.reserve(self._centre, 7)
            if frame.explorer_view.viewpoint.origin_transform is None:
                return
        flat = np.vstack([frame.level.layout.to_3d(frame.snapshot.player.at), *([marker] if marker else [])])
        points = self._flat_to_space(frame.bend_state.relative_to_anchor(flat, frame.anchor))
        if np.isfinite(position := self.to_page(points[0])).all():
            opacity = 1 if points[0, 3] > 0 else 0.45
            canvas.dots(position, 6.3, scale_alpha(_DISK, opacity))
            canvas.dots(position, 4.6, scale_alpha(PLAYER, opacity))
            if frame.explorer_view:
                self.labels.add(position, "player", scale_alpha(PLAYER, opacity))
        draw_hover_marker(canvas, self.to_page(points[1:]))


@lru_cache(maxsize=4)
def _tiling_edges(tiling: Tiling) -> list[FloatArray]:
    """Return each edge of the tiling once, as a polyline: near edges with many points, and the rest with few."""
    space = tiling.space
    isometries = tiling.patch(math.tau if tiling.sign > 0 else tiling.circumradius + _EDGES_RADIUS).isometries
    isometries = isometries[np.argsort(space.distance(isometries[..., 3]), kind="stable")[:_MAX_TILES]]
    sides = (isometries[:, None] @ tiling.edge_rotations).reshape(-1, 4, 4)
    midpoints = sides @ tiling.point(tiling.inradius, 0)
    cosines = midpoints * space.metric @ midpoints.T
    sides = sides[(np.abs(cosines - 1) < 1e-3).argmax(1) == np.arange(len(sides))]
    near = (space.distance(sides @ tiling.point(tiling.inradius, 0)) < tiling.circumradius + 1.6) | (tiling.sign > 0)
    half_length = float(
        space.distance(space.translation((-tiling.inradius, 0, 0)) @ tiling.point(tiling.circumradius, 0.5))
    )
    lines = []
    for selected, count in ((near, 13), (~near, 4)):
        along = np.linspace(-half_length, half_length, count)
        edge = (
            np.column_stack([0 * along, 0 * along, space.sin(along), space.cos(along)])
            @ space.translation((tiling.inradius, 0, 0)).T
        )
        lines.append(np.einsum("tij,pj->tpi", sides[selected], edge))
    return lines


class MapPage(Page):
    """The page for curved space: its map, notes on its geometry, and the viewer's position."""

    def __init__(
        self, canvas: Canvas, frame: Frame, space: CurvedSpace, shapes: ObjectShapes, pane: Rect, marker: Triple | None
    ) -> None:
        legend = {"explorer": CAMERA, "path": _PATH} if frame.explorer_view else {}
        legend |= {"props": SHAPE_COLORS["ground"]} if frame.explorer_view and frame.level.layout.props else {}
        legend |= {"player": PLAYER, "in view": scale_alpha(CAMERA, 0.3)} | (
            {} if frame.explorer_view else SHAPE_COLORS
        )
        super().__init__(canvas, frame, pane, marker, legend)
        self._frame, self._space = frame, space
        self._note_lines = self._lay_out_notes() if self._is_large and frame.bend_state.amount else []
        notes_height = _NOTES_HEIGHT * self._is_large + _NOTE_PITCH * max(len(self._note_lines) - 3, 0)
        figure_rect = self._body._replace(bottom=self._body.bottom - notes_height)
        self.figures = [MapFigure(canvas, frame, space, shapes, figure_rect)]

    @property
    def title(self) -> str:
        return (
            "The globe" if self._space.sign > 0 else "The Klein disk" if self.figures[0].klein else "The Poincaré disk"
        )

    def draw(self) -> None:
        frame, bend_state = self._frame, self._frame.bend_state
        self.figures[0].draw(self._marker)
        placement = frame.environment.tiling_placement
        plane = "ground" if frame.explorer_view or frame.level.layout.on_floor else "plane of play"
        tiles = (
            f", tiled {{{placement.tiling.p}, {placement.tiling.q}}}"
            if placement and frame.level.params.tiling.show
            else ""
        )
        self._draw_heading(
            self.title, f"{bend_state.bend.name}: the {plane}{tiles}{format_bend_amount(bend_state.amount)}"
        )
        if self._is_large:
            for row, (text, size) in enumerate(self._note_lines):
                self._canvas.text((self._left, self.figures[0].rect.bottom + 10 + _NOTE_PITCH * row), text, size, MUTED)
            self._draw_divider(self._footer_top)
            self._draw_text(self._footer_top + 20, self.position_text(), 13, DARK, bold=True)
            self._draw_legend()

    def position_text(self) -> str:
        if not self._frame.explorer_view:
            x, y = self._frame.snapshot.player.at
            return f"The player is at [{format_metres(x)}, {format_metres(y)}]"
        explorer = self._frame.explorer_view.viewpoint
        distance = f"{format_metres(explorer.from_start)} m" if math.isfinite(explorer.from_start) else "very far"
        height_text = (
            f", {format_metres(explorer.height)} m up" if self._frame.level.params.explorer.mode == "fly" else ""
        )
        return f"{format_metres(explorer.walked)} m gone, {distance} from the start{height_text}"

    def drag_plane_at(self, _point: Point) -> DiagramPlane | None:
        """Return the plane in which a drag moves."""
        return anchored_plane(self._frame.anchor, self.figures[0].axes, self.figures[0].flat_point_at)

    def flat_point_at(self, point: Point) -> Triple | None:
        """Return the level position under a page point."""
        frame, found = self._frame, self.figures[0].flat_point_at(point)
        if found is None or (frame.explorer_view and frame.explorer_view.viewpoint.origin_transform is None):
            return None
        return frame.to_level_position(found)

    def _lay_out_notes(self) -> list[tuple[str, int]]:
        """Return each line and its size in points."""
        canvas, width, notes = self._canvas, self._text_width, self._notes()
        sizes = [min(12, int(12 * width / canvas.text_width(note, 12))) for note in notes]
        if min(sizes) >= _MIN_NOTE_SIZE:
            return [
                (line, size)
                for note, size in zip(notes, sizes, strict=True)
                for line in canvas.wrapped(note, size, width)
            ]
        return [(line, 12) for note in notes for line in canvas.wrapped(note, 12, width)]

    def _notes(self) -> list[str]:
        space = self._space
        radius = min(_EXAMPLE_RADIUS, float(f"{2.5 * space.radius:.1g}"))
        curved, flat = format_metres(math.tau * abs(space.sin(radius)), 0), format_metres(math.tau * radius, 0)
        remark = (
            f"Straight on, {format_metres(math.tau * space.radius)} m brings you home."
            if space.sign > 0
            else "The rim is infinitely far away."
        )
        return [
            f"The radius is {format_metres(space.radius)} m. {remark}",
            f"A circle of radius {radius:g} m is {curved} m round; a flat one is {flat} m.",
            *["The far side is drawn faint."] * (space.sign > 0),
        ]

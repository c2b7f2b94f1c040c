"""The map of a curved space's plane, about the viewer: the Poincaré or Klein disk, or the globe."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from sandbox.level.space import Space
from sandbox.level.tiling import Tiling
from sandbox.render.canvas import Canvas, Ink, Rect, faded, ink
from sandbox.render.diagram.colors import INK, PLAYER, SIGHT, SOFT
from sandbox.render.diagram.grid_figure import SHAPE_COLORS
from sandbox.render.diagram.labels import Labels
from sandbox.render.diagram.shapes import GROUND, SCENERY, ZONE, Shapes, in_pieces, quartered
from sandbox.render.frame import Frame
from sandbox.render.instances import COLOR
from sandbox.render.overlay import mark
from sandbox.render.sampling import grid
from sandbox.render.trails import chart_trails
from sandbox.state import Floats, Point, Triple

PATH = ink("#e08a1e")

_COLORS = np.array(list(SHAPE_COLORS.values()))
_DISK, _GROUND = ink("#ffffff"), ink("#f1f6e8")
_MARGIN = 20  # points
_EDGES_REACH = 3.6  # radii beyond the central tile
_MOST_TILES = 260
_FAR_SIDE = 0.3  # how strongly the back of the globe shows
_CONE = 0.9  # radii
_FACING = 0.6  # rad either side; from outside, the cone only says which way the explorer faces
_LANDMARK = 0.55  # radii; a larger prop gets a larger dot
_LOW_PROPS = 0.15  # radii from the plane, within which props are shown


class MapFigure:
    def __init__(self, canvas: Canvas, frame: Frame, space: Space, shapes: Shapes, rect: Rect) -> None:
        self._canvas, self._frame, self._space, self._shapes, self.rect = canvas, frame, space, shapes, rect
        self.labels, self._radius = Labels(canvas, rect), max(min(rect.width, rect.height) / 2 - _MARGIN, 4)
        self._centre, outing = np.array(rect.centre), frame.outing
        self.axes = (0, 2) if outing or frame.level.layout.on_floor else (0, 1)
        self._bending = frame.bending.moved(outing.level_to_foot if outing else np.eye(4), from_inside=True)
        self.klein = frame.level.params.space.klein and space.sign < 0
        # While the space comes flat, the map keeps its scale at the middle, and its rim moves out.
        self._full_radius = (frame.bending.full_space or space).radius
        self._scale = self._radius * space.radius / self._full_radius

    def draw(self, marker: Triple | None) -> None:
        canvas, frame = self._canvas, self._frame
        canvas.within(self.rect)
        turns = np.linspace(0, math.tau, 97)
        rim = self._centre + np.column_stack([np.cos(turns), np.sin(turns)]) * min(self._scale, 4000)
        canvas.fan(self._centre, rim, _GROUND if self.axes[1] == 2 else _DISK)
        self._tiling()
        if not frame.outing or frame.outing.viewpoint.home is not None:
            self._level()
            self._props()
            chart_trails(canvas, frame, lambda flat, _faint: self.to_page(self._in_space(flat)))
        canvas.line(rim, 1.6, INK)
        if frame.outing:
            self._line(frame.outing.viewpoint.trail @ frame.outing.to_foot.T, 2.2, PATH, through_foot=True)
        if not frame.all_round:
            self._view_cone()
        self._people(marker)

    def to_page(self, points: Floats) -> Floats:
        """From points of the space, which are first dropped square onto the plane."""
        across, w = points[..., self.axes] / self._space.radius, points[..., 3:]
        if self._space.sign > 0:
            across = across / np.maximum(np.hypot(w, np.linalg.norm(across, axis=-1, keepdims=True)), 1e-9)
        else:
            klein = across / w
            across = klein if self.klein else klein / (1 + np.sqrt((1 - (klein**2).sum(-1, keepdims=True)).clip(0)))
        return np.asarray(self._centre + across * (self._scale, -self._scale))

    def flat_point_at(self, point: Point) -> Floats | None:
        """From the anchor, the point of the plane that is drawn under the pointer."""
        across = (np.array(point) - self._centre) / (self._scale, -self._scale)
        if (square := float(across @ across)) >= 1 or not self.rect.holds(point):
            return None
        found = np.zeros(4)
        if self._space.sign > 0:
            found[3] = math.sqrt(1 - square)
        else:
            across, found[3] = (across, 1) if self.klein else (2 * across, 1 + square)
        found[list(self.axes)] = across * self._space.radius
        found /= math.sqrt(found**2 @ self._space.metric)
        return self._space.flat(self._space.inverse(np.array(self._bending.uniforms["motion"])) @ found)

    def _in_space(self, flat: Floats) -> Floats:
        answers = self._bending.ask(flat)
        return np.where(answers.shown[..., None], self._space.unmapped(answers.bent), np.nan)

    def _on_plane(self, across: Floats) -> Floats:
        flat = np.zeros((*across.shape[:-1], 3))
        flat[..., self.axes] = across
        return self._in_space(flat)

    def _line(self, points: Floats, width: float, color: Ink, *, through_foot: bool = False) -> None:
        if through_foot:
            points = np.vstack([points, (0, 0, 0, 1)])
        page, in_front = self.to_page(points), (points[..., :-1, 3] + points[..., 1:, 3] > 0).ravel()
        starts, ends = page[..., :-1, :].reshape(-1, 2), page[..., 1:, :].reshape(-1, 2)
        self._canvas.segments(starts[~in_front], ends[~in_front], width, faded(color, _FAR_SIDE))
        self._canvas.segments(starts[in_front], ends[in_front], width, color)

    def _tiling(self) -> None:
        frame, space, where = self._frame, self._space, self._frame.surround.tiled
        if where and (space.sign < 0 or frame.level.params.tiling.show):
            motion = space.inverse(frame.outing.framing) @ where.motion if frame.outing else where.motion
            for lines in _edges(where.tiling):
                self._line(lines * ((space.radius,) * 3 + (1,)) @ motion.T, 1, faded(SOFT, 0.55))
            return
        # The level's own grid, at each 30° of the sphere.
        step = self._full_radius * math.pi / 6
        stops, fine = np.arange(-6, 7) * step, np.linspace(-6, 6, 73) * step
        shift = frame.anchor[list(self.axes)] % step
        for side in (0, 1):
            lines = grid(stops - shift[side], fine)[..., :: 1 - 2 * side]
            self._line(self._on_plane(lines), 1, faded(SOFT, 0.4))

    def _level(self) -> None:
        frame, layout = self._frame, self._frame.level.layout
        low, high = frame.window.round(np.full(3, -1e4), np.full(3, 1e4))
        low, high = np.maximum(low, -5 * self._space.radius), np.minimum(high, 5 * self._space.radius)
        if frame.outing and self._space.sign < 0:  # one lap, as in the scene
            low[0], high[0] = np.clip((low[0], high[0]), *(np.array([-1, 1]) * layout.half_sizes[0] - frame.anchor[0]))
        boxes, kinds, numbers = self._shapes.boxes(frame.snapshot, frame.anchor, low, high)
        in_play = self.axes == layout.axes[:2]
        filled = np.flatnonzero((kinds != ZONE) & ~(in_play & self._shapes.is_outlined(numbers)))
        filled = filled[np.argsort(kinds[filled] != SCENERY, kind="stable")]
        quads, rows = in_pieces(boxes[filled].clip(low, high)[..., self.axes], self._space.radius / 6)
        land = quartered(quartered(self._shapes.triangles(frame.anchor, low, high)[..., self.axes]))[
            : None if in_play else 0
        ]
        points = self._on_plane(np.concatenate([quads, land[:, (0, 1, 2, 2)]]))
        colors = _COLORS[np.append(kinds[filled][rows], [GROUND] * len(land)).astype(np.int64)]
        in_front = points[..., 3].sum(1) > 0
        self._canvas.quads(self.to_page(points[~in_front]), colors[~in_front] * (1, 1, 1, _FAR_SIDE))
        self._canvas.quads(
            self.to_page(points[in_front]), colors[in_front], smoothed=frame.level.params.render.antialias
        )

    def _props(self) -> None:
        if not self._frame.level.layout.props:
            return
        staged = self._frame.actors[2]
        if staged.balls is None:
            return
        points = staged.balls[:, :4]
        if self._frame.outing:
            points = points @ self._space.inverse(self._frame.outing.framing).T
        low = np.abs(points[:, 3 - sum(self.axes)]) < _LOW_PROPS * self._full_radius
        colors = np.column_stack([staged.instances[:, COLOR] * 0.9, np.where(points[:, 3] > 0, 1, _FAR_SIDE)])
        tall = staged.balls[:, 4] > _LANDMARK * self._full_radius
        self._canvas.dots(self.to_page(points[low & ~tall]), 2.4, colors[low & ~tall])
        self._canvas.dots(self.to_page(points[low & tall]), 4.6, colors[low & tall] * (0, 0, 0, 0.7))
        self._canvas.dots(self.to_page(points[low & tall]), 3.4, colors[low & tall])

    def _view_cone(self) -> None:
        frame, space, camera = self._frame, self._space, self._frame.camera
        if frame.outing:
            half = math.atan(camera.spread[0]) if frame.outing.inside else _FACING
            turns = frame.outing.viewpoint.heading + np.linspace(-half, half, 17)
            reach = _CONE * self._full_radius
            rim = np.column_stack([np.sin(turns), 0 * turns, np.cos(turns), 0 * turns]) * space.sin(reach)
            rim[:, 3] = space.cos(reach)
            page = self.to_page(rim)
            self._canvas.fan(self._centre, page, faded(SIGHT, 0.2))
            self._canvas.line([page[0], self._centre, page[-1]], 1.2, faded(SIGHT, 0.75))
        elif not camera.parallel:  # the edge of the picture, where it meets the plane
            corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * camera.spread
            edge = np.linspace(corners[:-1], corners[1:], 13, axis=1)
            rays, across = camera.forward + edge @ (camera.right, camera.up), 3 - sum(self.axes)
            lengths = -camera.eye[across] / np.where(rays[..., across], rays[..., across], 1e-9)
            bent = camera.eye + rays * np.where(lengths > 0, lengths, np.nan)[..., None]
            bent[space.curvature * (bent**2).sum(-1) <= -4] = np.nan
            self._line(space.unmapped(bent), 1.4, faded(SIGHT, 0.8))

    def _people(self, marker: Triple | None) -> None:
        frame, canvas = self._frame, self._canvas
        if frame.outing:
            canvas.dots(self._centre, 6.8, _DISK)
            canvas.dots(self._centre, 5, SIGHT)
            self.labels.keep_clear(self._centre, 7)
            if frame.outing.viewpoint.home is None:
                return
        flat = np.vstack([frame.level.layout.in_space(frame.snapshot.player.at), *([marker] if marker else [])])
        points = self._in_space(frame.bending.from_anchor(flat, frame.anchor))
        if np.isfinite(at := self.to_page(points[0])).all():
            strength = 1 if points[0, 3] > 0 else 0.45
            canvas.dots(at, 6.3, faded(_DISK, strength))
            canvas.dots(at, 4.6, faded(PLAYER, strength))
            if frame.outing:
                self.labels.add(at, "player", faded(PLAYER, strength))
        mark(canvas, self.to_page(points[1:]))


@lru_cache(maxsize=4)
def _edges(tiling: Tiling) -> list[Floats]:
    """Each edge once, as points along it: the near ones finely, and the rest with fewer."""
    space = tiling.space
    motions = tiling.tiles(math.tau if tiling.sign > 0 else tiling.to_corner + _EDGES_REACH).motions
    motions = motions[np.argsort(space.distance(motions[..., 3]), kind="stable")[:_MOST_TILES]]
    sides = (motions[:, None] @ tiling.turns).reshape(-1, 4, 4)
    middles = sides @ tiling.point(tiling.to_edge, 0)
    cosines = middles * space.metric @ middles.T
    sides = sides[(np.abs(cosines - 1) < 1e-3).argmax(1) == np.arange(len(sides))]
    near = (space.distance(sides @ tiling.point(tiling.to_edge, 0)) < tiling.to_corner + 1.6) | (tiling.sign > 0)
    half = float(space.distance(space.shift((-tiling.to_edge, 0, 0)) @ tiling.point(tiling.to_corner, 0.5)))
    lines = []
    for chosen, count in ((near, 13), (~near, 4)):
        along = np.linspace(-half, half, count)
        edge = (
            np.column_stack([0 * along, 0 * along, space.sin(along), space.cos(along)])
            @ space.shift((tiling.to_edge, 0, 0)).T
        )
        lines.append(np.einsum("tij,pj->tpi", sides[chosen], edge))
    return lines

"""Finds the cell under the pointer, on the face of a layer that the camera sees."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product

import numpy as np

from sandbox.app.editor.tiles.strokes import Sample
from sandbox.app.edits.tiles.layers import Layer
from sandbox.app.viewport import Viewport
from sandbox.level.level_data import LevelData
from sandbox.level.objects.builtin import Platform
from sandbox.render.frame import Frame
from sandbox.render.inverse_bend import PlayPlane
from sandbox.util.types import Cell, FloatArray, Point

_STENCIL = np.array([(0, 0), (1, 0), (0, 1)]) * 0.02  # m
_MAX_ERROR = 2.0  # points between the pointer and the nearest point of the layer
_MIN_SCALE = 1.0  # points per metre; nearer the horizon than this, a point of movement would cross many cells
_SEARCH_ROUNDS = 8  # of Newton's method, each of which travels a limited distance
_OVERHANG = 0.15  # m that a tile's model, such as its grass, can stick out of its cell
_SAME_DISTANCE = 1.0  # m; of two parts of a layer this close, such as a spiral's turns, the one with a tile counts
_GROUND = Platform(at=(0, 0), size=(1, 1))


def layer_slab(layer: Layer, layout: LevelData) -> tuple[float, float]:
    """Return the offsets from the play plane of a layer's front, or on a floor level its top, and of its back."""
    keys = layer.definition
    flat = keys.art and keys.tileset is not None
    if layout.on_floor:
        height = keys.height or (0 if flat else min(keys.size, 1) if keys.art else _GROUND.natural_height)
        middle = height / 2 if keys.y is None else keys.y
        return middle + height / 2, middle - height / 2
    depth = keys.depth or (0 if flat else min(keys.size, 1) if keys.art else _GROUND.natural_depth)
    return keys.z - depth / 2, keys.z + depth / 2


def visible_face(layer: Layer, layout: LevelData, frame: Frame | None) -> float:
    """Return the offset from the play plane of the layer's face that is nearer the camera."""
    front, back = layer_slab(layer, layout)
    if frame is None or frame.camera.orthographic or layout.on_floor or front == back:
        return front
    bent = PlayPlane(frame, np.reshape((front, back), (2, 1, 1))).bend_points([[frame.snapshot.focus]] * 2)[:, 0]
    to_front, to_back = np.linalg.norm(bent - frame.camera.eye, axis=1).tolist()
    return back if to_back < to_front - (back - front) / 4 else front


class CellProjector:
    """A `DragProjector` onto a layer's visible face, which also gives the pointer's place in cells."""

    def __init__(
        self, viewport: Viewport, layout: LevelData, layer: Layer, pixel: Point, surface: FloatArray | None
    ) -> None:
        """`surface` is the point that is drawn at the pixel, if any."""
        renderer = viewport.renderer
        self._viewport, self._layout, self.layer, self.grid = viewport, layout, layer, layer.grid(layout.periods)
        self._pane_index = renderer.pane_index_at(pixel)
        self.axes: tuple[int, ...] = layout.axes[:2]
        self.offset = visible_face(layer, layout, renderer.frame)
        self._point = self._shift = self._scroll = np.zeros(2)  # m, cells, and points
        self._last_screen: FloatArray | None = None  # of `_point`, when it was found
        low, high = sorted(layer_slab(layer, layout))
        in_layer = surface is not None and low - _OVERHANG <= surface[layout.axes[2]] <= high + _OVERHANG
        self._pixel, self._surface = pixel, None if surface is None else np.array(layout.to_2d(surface))
        self._surface_in_layer = in_layer and not viewport.side_view  # whose picks carry no depth
        first = self._locate_first()
        self.on_layer = first is not None
        self.first = self.last = first or Sample(np.zeros(2), np.zeros(2), np.eye(2))
        self.start = layout.to_3d(self._point, self.offset)

    def project(self, pixel: Point) -> FloatArray:
        """Follow the pointer. While it is off the layer, as above the horizon, `last` stays as it is."""
        if self._last_screen is not None and np.isfinite(now := self.to_screen(self._point[None])[0]).all():
            self._scroll = self._scroll + self._last_screen - now  # a pan moves the pointer over the level too
            self._last_screen = now
        self.last = self._locate(pixel, self._point) or self.last
        return self._layout.to_3d(self._point, self.offset)

    def drawn_cell(self) -> Cell | None:
        """Return the cell of the tile that is drawn at the first pixel, whichever of its sides that shows."""
        under = self.first.cell if self.on_layer and self.layer.tile_at(self.grid.wrap(self.first.cell)) else None
        if self._surface is None or not self._surface_in_layer:
            return under
        point, reach = self._surface, min(_OVERHANG, self.layer.size / 4)
        cells = (
            self.grid.cell_at(point + each)
            for each in sorted(product((0, -reach, reach), repeat=2), key=np.linalg.norm)
        )
        found = next((each for each in cells if self.layer.tile_at(self.grid.wrap(each))), None)
        return self.grid.nearest(found, self.first.cell) if found else under

    def start_on_drawn_tile(self) -> None:
        """Shift every position, so that the first is on the tile that is drawn there."""
        cell = self.drawn_cell()
        if cell is None or cell == self.first.cell or self._surface is None:
            return
        first = self._locate(self._pixel, self._surface) or self.first  # the tile may be on a tower's far side
        cell = self.grid.nearest(cell, first.cell)
        self._shift = np.where(np.equal(cell, first.cell), 0, np.add(cell, 0.5) - first.position)
        self.first = self.last = first._replace(position=first.position + self._shift)
        self.start = self._layout.to_3d(self._point, self.offset)

    def sample_of(self, cell: Cell) -> Sample:
        """Return the sample of a pointer that is at the centre of a cell, in the lap nearest the pointer."""
        centre = np.add(self.grid.nearest(cell, self.first.cell), 0.5)
        screen = self.to_screen(self.grid.to_metres(centre) + _STENCIL)
        return Sample(np.nan_to_num(screen[0], nan=1e6), centre, np.nan_to_num(self._tangents(screen)))

    def _locate_first(self) -> Sample | None:
        """Locate the first pixel. A bend can lay a layer over itself, and then the nearest part counts."""
        focused = self._locate(self._pixel, np.array(self._viewport.view.snapshot.focus))
        if self._surface is None or (focused and not self._surface_in_layer):
            return focused
        point, screen, distance = self._point, self._last_screen, self._distance()
        drawn = self._locate(self._pixel, self._surface)
        if drawn and not (focused and distance < self._distance() - _SAME_DISTANCE):
            return drawn
        self._point, self._last_screen = point, screen
        return focused

    def _distance(self) -> float:
        """Return the metres from the eye to the last point that was located."""
        frame = self._viewport.renderer.frame
        return (
            math.dist(PlayPlane(frame, self.offset).bend_points(self._point[None])[0], frame.camera.eye) if frame else 0
        )

    def _locate(self, pixel: Point, guess: FloatArray) -> Sample | None:
        if (frame := self._viewport.renderer.frame) is None:
            return None
        target, plane, error = np.divide(pixel, self._viewport.density), PlayPlane(frame, self.offset), math.inf
        for _ in range(_SEARCH_ROUNDS):
            guess = plane.invert(target, guess, self._bent_to_screen)
            screen = self.to_screen(guess + _STENCIL)
            before, error = error, math.dist(screen[0], target)
            if not _MAX_ERROR < error < 0.99 * before:
                break
        tangents = self._tangents(screen)
        if not (error <= _MAX_ERROR and np.isfinite(tangents).all()):
            return None
        if np.linalg.svd(tangents, compute_uv=False)[1] < _MIN_SCALE * self.layer.size:
            return None
        self._point, self._last_screen = guess, screen[0]
        return Sample(target + self._scroll, self.grid.to_cells(guess) + self._shift, tangents)

    def _tangents(self, stencil: FloatArray) -> FloatArray:
        return np.asarray((stencil[1:] - stencil[0]).T * self.layer.size / _STENCIL.max())

    def to_screen(self, points: FloatArray) -> FloatArray:
        """Project points of the layer's face to points from the viewport's top left."""
        frame = self._viewport.renderer.frame
        return self._bent_to_screen(PlayPlane(frame, self.offset).bend_points(points)) if frame else points * np.nan

    def _bent_to_screen(self, bent: FloatArray) -> FloatArray:
        panes = self._viewport.renderer.panes
        if self._pane_index >= len(panes):
            return bent[..., :2] * np.nan
        return panes[self._pane_index].project(bent, self._viewport.view.size[1]) / self._viewport.density


def projector_at(viewport: Viewport, layout: LevelData, layer: Layer, pixel: Point) -> CellProjector | None:
    """Return a projector from a pixel onto a layer, or None if the layer's plane is not there."""
    if viewport.renderer.pane_at(pixel) is None:
        return None
    projector = CellProjector(viewport, layout, layer, pixel, _surface_at(viewport, pixel))
    return projector if projector.on_layer else None


def tile_projector_at(
    viewport: Viewport, layout: LevelData, layers: Iterable[Layer], pixel: Point
) -> CellProjector | None:
    """Return a projector that starts on the tile drawn at a pixel, in the first of these layers that has one."""
    if viewport.renderer.pane_at(pixel) is None:
        return None
    surface = _surface_at(viewport, pixel)
    for projector in (CellProjector(viewport, layout, layer, pixel, surface) for layer in layers if layer.rows):
        if projector.drawn_cell():
            projector.start_on_drawn_tile()
            return projector
    return None


def _surface_at(viewport: Viewport, pixel: Point) -> FloatArray | None:
    """Return the flat point that is drawn at a pixel, in the lap round the anchor."""
    pick, frame = viewport.renderer.pick(pixel), viewport.renderer.frame
    if pick is None or pick.is_player or frame is None:
        return None
    point = np.array(pick.position)
    return (
        point if frame.camera.orthographic else frame.bend_state.relative_to_anchor(point, frame.anchor) + frame.anchor
    )

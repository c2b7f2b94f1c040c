"""What the pointer is on, and where it goes in the flat level: through the bend, or over the diagram."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from sandbox.level.level_data import LevelData
from sandbox.render.diagram.page import DiagramPlane
from sandbox.render.inverse_bend import PlayPlane
from sandbox.render.renderer import Renderer
from sandbox.render.scene.editor_chunks import LARGE_LEVEL_OBJECTS
from sandbox.render.view import View
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

_SCENE_PICK_MARGIN = 0.12  # m from an object that still count as on it; a look can stick out a little
_DIAGRAM_PICK_MARGIN = 0.3


class DragProjector(Protocol):
    """Follows the pointer through one drag. Its places are (x, y, z), and go on over the seam without wrapping."""

    start: FloatArray
    axes: tuple[int, ...]  # along which it can move

    def project(self, pixel: Point) -> FloatArray: ...


class SceneProjector:
    def __init__(self, renderer: Renderer, view: View, near: FloatArray, pixel: Point) -> None:
        """In the plane through `near` that lies along the plane of play."""
        self._renderer, self._height, self._layout = renderer, view.size[1], view.level.layout
        self._pane_index = renderer.panes.index(renderer.pane_at(pixel) or renderer.panes[0])
        self.axes: tuple[int, ...] = self._layout.axes[:2]
        self._position, self._offset = np.array(self._layout.to_2d(near)), float(near[self._layout.axes[2]])
        self.start = self.project(pixel)

    def project(self, pixel: Point) -> FloatArray:
        if (frame := self._renderer.frame) and self._pane_index < len(self._renderer.panes):
            on_screen = partial(self._renderer.panes[self._pane_index].project, height=self._height)
            self._position = PlayPlane(frame, self._offset).invert(np.array(pixel), self._position, on_screen)
        return self._layout.to_3d(self._position, self._offset)


class DiagramProjector:
    def __init__(self, sheet: DiagramPlane, view: View, start: FloatArray) -> None:
        self._sheet, self._density, self._periods = sheet, view.density, view.level.layout.periods
        self.axes: tuple[int, ...] = sheet.axes
        self.start = self._position = start

    def project(self, pixel: Point) -> FloatArray:
        if (found := self._sheet.to_level((pixel[0] / self._density, pixel[1] / self._density))) is not None:
            x, y, z = np.where(np.isin(range(3), self.axes), found - self._position, 0)
            self._position = self._position + (wrap(x, self._periods[0]), y, wrap(z, self._periods[1]))
        return self._position


class EditorHit(NamedTuple):
    projector: DragProjector
    object_index: int | None = None  # of the object that is there
    player: bool = False


def hit_test(renderer: Renderer, view: View, pixel: Point) -> EditorHit | None:
    layout = view.level.layout
    if pixel[0] >= view.scene_width:
        point = pixel[0] / view.density, pixel[1] / view.density
        sheet = renderer.page.drag_plane_at(point) if renderer.page else None
        if sheet is None or (start := sheet.to_level(point)) is None:
            return None
        return EditorHit(
            DiagramProjector(sheet, view, start), _object_at(layout, start, sheet.axes, _DIAGRAM_PICK_MARGIN)
        )
    if renderer.pane_at(pixel) is None:
        return None
    pick = renderer.pick(pixel)
    number = pick.object_index if pick and len(layout.objects) <= LARGE_LEVEL_OBJECTS else None
    if pick and number is None and not pick.is_player:
        flat = view.level.params.camera.mode == "side"  # its picks say nothing of depth
        number = _object_at(layout, np.array(pick.position), layout.axes[:2] if flat else (0, 1, 2), _SCENE_PICK_MARGIN)
    if pick and (pick.is_player or number is not None):
        return EditorHit(
            SceneProjector(renderer, view, _unwrap(renderer, view, np.array(pick.position)), pixel),
            number,
            pick.is_player,
        )
    aim = play_plane_projector(renderer, view, pixel)
    return EditorHit(aim, _object_at(layout, aim.start, layout.axes[:2], 0, unseen=True))


def play_plane_projector(renderer: Renderer, view: View, pixel: Point) -> SceneProjector:
    """On the plane of play itself, whatever is before it."""
    layout, pick = view.level.layout, renderer.pick(pixel)
    near = layout.to_3d(layout.to_2d(pick.position) if pick else view.snapshot.focus)
    return SceneProjector(renderer, view, _unwrap(renderer, view, near), pixel)


def _unwrap(renderer: Renderer, view: View, at: FloatArray) -> FloatArray:
    frame = renderer.frame
    return at if frame is None else frame.bend_state.relative_to_anchor(at, frame.anchor) + frame.anchor


def offsets_to(layout: LevelData, at: FloatArray) -> FloatArray:
    """From the middle of each object to a place, by the short way round a loop."""
    away = at - layout.to_3d(_centres(layout), layout.object_table["offset"])
    away[:, 0], away[:, 2] = wrap(away[:, 0], layout.periods[0]), wrap(away[:, 2], layout.periods[1])
    return away


def _centres(layout: LevelData) -> FloatArray:
    return np.asarray(layout.object_table["at"] + (layout.local_boxes[:, :2] + layout.local_boxes[:, 2:]) / 2)


def _object_at(
    layout: LevelData, at: FloatArray, axes: tuple[int, ...], slack: float, *, unseen: bool = False
) -> int | None:
    """The smallest that holds a place, as seen along `axes`; a zone only if there is nothing else."""
    facts, away = layout.object_table, offsets_to(layout, at)
    inside = (np.abs(away) <= layout.sizes_3d / 2 + slack)[:, axes].all(1) & (
        facts["zone"] | facts["hidden"] | (not unseen)
    )
    found = np.flatnonzero(inside)
    for number in found[np.lexsort((layout.sizes_3d[found][:, axes].prod(1), facts["zone"][found]))].tolist():
        thing = layout.objects[number]
        point = shapely.Point(layout.to_2d(away[number]) + _centres(layout)[number])
        if (
            thing.is_axis_aligned
            or not set(layout.axes[:2]) <= set(axes)
            or shapely.Polygon(thing.outline() + thing.at).distance(point) <= slack
        ):
            return int(number)
    return None

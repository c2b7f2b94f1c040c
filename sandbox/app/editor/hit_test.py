"""Finds what is under the cursor, and maps the cursor to the flat level through the bend or the diagram."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from sandbox.app.editor.visibility import Mask, ObjectMasks
from sandbox.level.level_data import LevelData
from sandbox.render.diagram.page import DiagramPlane
from sandbox.render.inverse_bend import PlayPlane
from sandbox.render.renderer import Renderer
from sandbox.render.scene.editor_chunks import LARGE_LEVEL_OBJECTS
from sandbox.render.view import View
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

_SCENE_PICK_MARGIN = 0.12  # m; an object's model can stick out a little from its shape
_DIAGRAM_PICK_MARGIN = 0.3  # m


class DragProjector(Protocol):
    """Maps the cursor to flat (x, y, z) positions during one drag. They cross the seam without wrapping."""

    start: FloatArray
    axes: tuple[int, ...]  # the axes along which the position can move

    def project(self, pixel: Point) -> FloatArray: ...


class SceneProjector:
    """Projects the cursor through the bend onto a plane parallel to the play plane."""

    def __init__(self, renderer: Renderer, view: View, near: FloatArray, pixel: Point) -> None:
        """The plane passes through `near`, which is also the first guess at the position."""
        self._renderer, self._height, self._layout = renderer, view.size[1], view.level.layout
        self._pane_index = renderer.pane_index_at(pixel)
        self.axes: tuple[int, ...] = self._layout.axes[:2]
        self._position, self._offset = np.array(self._layout.to_2d(near)), float(near[self._layout.axes[2]])
        self.start = self.project(pixel)

    def project(self, pixel: Point) -> FloatArray:
        if (frame := self._renderer.frame) and self._pane_index < len(self._renderer.panes):
            to_screen = partial(self._renderer.panes[self._pane_index].project, height=self._height)
            self._position = PlayPlane(frame, self._offset).invert(np.array(pixel), self._position, to_screen)
        return self._layout.to_3d(self._position, self._offset)


class DiagramProjector:
    """Maps the cursor to the level through one figure of the diagram."""

    def __init__(self, plane: DiagramPlane, view: View, start: FloatArray) -> None:
        self._plane, self._density, self._periods = plane, view.density, view.level.layout.periods
        self.axes: tuple[int, ...] = plane.axes
        self.start = self._position = start

    def project(self, pixel: Point) -> FloatArray:
        if (found := self._plane.to_level((pixel[0] / self._density, pixel[1] / self._density))) is not None:
            x, y, z = np.where(np.isin(range(3), self.axes), found - self._position, 0)
            self._position = self._position + (wrap(x, self._periods[0]), y, wrap(z, self._periods[1]))
        return self._position


class EditorHit(NamedTuple):
    """What is under the cursor, and the projector for a drag that starts there."""

    projector: DragProjector
    object_index: int | None = None
    player: bool = False


def hit_test(renderer: Renderer, view: View, pixel: Point, masks: ObjectMasks | None = None) -> EditorHit | None:
    """Return what is under a pixel of the viewport, or None if the pixel does not map to the level.

    With `masks`, the view has only the shown objects, and the hit's index is still among all of them.
    """
    if masks is None:
        return _hit_test(renderer, view, pixel, True)
    shown = np.flatnonzero(masks.shown)
    if len(shown) != len(view.level.layout.objects):  # the level has changed since it was drawn
        return _hit_test(renderer, view, pixel, False)
    hit = _hit_test(renderer, view, pixel, masks.pickable[shown])
    return hit._replace(object_index=int(shown[hit.object_index])) if hit and hit.object_index is not None else hit


def _hit_test(renderer: Renderer, view: View, pixel: Point, pickable: Mask | bool) -> EditorHit | None:
    layout = view.level.layout
    among = np.broadcast_to(pickable, len(layout.objects))
    if pixel[0] >= view.scene_width:
        point = pixel[0] / view.density, pixel[1] / view.density
        plane = renderer.page.drag_plane_at(point) if renderer.page else None
        if plane is None or (start := plane.to_level(point)) is None:
            return None
        index = object_at(layout, start, plane.axes, _DIAGRAM_PICK_MARGIN, among)
        return EditorHit(DiagramProjector(plane, view, start), index)
    if renderer.pane_at(pixel) is None:
        return None
    pick = renderer.pick(pixel)
    index = pick.object_index if pick and len(layout.objects) <= LARGE_LEVEL_OBJECTS else None
    if pick and index is None and not pick.is_player:
        axes = layout.axes[:2] if view.level.params.camera.mode == "side" else (0, 1, 2)  # its picks carry no depth
        index = object_at(layout, np.array(pick.position), axes, _SCENE_PICK_MARGIN, among)
    if pick and (pick.is_player or (index is not None and among[index])):
        near = _unwrap(renderer, view, np.array(pick.position))
        return EditorHit(SceneProjector(renderer, view, near, pixel), index, pick.is_player)
    if not (pick and not among.all()):  # otherwise the click may have gone through something to a visible object
        among = among & (layout.object_table["zone"] | layout.object_table["hidden"])
    projector = play_plane_projector(renderer, view, pixel)
    return EditorHit(projector, object_at(layout, projector.start, layout.axes[:2], 0, among))


def play_plane_projector(renderer: Renderer, view: View, pixel: Point) -> SceneProjector:
    """Return a projector onto the play plane itself, ignoring anything in front of it."""
    layout, pick = view.level.layout, renderer.pick(pixel)
    near = layout.to_3d(layout.to_2d(pick.position) if pick else view.snapshot.focus)
    return SceneProjector(renderer, view, _unwrap(renderer, view, near), pixel)


def _unwrap(renderer: Renderer, view: View, position: FloatArray) -> FloatArray:
    frame = renderer.frame
    return position if frame is None else frame.bend_state.relative_to_anchor(position, frame.anchor) + frame.anchor


def offsets_to(layout: LevelData, position: FloatArray) -> FloatArray:
    """Return the vector from each object's centre to a position, taking the short way round a loop."""
    offsets = position - layout.to_3d(_centres(layout), layout.object_table["offset"])
    offsets[:, 0], offsets[:, 2] = wrap(offsets[:, 0], layout.periods[0]), wrap(offsets[:, 2], layout.periods[1])
    return offsets


def _centres(layout: LevelData) -> FloatArray:
    return np.asarray(layout.object_table["at"] + (layout.local_boxes[:, :2] + layout.local_boxes[:, 2:]) / 2)


def object_at(layout: LevelData, position: FloatArray, axes: tuple[int, ...], margin: float, among: Mask) -> int | None:
    """Return the smallest of some objects that contains a position, considering only `axes`. Zones come last."""
    table, offsets = layout.object_table, offsets_to(layout, position)
    inside = (np.abs(offsets) <= layout.sizes_3d / 2 + margin)[:, axes].all(1) & among
    found = np.flatnonzero(inside)
    for index in found[np.lexsort((layout.sizes_3d[found][:, axes].prod(1), table["zone"][found]))].tolist():
        obj = layout.objects[index]
        point = shapely.Point(layout.to_2d(offsets[index]) + _centres(layout)[index])
        if (
            obj.is_axis_aligned
            or not set(layout.axes[:2]) <= set(axes)
            or shapely.Polygon(obj.outline() + obj.at).distance(point) <= margin
        ):
            return int(index)
    return None

"""What the pointer is on, and where it goes in the flat level: through the bend, or over the diagram."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.render.diagram.sheets import Sheet
from sandbox.render.patchwork import LARGE
from sandbox.render.renderer import Renderer
from sandbox.render.unbending import PlayPlane
from sandbox.render.view import View
from sandbox.state import Floats, Point, wrapped

_ON = 0.12  # m from an object that still count as on it; a look can stick out a little
_ON_THE_DIAGRAM = 0.3


class Aim(Protocol):
    """Follows the pointer through one drag. Its places are (x, y, z), and go on over the seam without wrapping."""

    start: Floats
    axes: tuple[int, ...]  # along which it can move

    def to(self, pixel: Point) -> Floats: ...


class SceneAim:
    def __init__(self, renderer: Renderer, view: View, near: Floats, pixel: Point) -> None:
        """In the plane through `near` that lies along the plane of play."""
        self._renderer, self._height, self._layout = renderer, view.size[1], view.level.layout
        self._side = renderer.panes.index(renderer.pane_at(pixel) or renderer.panes[0])
        self.axes: tuple[int, ...] = self._layout.axes[:2]
        self._at, self._offset = np.array(self._layout.in_play(near)), float(near[self._layout.axes[2]])
        self.start = self.to(pixel)

    def to(self, pixel: Point) -> Floats:
        if (frame := self._renderer.frame) and self._side < len(self._renderer.panes):
            on_screen = partial(self._renderer.panes[self._side].pixels_of, height=self._height)
            self._at = PlayPlane(frame, self._offset).nearest(np.array(pixel), self._at, on_screen)
        return self._layout.in_space(self._at, self._offset)


class DiagramAim:
    def __init__(self, sheet: Sheet, view: View, start: Floats) -> None:
        self._sheet, self._density, self._periods = sheet, view.density, view.level.layout.periods
        self.axes: tuple[int, ...] = sheet.axes
        self.start = self._at = start

    def to(self, pixel: Point) -> Floats:
        if (found := self._sheet.place_of((pixel[0] / self._density, pixel[1] / self._density))) is not None:
            x, y, z = np.where(np.isin(range(3), self.axes), found - self._at, 0)
            self._at = self._at + (wrapped(x, self._periods[0]), y, wrapped(z, self._periods[1]))
        return self._at


class Hit(NamedTuple):
    aim: Aim
    number: int | None = None  # of the object that is there
    player: bool = False


def hit_at(renderer: Renderer, view: View, pixel: Point) -> Hit | None:
    layout = view.level.layout
    if pixel[0] >= view.scene_width:
        point = pixel[0] / view.density, pixel[1] / view.density
        sheet = renderer.page.sheet_at(point) if renderer.page else None
        if sheet is None or (start := sheet.place_of(point)) is None:
            return None
        return Hit(DiagramAim(sheet, view, start), _object_at(layout, start, sheet.axes, _ON_THE_DIAGRAM))
    if renderer.pane_at(pixel) is None:
        return None
    pick = renderer.pick(pixel)
    number = pick.number if pick and len(layout.objects) <= LARGE else None
    if pick and number is None and not pick.player:
        flat = view.level.params.camera.mode == "side"  # its picks say nothing of depth
        number = _object_at(layout, np.array(pick.at), layout.axes[:2] if flat else (0, 1, 2), _ON)
    if pick and (pick.player or number is not None):
        return Hit(SceneAim(renderer, view, _unwrapped(renderer, view, np.array(pick.at)), pixel), number, pick.player)
    aim = plane_aim(renderer, view, pixel)
    return Hit(aim, _object_at(layout, aim.start, layout.axes[:2], 0, unseen=True))


def plane_aim(renderer: Renderer, view: View, pixel: Point) -> SceneAim:
    """On the plane of play itself, whatever is before it."""
    layout, pick = view.level.layout, renderer.pick(pixel)
    near = layout.in_space(layout.in_play(pick.at) if pick else view.snapshot.focus)
    return SceneAim(renderer, view, _unwrapped(renderer, view, near), pixel)


def _unwrapped(renderer: Renderer, view: View, at: Floats) -> Floats:
    frame = renderer.frame
    return at if frame is None else frame.bending.from_anchor(at, frame.anchor) + frame.anchor


def ways_to(layout: Layout, at: Floats) -> Floats:
    """From the middle of each object to a place, by the short way round a loop."""
    away = at - layout.in_space(_middles(layout), layout.facts["offset"])
    away[:, 0], away[:, 2] = wrapped(away[:, 0], layout.periods[0]), wrapped(away[:, 2], layout.periods[1])
    return away


def _middles(layout: Layout) -> Floats:
    return np.asarray(layout.facts["at"] + (layout.outline_boxes[:, :2] + layout.outline_boxes[:, 2:]) / 2)


def _object_at(layout: Layout, at: Floats, axes: tuple[int, ...], slack: float, *, unseen: bool = False) -> int | None:
    """The smallest that holds a place, as seen along `axes`; a zone only if there is nothing else."""
    facts, away = layout.facts, ways_to(layout, at)
    inside = (np.abs(away) <= layout.sizes / 2 + slack)[:, axes].all(1) & (
        facts["zone"] | facts["hidden"] | (not unseen)
    )
    found = np.flatnonzero(inside)
    for number in found[np.lexsort((layout.sizes[found][:, axes].prod(1), facts["zone"][found]))].tolist():
        thing = layout.objects[number]
        point = shapely.Point(layout.in_play(away[number]) + _middles(layout)[number])
        if (
            thing.square
            or not set(layout.axes[:2]) <= set(axes)
            or shapely.Polygon(thing.outline() + thing.at).distance(point) <= slack
        ):
            return int(number)
    return None

"""What a drag does. Each begins at a press, follows the pointer once a frame, and is finished or given up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sandbox.app.editor.gizmos import GizmoHandle
from sandbox.app.editor.hit_test import DragProjector, offsets_to
from sandbox.app.edits.entries import ObjectEntry
from sandbox.app.edits.tile_paint import paint_tiles, target_layer
from sandbox.level.geometry.polygons import polygon_edges
from sandbox.level.objects.base import CircleDef
from sandbox.render.view import LineSet
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, Point

if TYPE_CHECKING:
    from sandbox.app.editor.state import LevelEditor


class Drag:
    starts_on_press = False  # it acts at the press, and not only once the pointer has moved

    def __init__(self, editor: LevelEditor, aim: DragProjector) -> None:
        self.editor, self.projector, self.layout = editor, aim, editor.edits.layout
        self.start = self.position = aim.start

    @property
    def delta(self) -> FloatArray:
        """Metres in the plane of play since the press."""
        return np.array(self.layout.to_2d(self.position - self.start))

    def update(self, pixel: Point) -> None:
        self.position = self.projector.project(pixel)
        self.apply()

    def apply(self) -> None:
        """The pointer has got to `at`."""

    def finish(self) -> None:
        self.editor.commit_pending(self)

    def lines(self) -> tuple[LineSet, ...]:
        return ()


class MoveDrag(Drag):
    def __init__(self, editor: LevelEditor, aim: DragProjector, leader: ObjectEntry) -> None:
        super().__init__(editor, aim)
        self._entries, self._snap_origin = editor.selected_entries(), snap_point(leader)

    def apply(self) -> None:
        free = np.isin(self.layout.axes, self.projector.axes)
        by = (self.editor.snap(self._snap_origin + self.delta) - self._snap_origin) * free[:2]
        across = self.editor.snap((self.position - self.start)[[self.layout.axes[2]] * 2])[0] * free[2]
        self.editor.preview({entry.index: entry.moved_by(by, self.layout, across) for entry in self._entries})


class SpawnDrag(Drag):
    def apply(self) -> None:
        self.editor.preview_spawn(
            wrap_point(self.editor.snap(self.layout.spawn + self.delta).tolist(), self.layout.periods)
        )


class HandleDrag(Drag):
    """A handle."""

    def __init__(self, editor: LevelEditor, aim: DragProjector, entry: ObjectEntry, handle: GizmoHandle) -> None:
        super().__init__(editor, aim)
        self._entry, self._handle = entry, handle

    def apply(self) -> None:
        self.editor.preview(
            {self._entry.index: self._handle.drag_to(self._handle.position + self.delta, self.editor.snap)}
        )


class BoxSelectDrag(Drag):
    """A box in the flat level, which selects what is wholly inside it."""

    def __init__(self, editor: LevelEditor, aim: DragProjector) -> None:
        super().__init__(editor, aim)
        self._initial_selection = list(editor.selection)

    def apply(self) -> None:
        layout, away = self.layout, offsets_to(self.layout, (self.start + self.position) / 2)
        inside = (np.abs(away) + layout.sizes_3d / 2 <= np.abs(self.position - self.start) / 2)[
            :, self.projector.axes
        ].all(1)
        places = (layout.json_paths[number] for number in np.flatnonzero(inside).tolist())
        self.editor.selection = list(
            dict.fromkeys([*self._initial_selection, *(int(place[1]) for place in places if place[0] == "objects")])
        )

    def lines(self) -> tuple[LineSet, ...]:
        if self.projector.axes != self.layout.axes[:2]:
            return ()
        corners = self.layout.to_2d(self.start) + self.delta * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        return (LineSet(polygon_edges(corners), "#ffffff"),)


class PaintDrag(Drag):
    starts_on_press = True

    def __init__(self, editor: LevelEditor, aim: DragProjector, sign: str) -> None:
        super().__init__(editor, aim)
        self._char, self._last_point = sign, np.array(self.layout.to_2d(aim.start))

    def apply(self) -> None:
        editor, here = self.editor, np.array(self.layout.to_2d(self.position))
        size = target_layer(editor.edits.document, self.layout, editor.tile_layer, here).size
        places = np.linspace(
            self._last_point, here, min(int(4 * np.linalg.norm(here - self._last_point) / size) + 2, 2000)
        )
        editor.commit(
            paint_tiles(editor.edits.document, self.layout, editor.tile_layer, list(places), self._char), self
        )
        self._last_point = here


def snap_point(entry: ObjectEntry) -> FloatArray:
    """What lands on the grid: its bottom, so that it rests on the ground; and its left, unless it is round."""
    if (thing := entry.obj) is None:
        return entry.position
    left, bottom, *_ = thing.local_box()
    return entry.position + ((0, 0 if thing.consumable else bottom) if isinstance(thing, CircleDef) else (left, bottom))

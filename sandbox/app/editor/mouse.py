"""The mouse and the arrows while editing: which gesture a press begins, panning, and the marks that go with them."""

from __future__ import annotations

import math

import numpy as np
import pygame

from sandbox.app.controls import Controls
from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.editor import commands, marks
from sandbox.app.editor.aiming import Hit, SceneAim, hit_at, plane_aim
from sandbox.app.editor.editor import Editor
from sandbox.app.editor.entries import Entry, numbers_of, tidy, top_level
from sandbox.app.editor.gestures import Enclose, Gesture, Move, MoveSpawn, Paint, Pull, snap_point
from sandbox.app.editor.handles import handles_of
from sandbox.app.editor.painting import EMPTY, grid_of
from sandbox.app.editor.palette import new_keys, palette
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.fields import FARTHEST, Reader
from sandbox.level.layout import Layout
from sandbox.level.placing import Placer
from sandbox.render.unbending import PlayPlane
from sandbox.render.view import Lines
from sandbox.state import Floats, Point, Triple, wrapped_point

_CLICK, _HANDLE_REACH = 4, 9  # points
_PAN_SPEED = 1.2  # of the way to the camera, in a second
_ARROWS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, 1), pygame.K_DOWN: (0, -1)}


class EditingMouse:
    def __init__(
        self, editor: Editor, bench: Workbench, desk: Desk, viewport: Viewport, cursor: Cursor, controls: Controls
    ) -> None:
        self.editor, self._bench, self._desk, self._viewport, self._cursor, self._controls = (
            editor,
            bench,
            desk,
            viewport,
            cursor,
            controls,
        )
        self.gesture: Gesture | None = None
        self._pressed_at: Point | None = None  # until the pointer has left it
        self._followed: object = None
        self._hover: Hit | None = None
        self._hovered: object = None
        self._panning = False

    def handle(self, event: pygame.Event, *, over_gui: bool, typing: bool) -> bool:
        """Returns whether the event was the editor's alone."""
        pixel, shifted = self._cursor.pixel, pygame.key.get_mods() & pygame.KMOD_SHIFT
        if event.type == pygame.KEYDOWN and event.key in _ARROWS and self.editor.selection and not typing:
            if not self.gesture:
                self.editor.nudge(_ARROWS[event.key])
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            if pixel and pixel[0] >= 0 and not (over_gui or typing):
                self._press(pixel)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button <= pygame.BUTTON_RIGHT:
            self._panning = not (over_gui or shifted or self._viewport.side_view)
            return self._panning
        elif event.type == pygame.MOUSEMOTION and self._panning:
            self._pan(np.multiply(event.rel, (-1, 1)) * self._metres_to_a_point())
        else:
            self._lift(event)
            return False
        return True

    def update(self, seconds: float, over_gui: bool) -> None:
        """Once a frame, before it is drawn."""
        editor, pixel = self.editor, self._cursor.pixel
        if editor.keep_up():
            self.gesture = None
        command, frame = self._controls.command(), self._viewport.renderer.frame
        if (command.x or command.y) and frame:
            reach = frame.camera.spread[1] if frame.camera.parallel else frame.camera.distance
            self._pan(np.array([command.x, command.y]) * min(seconds, 0.1) * _PAN_SPEED * reach)
        moment = pixel, self._bench.focus, editor.tool, editor.draft.document, over_gui
        if self.gesture and pixel:
            self._follow(pixel)
        elif moment != self._hovered and not editor.pending:
            self._hovered = moment
            self._hover = self._probe(pixel) if pixel and pixel[0] >= 0 and not over_gui else None

    def give_up(self) -> bool:
        """Returns whether anything was under way."""
        gesture, self.gesture = self.gesture, None
        if gesture:
            self.editor.give_up()
        return gesture is not None

    def lines(self) -> tuple[Lines, ...]:
        editor, layout = self.editor, self._bench.level.layout
        things = [layout.objects[number] for index in editor.selection[:400] for number in numbers_of(layout, index)]
        found = [
            *marks.unseen(layout),
            *self._hover_lines(),
            *marks.links(layout, things),
            *marks.outlines(things, marks.DARK, 4.5),
            *marks.outlines(things, marks.SELECTED, 2.2),
        ]
        if entry := self._handled():
            room = max(entry.things[0].extent) / max(self._metres_to_a_point(), 1e-9)
            found += marks.dots(handles_of(entry), marks.face_of(entry.things[0]), room)
        return (*found, *(self.gesture.lines() if self.gesture else ()))

    def marker(self) -> Triple | None:
        """The selected object, for the diagram to mark."""
        layout, selection = self._bench.level.layout, self.editor.selection
        for number in numbers_of(layout, selection[-1])[:1] if selection and self._desk.panes != "scene" else ():
            x, y, z = layout.in_space(layout.objects[number].at, layout.objects[number].offset).tolist()
            return x, y, z
        return None

    def _hover_lines(self) -> list[Lines]:
        editor, layout = self.editor, self._bench.level.layout
        if isinstance(self.gesture, Paint):
            at = self.gesture.at
        elif self._hover and not self.gesture:
            at = self._hover.aim.start
        else:
            return []
        point = np.array(layout.in_play(at))
        if editor.tool in ("paint", "erase"):
            layer = grid_of(editor.draft.document, layout, editor.tile_layer, point)
            color = marks.SELECTED if editor.tool == "paint" else "#ff5f56"
            return list(marks.brush(layer, point, color, on_paper=self._viewport.side_view))
        if editor.tool == "place":
            return list(marks.outlines(self._new_entry(point).things, "#ffffff", 1.5))
        number = self._hover.number if self._hover else None
        if number is None or number >= len(layout.objects):
            return []
        return list(marks.outlines([layout.objects[number]], "#ffffff", 1.5))

    def _probe(self, pixel: Point) -> Hit | None:
        renderer, view = self._viewport.renderer, self._viewport.shown
        if not view.editing:  # the last picture was of play
            return None
        if self.editor.tool == "select":
            return hit_at(renderer, view, pixel)
        return Hit(plane_aim(renderer, view, pixel)) if renderer.pane_at(pixel) else None

    def _press(self, pixel: Point) -> None:
        editor = self.editor
        editor.settle()
        self._pressed_at, self._followed, hit = pixel, None, self._probe(pixel)
        self.gesture = self._pull(pixel)
        if self.gesture or hit is None:
            return
        if editor.tool in ("paint", "erase"):
            self.gesture = Paint(editor, hit.aim, editor.sign if editor.tool == "paint" else EMPTY)
        elif editor.tool == "place":
            self._place(hit)
        else:
            self.gesture = self._select(hit)

    def _select(self, hit: Hit) -> Gesture | None:
        editor, adding = self.editor, pygame.key.get_mods() & (pygame.KMOD_SHIFT | pygame.KMOD_CTRL | pygame.KMOD_GUI)
        place = editor.draft.layout.places[hit.number] if hit.number is not None else ("",)
        if place[0] != "objects":
            editor.selection = editor.selection if adding else []
            if place[0] == "tiles":
                self._desk.say("Tiles: change these with Paint and Erase.")
            return MoveSpawn(editor, hit.aim) if hit.player else Enclose(editor, hit.aim)
        index = int(place[1])
        if adding and index in editor.selection:
            editor.selection.remove(index)
            return None
        if index not in editor.selection:
            editor.selection = [*editor.selection, index] if adding else [index]
        return Move(editor, hit.aim, Entry.of(editor.draft.document, editor.draft.layout, index))

    def _place(self, hit: Hit) -> None:
        """It can be dragged on at once, in the same step."""
        editor = self.editor
        entry = self._new_entry(np.array(editor.draft.layout.in_play(hit.aim.start)))
        document, selection = commands.added(editor.draft.document, [entry.keys])
        if editor.commit(document):
            editor.selection = selection
            self.gesture = Move(editor, hit.aim, editor.entries()[0])
            editor.draft.go_on_with(self.gesture)

    def _new_entry(self, at: Floats) -> Entry:
        editor, (document, layout) = self.editor, (self.editor.draft.document, self.editor.draft.layout)
        items = palette(document, layout)
        keys = new_keys(items.get(editor.item, items["platform"]), layout, tidy(at))
        for _ in range(2):  # once to learn its shape, and again on the grid
            placer = Placer(Reader(document), top_level(document, "groups"), layout.on_floor)
            entry = Entry(0, keys, tuple(placer.things(keys, ("objects",))))
            keys = entry.moved(editor.snap(snap_point(entry)) - snap_point(entry), layout)
        return _out_of_ground(entry, layout, Placer(Reader(document), None, layout.on_floor))

    def _handled(self) -> Entry | None:
        """The entry that has handles, as it is shown."""
        editor = self.editor
        if len(editor.selection) != 1 or editor.tool in ("paint", "erase"):
            return None
        entry = Entry.of(editor.draft.document, self._bench.level.layout, editor.selection[0])
        return Entry(entry.index, editor.pending.get(entry.index, entry.keys), entry.things) if entry.things else None

    def _pull(self, pixel: Point) -> Gesture | None:
        renderer, view, entry = self._viewport.renderer, self._viewport.shown, self._handled()
        pane, handles = renderer.pane_at(pixel), handles_of(entry) if entry else []
        if not (entry and handles and pane and renderer.frame):
            return None
        offset, places = marks.face_of(entry.things[0]), np.array([*(handle.at for handle in handles), entry.at])
        bent = PlayPlane(renderer.frame, offset).bent(places[:, None])[:, 0]
        *away, from_middle = np.nan_to_num(
            np.linalg.norm(pane.pixels_of(bent, view.size[1]) - pixel, axis=1), nan=np.inf
        )
        # A small thing is all handles, but its middle must still move it.
        if min(away) > min(_HANDLE_REACH * self._viewport.density, from_middle):
            return None
        handle = handles[int(np.argmin(away))]
        return Pull(
            self.editor, SceneAim(renderer, view, view.level.layout.in_space(handle.at, offset), pixel), entry, handle
        )

    def _follow(self, pixel: Point) -> None:
        assert self.gesture is not None
        if self._pressed_at and (
            self.gesture.at_once or math.dist(pixel, self._pressed_at) > _CLICK * self._viewport.density
        ):
            self._pressed_at = None
        frame = self._viewport.renderer.frame
        moment = pixel, frame and (*frame.anchor, *frame.camera.eye), pygame.key.get_mods()
        if self._pressed_at is None and moment != self._followed:
            self._followed = moment
            self.gesture.follow(pixel)

    def _lift(self, event: pygame.Event) -> None:
        lost = event.type == pygame.WINDOWFOCUSLOST
        if lost or (event.type == pygame.MOUSEBUTTONUP and event.button != pygame.BUTTON_LEFT):
            self._panning = False
        if self.gesture and (lost or (event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT)):
            if pixel := self._cursor.pixel:
                self._follow(pixel)
            gesture, self.gesture = self.gesture, None
            gesture.finish()

    def _metres_to_a_point(self) -> float:
        if (frame := self._viewport.renderer.frame) is None:
            return 0
        half_height = frame.camera.spread[1] * (1 if frame.camera.parallel else frame.camera.distance)
        return 2 * half_height / self._viewport.size[1]

    def _pan(self, by: Floats) -> None:
        bench, layout = self._bench, self._bench.level.layout
        if self._viewport.side_view and not layout.terrain:
            camera = bench.level.params.camera
            bench.set_for_now(
                {"camera.pan_x": camera.pan_x + float(by[0]), "camera.pan_y": camera.pan_y + float(by[1])}
            )
        elif bench.focus:
            halves = np.minimum(np.add(layout.half_sizes, 2), FARTHEST)
            x, y = np.clip(wrapped_point((by + bench.focus).tolist(), layout.periods), -halves, halves).tolist()
            bench.focus = x, y


def _out_of_ground(entry: Entry, layout: Layout, placer: Placer) -> Entry:
    """What is put down with its feet in the ground stands on it instead."""
    if layout.on_floor or entry.thing is None or entry.kind in ("platform", "zone", "scenery"):
        return entry
    outline = layout.polygon(entry.thing)
    _, bottom, _, top = outline.bounds
    under = (
        (layout.boxes[:, 1] < top) & (bottom < layout.boxes[:, 3]) & (layout.boxes[:, 3] < top) & layout.facts["ground"]
    )
    under &= (layout.boxes[:, 0] < outline.centroid.x) & (outline.centroid.x < layout.boxes[:, 2])
    sunk = [outline.intersection(layout.polygon(layout.objects[number])) for number in np.flatnonzero(under)]
    if not (tops := [each.bounds[3] for each in sunk if each.area]):
        return entry
    keys = entry.moved(np.array([0, max(tops) - bottom]), layout)
    return Entry(0, keys, tuple(placer.things(keys, ("objects",))))

"""What a drag does. Each begins at a press, follows the pointer once a frame, and is finished or given up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sandbox.app.editor.aiming import Aim, ways_to
from sandbox.app.editor.entries import Entry
from sandbox.app.editor.handles import Handle
from sandbox.app.editor.painting import grid_of, painted
from sandbox.level.shapes import edges_round
from sandbox.level.things import Round
from sandbox.render.view import Lines
from sandbox.state import Floats, Point, wrapped_point

if TYPE_CHECKING:
    from sandbox.app.editor.editor import Editor


class Gesture:
    at_once = False  # it acts at the press, and not only once the pointer has moved

    def __init__(self, editor: Editor, aim: Aim) -> None:
        self.editor, self.aim, self.layout = editor, aim, editor.draft.layout
        self.start = self.at = aim.start

    @property
    def by(self) -> Floats:
        """Metres in the plane of play since the press."""
        return np.array(self.layout.in_play(self.at - self.start))

    def follow(self, pixel: Point) -> None:
        self.at = self.aim.to(pixel)
        self.act()

    def act(self) -> None:
        """The pointer has got to `at`."""

    def finish(self) -> None:
        self.editor.settle(self)

    def lines(self) -> tuple[Lines, ...]:
        return ()


class Move(Gesture):
    def __init__(self, editor: Editor, aim: Aim, leader: Entry) -> None:
        super().__init__(editor, aim)
        self._entries, self._corner = editor.entries(), snap_point(leader)

    def act(self) -> None:
        free = np.isin(self.layout.axes, self.aim.axes)
        by = (self.editor.snap(self._corner + self.by) - self._corner) * free[:2]
        across = self.editor.snap((self.at - self.start)[[self.layout.axes[2]] * 2])[0] * free[2]
        self.editor.show({entry.index: entry.moved(by, self.layout, across) for entry in self._entries})


class MoveSpawn(Gesture):
    def act(self) -> None:
        self.editor.show_spawn(
            wrapped_point(self.editor.snap(self.layout.spawn + self.by).tolist(), self.layout.periods)
        )


class Pull(Gesture):
    """A handle."""

    def __init__(self, editor: Editor, aim: Aim, entry: Entry, handle: Handle) -> None:
        super().__init__(editor, aim)
        self._entry, self._handle = entry, handle

    def act(self) -> None:
        self.editor.show({self._entry.index: self._handle.dragged(self._handle.at + self.by, self.editor.snap)})


class Enclose(Gesture):
    """A box in the flat level, which selects what is wholly inside it."""

    def __init__(self, editor: Editor, aim: Aim) -> None:
        super().__init__(editor, aim)
        self._before = list(editor.selection)

    def act(self) -> None:
        layout, away = self.layout, ways_to(self.layout, (self.start + self.at) / 2)
        inside = (np.abs(away) + layout.sizes / 2 <= np.abs(self.at - self.start) / 2)[:, self.aim.axes].all(1)
        places = (layout.places[number] for number in np.flatnonzero(inside).tolist())
        self.editor.selection = list(
            dict.fromkeys([*self._before, *(int(place[1]) for place in places if place[0] == "objects")])
        )

    def lines(self) -> tuple[Lines, ...]:
        if self.aim.axes != self.layout.axes[:2]:
            return ()
        corners = self.layout.in_play(self.start) + self.by * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        return (Lines(edges_round(corners), "#ffffff"),)


class Paint(Gesture):
    at_once = True

    def __init__(self, editor: Editor, aim: Aim, sign: str) -> None:
        super().__init__(editor, aim)
        self._sign, self._last = sign, np.array(self.layout.in_play(aim.start))

    def act(self) -> None:
        editor, here = self.editor, np.array(self.layout.in_play(self.at))
        size = grid_of(editor.draft.document, self.layout, editor.tile_layer, here).size
        places = np.linspace(self._last, here, min(int(4 * np.linalg.norm(here - self._last) / size) + 2, 2000))
        editor.commit(painted(editor.draft.document, self.layout, editor.tile_layer, list(places), self._sign), self)
        self._last = here


def snap_point(entry: Entry) -> Floats:
    """What lands on the grid: its bottom, so that it rests on the ground; and its left, unless it is round."""
    if (thing := entry.thing) is None:
        return entry.at
    left, bottom, *_ = thing.box()
    return entry.at + ((0, 0 if thing.used_up else bottom) if isinstance(thing, Round) else (left, bottom))

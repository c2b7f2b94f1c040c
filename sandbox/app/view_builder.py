"""Gathers what the window shows into the View that the renderer draws."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from sandbox.analysis.debug_lines import collider_lines
from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.editor.mouse import EditingMouse
from sandbox.app.foresight import Foresight
from sandbox.app.scout import Scout
from sandbox.app.thrower import Thrower
from sandbox.app.viewport import Viewport
from sandbox.app.vr.visit import Visit
from sandbox.app.workbench import Workbench
from sandbox.level.declaring import Value
from sandbox.level.shapes import edges_along, edges_round
from sandbox.level.things import Loose
from sandbox.render.view import Lines, View
from sandbox.sim.arc import jump_arc
from sandbox.state import ANGLE, Snapshot, Triple, X, Y

if TYPE_CHECKING:
    from PIL.Image import Image

_WHILE_EDITING: dict[str, Value] = {
    "look.hud": False,
    "look.depth_of_field": 0.0,
    "explorer.mode": "off",
    "vr.emulate": False,
}


@dataclass(frozen=True)
class ViewBuilder:
    """Builds each frame's View: the level and the snapshot, with every tool's lines, trails and markers."""

    bench: Workbench
    desk: Desk
    viewport: Viewport
    cursor: Cursor
    mouse: EditingMouse
    thrower: Thrower
    foresight: Foresight
    scout: Scout
    visit: Visit

    def build(self) -> View:
        bench, editing = self.bench, self.bench.editing
        snapshot = self.thrower.shown(bench.level, bench.snapshot)
        view = View(
            bench.shown_level.with_values(_WHILE_EDITING) if editing else bench.shown_level,
            snapshot,
            self.viewport.pixels,
            self.viewport.panes,
            self.mouse.lines() if editing else self._lines_in_play(snapshot),
            self.mouse.marker() if editing else self._hover_marker(),
            flying=editing,
            editing=editing,
            live=True,
            screen_density=self.viewport.density,
            trails=self.foresight.trails,
            reach=self.scout.reach if self.scout.tints(bench) else None,
        )
        return self.visit.present(view)

    def screenshot(self) -> Image:
        """The viewport alone, at its size in points, whatever the display and the machine."""
        view = replace(self.build(), level=self.bench.portable_level, size=self.viewport.size, screen_density=1.0)
        self.viewport.renderer.draw(replace(view, marker=None, live=False, trails=(), reach=None))
        return self.viewport.renderer.image()

    def _hover_marker(self) -> Triple | None:
        if self.viewport.side_view and (spot := self.cursor.spot):
            x, y, z = self.bench.level.layout.in_space(spot).tolist()
            return x, y, z
        return self.cursor.hover.at if self.cursor.hover else None

    def _lines_in_play(self, snapshot: Snapshot) -> tuple[Lines, ...]:
        level, simulation, throws = self.bench.level, self.bench.simulation, self.thrower.throws
        fits = level.layout is simulation.level.layout and len(snapshot.moving) == len(simulation.snapshot.moving)
        colliders = collider_lines(simulation, snapshot, level) if fits else ()
        throw_arcs = throws[-1].lines if self.desk.in_lab and throws else ()
        return (*colliders, *self._jump_arcs(), *self._inspected_outline(snapshot), *throw_arcs)

    def _jump_arcs(self) -> tuple[Lines, ...]:
        """Both ways from the cursor: a full running jump, and a tap."""
        spot, level = self.cursor.spot, self.bench.level
        if spot is None or not self.viewport.side_view or level.layout.on_floor:
            return ()
        arcs = []
        for held, color, width in ((False, "#e79ad0", 1.5), (True, "#d6249f", 2)):
            both = [edges_along(jump_arc(level.params.player, held) * (side, 1) + spot) for side in (-1, 1)]
            arcs.append(Lines(np.concatenate(both), color, width))
        return tuple(arcs)

    def _inspected_outline(self, snapshot: Snapshot) -> tuple[Lines, ...]:
        """Round the inspector's object, where it is now."""
        pick = self.desk.selected
        if not self.desk.inspector or pick is None or pick.number is None:
            return ()
        thing = self.bench.level.layout.objects[pick.number]
        for row in snapshot.motion[snapshot.moving == pick.number]:
            turned = {"angle": math.degrees(row[ANGLE])} if isinstance(thing, Loose) else {}
            thing = thing.model_copy(update={"at": (row[X], row[Y]), **turned})
        return (Lines(edges_round(thing.outline() + thing.at), "#ffffff", 2.5),)

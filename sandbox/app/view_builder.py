"""Gathers what the window shows into the View that the renderer draws."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from sandbox.analysis.debug_lines import collider_lines
from sandbox.app.editor.controller import EditorInput
from sandbox.app.edits.static_pose import editing_snapshot
from sandbox.app.input.throwing import GrabInput
from sandbox.app.play.ghost_trail import GhostTrail
from sandbox.app.play.session import Session
from sandbox.app.play.solver_client import SolverClient
from sandbox.app.playtests.scene import with_playtests
from sandbox.app.playtests.viewer import PlaytestViewer
from sandbox.app.ui_state import PANEL_COLOR, UiState, role_color
from sandbox.app.viewport import Cursor, Viewport
from sandbox.app.vr.mode import VrMode
from sandbox.level.geometry.polygons import polygon_edges, polyline_edges
from sandbox.level.objects.base import DynamicDef
from sandbox.level.params.parameter import ParamValue
from sandbox.level.scripts.views import definition_of
from sandbox.render.view import LineSet, View
from sandbox.sim.player.jump_physics import jump_arc
from sandbox.state import ANGLE, Snapshot, X, Y
from sandbox.util.types import Triple

if TYPE_CHECKING:
    from PIL.Image import Image

_HOVER_COLOR, _SELECTION_COLOR = "#ffffff", "#ffc857"
_EDITOR_OVERRIDES: dict[str, ParamValue] = {
    "look.hud": False,
    "look.depth_of_field": 0.0,
    "explorer.mode": "off",
    "vr.emulate": False,
}


@dataclass(frozen=True)
class ViewBuilder:
    """Builds each frame's View: the level and the snapshot, with every tool's lines, trails and markers."""

    session: Session
    ui: UiState
    viewport: Viewport
    cursor: Cursor
    editor_input: EditorInput
    grab_input: GrabInput
    ghost_trail: GhostTrail
    solver: SolverClient
    vr_mode: VrMode
    playtests: PlaytestViewer

    def build(self) -> View:
        session, editing = self.session, self.session.editing
        snapshot = self.grab_input.predict_snapshot(session.level, session.snapshot)
        paints = editing and self.editor_input.on_tiles  # the tint would hide the tiles' own colours
        view = View(
            session.display_level.with_values(_EDITOR_OVERRIDES) if editing else session.display_level,
            snapshot,
            self.viewport.pixels,
            self.viewport.panes,
            self.editor_input.lines() if editing else self._gameplay_lines(snapshot),
            self.editor_input.marker() if editing else self._hover_marker(),
            flying=editing,
            editing=editing,
            live=True,
            diagram_fraction=self.ui.layout.diagram_fraction,
            framing_aspect=self.viewport.framing_aspect,
            screen_density=self.viewport.density,
            trails=self.ghost_trail.trails,
            reach_mask=self.solver.reach if self.solver.shows_reach(session) and not paints else None,
        )
        view = with_playtests(view, self.playtests)
        return self.vr_mode.apply_to_view(self._without_hidden(view) if editing else view)

    def _without_hidden(self, view: View) -> View:
        """Leave out what is hidden in the editor."""
        layout = self.editor_input.editor.visibility.filtered(view.level.layout)
        if layout is view.level.layout:
            return view
        snapshot = editing_snapshot(layout, self.session.simulation.level.layout, view.snapshot.focus)
        return replace(view, level=replace(view.level, layout=layout), snapshot=snapshot)

    def screenshot(self) -> Image:
        """Render the viewport without tool overlays, at its size in points, independent of display and machine."""
        view = replace(
            self.build(), level=self.session.portable_level, size=self.viewport.full_size, screen_density=1.0
        )
        self.viewport.renderer.draw(replace(view, marker=None, live=False, trails=(), reach_mask=None))
        return self.viewport.renderer.image()

    def _hover_marker(self) -> Triple | None:
        if self.viewport.side_view and (position := self.cursor.snapped_position):
            x, y, z = self.session.level.layout.to_3d(position).tolist()
            return x, y, z
        return self.cursor.hover.position if self.cursor.hover else None

    def _gameplay_lines(self, snapshot: Snapshot) -> tuple[LineSet, ...]:
        level, simulation, throws = self.session.level, self.session.simulation, self.grab_input.throws
        same_bodies = snapshot.scripted or len(snapshot.moving) == len(simulation.snapshot.moving)  # scripts spawn some
        in_sync = level.layout is simulation.level.layout and same_bodies
        colliders = collider_lines(simulation, snapshot, level) if in_sync else ()
        throw_arcs = throws[-1].lines if self.ui.throw_lab_open and throws else ()
        return (*colliders, *self._jump_arcs(), *self._inspected_outline(snapshot), *throw_arcs, *self._map_outlines())

    def _map_outlines(self) -> tuple[LineSet, ...]:
        """The items of the Map page's selected and hovered rows, with a dark edge that shows on any art.

        In the flat view, everything that acts is also outlined in its role's colour, and what perhaps should in white.
        """
        ui, conversion = self.ui, self.session.files.conversion
        if not (ui.map_page_open and conversion):
            return ()
        by_role = conversion.report.edges_by_role if self.viewport.side_view else {}
        lines = [LineSet(edges, role_color(role), 2) for role, edges in by_role.items()]
        if self.viewport.side_view and len(edges := conversion.report.doubtful_edges):
            lines += [LineSet(edges, PANEL_COLOR, 4), LineSet(edges, _HOVER_COLOR, 1.5)]
        for key, color in {ui.map_hover: _HOVER_COLOR, ui.map_selection: _SELECTION_COLOR}.items():
            if key and (row := conversion.report.find(key)):
                lines += [LineSet(row.edges, PANEL_COLOR, 6), LineSet(row.edges, color, 3)]
        return tuple(lines)

    def _jump_arcs(self) -> tuple[LineSet, ...]:
        """The arcs of a full running jump and of a tapped jump, in both directions from the cursor."""
        position, level = self.cursor.snapped_position, self.session.level
        if position is None or not self.viewport.side_view or level.layout.on_floor or self.ui.map_page_open:
            return ()
        arcs = []
        for held, color, width in ((False, "#e79ad0", 1.5), (True, "#d6249f", 2)):
            both = [polyline_edges(jump_arc(level.params.player, held) * (side, 1) + position) for side in (-1, 1)]
            arcs.append(LineSet(np.concatenate(both), color, width))
        return tuple(arcs)

    def _inspected_outline(self, snapshot: Snapshot) -> tuple[LineSet, ...]:
        """The outline of the inspector's object, at its current position."""
        pick = self.ui.selected
        if not self.ui.inspector_open or pick is None or pick.object_index is None:
            return ()
        if (obj := definition_of(self.session.level.layout, snapshot, pick.object_index)) is None:
            return ()
        for row in snapshot.motion[snapshot.moving == pick.object_index]:
            rotation = {"angle": math.degrees(row[ANGLE])} if isinstance(obj, DynamicDef) else {}
            obj = obj.model_copy(update={"at": (row[X], row[Y]), **rotation})
        return (LineSet(polygon_edges(obj.outline() + obj.at), "#ffffff", 2.5),)

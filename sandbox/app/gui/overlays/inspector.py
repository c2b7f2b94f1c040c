"""The inspector: a clicked body, the state of every script, what scripts print, and the live uniforms."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.overlays.script_output import draw_output_list
from sandbox.app.gui.widgets import ACCENT, DIM, MARGIN, TEXT, draw_clipped_text, draw_text, item_centre
from sandbox.app.play.scripts.states import ScriptFilter, describe_state, inspected_definition, row_of
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.objects.base import DynamicDef
from sandbox.render.passes.picking import Pick
from sandbox.state import ANGLE, ANGULAR_VELOCITY, NEVER, VELOCITY_X, Snapshot, X, Y
from sandbox.state_table import FIRST_SPAWNED

_WIDTH, _SCRIPTED_WIDTH, _NAME_WIDTH = 310, 350, 118  # points
_LIST_ROWS = 8
_OPEN = imgui.TreeNodeFlags_.default_open


class Inspector:
    """Draws the inspector's window, for the tick that is shown."""

    def __init__(self, session: Session, ui: UiState, viewport: Viewport) -> None:
        self._session, self._ui, self._viewport = session, ui, viewport
        self.filter = ScriptFilter()
        self.row_centres: dict[int, tuple[float, float]] = {}  # points, of the listed objects in view, by key
        self._top = 0.0

    def draw(self, top: float, bottom: float) -> None:
        """Draw it between two heights, in points. It moves only when `top` does, so the user can drag it."""
        level, snapshot = self._viewport.view.level, self._viewport.view.snapshot
        width = _SCRIPTED_WIDTH if (scripted := level.layout.registry.has_scripts) else _WIDTH
        condition = imgui.Cond_.appearing if top == self._top else imgui.Cond_.always
        imgui.set_next_window_pos(ImVec2(self._viewport.left + MARGIN, top), condition)
        imgui.set_next_window_size_constraints(ImVec2(width, 0), ImVec2(width, max(bottom - top, 80)))
        flags = imgui.WindowFlags_.no_collapse | imgui.WindowFlags_.always_auto_resize
        self._ui.inspector_open, self._top = bool(imgui.begin("Inspector", True, flags)[1]), top
        if imgui.collapsing_header("Selected", _OPEN):
            self._draw_selected(level, snapshot)
        if imgui.collapsing_header("Scripts", _OPEN if scripted else 0):
            self._draw_scripts(level.layout, snapshot)
        if scripted and imgui.collapsing_header("Output", _OPEN):
            draw_output_list(self._session)
        uniforms = self._viewport.renderer.uniforms.items()
        for title, built_in in (("Bend uniforms", False), ("Renderer uniforms", True)):
            if imgui.collapsing_header(title, 0 if built_in or scripted else _OPEN):
                _draw_table(title, (each for each in uniforms if each[0].startswith("u_") == built_in))
        imgui.end()

    def _draw_selected(self, level: Level, snapshot: Snapshot) -> None:
        if (pick := self._ui.selected) is None:
            draw_text("Click the player or any object.", DIM)
            return
        key = pick.object_index
        if key is not None and (obj := inspected_definition(level.layout, snapshot, key)) is None:
            draw_text("It does not exist at this tick.", DIM)
            return
        _draw_table("body", describe_body(pick, level, snapshot).items())
        if key is not None and obj and obj.script and (state := describe_state(level.layout, snapshot, key)):
            imgui.separator()
            _draw_table("state", state)

    def _draw_scripts(self, layout: LevelData, snapshot: Snapshot) -> None:
        imgui.set_next_item_width(-1)
        _, self.filter.text = imgui.input_text_with_hint("##filter", "Filter by id, type or field", self.filter.text)
        mechanics, objects = self.filter.mechanics(layout), self.filter.objects(layout, snapshot.table)
        for key in mechanics:
            draw_text(row_of(layout, snapshot, key).id, ACCENT)
            _draw_table(f"mechanic{key}", describe_state(layout, snapshot, key))
        self.row_centres = {}
        if objects:
            draw_text(f"{len(objects):,} object{'s' * (len(objects) > 1)}", ACCENT)
            self._draw_object_list(layout, snapshot, objects)
        elif not mechanics:
            draw_text("Nothing matches." if self.filter.text else "This level has no scripted objects.", DIM)

    def _draw_object_list(self, layout: LevelData, snapshot: Snapshot, keys: list[int]) -> None:
        """Draw a line for each object. Only the lines in view are built, so the list can be any length."""
        imgui.begin_child("objects", ImVec2(0, min(len(keys), _LIST_ROWS) * imgui.get_text_line_height_with_spacing()))
        clipper = imgui.ListClipper()
        clipper.begin(len(keys))
        while clipper.step():
            for key in keys[clipper.display_start : clipper.display_end]:
                self._draw_object_line(layout, snapshot, key)
        imgui.end_child()

    def _draw_object_line(self, layout: LevelData, snapshot: Snapshot, key: int) -> None:
        row, selected = row_of(layout, snapshot, key), self._ui.selected
        if imgui.selectable(f"##{key}", bool(selected and selected.object_index == key))[0]:
            x, y, z = layout.to_3d(row.origin or layout.objects[key].at).tolist()
            self._ui.selected = Pick((x, y, z), key)
        self.row_centres[key] = item_centre()
        imgui.same_line(3)
        draw_clipped_text(row.id, TEXT if row.engine.enabled and not row.engine.removed else DIM, _NAME_WIDTH - 4)
        imgui.same_line(_NAME_WIDTH + 6)
        summary = ",  ".join(map(" ".join, describe_state(layout, snapshot, key)))
        draw_clipped_text("removed" if row.engine.removed else summary, DIM, imgui.get_content_region_avail().x)


def describe_body(pick: Pick, level: Level, snapshot: Snapshot) -> dict[str, Any]:
    """Return the inspector's rows for the picked player or object."""
    if pick.object_index is None:
        player = snapshot.player
        motion = {"feet, m": player.at, "velocity, m/s": player.velocity}
        states = {"grounded": player.grounded, "climbing": player.climbing, "deaths": snapshot.deaths}
        return {"body": "the player", **motion, **states, "tick": snapshot.tick}
    key = pick.object_index
    obj, spawned = inspected_definition(level.layout, snapshot, key), key >= FIRST_SPAWNED
    assert obj is not None
    rows: dict[str, Any] = {"body": row_of(level.layout, snapshot, key).id if spawned else level.layout.name_of(key)}
    if not (spawned or level.document.file.converted):
        rows |= {"defined at": f"{level.document.file.path.name}:{level.line_of(key)}"}
    state = snapshot.table.get(key)
    rows |= {"type": obj.kind, "at, m": state.pose[:2] if state and state.pose else obj.at, "size, m": obj.extent}
    for row in snapshot.motion[snapshot.moving == key]:
        rows |= {"at, m": row[X : Y + 1], "velocity, m/s": row[VELOCITY_X:ANGULAR_VELOCITY]}
        if isinstance(obj, DynamicDef) or not obj.from_project:
            rows |= {"angle, °": math.degrees(row[ANGLE]), "spin, °/s": math.degrees(row[ANGULAR_VELOCITY])}
    if (triggered := state.engine.triggered if state and spawned else int(snapshot.touched[key])) != NEVER:
        rows["triggered at tick"] = triggered
    return rows


def _draw_table(name: str, rows: Iterable[tuple[str, Any]]) -> None:
    if imgui.begin_table(name, 2):
        imgui.table_setup_column("name", imgui.TableColumnFlags_.width_fixed, _NAME_WIDTH)
        imgui.table_setup_column("value", imgui.TableColumnFlags_.width_stretch)
        for label, value in rows:
            imgui.table_next_column()
            draw_clipped_text(label, DIM, _NAME_WIDTH)
            imgui.table_next_column()
            draw_text(_format_cell(value), width=0)
        imgui.end_table()


def _format_cell(value: Any) -> str:
    if isinstance(value, str | int):
        return str(value).lower() if isinstance(value, bool) else str(value)
    rows = np.atleast_2d(value).tolist()
    return "\n".join(",  ".join(f"{round(number, 3) + 0.0:.10g}" for number in row) for row in rows)

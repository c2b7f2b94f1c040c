"""The debug inspector: a clicked body's state, and the live uniforms."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.widgets import DIM, draw_text
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.level.loading import Level
from sandbox.render.passes.picking import Pick
from sandbox.state import ANGLE, ANGULAR_VELOCITY, NEVER, VELOCITY_X, Snapshot, X, Y

_WIDTH = 310  # points
_OPEN = imgui.TreeNodeFlags_.default_open


def draw_inspector(session: Session, ui: UiState, viewport: Viewport) -> None:
    height = viewport.window.size[1]
    top = 56  # points; under the coin count
    imgui.set_next_window_pos(ImVec2(viewport.left + 12, top), imgui.Cond_.appearing)
    imgui.set_next_window_size_constraints(ImVec2(_WIDTH, 0), ImVec2(_WIDTH, max(height - top - 12, 80)))
    _, still_open = imgui.begin(
        "Inspector", True, imgui.WindowFlags_.no_collapse | imgui.WindowFlags_.always_auto_resize
    )
    ui.inspector_open = bool(still_open)
    if imgui.collapsing_header("Body", _OPEN):
        if ui.selected:
            _draw_table("body", describe_body(ui.selected, session.level, viewport.view.snapshot))
        else:
            draw_text("Click the player or any object.", DIM)
    uniforms = viewport.renderer.uniforms
    for title, built_in, flags in (("Bend uniforms", False, _OPEN), ("Renderer uniforms", True, 0)):
        if imgui.collapsing_header(title, flags):
            _draw_table(title, {name: value for name, value in uniforms.items() if name.startswith("u_") == built_in})
    imgui.end()


def describe_body(pick: Pick, level: Level, snapshot: Snapshot) -> dict[str, Any]:
    """Return the inspector's rows for the picked player or object."""
    if pick.object_index is None:
        player = snapshot.player
        motion = {"feet, m": player.at, "velocity, m/s": player.velocity}
        states = {"grounded": player.grounded, "climbing": player.climbing, "deaths": snapshot.deaths}
        return {"body": "the player", **motion, **states, "tick": snapshot.tick}
    obj = level.layout.objects[pick.object_index]
    rows: dict[str, Any] = {
        "body": level.layout.name_of(pick.object_index),
        "defined at": f"{level.document.file.path.name}:{level.line_of(pick.object_index)}",
        "type": obj.kind,
        "at, m": obj.at,
        "size, m": obj.extent,
    }
    for row in snapshot.motion[snapshot.moving == pick.object_index]:
        rows |= {"at, m": row[X : Y + 1], "velocity, m/s": row[VELOCITY_X:ANGULAR_VELOCITY]}
        rows |= {"angle, °": math.degrees(row[ANGLE]), "spin, °/s": math.degrees(row[ANGULAR_VELOCITY])}
    if snapshot.touched[pick.object_index] != NEVER:
        rows["triggered at tick"] = int(snapshot.touched[pick.object_index])
    return rows


def _draw_table(name: str, rows: Mapping[str, Any]) -> None:
    if imgui.begin_table(name, 2):
        imgui.table_setup_column("name", imgui.TableColumnFlags_.width_fixed, 118)
        for label, value in rows.items():
            imgui.table_next_column()
            draw_text(label, DIM)
            imgui.table_next_column()
            draw_text(_format_cell(value))
        imgui.end_table()


def _format_cell(value: Any) -> str:
    if isinstance(value, str | int):
        return str(value).lower() if isinstance(value, bool) else str(value)
    rows = np.atleast_2d(value).tolist()
    return "\n".join(",  ".join(f"{round(number, 3) + 0.0:.10g}" for number in row) for row in rows)

"""Controls for numbers, with the limits that their schema gives."""

from __future__ import annotations

from typing import Any

from imgui_bundle import imgui

from sandbox.level.schema import Schema

ControlResult = tuple[bool, Any]


def number_control(value: float, schema: Schema, *, clamped: bool = True) -> ControlResult:
    """A drag always keeps within the limits. What is typed is `clamped` to them, or else is left to be refused."""
    flags = imgui.SliderFlags_.always_clamp if clamped else 0
    low, high = schema.get("minimum", schema.get("exclusiveMinimum", -1e9) + 1e-3), schema.get("maximum", 1e9)
    if schema.get("type") == "integer":
        high = min(high, 2**30)
        return imgui.drag_int("##value", min(int(value), high), 0.05, low, high, "%d", flags)
    speed = (high - low) / 250 if high - low <= 1 else min(max(abs(value), 0.5), 50) / 100
    changed, new = imgui.drag_float("##value", value, speed, low, high, "%.6g", flags)
    new = float(f"{new:.6g}")  # ImGui's floats are single
    return changed, min(max(new, low), high) if clamped else new


def pair_control(values: tuple[float, ...], schema: Schema, *, clamped: bool = True) -> ControlResult:
    width, changes = (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x) / 2, []
    for index, value in enumerate(values):
        if index:
            imgui.same_line()
        imgui.push_id(index)
        imgui.set_next_item_width(width)
        changed, new = number_control(value, schema, clamped=clamped)
        changes.append(new if changed else value)
        imgui.pop_id()
    return changes != list(values), changes

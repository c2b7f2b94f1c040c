"""The property controls for the selected node, generated from its schema."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from imgui_bundle import imgui

from sandbox.app.gui.widgets import (
    DIM,
    ControlResult,
    color_control,
    draw_text,
    help_tooltip,
    number_control,
    pair_control,
)
from sandbox.level.schema import Schema, model_schema
from sandbox.level.terrain.nodes import GraphConsumer, is_node_name

_HIDDEN_KEYS = ("notes", "nodes", "scatter", "city", "attractors", "type", "image", "model", "material", "colors")
_COLUMN_WIDTH = 330  # points
_LABEL_WIDTH = 92  # points
_CONSTANT = "(constant)"
# For a key whose default depends on other keys: the node's property that gives its effective value.
_COMPUTED_DEFAULTS = {"spacing": "effective_spacing", "size": "extent", "lift": "effective_lift"}


@cache
def _key_schemas(model: type[GraphConsumer]) -> dict[str, Schema]:
    return {key: schema for key, schema in model_schema(model)["properties"].items() if key not in _HIDDEN_KEYS}


def draw_properties(
    node: GraphConsumer, names: list[str], hidden: tuple[str, ...], change: Callable[[str, Any], None]
) -> None:
    """Draw a control for each key, and call `change` on an edit. `names` are the nodes that a socket may link to."""
    columns = max(int(imgui.get_content_region_avail().x // _COLUMN_WIDTH), 1)
    if not imgui.begin_table("values", 2 * columns):
        return
    for column in range(2 * columns):
        flags = imgui.TableColumnFlags_.width_stretch if column % 2 else imgui.TableColumnFlags_.width_fixed
        imgui.table_setup_column(str(column), flags, 0 if column % 2 else _LABEL_WIDTH)
    for key, schema in _key_schemas(type(node)).items():
        value = getattr(node, key)
        value = getattr(node, _COMPUTED_DEFAULTS.get(key, key), None) if value is None else value
        if node.uses(key) and key not in hidden and (value is not None or key in node.sockets()):
            imgui.push_id(key)
            changed, new = _draw_row(node, key, value, schema, names)
            imgui.pop_id()
            if changed:
                change(key, new)
    imgui.end_table()


def _draw_row(node: GraphConsumer, key: str, value: Any, schema: Schema, names: list[str]) -> ControlResult:
    imgui.table_next_column()
    imgui.align_text_to_frame_padding()
    draw_text(key, DIM)
    help_tooltip(schema.get("description", ""))
    imgui.table_next_column()
    if key in node.sockets():
        return _socket_control(value, node.sockets()[key].accepts == "color", names)
    imgui.set_next_item_width(-1)
    if "enum" in schema:
        changed, index = imgui.combo("##value", schema["enum"].index(value), [str(each) for each in schema["enum"]])
        return changed, schema["enum"][index]
    if key == "stops":
        return _stops_control(value)
    if isinstance(value, tuple):
        return pair_control(value, schema["items"])
    return imgui.checkbox("##value", value) if isinstance(value, bool) else number_control(value, schema)


def _socket_control(source: Any, is_color: bool, names: list[str]) -> ControlResult:
    choices, linked = [_CONSTANT, *names], source is not None and is_node_name(source)
    imgui.set_next_item_width(-1 if linked else 92)
    changed, index = imgui.combo("##link", choices.index(source) if source in names else 0, choices)
    if changed:
        return True, choices[index] if index else unlinked_value(is_color)
    if linked:
        return False, source
    imgui.same_line()
    if source is None:
        return imgui.button("Set a value"), unlinked_value(is_color)
    imgui.set_next_item_width(-1)
    return color_control(source) if isinstance(source, str) else number_control(source, {})


def unlinked_value(is_color: bool) -> float | str:
    """Return the constant that a socket gets when its link is removed."""
    return "#7cc254" if is_color else 0.0


def _stops_control(stops: tuple[tuple[float, str], ...]) -> ControlResult:
    rows = [list(stop) for stop in stops]
    for index, (value, color) in enumerate(stops):
        imgui.push_id(index)
        imgui.set_next_item_width(56)
        neighbours = {"minimum": stops[index - 1][0]} if index else {}
        changed, new = number_control(
            value, neighbours | ({"maximum": stops[index + 1][0]} if stops[index + 1 :] else {})
        )
        imgui.same_line()
        imgui.set_next_item_width(-1)
        imgui.push_id("color")
        rows[index] = [new if changed else value, color_control(color)[1]]
        imgui.pop_id()
        imgui.pop_id()
    if imgui.button("Add a stop"):
        rows.append([stops[-1][0] + 1, stops[-1][1]])
    imgui.same_line()
    if imgui.button("Remove the last") and len(rows) > 1:
        rows.pop()
    return rows != [list(stop) for stop in stops], rows

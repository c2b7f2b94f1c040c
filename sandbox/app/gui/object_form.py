"""A control for each key of the selected object, made from its model."""

from __future__ import annotations

import json
import math
from functools import cache
from typing import Any

from imgui_bundle import imgui

from sandbox.app.editor.entries import Entry, Keys
from sandbox.app.gui.numbers import Change, number_control, pair_control
from sandbox.app.gui.style import DIM, TEXT, UNDO_ICON, color_control, encodable, help_on_hover, words
from sandbox.level.document import plain_keys
from sandbox.level.fields import Model
from sandbox.level.objects import OBJECT_TYPES
from sandbox.level.placing import Placement, Repeat
from sandbox.level.schema import Schema, model_schema
from sandbox.level.things import Thing

_OFTEN = ("at", "id", "color", "angle")
_PLANE_KEYS = {False: ("z", "depth"), True: ("y", "height")}
_WORKED_OUT = {
    "color": "paint",
    "depth": "thickness",
    "height": "thickness",
    "y": "offset",
    "grass": "grassy",
    "slide": "opening",
}
_last_typed = [""]  # in the one field that is in use; ImGui no longer gives it once the field is left


@cache
def _schema(model: type[Model]) -> Schema:
    return model_schema(model)


def build(entry: Entry, keys: Keys, on_floor: bool) -> Keys:
    """`keys` are the entry's as they are shown. Returns them with any change."""
    model = OBJECT_TYPES.get(entry.kind, Placement)
    schemas = {key: each for key, each in _schema(model)["properties"].items() if key not in _PLANE_KEYS[not on_floor]}
    if "points" in keys:
        del schemas["size"]
    own = [key for key in schemas if key not in Thing.model_fields or model is Placement]
    first = [
        key for key in dict.fromkeys([*_OFTEN[:2], *own, *_OFTEN, *_PLANE_KEYS[on_floor], *keys]) if key in schemas
    ]
    keys = _rows("keys", {key: schemas[key] for key in first}, keys, entry.thing, _schema(model)["required"])
    keys = _repeat(keys, entry)
    if (rest := {key: each for key, each in schemas.items() if key not in first}) and imgui.tree_node("More"):
        keys = _rows("more", rest, keys, entry.thing, ())
        imgui.tree_pop()
    return keys


def _repeat(keys: Keys, entry: Entry) -> Keys:
    rest = {key: value for key, value in keys.items() if key != "repeat"}
    changed, repeats = imgui.checkbox("Repeat in a row", "repeat" in keys)
    if changed or not repeats:
        sides = [thing.at[0] + side for thing in entry.things for side in thing.box()[::2]] if repeats else []
        step = math.ceil(max(sides, default=1) - min(sides, default=0))
        return rest | ({"repeat": {"count": 3, "step": [step, 0]}} if repeats else {})
    row = _rows(
        "repeat",
        _schema(Repeat)["properties"],
        keys["repeat"],
        Repeat.model_validate(plain_keys(keys["repeat"])),
        ("count",),
    )
    return keys | {"repeat": row}


def _rows(name: str, schemas: dict[str, Schema], keys: Keys, model: Model | None, required: Any) -> Keys:
    if not imgui.begin_table(name, 3):
        return keys
    for column, width in (("name", 112), ("value", 0), ("reset", 22)):
        imgui.table_setup_column(
            column, imgui.TableColumnFlags_.width_fixed if width else imgui.TableColumnFlags_.width_stretch, width
        )
    for key, schema in schemas.items():
        imgui.push_id(key)
        _label(key, schema, written=key in keys)
        changed, new = _control(key, schema, _value(key, schema, keys, model))
        imgui.table_next_column()
        if (key in keys and key not in required and imgui.button(UNDO_ICON)) or (changed and new is None):
            keys = {each: value for each, value in keys.items() if each != key}
        elif changed:
            keys = keys | {key: new}
        imgui.pop_id()
    imgui.end_table()
    return keys


def _label(key: str, schema: Schema, *, written: bool) -> None:
    imgui.table_next_column()
    imgui.align_text_to_frame_padding()
    words(key, TEXT if written else DIM)
    help_on_hover(schema["description"])
    imgui.table_next_column()
    imgui.set_next_item_width(-1)


def _value(key: str, schema: Schema, keys: Keys, model: Model | None) -> Any:
    """As it is read, which for a key that is not written is its default."""
    if model is None:
        return getattr(
            Placement.model_validate({name: value for name, value in keys.items() if name in Placement.model_fields}),
            key,
        )
    if "type" not in schema or key in ("points", "path"):
        return keys.get(key)
    return getattr(model, _WORKED_OUT.get(key, key)) if (value := getattr(model, key)) is None else value


def _control(key: str, schema: Schema, value: Any) -> Change:
    kind = schema.get("type")
    if "enum" in schema:
        choices = [None] * ("default" not in schema) + schema["enum"]
        changed, index = imgui.combo("##value", choices.index(value), [each or "none" for each in choices])
        return changed, choices[index]
    if kind == "boolean":
        return imgui.checkbox("##value", bool(value))
    if key.endswith("color"):
        return color_control(value or "#ffffff")
    if kind in ("number", "integer") and value is not None:
        return number_control(value, schema, clamped=False)
    if kind == "array" and schema.get("maxItems") == 2 and value is not None:
        return pair_control(value, schema["items"], clamped=False)
    return _typed(kind, schema, value)


def _typed(kind: str | None, schema: Schema, value: Any) -> Change:
    """Text, a list of names, or else JSON. It counts once it is left, so that half a word is no mistake."""
    names = kind == "array" and schema.get("items", {}).get("type") == "string"
    if names or kind == "string" or value is None or ("$ref" in schema and isinstance(value, str)):  # a sprite's path
        text = ", ".join(value) if names else value or ""
    else:
        text = json.dumps(value, ensure_ascii=False)
    _, typed = imgui.input_text("##value", encodable(text))
    if imgui.is_item_edited():
        _last_typed[0] = typed
    if not imgui.is_item_deactivated_after_edit():
        return False, value
    return True, _read(_last_typed[0].strip(), names=names, plain=kind == "string")


def _read(typed: str, *, names: bool, plain: bool) -> Any:
    if plain or not typed:
        return typed or None
    if names:
        return [each.strip() for each in typed.split(",") if each.strip()]
    try:
        return json.loads(typed)
    except (ValueError, RecursionError):
        return typed  # which the level's reader takes as text, or explains

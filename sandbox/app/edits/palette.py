"""What can be put down, and the keys that each starts with."""

from __future__ import annotations

from sandbox.app.edits.entries import JsonObject, top_level_value, unused_name
from sandbox.level.level_data import LevelData
from sandbox.level.objects.builtin import OBJECT_TYPES, ControlDef, Door
from sandbox.level.objects.groups import GROUP_TYPE
from sandbox.level.parsing.json_document import JsonDocument

# Kinds of platform, and what some types are better started with. A path is from the object's own place.
_PRESETS: dict[str, JsonObject] = {
    "platform": {"type": "platform", "size": [3, 1]},
    "one-way": {"type": "platform", "size": [3, 0.25], "one_way": True},
    "lift": {"type": "platform", "size": [2, 0.5], "path": [[0, 3]]},
    "slope": {"type": "platform", "points": [[-1.5, -0.75], [1.5, -0.75], [1.5, 0.75]]},
    "scenery": {"type": "scenery", "shape": "tree", "size": [2, 3]},
    "zone": {"type": "zone", "size": [4, 3], "params": {}},
}


def palette_items(document: JsonDocument, layout: LevelData) -> dict[str, JsonObject]:
    found: dict[str, JsonObject] = {name: keys for name, keys in _PRESETS.items() if keys["type"] == "platform"}
    found |= {kind: _PRESETS.get(kind, {"type": kind}) for kind in OBJECT_TYPES}
    if layout.on_floor:
        del found["ladder"]
    else:
        found["scenery"] = found["scenery"] | {"z": 0.9, "depth": 1}
    return found | {
        f"[{name}]": {"type": GROUP_TYPE, "name": name} for name in top_level_value(document, "groups") or {}
    }


def new_object_keys(keys: JsonObject, layout: LevelData, at: list[float]) -> JsonObject:
    """A door gets an id, and a control works the last door that has one."""
    keys, kind = {"type": keys["type"], "at": at} | keys, OBJECT_TYPES.get(keys["type"], type)
    if "path" in keys:
        keys["path"] = [[at[0] + x, at[1] + y] for x, y in keys["path"]]
    if kind is Door:
        keys = {"type": keys["type"], "id": unused_name("door", (thing.id for thing in layout.objects))} | keys
    doors = (
        [thing.id for thing in layout.objects if isinstance(thing, Door) and thing.id]
        if issubclass(kind, ControlDef)
        else []
    )
    return keys | ({"targets": doors[-1:]} if doors else {})

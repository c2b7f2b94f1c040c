"""Guesses roles from what the author wrote: the names, classes and properties of items and layers."""

from __future__ import annotations

import re
from collections import Counter

from sandbox.level.files.errors import format_value
from sandbox.level.importing.builders.evidence.decision import Basis, Decision, has_picture, inert_role
from sandbox.level.importing.roles import (
    GROUND_ROLES,
    highest_priority_role,
    is_enabled,
    names_collision,
    names_passable_thing,
    role_from_name,
    role_hints,
)
from sandbox.level.importing.source_map import ItemKind, MapLabels, MapLayer

STANDABLE_ROLES = (*GROUND_ROLES, "platform")

_SHAPED_FRACTION = 0.7  # if more of a layer's cells than this have collision shapes, the rest are not solid
_MAX_MARKER_CELLS = 40  # in a tile layer that may hold only the places of the player and the enemies
_MESSAGE_PROPERTIES = ("text", "message", "caption")
_PLATFORM_FLAGS = ("platform", "isplatform", "is_platform")
_ONE_WORD = re.compile("(is_?)?[A-Za-z][a-z]+")


def role_from_labels(labels: MapLabels, *, first_match: bool = False) -> str | None:
    """Return the highest-priority role that the labels suggest.

    With `first_match` the first hint wins instead, so a layer's own name counts before its group's.
    """
    roles = [role_from_name(word) for word, enabled in role_hints(labels) if enabled]
    return next(filter(None, roles), None) if first_match else highest_priority_role(set(roles))


def denies_solid(labels: MapLabels) -> bool:
    """Return whether a property such as `collides` is set to false."""
    return any(not enabled and role_from_name(word) == "solid" for word, enabled in role_hints(labels))


def _only_denies_collision(labels: MapLabels) -> bool:
    """Return whether a property such as `collides` is false and none is true. That outweighs its class."""
    flags = [enabled for word, enabled in role_hints(labels) if names_collision(word)]
    return bool(flags) and not any(flags)


def is_passable(layer: MapLayer, kind: ItemKind) -> bool:
    """Return whether it is named as something that the player moves through, however solid its picture is."""
    is_message = any(key.lower() in _MESSAGE_PROPERTIES for key in kind.labels.properties)
    return is_message or any(names_passable_thing(name) for name in (*kind.labels.names, *layer.labels.names[:1]))


class LayerLabels:
    """What the labels of one layer and of its items say."""

    def __init__(self, layer: MapLayer, *, use_name: bool = True) -> None:
        """Without `use_name` the layer's own labels are taken to mean nothing."""
        self._layer, counts = layer, Counter(item.kind for item in layer.items)
        self._counts = counts
        self._own_roles = {kind: None if _is_foreground_value(layer, kind) else _own_role(kind) for kind in counts}
        self._role = role_from_labels(layer.labels, first_match=True) if use_name else None
        self._reason = f"the layer is called {_word_for(layer.labels, self._role)}"
        if self._role == "spawn" and (
            layer.count > 2 if layer.content == "cells" else "spawn" in self._own_roles.values()
        ):
            self._role = None  # the layer is named after an area, or also holds the enemies' spawn points
        # A mark such as "collides" implies that other tiles do not. One such as "brick" or "one way" does not.
        self._has_marked_ground = any(
            enabled and names_collision(word)
            for kind, role in self._own_roles.items()
            if role == "solid" and has_picture(layer, kind)
            for word, enabled in role_hints(kind.labels)
        )
        shaped_count = sum(count for kind, count in counts.items() if kind.shapes and kind.region)
        self._shaped_only = layer.content == "cells" and shaped_count > _SHAPED_FRACTION * counts.total()

    def decisions(self) -> dict[ItemKind, Decision]:
        return {kind: self._decide(kind, role) for kind, role in self._own_roles.items()}

    def _decide(self, kind: ItemKind, own_role: str | None) -> Decision:
        layer, inert = self._layer, inert_role(self._layer, kind)
        own_reason = f"it is marked {_word_for(kind.labels, own_role)}" if own_role else ""
        if kind.geometry == "text":
            return Decision("scenery", "it is text", Basis.FINAL)
        if layer.content == "image":
            return Decision("scenery", "it is an image layer", Basis.FINAL)
        if denies_solid(layer.labels) and self._role in (None, *STANDABLE_ROLES):
            return self._decide_in_scenery(kind, own_role, "the layer is marked as not solid", Basis.FINAL)
        if self._role in ("scenery", "ignore"):
            return self._decide_in_scenery(kind, own_role, self._reason, Basis.LAYER)
        if own_role == "solid" and _only_denies_collision(kind.labels):
            return Decision(inert, "it is marked as not solid", Basis.FINAL)
        role = _combine_roles(self._role, own_role)
        if own_role is None and role in (*STANDABLE_ROLES, None):
            decision = self._decide_unmarked(kind)
        elif role == own_role:
            is_stated = any(key.strip().lower() == "bendbox" for key in kind.labels.properties)
            given = inert if role == "ignore" and not is_stated and layer.content == "cells" else role or inert
            decision = Decision(given, own_reason, Basis.FINAL if is_stated else Basis.MARK)
        else:
            decision = Decision(role or inert, self._reason, Basis.LAYER)
        if decision.role in (*STANDABLE_ROLES, "ladder", "moving") and kind.geometry == "point":
            return Decision("ignore", "it is only a point", Basis.FINAL)
        if self._role == "moving" and role == "hazard" and not kind.region:
            return Decision("ignore", "it marks a hazard's path, and hazards cannot move", Basis.EVIDENCE)
        return decision

    def _decide_in_scenery(self, kind: ItemKind, own_role: str | None, reason: str, basis: Basis) -> Decision:
        """Its tiles may come from the ground's tileset, and so be marked solid. A shape is there only to act."""
        acting = ("spawn",) if self._role == "ignore" else ("spawn", "goal", "coin", "enemy")
        is_shape = self._role == "scenery" and not kind.region and kind.geometry != "point"
        if self._layer.content == "objects" and own_role and (own_role in acting or is_shape):
            return Decision(own_role, f"it is marked {_word_for(kind.labels, own_role)}", Basis.MARK)
        if self._layer.content == "objects" and is_shape and basis is Basis.LAYER:
            return Decision("ignore", reason, Basis.DEFAULT)
        return Decision(inert_role(self._layer, kind), reason, basis)

    def _decide_unmarked(self, kind: ItemKind) -> Decision:
        """Decide for an item whose own labels give no role, in a layer that is ground or has no role."""
        layer, inert = self._layer, inert_role(self._layer, kind)
        if denies_solid(kind.labels):
            return Decision(inert, "it is marked as not solid", Basis.FINAL)
        if self._has_marked_ground and has_picture(layer, kind) and layer.visible:
            return Decision(inert, "others in its layer are marked as solid, and it is not", Basis.LAYER)
        if self._shaped_only and not kind.shapes:
            return Decision(inert, "most tiles in its layer have collision shapes, and it has none", Basis.LAYER)
        if name := next(filter(names_passable_thing, self._passable_marks(kind)), None):
            return Decision(inert, f"it is marked {format_value(name)}", Basis.MARK)
        if role := self._role_from_image_name(kind):
            assert kind.region
            return Decision(role, f"its image is called {format_value(kind.region.path.stem)}", Basis.MARK)
        if self._role:
            return Decision(self._role, self._reason, Basis.LAYER)
        if kind.region and layer.content == "cells" and kind.shapes:
            return Decision("solid", "its tile has a collision shape", Basis.MARK)
        if layer.solid_by_default and not is_passable(layer, kind):
            return Decision("solid", "it is an IntGrid value", Basis.DEFAULT)
        return Decision(inert, "nothing gives it a role", Basis.DEFAULT)

    def _passable_marks(self, kind: ItemKind) -> list[str]:
        """Return the words that may say that it is not solid. Ground tiles have names such as "stone_light"."""
        words = [word for word, enabled in role_hints(kind.labels) if enabled]
        is_ground_tile = self._role and self._layer.content == "cells" and not self._layer.solid_by_default
        return [word for word in words if not is_ground_tile or _ONE_WORD.fullmatch(word)]

    def _role_from_image_name(self, kind: ItemKind) -> str | None:
        """Guess from the file name of an object's image, or of a tile that has an image to itself."""
        is_cell = self._layer.content == "cells"
        if not kind.region or (is_cell and not kind.has_own_image):
            return None
        role = role_from_name(kind.region.path.stem)
        may_mark = is_cell and not self._role and self._layer.count <= _MAX_MARKER_CELLS
        if may_mark and (role == "enemy" or (role == "spawn" and self._counts[kind] == 1)):
            return role
        if is_cell or self._role:  # among ground, a crate or a box with a coin on it is a block
            return role if role in ("hazard", "ladder") and kind.has_own_image else None
        return role if role in ("coin", "hazard", "crate", "spring", "ladder", "enemy") else None


def _is_foreground_value(layer: MapLayer, kind: ItemKind) -> bool:
    """Return whether it is an IntGrid value called foreground, which there means the ground and not what covers it."""
    return layer.solid_by_default and any(name.lower() in ("fg", "foreground") for name in kind.labels.names)


def _own_role(kind: ItemKind) -> str | None:
    """Return the role that an item's labels give. A player or an enemy stays one if it has `damage` or `camera`."""
    labels = kind.labels
    texts = {key: value for key, value in labels.properties.items() if isinstance(value, str) and not value.isdigit()}
    named = role_from_labels(MapLabels(labels.names, texts))
    if named == "enemy" or (named == "spawn" and role_from_labels(labels) != "enemy"):
        return named
    role = role_from_labels(labels)
    if role in ("solid", "platform") and _has_platform_flag(labels):
        return "one_way"
    if (
        role == "solid"
        and kind.class_name
        and role_from_name(kind.object_name)
        and not names_collision(kind.object_name)
    ):
        # An object of the class "material" that is called "rock" is not ground for that alone.
        return role_from_labels(MapLabels((kind.class_name,), labels.properties))
    return role


def _has_platform_flag(labels: MapLabels) -> bool:
    """Return whether `platform` is true, or is its kind of collision. By that, games commonly mean one-way."""
    return any(
        (key.lower() in _PLATFORM_FLAGS and is_enabled(value)) or (value == "platform" and names_collision(key))
        for key, value in labels.properties.items()
    )


def _word_for(labels: MapLabels, role: str | None) -> str:
    """Return the name or the property that suggests a role, quoted."""
    words = (word for word, enabled in role_hints(labels) if enabled and role_from_name(word) == role)
    return format_value(next(words, "platform" if role == "one_way" else ""))


def _combine_roles(layer_role: str | None, own_role: str | None) -> str | None:
    """Prefer the item's own role to its layer's, unless the item only says that it collides and the layer says how."""
    if layer_role == "moving":
        return "moving" if own_role in (None, *STANDABLE_ROLES) else own_role
    only_collides = own_role in ("solid", "platform")
    if only_collides and layer_role in ("one_way", "ladder", "platform", "coin", "enemy", "crate"):
        return layer_role
    return own_role or layer_role

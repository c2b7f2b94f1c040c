"""Assigns a gameplay role to each cell and object of a map, from the user's overrides or by heuristics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from sandbox.level.files.errors import format_value, suggest
from sandbox.level.importing.roles import (
    GROUND_ROLES,
    highest_priority_role,
    invalid_role_message,
    role_from_name,
    role_hints,
)
from sandbox.level.importing.source_map import ItemKind, MapLabels, MapLayer, SourceMap

KindRoles = dict[ItemKind, str]

_SHAPED_FRACTION = 0.7  # if more of a layer's cells than this have collision shapes, the rest are not solid
_BACKDROP_FRACTION = 0.85  # a layer that fills more of the map than this is a backdrop, not the ground
_NON_SOLID_WORDS = ("water", "empty", "bush", "plant")  # in an IntGrid


class RoleClassifier:
    """Classifies a map on construction. `roles` then holds the role of each kind of item in each layer."""

    def __init__(self, source: SourceMap, overrides: Mapping[str, str]) -> None:
        self._source, self._overrides = source, {name.strip().lower(): role for name, role in overrides.items()}
        self._original_spelling = {name.strip().lower(): name for name in overrides}
        self._used_overrides: set[str] = set()
        self.notes: list[str] = []
        self.roles = {layer: self._classify_layer(layer) for layer in source.layers}
        if not self._has_role("solid"):
            self._choose_ground_layer()
        self._resolve_platforms()

    def unused_overrides(self) -> dict[str, str]:
        """Return a warning for each override that matches nothing in the map, by its lower-case name."""
        names = list(dict.fromkeys(word for labels in self._all_labels() for word, _ in role_hints(labels)))
        return {
            name: f"nothing in the map is called {format_value(spelling)}{suggest(name, map(str.lower, names))}"
            for name, spelling in self._original_spelling.items()
            if name not in self._used_overrides
        }

    def invalid_role_messages(self) -> list[str]:
        """Return a warning for each distinct `bendbox` property that names no role."""
        return list(filter(None, dict.fromkeys(map(invalid_role_message, self._all_labels()))))

    def _all_labels(self) -> list[MapLabels]:
        return [
            labels for layer, roles in self.roles.items() for labels in (layer.labels, *(kind.labels for kind in roles))
        ]

    def _override_for(self, labels: MapLabels, *extra_names: str) -> str | None:
        """Return the user's role for the first matching name, and mark every match as used."""
        names = [
            name
            for name in (*extra_names, *(word for word, enabled in role_hints(labels) if enabled))
            if name.strip().lower() in self._overrides
        ]
        self._used_overrides.update(name.strip().lower() for name in names)
        return self._overrides[names[0].strip().lower()] if names else None

    def _classify_layer(self, layer: MapLayer) -> KindRoles:
        counts, override = Counter(item.kind for item in layer.items), self._override_for(layer.labels, layer.name)
        labelled_roles = {kind: _role_from_labels(kind.labels) for kind in counts}
        layer_role = _role_from_labels(layer.labels, first_match=True)
        if layer.content == "image" or any(
            not enabled and role_from_name(word) == "solid" for word, enabled in role_hints(layer.labels)
        ):
            layer_role = "scenery"
        if layer_role == "spawn" and (
            layer.count > 2 if layer.content == "cells" else "spawn" in labelled_roles.values()
        ):
            layer_role = None  # the layer is named after an area, or also holds the enemies' spawn points
        # If some kinds are marked as ground, the unmarked ones are not ground.
        has_marked_ground = (
            any(role in (*GROUND_ROLES, "platform") for role in labelled_roles.values()) and not layer.solid_by_default
        )
        shaped_count = sum(count for kind, count in counts.items() if kind.shapes and kind.region)
        shaped_only = layer.content == "cells" and shaped_count > _SHAPED_FRACTION * counts.total()
        return {
            kind: self._override_for(kind.labels)
            or override
            or _guess_role(
                layer,
                layer_role,
                kind,
                labelled_roles[kind],
                non_solid_by_default=has_marked_ground or (shaped_only and not kind.shapes),
            )
            for kind in counts
        }

    def _has_role(self, *wanted: str) -> bool:
        return any(role in wanted for roles in self.roles.values() for role in roles.values())

    def _resolve_platforms(self) -> None:
        """Make "platform" one-way if the map has more solid cells than platform cells, and solid otherwise."""
        counts = Counter(
            self.roles[layer][item.kind] for layer in self.roles if layer.content == "cells" for item in layer.items
        )
        resolved = "one_way" if counts["solid"] > counts["platform"] else "solid"
        for roles in self.roles.values():
            roles.update({kind: resolved for kind, role in roles.items() if role == "platform"})

    def _choose_ground_layer(self) -> None:
        """Make the likeliest tile layer solid, for a map in which nothing is marked as solid."""
        left, top, right, bottom = self._source.bounds
        cell_count = (right - left) * (bottom - top) / self._source.tile_size[0] / self._source.tile_size[1]
        candidates = [
            layer
            for layer in self.roles
            if layer.content == "cells" and layer.items and not self._override_for(layer.labels, layer.name)
        ]
        platform_count = sum(
            self.roles[layer][item.kind] in ("platform", "one_way") for layer in self.roles for item in layer.items
        )
        if platform_count:  # these may be all the ground that there is
            candidates = [
                layer
                for layer in candidates
                if _role_from_labels(layer.labels) is None
                and platform_count < layer.count < _BACKDROP_FRACTION * cell_count
            ]
        if candidates:
            # Rank last a layer that fills the map, which is the sky; and then one whose name suggests another role.
            best = max(
                candidates,
                key=lambda layer: (
                    layer.count < _BACKDROP_FRACTION * cell_count,
                    _role_from_labels(layer.labels, first_match=True) is None,
                    layer.count,
                ),
            )
            self.roles[best].update(
                {
                    kind: "solid"
                    for kind, role in self.roles[best].items()
                    if role in ("scenery", "ignore") and not self._override_for(kind.labels)
                }
            )
            self.notes.append(
                f"Nothing is marked as solid, so the layer {format_value(best.name)} is taken for the ground."
            )


def _role_from_labels(labels: MapLabels, *, first_match: bool = False) -> str | None:
    """Return the highest-priority role that the labels suggest.

    With `first_match` the first hint wins instead, so a layer's own name counts before its group's.
    """
    roles = [role_from_name(word) for word, enabled in role_hints(labels) if enabled]
    return next(filter(None, roles), None) if first_match else highest_priority_role(set(roles))


def _guess_role(
    layer: MapLayer, layer_role: str | None, kind: ItemKind, labelled_role: str | None, *, non_solid_by_default: bool
) -> str:
    """Return the role of one kind of item, from its own labels, its layer's role and its sprite."""
    fallback = "scenery" if kind.region or layer.decals else "ignore"
    if kind.geometry == "text":
        return "ignore"
    if layer_role == "ignore" and layer.content == "objects":
        return labelled_role if labelled_role == "spawn" else fallback
    if layer_role == "scenery":  # its tiles may come from the ground's tileset, and so be marked solid
        return (
            labelled_role
            if layer.content == "objects" and labelled_role in ("spawn", "goal", "coin", "enemy")
            else fallback
        )
    role = _combine_roles(layer_role, labelled_role)
    if labelled_role is None and role in (*GROUND_ROLES, "platform", None):
        denied = any(not enabled and role_from_name(word) == "solid" for word, enabled in role_hints(kind.labels))
        if (
            non_solid_by_default
            or denied
            or any(
                word in name.lower()
                for name in kind.labels.names
                for word in _NON_SOLID_WORDS
                if layer.solid_by_default
            )
        ):
            return fallback
        if role is None and kind.region:
            role = _role_from_sprite(layer, kind)
        role = role or ("solid" if layer.solid_by_default else None)
    if role in (*GROUND_ROLES, "platform", "ladder", "moving") and kind.geometry == "point":
        return "ignore"
    if layer_role == "moving" and role == "hazard" and not kind.region:  # it marks a path, and hazards cannot move
        return "ignore"
    return role or fallback


def _combine_roles(layer_role: str | None, labelled_role: str | None) -> str | None:
    """Prefer the item's own role to its layer's, unless the item only says that it collides and the layer says how."""
    if layer_role == "moving":
        return "moving" if labelled_role in (None, "platform", *GROUND_ROLES) else labelled_role
    only_collides = labelled_role in ("solid", "platform")
    if only_collides and layer_role in ("one_way", "ladder", "platform", "coin", "enemy", "crate"):
        return layer_role
    return labelled_role or layer_role


def _role_from_sprite(layer: MapLayer, kind: ItemKind) -> str | None:
    """Guess, as a last resort, from a tile's collision shapes or the file name of an object's image."""
    assert kind.region is not None
    if layer.content == "cells":
        return "solid" if kind.shapes else None
    role = role_from_name(kind.region.path.stem)
    return role if role in ("coin", "hazard", "crate", "spring", "ladder") else None

"""Gives each cell and object of a map its role."""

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

_SHAPED_FRACTION = (
    0.7  # of a layer's cells with collision shapes, past which those with none are taken to have none on purpose
)
_BACKDROP_FRACTION = 0.85  # of the map that a layer fills, past which it cannot be the ground
_NON_SOLID_WORDS = ("water", "empty", "bush", "plant")  # in an IntGrid


class RoleClassifier:
    def __init__(self, source: SourceMap, given: Mapping[str, str]) -> None:
        self._source, self._overrides = source, {name.strip().lower(): role for name, role in given.items()}
        self._original_spelling = {name.strip().lower(): name for name in given}
        self._used_overrides: set[str] = set()
        self.notes: list[str] = []
        self.roles = {layer: self._classify_layer(layer) for layer in source.layers}
        if not self._has_role("solid"):
            self._choose_ground_layer()
        self._resolve_platforms()

    def unused_overrides(self) -> dict[str, str]:
        """A message for each override that names nothing."""
        names = list(dict.fromkeys(word for each in self._all_labels() for word, _ in role_hints(each)))
        return {
            name: f"nothing in the map is called {format_value(typed)}{suggest(name, map(str.lower, names))}"
            for name, typed in self._original_spelling.items()
            if name not in self._used_overrides
        }

    def invalid_role_messages(self) -> list[str]:
        return list(filter(None, dict.fromkeys(map(invalid_role_message, self._all_labels()))))

    def _all_labels(self) -> list[MapLabels]:
        return [
            each for layer, roles in self.roles.items() for each in (layer.labels, *(kind.labels for kind in roles))
        ]

    def _override_for(self, labels: MapLabels, *more: str) -> str | None:
        names = [
            name
            for name in (*more, *(word for word, on in role_hints(labels) if on))
            if name.strip().lower() in self._overrides
        ]
        self._used_overrides.update(name.strip().lower() for name in names)
        return self._overrides[names[0].strip().lower()] if names else None

    def _classify_layer(self, layer: MapLayer) -> KindRoles:
        counts, told = Counter(item.kind for item in layer.items), self._override_for(layer.labels, layer.name)
        said = {kind: _role_from_labels(kind.labels) for kind in counts}
        own = _role_from_labels(layer.labels, first_match=True)
        if layer.content == "image" or any(
            not on and role_from_name(word) == "solid" for word, on in role_hints(layer.labels)
        ):
            own = "scenery"
        if own == "spawn" and (layer.count > 2 if layer.content == "cells" else "spawn" in said.values()):
            own = None  # it is named for where it lies, or it has enemies' places too
        # Where some are marked solid, the rest are not.
        marked = any(role in (*GROUND_ROLES, "platform") for role in said.values()) and not layer.solid_by_default
        shaped = sum(count for kind, count in counts.items() if kind.shapes and kind.region)
        shaped_only = layer.content == "cells" and shaped > _SHAPED_FRACTION * counts.total()
        return {
            kind: self._override_for(kind.labels)
            or told
            or _guess_role(
                layer, own, kind, said[kind], non_solid_by_default=marked or (shaped_only and not kind.shapes)
            )
            for kind in counts
        }

    def _has_role(self, *wanted: str) -> bool:
        return any(role in wanted for roles in self.roles.values() for role in roles.values())

    def _resolve_platforms(self) -> None:
        """Beside other ground, platforms are what is jumped through. With none, they are the ground."""
        counts = Counter(
            self.roles[layer][item.kind] for layer in self.roles if layer.content == "cells" for item in layer.items
        )
        meant = "one_way" if counts["solid"] > counts["platform"] else "solid"
        for roles in self.roles.values():
            roles.update({kind: meant for kind, role in roles.items() if role == "platform"})

    def _choose_ground_layer(self) -> None:
        left, top, right, bottom = self._source.bounds
        cells = (right - left) * (bottom - top) / self._source.tile_size[0] / self._source.tile_size[1]
        candidates = [
            layer
            for layer in self.roles
            if layer.content == "cells" and layer.items and not self._override_for(layer.labels, layer.name)
        ]
        ledges = sum(
            self.roles[layer][item.kind] in ("platform", "one_way") for layer in self.roles for item in layer.items
        )
        if ledges:  # these may be all the ground that there is
            candidates = [
                each
                for each in candidates
                if _role_from_labels(each.labels) is None and ledges < each.count < _BACKDROP_FRACTION * cells
            ]
        if candidates:
            # One that is named as scenery only if there is no other; and one that fills the map is the sky.
            best = max(
                candidates,
                key=lambda layer: (
                    layer.count < _BACKDROP_FRACTION * cells,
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
    """With `nearest`, a layer's own name counts before its group's."""
    roles = [role_from_name(word) for word, on in role_hints(labels) if on]
    return next(filter(None, roles), None) if first_match else highest_priority_role(set(roles))


def _guess_role(
    layer: MapLayer, layers_role: str | None, kind: ItemKind, said: str | None, *, non_solid_by_default: bool
) -> str:
    nothing = "scenery" if kind.region or layer.decals else "ignore"
    if kind.geometry == "text":
        return "ignore"
    if layers_role == "ignore" and layer.content == "objects":
        return said if said == "spawn" else nothing
    if layers_role == "scenery":  # its tiles may be from the ground's tileset, and say that they collide
        return said if layer.content == "objects" and said in ("spawn", "goal", "coin", "enemy") else nothing
    role = _combine_roles(layers_role, said)
    if said is None and role in (*GROUND_ROLES, "platform", None):
        denied = any(not on and role_from_name(word) == "solid" for word, on in role_hints(kind.labels))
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
            return nothing
        if role is None and kind.region:
            role = _role_from_sprite(layer, kind)
        role = role or ("solid" if layer.solid_by_default else None)
    if role in (*GROUND_ROLES, "platform", "ladder", "moving") and kind.geometry == "point":
        return "ignore"
    if layers_role == "moving" and role == "hazard" and not kind.region:  # it marks a way, and hazards stand still
        return "ignore"
    return role or nothing


def _combine_roles(layers_role: str | None, said: str | None) -> str | None:
    """A thing's own word beats its layer's, unless it only says that it collides, where the layer says how."""
    if layers_role == "moving":
        return "moving" if said in (None, "platform", *GROUND_ROLES) else said
    if said in ("solid", "platform") and layers_role in ("one_way", "ladder", "platform", "coin", "enemy", "crate"):
        return layers_role
    return said or layers_role


def _role_from_sprite(layer: MapLayer, kind: ItemKind) -> str | None:
    """The last resorts: its collision shapes, and the name of its own image."""
    assert kind.region is not None
    if layer.content == "cells":
        return "solid" if kind.shapes else None
    role = role_from_name(kind.region.path.stem)
    return role if role in ("coin", "hazard", "crate", "spring", "ladder") else None

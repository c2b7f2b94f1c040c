"""Matches the keys of the user's `roles` to a map's layers and items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from sandbox.level.files.errors import format_value, suggest
from sandbox.level.importing.roles import highest_priority_role, role_from_name, role_hints, type_names
from sandbox.level.importing.source_map import ItemKind, MapLabels, MapLayer, SourceMap

_TILE_GROUPS = "unnamed tiles", "shaped tiles"


def kind_name(layer: MapLayer, kind: ItemKind) -> str:
    """Return what the user calls this kind of item. An unnamed tile goes by its picture, flipped or not."""
    name = group_name(layer, kind)
    if name not in _TILE_GROUPS:
        return name
    if kind.region is None:
        return kind.tile_name or name
    return kind.region.path.stem + ("" if kind.has_own_image else " {},{}".format(*kind.region.rect or (0, 0)))


def group_name(layer: MapLayer, kind: ItemKind) -> str:
    """Like `kind_name`, but the same for all of a layer's unnamed tiles."""
    marks = [word for word in _enabled_words(kind.labels) if role_from_name(word)]
    role = highest_priority_role(set(map(role_from_name, marks)))
    marks.sort(key=lambda word: role_from_name(word) != role)  # a spike that also collides is called a spike
    if name := next((name.strip() for name in (*type_names(kind.labels), *marks) if name.strip()), None):
        return name
    if layer.content == "cells":
        return _TILE_GROUPS[bool(kind.shapes)]
    if kind.region:
        return kind.region.path.stem if layer.content == "objects" else "image"
    return "unnamed shapes" if kind.geometry == "area" else f"unnamed {kind.geometry}s"


class UserRoles:
    """The user's overrides. A key is a bare name, `LAYER: CLASS` for a class in one layer, or `LAYER: *`."""

    def __init__(self, source: SourceMap, overrides: Mapping[str, str]) -> None:
        self._roles = {_fold(name): role for name, role in overrides.items()}
        self._spellings = {_fold(name): name for name in overrides}
        self._used: set[str] = set()
        self._kinds = {layer: list(dict.fromkeys(item.kind for item in layer.items)) for layer in source.layers}
        self._titles = _layer_titles(source)
        # The layers in which something answers to each bare name; None stands for any item.
        self._owners: dict[str, set[str | None]] = {}
        for layer, kinds in self._kinds.items():
            for name in (layer.name, *_enabled_words(layer.labels)):
                self._owners.setdefault(_fold(name), set()).add(self._titles[layer])
            for name in {name for kind in kinds for name in _enabled_words(kind.labels)}:
                self._owners.setdefault(_fold(name), set()).add(None)

    def key(self, layer: MapLayer, kind: ItemKind | None = None) -> str:
        """Return the key that changes this layer, or this class in it, and nothing else."""
        title = self._titles[layer]
        if kind is not None:
            return f"{title}: {kind_name(layer, kind)}"
        return title if title and self._owners.get(_fold(title)) == {title} else f"{title}: *"

    def group_key(self, layer: MapLayer, kind: ItemKind) -> str:
        return f"{self._titles[layer]}: {group_name(layer, kind)}"

    def for_layer(self, layer: MapLayer) -> tuple[str, str] | None:
        """Return the user's role for a whole layer, and the key that gives it."""
        return self._match(f"{self._titles[layer]}: *", layer.name, *_enabled_words(layer.labels))

    def for_kind(self, layer: MapLayer, kind: ItemKind) -> tuple[str, str] | None:
        """Return the user's role for a kind of item, whatever its layer's is, and the key that gives it."""
        if not self._roles:
            return None
        return self._match(self.key(layer, kind), self.group_key(layer, kind), *_enabled_words(kind.labels))

    def unused(self) -> dict[str, str]:
        """Return a warning for each override that has matched nothing, by its lower-case name."""
        if not (unused := {name: text for name, text in self._spellings.items() if name not in self._used}):
            return {}
        keys = [_fold(self.key(layer, kind)) for layer, kinds in self._kinds.items() for kind in kinds]
        return {
            name: f"nothing in the map is called {format_value(spelling)}"
            + suggest(name, dict.fromkeys(keys) if ": " in name else self._owners)
            for name, spelling in unused.items()
        }

    def _match(self, *names: str) -> tuple[str, str] | None:
        """Return the role and the key of the first name that is overridden, and mark every match as used."""
        keys = [key for key in map(_fold, names) if key in self._roles]
        self._used.update(keys)
        return (self._roles[keys[0]], self._spellings[keys[0]]) if keys else None


def _layer_titles(source: SourceMap) -> dict[MapLayer, str]:
    """Return each layer's name, numbered if its room has others of that name. Rooms share their layers' titles."""
    totals = Counter((layer.room, _fold(layer.name)) for layer in source.layers)
    seen: Counter[tuple[str, str]] = Counter()
    titles = {}
    for layer in source.layers:
        seen[key := (layer.room, _fold(layer.name))] += 1
        titles[layer] = layer.name.strip() + f" #{seen[key]}" * (totals[key] > 1)
    return titles


def _enabled_words(labels: MapLabels) -> list[str]:
    return [word for word, enabled in role_hints(labels) if enabled]


def _fold(name: str) -> str:
    return name.strip().lower()
